"""The sample project: a clean, layered shop. Every test pays for its size, so lay what one test needs over it."""

from support.harness import files_in

TOTAL = "def total(amounts: list[int]) -> int:\n    return sum(amounts)\n"
OLD_TEST = "from shop.domain.prices import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
CLEAN_ORDER = "class Order:\n    total = 0\n"

# The package alone, at the top of the repository. With no config, goalgate has to detect its layers.
FLAT_SHOP = {
    "shop/__init__.py": "",
    "shop/domain/__init__.py": "",
    "shop/domain/order.py": CLEAN_ORDER,
    "shop/domain/prices.py": TOTAL,
} | files_in("""
    # shop/domain/ports.py
    from typing import Protocol


    class Orders(Protocol):
        def save(self, amount: int) -> None: ...
    # shop/application/place.py
    from shop.domain.ports import Orders


    class PlaceOrder:
        def __init__(self, orders: Orders) -> None:
            self.orders = orders

        def run(self, amounts: list[int]) -> None:
            self.orders.save(sum(amounts))
    # shop/infrastructure/db.py
    class SqlOrders:
        def __init__(self) -> None:
            self.rows: list[int] = []

        def save(self, amount: int) -> None:
            self.rows.append(amount)
""")


def package_under(prefix):
    return {prefix + path: text for path, text in FLAT_SHOP.items()}


# The whole project: the package under src/, one test, and settings.
SHOP = package_under("src/") | {
    "tests/test_total.py": OLD_TEST,
    ".gitignore": "__pycache__/\n",
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
    "goalgate.yaml": (
        "layers:\n  domain: [shop.domain]\n  application: [shop.application]\n  infrastructure: [shop.infrastructure]\n"
    ),
}

ORDER = "src/shop/domain/order.py"
PRICES = "src/shop/domain/prices.py"
PORTS = "src/shop/domain/ports.py"
SERVICE = "src/shop/application/place.py"
ADAPTER = "src/shop/infrastructure/db.py"
TOTAL_TESTS = "tests/test_total.py"

# What tests commonly add: an import that the domain may not have, and a feature with its test.
BAD_IMPORT = "from shop.infrastructure import db\n"
DISCOUNT = "\n\ndef discount(amount: int) -> int:\n    return amount // 10\n"
NEW_TEST = "from shop.domain.prices import discount\n\n\ndef test_discount():\n    assert discount(200) == 20\n"
