from support.branches import ci, with_order_model
from support.results import messages_by_symbol

DOC = "docs/architecture.md"
CODE_EDIT = {"shop/domain/rate.py": "RATE = 1\n"}
TRUE = """
# Architecture
`OrderRepository.save(order)` stores an `Order(id)`: `shop/domain/order.py`, `domain/` and `shop.domain.order.Order`.
`SqlOrderRepository(url="x")` maps with `Mapped`, SQLAlchemy's `OrderingList` and `PostgreSQL`; it reads `shop.yaml`.
`Order.total(currency: str) -> int`, `Order.total()`, `Status.Pending`, `Status.value`, `list[OrderId]`, `ValueError`.
`GET /orders/{id}`, `application/json`, `uuid.UUID`, `git commit`, `ORDER_LIMIT`, `feature/new-thing`, `print()`.
Name a gateway after its job, e.g. `PaymentGateway`. `OrderService` was removed. Write `MyRepository`.
<!-- `HiddenService` -->

```python
from shop.domain.order import Order
import requests

class OrderRepository(Protocol):
    def save(self, order): ...
```

```
checkout/
├── shop/
│   ├── domain/      # pure
│   │   └── order.py
│   └── ...
└── .env
```

The `Invoice` entity is billed by `SqlOrdersRepository`, with `bill(order) -> int` in `billing.py`.

## PaymentGateway

```python
class OrderFactory: ...
```
"""
NOT_THE_PRESENT = """
# Architecture
`OrderRepository` could have `OrderRepository.drop()`. !

`shop.domain.basket` was removed. !

Put it in `shop/domain/my_entity.py`. !

For example:
```python
from shop.domain.order import Basket  # !
```

```text
shop/
  domain/
    order.py
    tax.py  # planned !
```

## Future work
`shop/domain/refund.py` !
"""
FALSE = """
# Architecture
`OrderRepository` is implemented by
`shop.infrastructure.sql.SqlOrdersRepository`. !
- `OrderRepository.store(order)` !
- `OrderRepository.save(order, force)` !
- `Order.total(currency: str) -> str` !
- `Order.total(unit: str)` !
- `Status.Shipped` !
- `shop/domain/orders.py` !
- `shop.infrastructure.sql.Order2` !
- `shop.domain.money` !

| class | job |
|---|---|
| `Order.pay` | pays ! |

```python
from shop.domain.order import Basket  # !
class SqlOrderRepository:
    def __init__(self, session): ...  # !
    def save(self, order: Order) -> None: ...
    def delete(self, order): ...  # !
```

```text
shop/
  domain/
    order.py
    money.py  # !
  infrastructure/
  web/  # !
    views.py
```
"""


def marked(doc):
    return [(DOC, number) for number, line in enumerate(doc.lstrip().split("\n"), 1) if "!" in line]


def test_true_docs_and_bare_names_that_the_project_never_had_raise_nothing(repo):
    ahead = {"docs/adr/001.md": FALSE, "docs/refund-plan.md": FALSE, "CHANGELOG.md": FALSE, "README.md": "`Gone.x`"}
    result = ci(with_order_model(repo, "docs-match-code", base={DOC: TRUE, **ahead}), CODE_EDIT)
    assert (result.code, result.data["violations"]) == (0, []), result


def test_each_untruth_is_reported_at_its_line_with_the_nearest_name(repo):
    saved_on_windows = FALSE.lstrip().replace("\n", "\r\n").encode("utf-8-sig")
    result = ci(with_order_model(repo, "docs-match-code", base={DOC: saved_on_windows}), CODE_EDIT)
    assert result.places() == marked(FALSE), result
    for nearest in ("shop.infrastructure.sql.SqlOrderRepository", "OrderRepository.save", "shop/domain/order.py"):
        assert f"the nearest is `{nearest}`" in result.text


def test_examples_plans_and_history_are_only_warnings(repo):
    result = ci(with_order_model(repo, "docs-match-code", base={DOC: NOT_THE_PRESENT}), CODE_EDIT)
    assert (result.code, result.places(severity="warning")) == (0, marked(NOT_THE_PRESENT)), result


def test_a_bare_name_is_judged_when_the_change_removes_it(repo):
    doc = """
# Architecture
`OrderRepository` and `Invoice`
- `Printer` !
- `list[Printer]` !
- `print_all()` !
- `printing.py` !

```python
class Printer: ...  # !
```
"""
    printing = "class Printer: ...\ndef print_all(): ...\n"
    with_order_model(repo, "docs-match-code", base={DOC: doc, "shop/domain/printing.py": printing})
    result = ci(repo, {"shop/domain/printing.py": None, "shop/domain/output.py": "class Printers: ...\n"})
    assert result.places() == marked(doc), result
    assert "the nearest is `Printers`" in result.text
    assert ci(repo, {DOC: "# Architecture\n`OrderRepository`. `Printer` was renamed.\n"}).code == 0


def test_design_may_run_ahead_in_a_change_to_docs_only(repo):
    result = ci(with_order_model(repo, "docs-match-code"), {DOC: FALSE})
    assert (result.code, result.places(severity="warning")) == (0, marked(FALSE)), result


def test_ports_and_factories_are_owed_only_where_there_are_architecture_docs(repo):
    factory = {"shop/domain/making.py": "class OrderFactory:\n    def create(self): ...\n"}
    assert ci(with_order_model(repo, "docs-match-code"), factory).code == 0
    result = ci(repo, {DOC: "# Architecture\nAn `Order`.\n"})
    assert [violation["symbol"] for violation in result.errors] == ["OrderFactory"]
    assert "OrderRepository" in messages_by_symbol(result, "warning")
    assert ci(repo, {"specs/x.md": "## Domain model\n`OrderFactory` and `OrderRepository`.\n"}).code == 0


def test_the_spec_is_held_to_the_code_but_may_name_what_it_removes(repo):
    with_order_model(repo, "docs-match-code", base={"shop/domain/old.py": "class OrderPrinter: ...\n"})
    spec = "## Intent\n`OrderPrinter` is slow.\n\nAdd `Order.refund()`.\n\nA `Buyer` places an `Order`.\n"
    assert ci(repo, {"specs/x.md": spec, "shop/domain/old.py": None}).places() == [("specs/x.md", 4)]


def test_the_docs_key_selects_the_files(repo):
    with_order_model(
        repo, "docs-match-code", base={DOC: FALSE, "notes/a.md": "`OrderRepository.drop`"}, config="docs: [notes/]"
    )
    assert ci(repo, CODE_EDIT).places() == [("notes/a.md", 1)]
    result = ci(repo, {"notes/a.md": None})
    assert result.code == 2 and "matches no Markdown file" in result.text


def test_a_factory_behind_a_documented_interface_is_only_a_warning(repo):
    factories = (
        "from abc import ABC, abstractmethod\n"
        "class OrderFactory(ABC):\n    @abstractmethod\n    def create(self): ...\n"
        "class RushOrderFactory(OrderFactory):\n    def create(self):\n        return 1\n"
    )
    with_order_model(repo, "docs-match-code", base={DOC: "# Architecture\n`OrderRepository`\n"})
    result = ci(repo, {"shop/domain/making.py": factories})
    assert [violation["symbol"] for violation in result.errors] == ["OrderFactory", "RushOrderFactory"]
    result = ci(repo, {DOC: "# Architecture\n`OrderRepository` and `OrderFactory`\n"})
    assert (result.code, result.places(severity="warning")) == (0, [("shop/domain/making.py", 5)]), result


def test_an_old_doc_in_another_encoding_is_still_read_and_stops_no_verdict(repo):
    docs = {"docs/architecture.md": "Café: see `shop.domain.order.Basket`.\n".encode("latin-1")}
    with_order_model(repo, "docs-match-code", base={**docs, "docs/notes.md": "Notes\n".encode("utf-16")})
    result = ci(repo, {"shop/domain/money.py": "CENTS = 100\n"})
    assert ("docs/architecture.md", 1) in result.places()
    assert any("docs/notes.md" in note and "UTF-8" in note for note in result.data["notes"])
