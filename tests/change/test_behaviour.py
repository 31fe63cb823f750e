"""What counts as a change of behaviour, seen through a workflow that only a change with none can finish."""

import pytest
from support.branches import new_branch
from support.overlays import MAIN, WIRED_WITH_TOOLS
from support.sample import PRICES, SERVICE, SHOP
from support.steps import append, ci_after, move, prepend, swap, write

MONEY, EXPORTS = "src/shop/domain/money.py", "src/shop/domain/__init__.py"
MONEY_AND_WORKFLOW = """
# goalgate.yaml
workflow: same
# workflows/same.yaml
goalgate: 1
nets:
  main:
    goals: {SAME: {terminal: success}}
    transitions: [{to: SAME, when: no-behaviour-change}, {to: SAME, gate: never}]
# gates/never.yaml
goalgate: 1
gates:
  never: {checks: [changed]}
rules:
  changed: {run: exit 1}
# src/shop/domain/__init__.py
from .rounding import up as rounded
# src/shop/domain/rounding.py
def up(x): return int(x + 1)
def down(x): return int(x)
# src/shop/domain/money.py
import logging
from dataclasses import dataclass
from .rounding import up as whole

log = logging.getLogger(__name__)
WIRED = ["shop.domain.prices"]

def rest(paid, price):
    left = paid - price
    return whole(left)

@dataclass
class Money:
    cents: int
    fee: int = 0

    def __post_init__(self):
        self.gross = self.cents + self.fee

    def change(self, paid):
        return rest(paid=paid, price=self.gross)

    def unused(self):
        return 1
"""
HEAD = "import logging\nfrom .rounding import up as whole\nlog = logging.getLogger(__name__)\n"
UNUSED = "def is_empty(amounts: list[int]) -> bool:\n    return len(amounts) == 0\n"
REST = "def rest(paid, price):\n    left = paid - price\n    return whole(left)\n"

SAME = {
    "empty exceptions": [append(MONEY, 'class Refused(ValueError):\n    "Doc."\nclass Late(Refused): pass\n')],
    "types and prose": [
        swap(MONEY, "def rest(paid, price):\n    left =", 'def rest(paid: Cents, price):\n    "Doc."\n    left: int ='),
        swap(MONEY, "whole(left)", "cast(int, whole(left))  # whole"),
        prepend(
            MONEY, "from typing import TYPE_CHECKING, cast\nif TYPE_CHECKING:\n    import os\nCents = int | None\n"
        ),
        append(MONEY, '__all__ = ["Money"]\n'),
    ],
    "renames": [
        *(swap(MONEY, old, new) for old, new in [("left", "due"), ("paid", "given"), ("gross", "sum"), ("fee", "tip")]),
        *(swap(MONEY, old, new) for old, new in [("Money", "Cash"), ("rest", "remainder"), ("change", "back")]),
    ],
    "another way to import": [
        swap(MONEY, "from .rounding import up as whole", "import shop.domain.rounding"),
        swap(MONEY, "whole(", "shop.domain.rounding.up("),
    ],
    "a module split": [
        swap(MONEY, REST, "from .sums import rest\n"),
        write({"src/shop/domain/sums.py": HEAD + REST}),
    ],
    "a module moved": [
        move(PRICES, "src/shop/domain/basket.py"),
        *(swap(path, "domain.prices", "domain.basket") for path in (SERVICE, MONEY)),
    ],
    "the package renamed": [
        *(swap(path, "from shop.", "from store.") for path in (SERVICE, MAIN)),
        swap(MONEY, "shop.", "store."),
        lambda repo: repo.git("mv", "src/shop", "src/store"),
    ],
    "dead code deleted": [swap(MONEY, "    def unused(self):\n        return 1\n", ""), swap(PRICES, UNUSED, "")],
    "saved with a BOM and CRLF": [
        lambda repo: repo.write({MONEY: repo.read(MONEY).replace("\n", "\r\n").encode("utf-8-sig")})
    ],
}
CHANGED = {
    "an exception with a member": append(MONEY, "class Refused(Exception):\n    code = 4\n"),
    "an exception that is registered": append(MONEY, "@log.debug\nclass Refused(Exception): pass\n"),
    "an exception that takes a used name": append(MONEY, "class len(Exception): pass\n"),
    "operands swapped": swap(MONEY, "paid - price", "price - paid"),
    "parameters swapped": swap(MONEY, REST, REST.replace("paid", "_").replace("price", "paid").replace("_", "price")),
    "keywords swapped": swap(MONEY, "paid=paid, price=self.gross", "price=paid, paid=self.gross"),
    "another attribute": swap(MONEY, "price=self.gross", "price=self.cents"),
    "another function imported": swap(MONEY, "import up as", "import down as"),
    "another function exported": swap(EXPORTS, "import up", "import down"),
    "a default": swap(MONEY, "fee: int = 0", "fee: int = False"),
    "a field": swap(MONEY, "    cents: int\n", "    cents: int\n    currency: str\n"),
    "a special method deleted": swap(
        MONEY, "    def __post_init__(self):\n        self.gross = self.cents + self.fee\n", ""
    ),
    "a used function deleted": swap(PRICES, "def total(amounts: list[int]) -> int:\n    return sum(amounts)\n", ""),
    "an import shadowed": swap(MONEY, "    left =", "    from .rounding import down as whole\n    left ="),
    "a builtin shadowed": prepend(PRICES, "from math import prod as sum\n"),
    "code at module level": append(MONEY, "Money.fee = 5\n"),
}


@pytest.fixture
def branch(repo):
    return new_branch(repo, SHOP, WIRED_WITH_TOOLS, MONEY_AND_WORKFLOW)


@pytest.mark.parametrize("name", SAME)
def test_behaviour_is_the_same(branch, name):
    result = ci_after(branch, SAME[name])
    assert result.code == 0, result


@pytest.mark.parametrize("name", CHANGED)
def test_behaviour_is_changed(branch, name):
    result = ci_after(branch, [CHANGED[name]])
    assert result.blocked_by == {"changed"}, result
