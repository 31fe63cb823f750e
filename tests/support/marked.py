"""Projects that say what they expect: a line that ends in `# error` or `# warning` gets one, and no other does."""

import re

from support.harness import files_in

SHOP = """
# shop/domain/ports.py
from abc import ABC, abstractmethod
from typing import Protocol
class Order:
    def total(self): return 0
class Mailer(Protocol):
    def send(self, text: str) -> None: ...
class Orders(ABC):
    @abstractmethod
    def save(self, order: Order) -> None: ...
# shop/infrastructure/adapters.py
from dataclasses import dataclass
from shop.domain.ports import Order, Orders
class SmtpMailer:
    def send(self, text: str) -> None: print(text)
class SqlOrders(Orders):
    def save(self, order: Order) -> None: print(order)
    @classmethod
    def from_url(cls, url) -> "SqlOrders": return cls()
class CsvReader:
    def read(self): return []
@dataclass
class Row:
    id: int
    def as_tuple(self): return (self.id,)
class StoreError(Exception):
    def explain(self): return "no"
def open_orders() -> SqlOrders: return SqlOrders()
# shop/infrastructure/__init__.py
from .adapters import SmtpMailer as Smtp
"""


def marks_in(listing):
    return {
        (path, number, mark[1])
        for path, text in files_in(listing).items()
        for number, line in enumerate(text.split("\n"), 1)
        if (mark := re.search(r"# (error|warning)$", line))
    }


def reported(result):
    return {(found["path"], found["line"], found["severity"]) for found in result.data["violations"]}


def judge(repo, check, listing, base=SHOP):
    """Check the listing, laid over a base project, and compare what is reported with its marks."""
    result = repo.write(base).write(listing).json("check", "--check", check)
    assert result.code in (0, 1), result
    assert reported(result) == marks_in(listing)
    return result


def said(result):
    return "\n".join(text for found in result.data["violations"] for text in (found["message"], *found["remediation"]))
