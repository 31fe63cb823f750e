from support.results import messages_and_remedies

CHECK = "no-import-cycles"
PACKAGES = {
    "shop/orders/cart.py": "from shop.billing.api import charge, refund\nclass Cart: ...",
    "shop/billing/api.py": "from shop.mail.send import send, queue\ndef charge(): ...\ndef refund(): ...",
    "shop/mail/send.py": "def send(): ...\ndef queue(): ...",
    "shop/mail/texts.py": "def text():\n    from shop.orders.cart import Cart",
}


def test_a_cycle_between_packages_is_reported_once_where_it_is_cheapest_to_cut(repo):
    assert repo.write(PACKAGES).run("check").code == 0
    for config in ("modules:\n  shop.*:", "checks: {no-import-cycles: {packages: [shop.*]}}"):
        result = repo.write({"goalgate.yaml": config}).json("check")
        assert result.places() == [("shop/mail/texts.py", 2)]
        assert "shop.mail -> shop.orders -> shop.billing -> shop.mail" in messages_and_remedies(result)


def test_the_edit_that_closes_a_cycle_is_told_of_it_and_the_one_that_opens_it_passes(repo):
    repo.write(PACKAGES | {"goalgate.yaml": "modules:\n  shop.*:", "shop/orders/cart.py": "class Cart: ..."})
    assert repo.run("check").code == 0
    repo.write({"shop/orders/cart.py": PACKAGES["shop/orders/cart.py"]})
    assert repo.json("validate-edit", "shop/orders/cart.py").places() == [("shop/mail/texts.py", 2)]
    repo.write({"shop/mail/texts.py": "\n\n" + "pass\n" + PACKAGES["shop/mail/texts.py"]})
    assert repo.json("check").places() == [("shop/mail/texts.py", 3)]
    assert repo.write({"shop/mail/texts.py": ""}).run("check").code == 0


def test_a_second_cycle_is_not_hidden_by_one_in_the_baseline(repo):
    repo.write(PACKAGES | {"goalgate.yaml": "modules:\n  shop.*:"}).commit().run("baseline", "--static")
    assert repo.commit().run("check").code == 0
    repo.write({"shop/mail/bills.py": "import shop.billing.api"})
    assert repo.json("check").places() == [("shop/mail/bills.py", 1)]


def test_between_files_only_a_cycle_that_really_fails_is_reported_unless_asked(repo):
    repo.write({"shop/b.py": "from shop.a import f\ndef g(): ..."})
    for text in ("from shop.b import g\ndef f(): ...", "def f(): ...\nfrom shop.b import g"):
        repo.write({"shop/a.py": text})
        fails = all(repo.call("python", "-B", "-c", f"import shop.{name}").code for name in "ab")
        assert repo.json("check").blocked_by == ({CHECK} if fails else set())
    assert not fails
    assert len(repo.json("check", "--check", CHECK).places()) == 1
    assert repo.write({"goalgate.yaml": "checks: {no-import-cycles: {between_files: true}}"}).run("check").code == 1


def test_a_cycle_may_lead_through_a_file_in_no_module(repo):
    files = {
        "goalgate.yaml": "modules: {shop.orders: {}, shop.billing: {}}",
        "shop/__init__.py": "from shop.orders.cart import Cart\nNAME = 'shop'",
        "shop/orders/cart.py": "import shop.billing.api\nclass Cart: ...",
        "shop/billing/api.py": "from shop import NAME",
        "shop/glue.py": "import shop.orders.cart",
    }
    assert repo.write(files).run("check").code == 0
    for closing in ("from shop import Cart", "import shop.glue"):
        assert repo.write({"shop/billing/api.py": closing}).json("check").blocked_by == {CHECK}


def test_one_package_is_too_few_for_a_cycle(repo):
    result = repo.write(PACKAGES | {"goalgate.yaml": "checks: {no-import-cycles: {packages: [shop]}}"}).run("check")
    assert result.code == 2 and "'shop.*'" in result.stderr
