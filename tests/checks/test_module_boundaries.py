from support.marked import assert_marks
from support.results import messages_and_remedies

CHECK = "module-boundaries"
PROJECT = {
    "shop/features/billing/__init__.py": "from .api import charge\nfrom .ledger import Ledger",
    "shop/features/billing/api.py": "from .ledger import charge",
    "shop/features/billing/ledger.py": "def charge(): ...\nclass Ledger: ...",
    "shop/features/accounts/api.py": "def find(): ...",
    "shop/features/orders/api.py": "",
}


def test_other_code_imports_only_what_is_public(repo):
    listing = """
        # goalgate.yaml
        layers: {composition: [shop.main]}
        modules:
          shop.features.*: {public: [api, events]}
        # shop/features/orders/checkout.py
        from shop.features.billing import api, charge
        from shop.features.billing.api import charge
        import shop.features.accounts.api
        from ..billing.ledger import charge  # error
        from shop.features.billing import Ledger  # error
        from shop.features.billing import ledger  # error
        from shop.features import billing  # error
        from shop.features import accounts
        billing.ledger.charge(), accounts.api.find()
        # shop/web.py
        import shop.features.billing.ledger  # error
        # shop/main.py
        import shop.features.billing.ledger
        # tests/test_ledger.py
        import shop.features.billing.ledger
    """
    text = messages_and_remedies(assert_marks(repo, CHECK, listing, {}, PROJECT))
    assert "Import `charge` from shop.features.billing.api, which offers it." in text


def test_a_module_imports_only_those_that_it_may_by_whatever_way(repo):
    listing = """
        # goalgate.yaml
        modules:
          shop.features.*: {may_import: [shop.features.accounts]}
          shop.features.accounts: {may_import: []}
        # shop/shared.py
        from shop.features.billing.api import charge
        # shop/features/orders/checkout.py
        from shop.features.accounts.api import find
        from shop.features.orders import api
        from shop.features.billing import api  # error
        import shop.shared  # error
        # shop/features/accounts/login.py
        def login():
            from shop.features.orders import api  # error
    """
    text = messages_and_remedies(assert_marks(repo, CHECK, listing, {}, PROJECT))
    assert "shop.features.orders.checkout -> shop.shared -> shop.features.billing.api" in text
    assert "shop.features.accounts may not import shop.features.orders" in repo.run("graph", "modules").stdout
    repo.run("report", "--output", "page.html")
    assert "<h2>Modules</h2>" in repo.read("page.html")


def test_a_specific_entry_keeps_what_the_wider_one_says_and_attributes_count(repo):
    listing = """
        # goalgate.yaml
        modules:
          shop.features.*: {public: [api]}
          shop.features.billing: {may_import: []}
        # shop/features/orders/checkout.py
        import shop.features.billing.api  # error
        shop.features.billing.ledger.charge()
        # shop/features/orders/refunds.py
        from shop.features.billing import *
        charge()
    """
    assert_marks(repo, CHECK, listing, {}, PROJECT)
    repo.replace("goalgate.yaml", "[api]", "[apii]")
    assert "has no part `apii`" in messages_and_remedies(repo.json("check"))
