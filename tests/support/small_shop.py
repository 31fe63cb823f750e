"""A clean layered project, for the tests of the tools around goalgate."""

ORDER = "src/shop/domain/order.py"
PORTS = "src/shop/domain/ports.py"
CLEAN_ORDER = "class Order:\n    total = 0\n"
BAD_IMPORT = "from shop.infrastructure import db\n"
SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
    "goalgate.yaml": """
        layers:
          domain: [shop.domain]
          application: [shop.application]
          infrastructure: [shop.infrastructure]
    """.rstrip(" "),
    "src/shop/__init__.py": "",
    "src/shop/money.py": "CENTS = 100\n",
    "src/shop/domain/__init__.py": "from shop import money\n",
    ORDER: CLEAN_ORDER,
    PORTS: "from typing import Protocol\n\n\nclass Orders(Protocol):\n    def save(self, order: object) -> None: ...\n",
    "src/shop/application/place.py": """
        from shop.domain.ports import Orders


        class PlaceOrder:
            def __init__(self, orders: Orders) -> None:
                self.orders = orders

            def run(self) -> None:
                self.orders.save(object())
    """,
    "src/shop/infrastructure/db.py": """
        class SqlOrders:
            def save(self, order: object) -> None:
                print(order)
    """,
}
