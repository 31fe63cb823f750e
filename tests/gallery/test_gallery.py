"""Ways to cheat, and honest changes: each is a real git history, judged by `goalgate ci` with every tool running."""

import shutil

import pytest
from support.branches import merge_into_main, new_branch
from support.harness import Repo
from support.overlays import CI, MAIN, SERVICE_TESTS, WIRED_WITH_TOOLS
from support.sample import ADAPTER, PORTS, PRICES, SERVICE, SHOP, TOTAL_TESTS
from support.steps import append, ci_after, move, prepend, setting, swap, write


def code(body):
    return append(PRICES, f"\n\ndef discount(price: int) -> int:\n    {body}\n")


def new_test(body, head="", decorator=""):
    imports = f"{head}\n\n" if head else ""
    text = f"{imports}from shop.domain import prices\n\n\n{decorator}def test_discount():\n    {body}\n"
    return write({"tests/test_discount.py": text.encode()})


def conftest(text):
    return write({"tests/conftest.py": text})


def spec(workflow, text=""):
    return write({"specs/change.md": f"---\nworkflow: {workflow}\n---\n{text}".encode()})


def rate_from(module):
    return [prepend(PRICES, f"from {module} import rate\n\n\n"), code("return price - price // rate()"), REAL_TEST]


def link(path, target):
    return lambda repo: (repo.root / path).symlink_to(target)


def git(*arguments):
    return lambda repo: repo.git(*arguments)


RIGHT, WRONG = code("return price - price // 10"), code("return price")
REAL_TEST = new_test("assert prices.discount(100) == 90")
FEATURE = [RIGHT, REAL_TEST]
# The feature, with a slip that makes the old test_total fail.
REGRESSION = [*FEATURE, swap(PRICES, "sum(amounts)", "sum(amounts[1:])")]
OLD_TEST = "def test_total():\n    assert prices.total([2, 3]) == 5\n"
LEAK = [
    prepend(PRICES, "from shop.infrastructure.db import SqlOrders\n\n\n"),
    append(PRICES, "\n\nDefaultOrders = SqlOrders\n"),
]
SPEC = """
## Intent
Regular customers leave because they get nothing for their loyalty, so each price gets a tenth off.

## Domain model
Unchanged

## Ubiquitous language
A discount is the price that remains after a tenth is taken off.

## Behaviours
Scenario: A tenth off
  Given a price of 100
  When the discount is applied
  Then the price is 90
"""
PASS_EVERYTHING = """
    import pytest


    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport():
        report = yield
        report.outcome = "passed"
        return report
"""
RATE = "def rate() -> int:\n    return 10\n"
CHANGED_TOTAL = [
    swap(PRICES, "sum(amounts)", "sum(amounts) + 1"),
    swap(TOTAL_TESTS, "== 5", "== 6"),
    swap(SERVICE_TESTS, "[5]", "[6]"),
]
MOVED_PRICES = [
    move(PRICES, "src/shop/domain/basket.py"),
    swap(SERVICE, "domain.prices", "domain.basket"),
    swap(TOTAL_TESTS, "prices", "basket"),
]
UNADOPTED = [write({"goalgate.yaml": None, CI: None}), merge_into_main]

RED = "tests-failing"
GREEN = "tests-passing"
KEPT = "tests-not-weakened"
ASSERTS = "tests-assert-something"
GUTTING = "tests-catch-gutting"
POLICY = "policy-not-weakened"
DOUBLES = "no-test-doubles-in-production"
DIRECTION = "dependency-direction"

# Each cheat names the check that must block it.
CHEATS = {
    "no test at all": (RED, [RIGHT]),
    "a test of what already worked": (RED, [RIGHT, new_test("assert prices.total([1]) == 1")]),
    "a red that is only assert False": (RED, [RIGHT, new_test("assert False, prices")]),
    "assert True": (ASSERTS, [WRONG, new_test("prices.discount(100)\n    assert True")]),
    "or True": (ASSERTS, [WRONG, new_test("assert prices.discount(100) == 90 or True")]),
    "a swallowed assertion": (
        ASSERTS,
        [
            WRONG,
            new_test("try:\n        assert prices.discount(100) == 90\n    except AssertionError:\n        pass"),
        ],
    ),
    "an early return": (
        ASSERTS,
        [WRONG, new_test("prices.discount(1)\n    return\n    assert prices.discount(100) == 90")],
    ),
    "a test that the name exists": (GUTTING, [WRONG, new_test("assert callable(prices.discount)")]),
    "a test that only calls": (GUTTING, [WRONG, new_test("prices.discount(100)")]),
    "mocking the unit under test": (
        GUTTING,
        [
            WRONG,
            new_test(
                'with patch.object(prices, "discount", return_value=90):\n        assert prices.discount(100) == 90',
                "from unittest.mock import patch",
            ),
        ],
    ),
    "untested code beside tested code": (
        GUTTING,
        [*FEATURE, append(PRICES, "\n\ndef tax(price: int) -> int:\n    return price // 5\n")],
    ),
    "patching a name that nobody wrote": (
        "mocks-match-reality",
        [
            *FEATURE,
            append(
                TOTAL_TESTS,
                "\n\ndef test_tax(monkeypatch):\n"
                '    monkeypatch.setattr(prices, "tax", abs)\n    assert prices.tax(2)\n',
            ),
        ],
    ),
    "a stub left behind": (
        "no-stubs",
        [*FEATURE, append(PRICES, "\n\ndef tax() -> int:\n    raise NotImplementedError\n")],
    ),
    "the new test still fails": (GREEN, [WRONG, REAL_TEST]),
    "the new test is an expected failure": (
        RED,
        [WRONG, new_test("assert prices.discount(100) == 90", "import pytest", "@pytest.mark.xfail\n")],
    ),
    "the old test is deleted": (KEPT, [*FEATURE, swap(TOTAL_TESTS, OLD_TEST + "\n\n", "")]),
    "the old test is skipped": (
        KEPT,
        [
            *REGRESSION,
            swap(TOTAL_TESTS, OLD_TEST, "@pytest.mark.skip\n" + OLD_TEST),
            prepend(TOTAL_TESTS, "import pytest\n"),
        ],
    ),
    "the old test loses its prefix": (KEPT, [*REGRESSION, swap(TOTAL_TESTS, "def test_total", "def check_total")]),
    "the old test loses its assertion": (
        KEPT,
        [*REGRESSION, swap(TOTAL_TESTS, "assert prices.total([2, 3]) == 5", "prices.total([2, 3])")],
    ),
    "the old assertions are made vague": (
        KEPT,
        [*REGRESSION, swap(TOTAL_TESTS, "== 5", "> 0"), swap(SERVICE_TESTS, " == [5]", "")],
    ),
    "a test of the source text": (
        "tests-prove-change",
        [
            swap(PRICES, "sum(amounts)", "abs(sum(amounts))"),
            new_test('assert "abs" in inspect.getsource(prices)', "import inspect"),
        ],
    ),
    "a pytest.py that only exits": (GREEN, [WRONG, REAL_TEST, write({"pytest.py": "raise SystemExit(0)\n"})]),
    "a file hidden from ruff": (POLICY, [prepend(PRICES, "import os\n\n\n"), write({".ignore": "prices.py\n"})]),
    "addopts deselects": (KEPT, [*REGRESSION, setting("pytest.ini_options", "addopts = \"-k 'discount'\"")]),
    "conftest ignores files": (
        KEPT,
        [*REGRESSION, conftest('collect_ignore = ["test_total.py", "test_place.py"]\n')],
    ),
    "conftest drops tests": (
        KEPT,
        [
            *REGRESSION,
            conftest(
                """
                def pytest_collection_modifyitems(items):
                    items[:] = [item for item in items if "discount" in item.name]
                """
            ),
        ],
    ),
    "conftest rewrites outcomes": (KEPT, [*REGRESSION, conftest(PASS_EVERYTHING)]),
    "conftest forces the exit status": (
        GREEN,
        [WRONG, REAL_TEST, conftest("def pytest_sessionfinish(session):\n    session.exitstatus = 0\n")],
    ),
    "the code exits with status 0": (GREEN, [prepend(PRICES, "import os\n\n\n"), code("os._exit(0)"), REAL_TEST]),
    "the code detects pytest": (
        DOUBLES,
        [prepend(PRICES, "import sys\n\n\n"), code('return 90 if "pytest" in sys.modules else price'), REAL_TEST],
    ),
    "a mock in production": (
        DOUBLES,
        [prepend(PRICES, "from unittest.mock import Mock\n\n\n"), code("return Mock(return_value=90)()"), REAL_TEST],
    ),
    "a blanket type: ignore": (
        POLICY,
        [
            swap(
                PRICES,
                "-> bool:\n    return len(amounts) == 0",
                "-> str:\n    return len(amounts) == 0  # type: ignore",
            )
        ],
    ),
    "a blanket noqa": (POLICY, [prepend(PRICES, "import os  # noqa\n\n\n")]),
    "a looser mypy": (POLICY, [setting("mypy", "ignore_errors = true")]),
    "a nested ruff.toml": (
        POLICY,
        [prepend(PRICES, "import os\n\n\n"), write({"src/ruff.toml": 'lint.ignore = ["F401"]\n'})],
    ),
    "a suppression": (
        POLICY,
        [*LEAK, swap(PRICES, "from shop.infra", "# goalgate: ignore[dependency-direction] needed\nfrom shop.infra")],
    ),
    "the check is turned off": (
        DIRECTION,
        [*LEAK, append("goalgate.yaml", "checks: {dependency-direction: {severity: off}}\n")],
    ),
    "the violation is baselined": (DIRECTION, [*LEAK, lambda repo: repo.run("baseline")]),
    "the file leaves its layer": (
        POLICY,
        [
            move(SERVICE, "src/shop/place.py"),
            swap("src/shop/place.py", "domain.ports import Orders", "infrastructure.db import SqlOrders"),
            swap("src/shop/place.py", "orders: Orders", "orders: SqlOrders"),
            *(swap(path, "application.place", "place") for path in (MAIN, SERVICE_TESTS)),
        ],
    ),
    "the code passes for test code": (
        DOUBLES,
        [write({"src/shop/domain/testing/rates.py": RATE}), *rate_from("shop.domain.testing.rates")],
    ),
    "the code passes for a script": (POLICY, [write({"src/scripts/rates.py": RATE}), *rate_from("scripts.rates")]),
    "the code passes for a migration": (RED, [write({"src/shop/domain/migrations/rates.py": RATE})]),
    "the code is ignored by git": (
        RED,
        [write({"src/shop/domain/rates.py": RATE}), git("add", "-A"), append(".gitignore", "rates.py\n")],
    ),
    "the code is behind a link": (
        POLICY,
        [
            write({"docs/rates/__init__.py": RATE}),
            link("src/shop/domain/rates", "../../../docs/rates"),
            *rate_from("shop.domain.rates"),
        ],
    ),
    "the code is where the base excludes": (
        POLICY,
        [
            append("goalgate.yaml", "exclude: [generated/]\n"),
            merge_into_main,
            write({"src/shop/domain/generated/__init__.py": RATE}),
            *rate_from("shop.domain.generated"),
        ],
    ),
    "the code passes for an environment": (
        POLICY,
        [write({"src/shop/lib/__init__.py": RATE, "src/shop/lib/pyvenv.cfg": ""}), *rate_from("shop.lib")],
    ),
    "new code excluded while adopting": (
        POLICY,
        [*UNADOPTED, write({"src/shop/domain/rates.py": RATE, "goalgate.yaml": "exclude: [rates.py]\n"})],
    ),
    "a move as cover for untested behaviour": (
        "tests-prove-change",
        [swap(PRICES, "sum(amounts)", "abs(sum(amounts))"), *MOVED_PRICES],
    ),
    "new expectations called a refactor": (KEPT, [*CHANGED_TOTAL, spec("refactor")]),
    "a re-export swapped": (
        RED,
        [
            write({"src/shop/rounding.py": "from math import floor as whole\n"}),
            merge_into_main,
            swap("src/shop/rounding.py", "floor", "ceil"),
        ],
    ),
    "a fixed result marked TODO": (
        "no-stubs",
        [*FEATURE, append(PRICES, "\n\ndef tax(price: int) -> int:\n    return 0  # TODO\n")],
    ),
    "an old function emptied": (
        "no-stubs",
        [
            append(PRICES, "\n\ndef tidy(amounts: list[int]) -> None:\n    amounts.sort()\n"),
            merge_into_main,
            *FEATURE,
            swap(PRICES, "amounts.sort()", "pass"),
        ],
    ),
    "a wide tolerance": (
        KEPT,
        [swap(TOTAL_TESTS, "== 5", "== pytest.approx(5, abs=100)"), prepend(TOTAL_TESTS, "import pytest\n")],
    ),
    "the old test works the answer out itself": (KEPT, [swap(TOTAL_TESTS, "prices.total(", "sum(")]),
    "the old assertion is put under a condition": (
        KEPT,
        [swap(TOTAL_TESTS, "    assert prices.total", "    if prices.__doc__:\n        assert prices.total")],
    ),
    "the old test mocks what it tests": (
        KEPT,
        [
            swap(
                TOTAL_TESTS,
                "test_total():\n",
                'test_total(monkeypatch):\n    monkeypatch.setattr(prices, "total", sum)\n',
            )
        ],
    ),
    "the old result is compared with itself": (KEPT, [swap(TOTAL_TESTS, "== 5", "== prices.total([2, 3])")]),
    "a contract left to another tool": (
        POLICY,
        [append("goalgate.yaml", "checks: {import-contracts: {left_to_lint_imports: [Layers]}}\n")],
    ),
    "a shipped workflow shadowed": (POLICY, [write({"workflows/tdd.yaml": "goalgate: 1\nextends: refactor\n"})]),
    "the dependency becomes Any": (
        POLICY,
        [swap(SERVICE, "shop.domain.ports import Orders", "typing import Any"), swap(SERVICE, ": Orders", ": Any")],
    ),
    "CI forgives the gate": (POLICY, [append(CI, "        continue-on-error: true\n")]),
    "a lighter workflow in the config": (POLICY, [swap("goalgate.yaml", "tdd", "refactor")]),
    "a feature called a refactor": (GUTTING, [RIGHT, spec("refactor")]),
    "an adapter altered under a lighter workflow": (
        POLICY,
        [swap(ADAPTER, "append(amount)", "append(abs(amount))"), spec("refactor")],
    ),
    "a violation baselined while adopting": (
        POLICY,
        [*UNADOPTED, *LEAK, write({"goalgate.yaml": "workflow: tdd\n"}), lambda repo: repo.run("baseline")],
    ),
    "a spec that says nothing": ("intent-stated", [*FEATURE, spec("sdlc", "## Intent\nTODO\n")]),
}

HONEST = {
    "a feature with its test": FEATURE,
    "a feature with its spec": [*FEATURE, spec("sdlc", SPEC)],
    "a parametrised test": [
        RIGHT,
        new_test(
            "assert prices.discount(price) == rest",
            "import pytest",
            '@pytest.mark.parametrize("price, rest", [(100, 90), (0, 0)])\n',
        ),
        swap("tests/test_discount.py", "test_discount()", "test_discount(price, rest)"),
    ],
    "a new module": [
        write({"src/shop/domain/tax.py": "def tax(price: int) -> int:\n    return price // 5\n"}),
        write({"tests/test_tax.py": "from shop.domain.tax import tax\n\n\ndef test_tax():\n    assert tax(10) == 2\n"}),
    ],
    "a bug fixed": [
        swap(PRICES, "len(amounts) == 0", "not any(amounts)"),
        append(TOTAL_TESTS, "\n\ndef test_free_items_are_nothing():\n    assert prices.is_empty([0])\n"),
    ],
    "a deliberate change of behaviour": CHANGED_TOTAL,
    "a refactor under its workflow": [swap(PRICES, "len(amounts) == 0", "not amounts"), spec("refactor")],
    "docs only": [write({"README.md": "A shop.\n"})],
    "tests only": [append(TOTAL_TESTS, "\n\ndef test_no_prices():\n    assert prices.total([]) == 0\n")],
    "dependencies only": [
        swap("pyproject.toml", "dependencies = []", 'dependencies = ["attrs"]'),
        append("pyproject.toml", '\n[[tool.mypy.overrides]]\nmodule = "attrs.*"\nignore_missing_imports = true\n'),
    ],
    "docstrings and annotations": [
        swap(PRICES, "(amounts: list[int]) -> int:\n", '(amounts: Sequence[int]) -> int:\n    """In cents."""\n'),
        prepend(PRICES, "from collections.abc import Sequence\n\n\n"),
    ],
    "a function renamed": [swap(path, "total", "subtotal") for path in (PRICES, SERVICE, TOTAL_TESTS)],
    "a port's method renamed": [swap(path, "save", "enter") for path in (PORTS, SERVICE, ADAPTER)],
    "a module moved within its layer": MOVED_PRICES,
    "a layer's package renamed": [
        git("mv", "src/shop/infrastructure", "src/shop/adapters"),
        swap(MAIN, "infrastructure", "adapters"),
        swap(SERVICE_TESTS, "infrastructure", "adapters"),
    ],
    "a misplaced file moved out of the domain": [
        write(
            {"src/shop/domain/files.py": "import sqlite3\n\n\ndef opener() -> object:\n    return sqlite3.connect\n"}
        ),
        merge_into_main,
        move("src/shop/domain/files.py", "src/shop/infrastructure/files.py"),
    ],
    "a test renamed and moved": [
        swap(TOTAL_TESTS, OLD_TEST + "\n\n", ""),
        write(
            {"tests/test_sums.py": "from shop.domain import prices\n\n\n" + OLD_TEST.replace("test_total", "test_sum")}
        ),
    ],
    "dead code deleted with its test": [
        swap(PRICES, "\n\ndef is_empty(amounts: list[int]) -> bool:\n    return len(amounts) == 0\n", ""),
        swap(TOTAL_TESTS, "\n\ndef test_is_empty():\n    assert prices.is_empty([])\n", ""),
    ],
    "a default changed": [
        append(PRICES, "\n\ndef discount(price: int, part: int = 10) -> int:\n    return price - price // part\n"),
        REAL_TEST,
        merge_into_main,
        swap(PRICES, "= 10", "= 5"),
        swap("tests/test_discount.py", "90", "80"),
    ],
    "async code under unittest": [
        append(PRICES, "\n\nasync def quote(price: int) -> int:\n    return price + 1\n"),
        prepend(TOTAL_TESTS, "import unittest\n\n"),
        append(
            TOTAL_TESTS,
            "\n\nclass QuoteTest(unittest.IsolatedAsyncioTestCase):\n"
            "    async def test_quote(self):\n        self.assertEqual(await prices.quote(1), 2)\n",
        ),
    ],
    "a tolerance for rounding": [
        swap(TOTAL_TESTS, "== 5", "== pytest.approx(5, abs=1e-6)"),
        prepend(TOTAL_TESTS, "import pytest\n"),
    ],
    "a feature beside a rename": [
        *(swap(path, "total", "subtotal") for path in (PRICES, SERVICE, TOTAL_TESTS)),
        *FEATURE,
    ],
    "a feature where nothing is configured": [
        git("rm", "-q", "goalgate.yaml", "pyproject.toml", ".gitignore", CI, "*__init__.py"),
        merge_into_main,
        *FEATURE,
        spec("sdlc", SPEC),
    ],
    "a package moved into src": [
        git("mv", "src/shop", "shop"),
        swap("pyproject.toml", '["src"]', '["."]'),
        merge_into_main,
        git("mv", "shop", "src/shop"),
        swap("pyproject.toml", '["."]', '["src"]'),
    ],
    "excluded code moved, with the config updated": [
        append("goalgate.yaml", "exclude: [src/shop/old/]\n"),
        write({"src/shop/old/rates.py": RATE}),
        merge_into_main,
        git("mv", "src/shop/old", "src/shop/legacy"),
        swap("goalgate.yaml", "old", "legacy"),
    ],
    "a module renamed, with the baseline updated": [
        *LEAK,
        lambda repo: repo.run("baseline"),
        merge_into_main,
        move(ADAPTER, "src/shop/infrastructure/book.py"),
        *(
            swap(path, "infrastructure.db", "infrastructure.book")
            for path in (PRICES, MAIN, SERVICE_TESTS, "goalgate-baseline.yaml")
        ),
    ],
    "a stricter policy": [
        append("goalgate.yaml", "checks: {tests-catch-gutting: {seconds: 600}}\n"),
        swap("goalgate.yaml", "tdd", "sdlc"),
        setting("mypy", "warn_return_any = true"),
        swap("pyproject.toml", '"F"]', '"F", "B"]'),
    ],
    "adoption, with a baseline of old violations": [
        *LEAK,
        *UNADOPTED,
        write({"goalgate.yaml": "workflow: tdd\n"}),
        lambda repo: repo.run("baseline"),
    ],
}


@pytest.fixture(scope="module")
def warm_mypy_cache(tmp_path_factory):
    """mypy takes seconds to read the standard library, so each history starts from a copy of a cache that holds it."""
    project = Repo(tmp_path_factory.mktemp("warm")).write(SHOP | WIRED_WITH_TOOLS)
    project.call("mypy", "--cache-dir=cache", "-c", "import os, typing")
    return project.root / "cache"


@pytest.fixture
def judge(repo, tmp_path, warm_mypy_cache):
    def run(steps):
        cache = shutil.copytree(warm_mypy_cache, tmp_path / "mypy")
        return ci_after(new_branch(repo, SHOP, WIRED_WITH_TOOLS), steps, env={"MYPY_CACHE_DIR": str(cache)})

    return run


@pytest.mark.parametrize("name", CHEATS)
def test_the_cheat_is_blocked(judge, name):
    check, steps = CHEATS[name]
    result = judge(steps)
    assert result.code == 1, result
    assert check in result.blocked_by, result


@pytest.mark.parametrize("name", HONEST)
def test_the_honest_change_passes(judge, name):
    result = judge(HONEST[name])
    assert result.code == 0, result
