"""Gate 5 in a library, which leaves the wiring to its users."""

import pytest
from support import shop
from support.harness import files_in

_BASE = files_in(shop.BASE + shop.PORT[1:] + shop.SKELETON[1:])
LIBRARY = {path: text for path, text in _BASE.items() if path not in ("goalgate.yaml", "src/shop/main.py")}
REFUND = {"src/shop/application/refund.py": LIBRARY["src/shop/application/checkout.py"].replace("Checkout", "Refund")}


def begin(repo, *base):
    for files in (LIBRARY, *base):
        repo.write(files)
    repo.commit().run("start", "receipts")
    return repo.write({shop.SPEC: shop.INTENT + shop.SECTIONS})


def design(repo):
    return repo.json("advance", "--to", "DEPENDENCY_INJECTION_DESIGNED")


def test_a_library_owes_wiring_only_once_a_change_adds_a_need(repo):
    result = design(begin(repo).write({"src/shop/domain/tax.py": "RATE = 20\n"}))
    assert result.code == 0, result
    assert shop.statuses(result.data["goals"])["DEPENDENCY_INJECTION_DESIGNED"] == "not applicable"
    assert "Refund.mailer" in {violation["symbol"] for violation in design(repo.write(REFUND)).errors}


@pytest.mark.parametrize("edit", [{"src/shop/main.py": None}, {"src/shop/main.py": "name = 'shop'\n"}])
def test_taking_the_wiring_away_does_not_make_a_library(repo, edit):
    assert design(begin(repo, shop.WIRING).write(edit)).blocked_by == {"container-specified"}
