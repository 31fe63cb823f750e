import sqlite3

from shop.domain.order import Order
from shop.domain.ports import OrderRepository


class SqliteOrderRepository(OrderRepository):
    def __init__(self, path: str) -> None:
        self._database = sqlite3.connect(path)
        self._database.execute("CREATE TABLE IF NOT EXISTS orders (customer, product, net_cents)")

    def add(self, order: Order) -> None:
        with self._database:
            row = order.customer, order.product, order.net_cents
            self._database.execute("INSERT INTO orders VALUES (?, ?, ?)", row)

    def placed_by(self, customer: str) -> list[Order]:
        rows = self._database.execute("SELECT * FROM orders WHERE customer = ?", (customer,))
        return [Order(*row) for row in rows]
