from support.branches import with_checks
from support.sample import PRICES
from support.steps import append, ci_after, write

OLD_STUB = {"src/shop/domain/old.py": "def later(): ...\n"}
ADDED = """
# src/shop/infrastructure/files.py
from shop.domain.ports import Orders
class FileOrders(Orders):
    def save(self, amount):
        raise NotImplementedError
class PaperOrders:
    def save(self, amount):
        raise NotImplementedError
class NullOrders(Orders):
    def save(self, amount): ...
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


def test_only_new_concrete_stubs_are_reported(repo):
    steps = [write(ADDED), append(PRICES, 'def tax():\n    """Soon."""\n'), append("src/shop/domain/old.py", "X = 1\n")]
    result = ci_after(with_checks(repo, "no-stubs", base=OLD_STUB), steps)
    assert [violation["symbol"] for violation in result.errors] == ["tax", "FileOrders.save", "PaperOrders.save"]


UNFINISHED = """
# src/shop/domain/fees.py
def raises(member):
    if member:
        raise NotImplementedError
    return 3
def postponed(member):
    if member:
        return 0  # TODO: halve it
    return 3
def refuses(kind):
    if kind == "gold":
        raise NotImplementedError("gold cards are billed by the bank")
    return 3
# src/shop/infrastructure/remote.py
import logging
from shop.domain.ports import Orders
class HttpOrders(Orders):
    def save(self, amount):
        logging.info("saved %s", amount)
class LoggingOrders(Orders):
    def save(self, amount):
        logging.info("saved %s", amount)
"""


def test_an_unfinished_branch_and_an_adapter_that_pretends_are_stubs(repo):
    result = ci_after(with_checks(repo, "no-stubs"), [write(UNFINISHED)])
    assert {found["symbol"] for found in result.errors} == {"raises", "postponed", "HttpOrders.save"}, result
