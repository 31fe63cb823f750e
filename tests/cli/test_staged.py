"""`check --staged` judges the index, whatever the files on disk hold."""

import pytest
from support.sample import BAD_IMPORT, CLEAN_ORDER, ORDER, PORTS, SHOP

OFF = "checks: {dependency-direction: {severity: off}}\n"


@pytest.fixture
def shop(repo):
    return repo.write(SHOP).commit()


def staged(shop):
    return shop.json("check", "--staged", "--gate", "commit")


@pytest.mark.parametrize("on_disk", [CLEAN_ORDER, None], ids=["fixed", "deleted"])
def test_a_staged_fault_blocks_though_the_file_no_longer_has_it(shop, on_disk):
    shop.write({ORDER: BAD_IMPORT}).git("add", ORDER)
    assert staged(shop.write({ORDER: on_disk})).places() == [(ORDER, 1)]
    assert shop.json("check").code == 0


def test_an_unstaged_fault_does_not(shop):
    assert staged(shop.write({ORDER: BAD_IMPORT, PORTS: None})).code == 0
    assert shop.json("check").code == 1


def test_neither_an_unstaged_config_nor_an_untracked_baseline_excuses(shop):
    shop.write({ORDER: BAD_IMPORT}).git("add", ORDER)
    shop.run("baseline", "--static")
    assert staged(shop).code == 1
    shop.write({"goalgate-baseline.yaml": None, "goalgate.yaml": shop.read("goalgate.yaml") + OFF})
    assert staged(shop).code == 1
    shop.git("add", "goalgate.yaml")
    assert staged(shop).code == 0


def test_a_module_that_was_never_added_is_missed(shop):
    shop.write({ORDER: "from shop.domain import rates\n"}).git("add", ORDER)
    assert staged(shop.write({"src/shop/domain/rates.py": ""})).blocked_by == {"imports-resolve"}


def test_an_unstaged_edit_is_not_seen_through_a_link(shop):
    shop.write({"shared.py": BAD_IMPORT})
    (shop.root / "src/shop/domain/alias.py").symlink_to("../../../shared.py")
    shop.git("add", "-A")
    assert staged(shop.write({"shared.py": ""})).places() == [("src/shop/domain/alias.py", 1)]


def test_the_files_on_disk_are_judged_afresh_afterwards(shop):
    assert shop.write({ORDER: BAD_IMPORT}).json("check").code == 1
    assert staged(shop).code == 0
    assert shop.json("check").places() == [(ORDER, 1)]
