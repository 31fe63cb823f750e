"""Files that several test modules lay over the sample project. What only one module needs stays in that module."""

from support.harness import files_in

# Over SHOP: a module in no layer, which the domain imports.
MONEY = {"src/shop/money.py": "CENTS = 100\n", "src/shop/domain/__init__.py": "from shop import money\n"}

# Over FLAT_SHOP: the kinds of type that a spec or a doc can name. Its port and adapter replace the sample's.
ORDER_MODEL = files_in("""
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
    # shop/domain/ports.py
    # shop/application/place.py
    # shop/infrastructure/db.py
    # shop/infrastructure/sql.py
    from sqlalchemy.orm import Mapped
    from shop.domain.order import Order

    class SqlOrderRepository:
        def __init__(self, url: str): self.url = url
        def save(self, order: Order) -> None: print(order)
""")

# Over FLAT_SHOP: ports, adapters and values of each kind that the architecture checks must tell apart.
PORTS_AND_ADAPTERS = files_in("""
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
        def read(self): return open("rows.csv").readlines()
    @dataclass
    class Row:
        id: int
        def as_tuple(self): return (self.id,)
    class StoreError(Exception):
        def explain(self): return "no"
    def open_orders() -> SqlOrders: return SqlOrders()
    # shop/infrastructure/__init__.py
    from .adapters import SmtpMailer as Smtp
""")

# Over SHOP: the shop as a team would run it, with wiring, more tests, settings for each tool, and CI.
MAIN = "src/shop/main.py"
SERVICE_TESTS = "tests/test_place.py"
CI = ".github/workflows/ci.yml"
WIRED_WITH_TOOLS = files_in("""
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
    # .github/workflows/ci.yml
    on: [push, pull_request]
    jobs:
      gate:
        runs-on: ubuntu-latest
        steps:
          - run: goalgate ci --base origin/main
    # src/shop/domain/prices.py
    def total(amounts: list[int]) -> int:
        return sum(amounts)


    def is_empty(amounts: list[int]) -> bool:
        return len(amounts) == 0
    # src/shop/application/__init__.py
    # src/shop/application/place.py
    from shop.domain.ports import Orders
    from shop.domain.prices import total


    class PlaceOrder:
        def __init__(self, orders: Orders) -> None:
            self.orders = orders

        def run(self, amounts: list[int]) -> None:
            self.orders.save(total(amounts))
    # src/shop/infrastructure/__init__.py
    # src/shop/main.py
    from shop.application.place import PlaceOrder
    from shop.infrastructure.db import SqlOrders

    place_order = PlaceOrder(SqlOrders())
    # tests/test_total.py
    from shop.domain import prices


    def test_total():
        assert prices.total([2, 3]) == 5


    def test_is_empty():
        assert prices.is_empty([])
    # tests/test_place.py
    from shop.application.place import PlaceOrder
    from shop.infrastructure.db import SqlOrders


    def test_place():
        orders = SqlOrders()
        PlaceOrder(orders).run([2, 3])
        assert orders.rows == [5]
""")
