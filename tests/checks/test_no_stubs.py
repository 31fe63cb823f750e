from support.histories import CART, SHOP, append, branch, write

ONLY_STUBS = """
# goalgate.yaml
workflow: only
# workflows/only.yaml
goalgate: 1
nets:
  main:
    goals: {WRITTEN: {terminal: success}}
    transitions: [{to: WRITTEN, gate: stubs}]
# gates/stubs.yaml
goalgate: 1
gates:
  stubs: {checks: [no-stubs]}
# src/shop/domain/old.py
def later(): ...
"""
ADDED = """
# src/shop/infrastructure/files.py
from shop.domain.ports import Ledger
class FileLedger(Ledger):
    def record(self, amount):
        raise NotImplementedError
class PaperLedger:
    def record(self, amount):
        raise NotImplementedError
class NullLedger(Ledger):
    def record(self, amount): ...
# src/shop/domain/rates.py
import abc, typing
class Rates(typing.Protocol):
    def rate(self): ...
class Taxes(abc.ABC):
    @abc.abstractmethod
    def tax(self): ...
class Report:
    def __init__(self): pass
    def render(self): return self.title()
    def title(self): raise NotImplementedError
class Receipt(Report):
    def title(self): return "Receipt"
@typing.overload
def half(x: int) -> int: ...
def half(x): return x / 2
"""


def test_only_new_concrete_stubs_are_reported(repo, tmp_path):
    steps = [write(ADDED), append(CART, 'def tax():\n    """Soon."""\n'), append("src/shop/domain/old.py", "X = 1\n")]
    result = branch(repo.write(SHOP).write(ONLY_STUBS).commit(), tmp_path / "copy", steps).json("ci", "--base", "main")
    assert [violation["symbol"] for violation in result.errors] == ["tax", "FileLedger.record", "PaperLedger.record"]
