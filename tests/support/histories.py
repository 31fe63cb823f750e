"""A tiny shop on `main`, and the steps from which tests build a branch on it."""

import shutil

from support.harness import Repo

CART, CHECKOUT, LEDGER = (
    "src/shop/domain/cart.py",
    "src/shop/application/checkout.py",
    "src/shop/infrastructure/ledger.py",
)
MAIN, CART_TESTS, CI = "src/shop/main.py", "tests/test_cart.py", ".github/workflows/ci.yml"

SHOP = """
# goalgate.yaml
workflow: tdd
# pyproject.toml
[project]
name = "shop"
version = "1.0"
dependencies = []

[tool.pytest.ini_options]
testpaths = ["tests"]
pythonpath = ["src"]

[tool.mypy]
disallow_untyped_defs = true

[tool.ruff.lint]
select = ["E", "F"]
# .gitignore
__pycache__/
# .github/workflows/ci.yml
on: [push, pull_request]
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - run: goalgate ci --base origin/main
# src/shop/__init__.py
# src/shop/domain/__init__.py
# src/shop/domain/cart.py
def total(prices: list[int]) -> int:
    return sum(prices)


def is_empty(prices: list[int]) -> bool:
    return len(prices) == 0
# src/shop/domain/ports.py
from typing import Protocol


class Ledger(Protocol):
    def record(self, amount: int) -> None: ...
# src/shop/application/__init__.py
# src/shop/application/checkout.py
from shop.domain.cart import total
from shop.domain.ports import Ledger


class Checkout:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    def pay(self, prices: list[int]) -> None:
        self.ledger.record(total(prices))
# src/shop/infrastructure/__init__.py
# src/shop/infrastructure/ledger.py
class ListLedger:
    def __init__(self) -> None:
        self.amounts: list[int] = []

    def record(self, amount: int) -> None:
        self.amounts.append(amount)
# src/shop/main.py
from shop.application.checkout import Checkout
from shop.infrastructure.ledger import ListLedger

checkout = Checkout(ListLedger())
# tests/test_cart.py
from shop.domain import cart


def test_total():
    assert cart.total([2, 3]) == 5


def test_is_empty():
    assert cart.is_empty([])
# tests/test_checkout.py
from shop.application.checkout import Checkout
from shop.infrastructure.ledger import ListLedger


def test_pay():
    ledger = ListLedger()
    Checkout(ledger).pay([2, 3])
    assert ledger.amounts == [5]
"""


def write(files):
    return lambda repo: repo.write(files)


def swap(path, old, new):
    return lambda repo: repo.replace(path, old, new)


def append(path, text):
    return lambda repo: repo.write({path: (repo.read(path) + text).encode()})


def prepend(path, text):
    return lambda repo: repo.write({path: (text + repo.read(path)).encode()})


def move(old, new):
    return lambda repo: repo.write({new: repo.read(old).encode(), old: None})


def setting(table, line):
    """A line added at the top of a table of pyproject.toml."""
    return swap("pyproject.toml", f"[tool.{table}]\n", f"[tool.{table}]\n{line}\n")


def merged(repo):
    """The steps so far become part of the base."""
    repo.commit().git("branch", "-f", "main")


def branch(base, folder, steps):
    """A copy of the base repository, with the steps committed on a branch."""
    shutil.copytree(base.root, folder)
    repo = Repo(folder)
    repo.git("switch", "-qc", "change")
    for step in steps:
        step(repo)
    return repo.commit()
