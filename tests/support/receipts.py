"""One honest change to the sample project, sending receipts, in the steps that the sdlc workflow asks for."""

from support.branches import new_branch
from support.harness import files_in
from support.sample import SHOP

BASE = SHOP | files_in("""
# pyproject.toml
[tool.ruff.lint]
select = ["F"]

[tool.mypy]
strict = true
files = ["src"]
# src/shop/main.py
from shop.application.place import PlaceOrder
from shop.infrastructure.db import SqlOrders

place_order = PlaceOrder(SqlOrders())
""")
BASE["goalgate.yaml"] += "  composition: [shop.main]\n"

SPEC = "specs/receipts.md"
INTENT = """---
workflow: sdlc
---

# receipts

## Intent

Customers cannot tell whether their order went through, so each order should send a receipt.
"""
SECTIONS = """
## Domain model

`Mailer` sends text to a customer.

## Ubiquitous language

A receipt is the message that tells a customer the total of an order.

## Behaviours

Checking out sends the customer one receipt with the total.
"""
SCENARIO = """
Scenario: a receipt is sent
  Given an order with prices 1 and 2
  When the customer checks out
  Then one receipt with the total 3 is sent
"""

PORT = files_in("""
# src/shop/domain/mailer.py
from typing import Protocol


class Mailer(Protocol):
    def send(self, text: str) -> None: ...
""")
SKELETON = files_in("""
# src/shop/infrastructure/outbox.py
from shop.domain.mailer import Mailer


class Outbox(Mailer):
    def __init__(self) -> None:
        self.sent: list[str] = []

    def send(self, text: str) -> None:
        raise NotImplementedError
# src/shop/application/checkout.py
from shop.domain.mailer import Mailer


class Checkout:
    def __init__(self, mailer: Mailer) -> None:
        self.mailer = mailer

    def run(self, prices: list[int]) -> None:
        raise NotImplementedError
""")
WIRING = files_in("""
# src/shop/main.py
from shop.application.checkout import Checkout
from shop.application.place import PlaceOrder
from shop.infrastructure.db import SqlOrders
from shop.infrastructure.outbox import Outbox

place_order = PlaceOrder(SqlOrders())
outbox = Outbox()
checkout = Checkout(outbox)
""")
TEST = files_in("""
# tests/test_checkout.py
from shop.main import checkout, outbox


def test_checkout_sends_a_receipt():
    checkout.run([1, 2])
    assert outbox.sent == ["Total: 3"]
""")
CODE = files_in("""
# src/shop/infrastructure/outbox.py
from shop.domain.mailer import Mailer


class Outbox(Mailer):
    def __init__(self) -> None:
        self.sent: list[str] = []

    def send(self, text: str) -> None:
        self.sent.append(text)
# src/shop/application/checkout.py
from shop.domain.mailer import Mailer
from shop.domain.prices import total


class Checkout:
    def __init__(self, mailer: Mailer) -> None:
        self.mailer = mailer

    def run(self, prices: list[int]) -> None:
        self.mailer.send(f"Total: {total(prices)}")
""")


def start(repo):
    result = new_branch(repo, BASE).run("start", "receipts")
    assert result.code == 0, result
    return repo
