import pytest
from support.branches import ci, with_checks
from support.results import assert_says
from support.sample import PRICES

DOCUMENTED = '''
def total(amounts):
    """
    >>> total([1, 2])
    3
    >>> total([])
    0
    """
    return sum(amounts)
'''
GUIDE = "Add up:\n\n>>> from shop.domain.prices import total\n>>> total([4, 5])\n9\n"


@pytest.fixture
def shop(repo):
    settings = "[pytest]\naddopts = --doctest-modules --doctest-glob=*.md\n"
    files = {PRICES: DOCUMENTED, "pytest.ini": settings, "docs/guide.md": GUIDE}
    with_checks(repo, "pytest, tests-not-weakened", base=files).write({"tests/test_total.py": None}).commit()
    repo.git("branch", "-f", "main")
    return repo


def test_a_suite_of_doctests_alone_is_run(shop):
    result = ci(shop.replace(PRICES, "sum(amounts)", "sum(amounts) + 1"))
    assert "pytest" in result.blocked_by and "`total([4, 5])` gives '10', not '9'" in result.stdout


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (PRICES, "    >>> total([])\n    0\n", ""),
        (PRICES, "total([])", "total([])  # doctest: +SKIP"),
        (PRICES, ">>> total([1, 2])\n    3", ">>> total([1, 2]) > 0\n    True"),
        (PRICES, ">>> total([1, 2])\n    3", ">>> total([1, 2])  # doctest: +ELLIPSIS\n    3..."),
        (PRICES, ">>> total([])", "total([])"),
        ("docs/guide.md", ">>> total([4, 5])\n9\n", ""),
    ],
    ids=["dropped", "skipped", "vaguer", "ellipsis", "no longer an example", "in a doc"],
)
def test_a_weakened_example_blocks(shop, path, old, new):
    result = ci(shop.replace(path, old, new))
    assert [place for place, _ in result.places("tests-not-weakened")] == [path]


def test_examples_may_follow_a_rename_move_to_a_test_or_expect_new_behaviour(shop):
    shop.replace(PRICES, "total", "add_up").replace("docs/guide.md", "total", "add_up")
    assert_says(ci(shop))
    test = "from shop.domain.prices import add_up\ndef test_it():\n    assert add_up([1, 2]) == 3\n"
    assert_says(ci(shop.replace(PRICES, "    >>> add_up([1, 2])\n    3\n", ""), {"tests/test_it.py": test}))
    shop.git("branch", "-f", "main")
    assert_says(ci(shop.replace(PRICES, "    0\n", "    -1\n").replace(PRICES, "sum(amounts)", "sum(amounts) or -1")))


def test_examples_go_with_their_function(shop):
    assert_says(ci(shop, {PRICES: "", "docs/guide.md": "Nothing yet.\n\n>>> 1\n1\n"}))


def test_a_doc_may_not_be_renamed_out_of_reach(shop):
    assert ci(shop, {"docs/guide.md": None, "docs/guide.adoc": GUIDE}).blocked_by == {"tests-not-weakened"}


def test_examples_that_a_test_runs_are_guarded_too(repo):
    runner = "import doctest\nfrom shop.domain import prices\n"
    runner += "def test_docs():\n    assert not doctest.testmod(prices).failed\n"
    with_checks(repo, "tests-not-weakened", base={PRICES: DOCUMENTED, "tests/test_docs.py": runner})
    assert ci(repo.replace(PRICES, "    return", "    # Of any length.\n    return")).code == 0
    assert ci(repo.replace(PRICES, "    >>> total([])\n    0\n", "")).blocked_by == {"tests-not-weakened"}
