"""Files that several test modules lay over the sample project. What only one module needs stays in that module."""

# Over SHOP: a module in no layer, which the domain imports.
MONEY = {"src/shop/money.py": "CENTS = 100\n", "src/shop/domain/__init__.py": "from shop import money\n"}
