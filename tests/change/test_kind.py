"""What a change owes under `sdlc`, which asks a spec only of a feature."""

import pytest
from support import receipts
from support.branches import ci, merge_into_main, new_branch
from support.harness import CHECKOUT
from support.sample import DISCOUNT, NEW_TEST, PRICES, SHOP, TOTAL, TOTAL_TESTS
from support.steps import append, ci_after, swap, write

QUICK = "checks: {mypy: {severity: off}, ruff: {severity: off}, formatter: {severity: off}}\n"
FEE = "\n\ndef fee(amount):\n    return 5 if amount > 100 else 0\n"
FEE_TEST = "from shop.domain import prices\ndef test_fee():\n    assert [prices.fee(1), prices.fee(500)] == [0, 5]\n"
BASE = {"goalgate.yaml": SHOP["goalgate.yaml"] + QUICK, PRICES: TOTAL + FEE, "tests/test_fee.py": FEE_TEST}

REWRITE = swap(PRICES, "    return 5 if amount > 100 else 0", "    if amount <= 100:\n        return 0\n    return 5")
BOUNDARY = swap(PRICES, "> 100", ">= 100")
BOUNDARY_TEST = append("tests/test_fee.py", "def test_at_the_limit():\n    assert prices.fee(100) == 5\n")
EXTRACTED = swap(PRICES, "amount > 100 else 0\n", "is_large(amount) else 0\ndef is_large(n):\n    return n > 100\n")
FEATURE = [append(PRICES, DISCOUNT), write({"tests/test_new.py": NEW_TEST})]
USED_FEE = [
    swap(PRICES, "sum(amounts)", "sum(amounts) + fee(sum(amounts))"),
    append(TOTAL_TESTS, "def test_large():\n    assert total([200]) == 205\n"),
    merge_into_main,
]
WITHDRAWN = [write({PRICES: TOTAL, "tests/test_fee.py": None, TOTAL_TESTS: SHOP[TOTAL_TESTS]})]

# Each is the steps, the words that name its kind, and the check that blocks it, if one does.
CHANGES = {
    "a rewrite": ([REWRITE], "refactor", None),
    "a function extracted": ([EXTRACTED], "refactor", None),
    "a log line": (
        [swap(PRICES, "    return 5", "    import logging\n    logging.info('fee')\n    return 5")],
        "refactor",
        None,
    ),
    "a fix": ([BOUNDARY, BOUNDARY_TEST], "fix (test_at_the_limit fails on the base", None),
    "a removal": ([*USED_FEE, *WITHDRAWN], "removal (it removes fee)", None),
    "a revert": (
        [BOUNDARY, BOUNDARY_TEST, merge_into_main, lambda repo: repo.git("revert", "--no-edit", "HEAD")],
        "removal (it reverts",
        None,
    ),
    "a revert that also swaps two lines": (
        [
            append(PRICES, "def net(n):\n    n += 5\n    n *= 2\n    return n\n"),
            merge_into_main,
            BOUNDARY,
            merge_into_main,
            lambda repo: repo.git("revert", "--no-edit", "HEAD"),
            swap(PRICES, "    n += 5\n    n *= 2\n", "    n *= 2\n    n += 5\n"),
        ],
        "fix",
        "tests-failing",
    ),
    "a boundary moved": ([BOUNDARY], "fix (`amount > 100` became `amount >= 100`", "tests-failing"),
    "a boundary moved beside an assert": (
        [append(PRICES, "assert 2 > 1 >= 0\n"), merge_into_main, BOUNDARY],
        "fix (`amount > 100` became",
        "tests-failing",
    ),
    "a boundary moved in a rewrite": ([REWRITE, swap(PRICES, "<= 100", "< 100")], "fix", "tests-failing"),
    "a field left out of comparisons": (
        [
            append(PRICES, "from dataclasses import dataclass, field\n@dataclass\nclass Line:\n    text: str\n"),
            merge_into_main,
            swap(PRICES, "text: str", "text: str = field(compare=False)"),
        ],
        "fix (`True` became `False` in Line.text",
        "tests-failing",
    ),
    "a query that names its columns": (
        [append(PRICES, "QUERY = 'SELECT * FROM t'\n"), merge_into_main, swap(PRICES, "SELECT *", "select a, b")],
        "refactor",
        None,
    ),
    "a number respelt, a label reworded, and a variable carried on under another name": (
        [
            append(PRICES, "def show(n, text):\n    text = text.strip()\n    print(text, 'Sum', n + 180)\n"),
            merge_into_main,
            swap(PRICES, "180", "180.0"),
            swap(PRICES, "'Sum'", "'Total'"),
            swap(PRICES, "    text = text.strip()\n    print(text,", "    s = text\n    s = s.strip()\n    print(s,"),
        ],
        "refactor",
        None,
    ),
    "a new branch": (
        [swap(PRICES, "    return 5", "    if amount > 900:\n        return 9\n    return 5")],
        "refactor",
        "tests-catch-mutants",
    ),
    "a new parameter": ([swap(PRICES, "(amounts: list[int])", "(amounts, start=0)")], "feature", "intent-stated"),
    "a feature": (FEATURE, "feature (discount is new and public)", "intent-stated"),
}


def kind_in(result):
    return next(note for note in result.data["notes"] if note.startswith("kind of change: "))[len("kind of change: ") :]


@pytest.mark.parametrize("name", CHANGES)
def test_ci_names_the_kind_and_asks_what_it_owes(repo, name):
    steps, kind, check = CHANGES[name]
    result = ci_after(new_branch(repo, SHOP, BASE), steps)
    assert kind_in(result).startswith(kind), result
    assert result.blocked_by == ({check} if check else set()), result
    assert result.code == (1 if check else 0), result


def test_a_block_points_at_the_edit_and_a_pipe_sees_each_slow_step(repo):
    assert ci_after(new_branch(repo, SHOP, BASE), [BOUNDARY]).places() == [(PRICES, 6)]
    assert "goalgate: running TESTS_PASSING: tests-passing" in ci_after(repo, [BOUNDARY_TEST]).stderr


def test_a_started_refactor_is_never_told_to_undo_itself(repo):
    new_branch(repo, SHOP, BASE).run("start", "tidy")
    assert kind_in(repo.json("status")).startswith("not known yet")
    EXTRACTED(repo)
    assert repo.run("validate-edit", PRICES).code == 0
    assert kind_in(repo.json("status")).startswith("refactor")
    assert repo.json("advance").data["state"] == ["READY_TO_MERGE"]


def test_a_started_fix_needs_no_spec_until_it_becomes_a_feature(repo):
    new_branch(repo, SHOP, BASE).run("start", "limit")
    early = repo.read(PRICES).replace("> 100", ">= 100")
    assert repo.json("validate-edit", "--stdin", PRICES, stdin=early).blocked_by == {"edit-allowed"}
    BOUNDARY_TEST(repo)
    assert repo.json("advance").data["state"] == ["TESTS_FAILING"]
    BOUNDARY(repo)
    assert repo.json("advance").data["state"] == ["READY_TO_MERGE"]
    assert kind_in(repo.json("status")).startswith("fix")
    for step in FEATURE:
        step(repo)
    assert repo.json("advance").blocked_by == {"intent-stated"}


def test_a_team_can_ask_a_spec_of_every_fix(repo):
    lines = (CHECKOUT / "workflows/sdlc.yaml").read_text().splitlines(keepends=True)
    stricter = "".join(line for line in lines if "when: fix" not in line)
    new_branch(repo, SHOP, BASE, {"workflows/sdlc.yaml": stricter})
    assert ci_after(repo, [BOUNDARY, BOUNDARY_TEST]).blocked_by == {"intent-stated"}


def test_each_scenario_needs_a_test_of_its_own(repo):
    scenario = "Scenario: {}\n  Given a price of {}\n  When it is discounted\n  Then it is {}\n"
    scenarios = scenario.format("a tenth", 200, 20) + scenario.format("rounded down", 19, 1)
    spec = (
        receipts.INTENT + "## Domain model\nUnchanged\n## Ubiquitous language\nUnchanged\n## Behaviours\n" + scenarios
    )
    result = ci_after(new_branch(repo, SHOP, BASE), [*FEATURE, write({receipts.SPEC: spec})])
    assert [found["symbol"] for found in result.errors] == ["rounded down"], result
    assert ci_after(repo, [append("tests/test_new.py", "def test_small():\n    assert discount(19) == 1\n")]).code == 0


def test_a_doctest_can_be_the_only_test(repo):
    doctests = {
        "pytest.ini": "[pytest]\naddopts = --doctest-modules\n",
        "goalgate.yaml": BASE["goalgate.yaml"] + "workflow: tdd\n",
    }
    new_branch(repo, SHOP, BASE, doctests)
    example = '(amount):\n    """\n    >>> fee({})\n    5\n    """\n'
    with_example = (TOTAL + FEE).replace("> 100", ">= 100").replace("(amount):\n", example)
    assert ci(repo, {PRICES: with_example.format(300)}).blocked_by == {"tests-catch-mutants"}
    assert ci(repo, {PRICES: with_example.format(100)}).code == 0


def test_only_the_changes_own_warnings_are_shown(repo):
    quiet = "from shop.domain import prices\ndef test_old():\n    prices.total([])\n"
    new_branch(repo, SHOP, BASE, {"tests/test_quiet.py": quiet})
    result = ci(repo, {"tests/test_quiet.py": quiet + "def test_new():\n    prices.total([1])\n"})
    assert result.places(severity="warning") == [("tests/test_quiet.py", 4)]


DATA = "src/shop/domain/data.py"
OLD_DATA = f"""
import re, sys
NAMES = {[f"name{number}" for number in range(12)]}
SPACE = re.compile(r"a[\\s]b")
VERSION = "1.4.0"
def complain(value):
    return "%s is not a price" % value
if sys.version_info >= (3, 8):
    def sign(n):
        return -1 if n < 0 else 1
"""
TIDIED_DATA = f"""
import re
NAMES = {[f"name{number}" for number in range(13)]}
SPACE = re.compile(r"a\\sb")
VERSION = "1.4.1"
def complain(value):
    return f"{{value}} is not a price"
def sign(n):
    return -1 if n < 0 else 1
"""


def test_more_data_another_spelling_and_a_dropped_version_guard_owe_no_test(repo):
    result = ci(new_branch(repo, SHOP, BASE, {DATA: OLD_DATA}), {DATA: TIDIED_DATA})
    assert (result.code, kind_in(result).split()[0]) == (0, "refactor"), result
