"""Gate 5 in a library, which leaves the wiring to its users."""

import pytest
from support import receipts
from support.branches import new_branch
from support.results import statuses

_BASE = receipts.BASE | receipts.PORT | receipts.SKELETON
LIBRARY = {path: text for path, text in _BASE.items() if path not in ("goalgate.yaml", "src/shop/main.py")}
REFUND = {"src/shop/application/refund.py": LIBRARY["src/shop/application/checkout.py"].replace("Checkout", "Refund")}


def begin(repo, *base):
    new_branch(repo, LIBRARY, *base).run("start", "receipts")
    return repo.write({receipts.SPEC: receipts.INTENT + receipts.SECTIONS})


def design(repo):
    return repo.json("advance", "--to", "DEPENDENCY_INJECTION_DESIGNED")


def test_a_library_owes_wiring_only_once_a_change_adds_a_need(repo):
    result = design(begin(repo).write({"src/shop/domain/tax.py": "RATE = 20\n"}))
    assert result.code == 0, result
    assert statuses(result.data["goals"])["DEPENDENCY_INJECTION_DESIGNED"] == "not applicable"
    assert "Refund.mailer" in {violation["symbol"] for violation in design(repo.write(REFUND)).errors}


@pytest.mark.parametrize("edit", [{"src/shop/main.py": None}, {"src/shop/main.py": "name = 'shop'\n"}])
def test_taking_the_wiring_away_does_not_make_a_library(repo, edit):
    feature = {receipts.SPEC: receipts.INTENT + receipts.SECTIONS + receipts.SCENARIO}
    assert design(begin(repo, receipts.WIRING).write(edit | feature)).blocked_by == {"container-specified"}
