"""Judges a change by a workflow of one gate, so that a test of one check pays for no other."""

from support.harness import files_in

SHOP = """
# shop/__init__.py
# shop/domain/__init__.py
# shop/domain/order.py
from dataclasses import dataclass
from enum import Enum
from typing import NewType, Protocol

OrderId = NewType("OrderId", str)

class Status(Enum):
    Pending = 1

@dataclass
class Order:
    id: OrderId
    def total(self, currency: str) -> int: return 0

class OrderRepository(Protocol):
    def save(self, order: Order) -> None: ...
# shop/infrastructure/__init__.py
# shop/infrastructure/sql.py
from sqlalchemy.orm import Mapped
from shop.domain.order import Order

class SqlOrderRepository:
    def __init__(self, url: str): self.url = url
    def save(self, order: Order) -> None: print(order)
"""
PROMPT = "What problem does this change solve, and for whom?"
_WORKFLOW = f"""
goalgate: 1
goal: DONE
spec:
  Intent: {PROMPT}
  Domain model: Name the types.
  Ubiquitous language: Define the terms.
  Behaviours: Write them.
nets:
  main:
    goals: {{JUDGED: {{terminal: success}}}}
    transitions: [{{to: JUDGED, gate: only}}]
"""


def begin(repo, *checks, base="", config=""):
    policy = {
        "goalgate.yaml": f"workflow: only\n{config}",
        "workflows/only.yaml": _WORKFLOW,
        "gates/only.yaml": f"gates:\n  only: {{checks: [{', '.join(checks)}]}}\n",
        ".gitignore": "__pycache__/\n",
    }
    repo.write({**files_in(SHOP), **policy}).write(base).commit("base").git("checkout", "-q", "-b", "change")
    return repo


def judge(repo, files, **options):
    return repo.write(files).commit().json("ci", "--base", "main", **options)
