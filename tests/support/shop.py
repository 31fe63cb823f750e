"""A small layered project, and one honest change to it in the steps that the sdlc workflow asks for."""

BASE = """
# goalgate.yaml
layers:
  domain: [shop.domain]
  application: [shop.application]
  infrastructure: [shop.infrastructure]
  composition: [shop.main]
# pyproject.toml
[tool.ruff.lint]
select = ["F"]

[tool.mypy]
strict = true
files = ["src"]
# src/shop/__init__.py
# src/shop/domain/__init__.py
# src/shop/domain/order.py
def total(prices: list[int]) -> int:
    return sum(prices)
# src/shop/application/__init__.py
# src/shop/infrastructure/__init__.py
# src/shop/main.py
# tests/test_order.py
from shop.domain.order import total


def test_total_adds_prices():
    assert total([1, 2]) == 3
"""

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

PORT = """
# src/shop/domain/mailer.py
from typing import Protocol


class Mailer(Protocol):
    def send(self, text: str) -> None: ...
"""
SKELETON = """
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
"""
WIRING = """
# src/shop/main.py
from shop.application.checkout import Checkout
from shop.infrastructure.outbox import Outbox

outbox = Outbox()
checkout = Checkout(outbox)
"""
TEST = """
# tests/test_checkout.py
from shop.main import checkout, outbox


def test_checkout_sends_a_receipt():
    checkout.run([1, 2])
    assert outbox.sent == ["Total: 3"]
"""
CODE = (
    SKELETON.replace("raise NotImplementedError", "self.sent.append(text)", 1)
    .replace("raise NotImplementedError", 'self.mailer.send(f"Total: {total(prices)}")')
    .replace("Mailer\n\n\nclass Checkout", "Mailer\nfrom shop.domain.order import total\n\n\nclass Checkout")
)
SPEC = "specs/receipts.md"


def begin(repo, *options):
    repo.write(BASE).commit("base").git("switch", "-qc", "receipts")
    assert repo.run("start", "receipts", *options).code == 0
    return repo


def reach_red(repo):
    begin(repo).write({SPEC: INTENT + SECTIONS + SCENARIO}).write(PORT + SKELETON[1:] + WIRING[1:] + TEST[1:])
    result = repo.json("advance")
    assert result.data["state"] == ["TESTS_FAILING"], result
    return repo


def statuses(goal):
    """Each goal's status, from the tree that the workflow commands give."""
    return {goal["name"]: goal["status"]} | {k: v for child in goal["children"] for k, v in statuses(child).items()}
