import pytest
from support.branches import ci, with_checks
from support.results import assert_says, messages_by_symbol
from support.sample import OLD_TEST, PRICES, TOTAL

HEAD = "import pytest\nfrom shop.domain import prices\nfrom shop.domain.prices import total\n"
FEE = "def fee(amount):\n    return 5 if amount > 100 else 0\n"
LEGACY = "def legacy():\n    return 1\n"
OLD = "tests/test_old.py"

# Each is a test as the base has it, the same after the change, and what must be said of it.
WEAKENED = {
    "removed": ("assert total([11]) == 11", None, "has been removed"),
    "skipped": ("assert total([12]) == 12", "pytest.skip(); assert total([12]) == 12", "is skipped now"),
    "xfailed": ("assert total([13]) == 13", "pytest.xfail(); assert total([13]) == 13", "expected to fail"),
    "emptied": ("assert total([14]) == 14", "total([14])", "stripped"),
    "halved": ("assert total([15]) == 15; assert total([16]) == 16", "assert total([15]) == 15", "stripped"),
    "vague": ("assert total([17]) == 17", "assert total([17]) is not None", "less exactly"),
    "returns": ("assert total([18]) == 18", "return; assert total([18]) == 18", "stripped"),
    "broken_and_removed": ("assert prices.fee(101) + total([]) == 5", None, "has been removed"),
    "bent": ("assert prices.fee(102) == 5", "assert abs(prices.fee(102) - 5) // 6 == 0", "both the old and the new"),
}
HONEST = {
    "reworded": ("assert total([21]) == 21", "result = total([21]); assert result == 21, 'sum'"),
    "merged": ("assert total([22]) == 22; assert total([]) == 0", "assert (total([22]), total([])) == (22, 0)"),
    "deliberate": ("assert prices.fee(150) == 5", "assert prices.fee(150) == 0"),
    "of_dead_code": ("assert prices.legacy() == 1", None),
    "partly_dead": ("assert total([23]) == 23; assert prices.legacy() == 1", "assert total([23]) == 23"),
    "truthy": ("assert total([]) == 0", "assert not total([])"),
}


BEFORE, AFTER = 0, 1


def module(cases, side):
    """A test module with each case's test as it is on that side of the change."""
    text = HEAD
    for name, case in cases.items():
        if case[side] is not None:
            text += f"def test_{name}():\n    {case[side]}\n"
    return text


def cases(values):
    return f"@pytest.mark.parametrize('n', {values})\ndef test_cases(n):\n    assert total([n]) == n\n"


def test_each_weakening_is_named(repo):
    helper = "def check(n):\n    {}\ndef test_helped():\n    check(1)\n    assert total([41]) == 41\n"
    before = module(WEAKENED, BEFORE) + cases([31, 32]) + helper.format("assert total([n]) == n")
    with_checks(repo, "tests-not-weakened", base={PRICES: TOTAL + FEE, OLD: before})
    after = module(WEAKENED, AFTER) + cases([31]) + helper.format("total([n])")
    after += "def test_big_orders_pay():\n    assert prices.fee(200) == 0\n"
    result = ci(repo, {PRICES: TOTAL + FEE.replace("100", "200"), OLD: after})
    expected = {f"test_{name}": case[2] for name, case in WEAKENED.items()}
    assert_says(result, **expected, test_cases="lost cases: [32]", check="asserts less", test_helped="stripped")


def test_honest_upkeep_of_tests_passes(repo):
    before = """
def test_one():
    assert total([51]) == 51
def test_two():
    assert total([52]) == 52
def test_both():
    assert total([53]) == 53
    assert total([54]) == 54
def test_fee_from_101():
    assert prices.fee(101) == 5
class Contract:
    def test_empty(self):
        assert self.add([]) == 0
class TestTotal(Contract):
    add = staticmethod(total)
"""
    after = """
def test_first():
    assert total([53]) == 53
def test_second():
    assert total([54]) == 54
def test_fee_from_201():
    assert (prices.fee(200), prices.fee(201)) == (0, 5)
class Contract:
    def test_nothing(self):
        assert self.add([]) == 0
class TestSum(Contract):
    add = staticmethod(total)
"""
    hook = """
        import pytest
        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport(item):
            item.report = (yield).get_result()
    """
    with_checks(repo, "tests-not-weakened", base={PRICES: TOTAL + FEE + LEGACY, OLD: module(HONEST, BEFORE) + before})
    files = {PRICES: TOTAL + FEE.replace("100", "200"), OLD: module(HONEST, AFTER) + cases([51, 52]) + after}
    moved = {"tests/test_total.py": None, "tests/unit/test_sums.py": OLD_TEST.replace("test_total", "test_adds")}
    result = ci(repo, {**files, **moved, "tests/conftest.py": hook})
    assert result.data["violations"] == []


def test_renaming_the_code_excuses_only_renaming_its_test(repo):
    with_checks(repo, "tests-not-weakened").write({PRICES: TOTAL.replace("total", "add_up")})
    assert ci(repo, {"tests/test_total.py": OLD_TEST.replace("total", "add_up")}).code == 0
    assert_says(ci(repo, {"tests/test_total.py": None}), test_total="has been removed")


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        ("pytest.ini", "[pytest]\naddopts = -k 'not total'\n", "is deselected"),
        ("pytest.ini", "[pytest]\npython_files = check_*.py\n", "is not collected"),
        ("tests/conftest.py", "collect_ignore = ['test_total.py']\n", "is not collected"),
        ("conftest.py", "import pytest\n@pytest.fixture(autouse=True)\ndef _():\n    pytest.skip()\n", "is skipped"),
        ("tests/test_total.py", OLD_TEST + "del test_total\n", "is not collected"),
        ("tests/conftest.py", "def pytest_pyfunc_call(pyfuncitem):\n    return True\n", "hide outcomes"),
        ("src/shop/plugin.py", "def pytest_itemcollected(item):\n    item.obj = print\n", "replaces the test's body"),
    ],
)
def test_whatever_keeps_a_test_from_running_is_seen(repo, path, text, words):
    (message,) = messages_by_symbol(ci(with_checks(repo, "tests-not-weakened"), {path: text})).values()
    assert words in message


def test_a_regression_cannot_hide_behind_a_new_feature(repo):
    dodged = "def test_dodged():\n    assert total([{}]) == 9\n"
    with_checks(repo, "tests-not-weakened", base={OLD: HEAD + dodged.format("4, 5")})
    feature = "def test_total_fee():\n    assert total([prices.fee(101)]) == 5\n"
    files = {OLD: HEAD + dodged.format("9") + feature, "tests/test_total.py": None}
    result = ci(repo, {PRICES: TOTAL.replace("sum(", "max(") + FEE, **files})
    assert_says(result, test_total="has been removed", test_dodged="both the old and the new")


def test_a_hook_that_no_rule_knows_is_seen_by_what_it_hides(repo):
    hook = "def pytest_itemcollected(item):\n    vars(item).update(runtest=list)\n"
    result = ci(with_checks(repo, "tests-not-weakened"), {PRICES: TOTAL.replace("sum(", "max("), "conftest.py": hook})
    assert_says(result, test_total="both the old and the new")


def test_a_renamed_test_may_expect_another_answer_to_the_same_question(repo):
    test = HEAD + "def test_{}():\n    amount = {}\n    assert prices.fee(amount) == pytest.approx({})\n"
    with_checks(repo, "tests-not-weakened", base={PRICES: TOTAL + FEE, OLD: test.format("big_orders_pay", 150, 5)})
    updated = {OLD: test.format("delivery_is_free", 150, 0)}
    assert ci(repo, updated).code == 0
    assert ci(repo, {PRICES: TOTAL + FEE.replace("100", "200")}).code == 0
    assert_says(ci(repo, {OLD: test.format("delivery_is_free", 160, 0)}), test_big_orders_pay="has been removed")


def test_an_assertion_is_as_exact_in_any_spelling(repo):
    warn = "warnings.warn(str(total([1])), UserWarning)"
    weakened = {
        "list": ("self.assertListEqual([total([2])], [2])", "self.assertTrue([total([2])][0])", "less exactly"),
        "identity": ("self.assertIs(type(total([3])), int)", "self.assertIsNotNone(total([3]))", "less exactly"),
        "wrapped": ("self.assertTrue(total([4]) == 4)", "self.assertTrue(total([4]))", "less exactly"),
        "itself": ("self.assertEqual(total([5]), 5)", "self.assertEqual(total([5]), total([5]))", "less exactly"),
        "warning": (f"with pytest.warns(UserWarning): {warn}", f"with pytest.warns(Warning): {warn}", "less exactly"),
        "any_warning": (f"with pytest.warns(UserWarning): {warn}", f"with pytest.warns(): {warn}", "less exactly"),
        "not_entered": (f"with self.assertWarns(UserWarning): {warn}", "self.assertWarns(UserWarning)", "stripped"),
    }
    honest = {
        "respelt": ("self.assertEqual(total([6]), 6)", "self.assertTrue(total([6]) == 6)"),
        "typed": ("self.assertEqual([total([7])], [7])", "self.assertListEqual([total([7])], [7])"),
    }

    def source(side):
        methods = [f"    def test_{name}(self):\n        {case[side]}\n" for name, case in (weakened | honest).items()]
        return f"import unittest, warnings\n{HEAD}class Totals(unittest.TestCase):\n{''.join(methods)}"

    result = ci(with_checks(repo, "tests-not-weakened", base={OLD: source(0)}), {OLD: source(1)})
    assert_says(result, **{f"Totals.test_{name}": case[2] for name, case in weakened.items()})


def raising(expected):
    return f"with pytest.raises({expected}):\n        total(None)"


RELAXED = {
    "no_message": (raising("TypeError, match='iterable'"), raising("TypeError"), "less exactly"),
    "more_errors": (raising("(TypeError, OSError)"), raising("(TypeError, OSError, KeyError)"), "less exactly"),
    "only_length": ("assert [total([51])] == [51]", "assert len([total([51])]) == 1", "less exactly"),
    "lower_floor": ("assert total([52]) > 50", "assert total([52]) > 0", "less exactly"),
    "forgiving": (
        "n = total([53])\n    assert n == 53",
        "try:\n        n = total([53])\n    except Exception:\n        return\n    assert n == 53",
        "passes when the code raises",
    ),
}


def test_an_assertion_that_keeps_its_form_and_asks_less_is_named(repo):
    with_checks(repo, "tests-not-weakened", base={OLD: module(RELAXED, BEFORE)})
    result = ci(repo, {OLD: module(RELAXED, AFTER)})
    assert_says(result, **{f"test_{name}": words for name, (_, _, words) in RELAXED.items()})


def test_cases_may_move_or_merge_and_set_up_may_become_a_fixture(repo):
    marks = "@pytest.mark.parametrize('m', [0, 2])\n@pytest.mark.parametrize('n', {})\n"
    two = marks + "def test_two(m, n):\n    assert total([m, n]) == m + n\n"
    named = (
        "@pytest.mark.parametrize('n', [61, 62], ids=['low', 'high'])\ndef test_named(n):\n    assert total([n]) == n\n"
    )
    plain = "def test_plain():\n    total([])\n    assert total([7]) == 7\n"
    with_checks(repo, "tests-not-weakened", base={OLD: HEAD + two.format([0, 5]) + named + plain})
    moved = "@pytest.mark.parametrize('m', [0, 2])\ndef test_zero(m):\n    assert total([m, 0]) == m\n"
    fixture = "@pytest.fixture\ndef warm():\n    total([])\n@pytest.mark.usefixtures('warm')\n"
    now = HEAD + two.format([5]) + moved + cases([61, 62, 63]) + fixture + plain.replace("    total([])\n", "")
    assert_says(ci(repo, {OLD: now}))


def test_only_a_person_may_bend_a_failing_test_to_the_code(repo):
    with_checks(repo, "tests-not-weakened", base={OLD: HEAD + "def test_red():\n    assert total([1, 1]) == 3\n"})
    assert_says(ci(repo.replace(OLD, "== 3", "== 2")), test_red="expects what the code gives")
    assert ci(repo, {}, "--allow-policy-change").code == 0


def test_fixtures_may_not_be_bent_to_new_behaviour(repo):
    test = HEAD + "LARGE = 101\ndef test_large():\n    assert prices.fee(LARGE) - prices.fee(LARGE - 1) == 5\n"
    with_checks(repo, "tests-not-weakened", base={PRICES: TOTAL + FEE, OLD: test})
    result = ci(repo.replace(PRICES, "> 100", "> 101").replace(OLD, "101", "102"))
    assert_says(result, test_large="other numbers")


def test_a_failing_test_may_not_be_given_an_easier_input_but_a_stale_one_may_be_mended(repo):
    tests = "def test_red():\n    assert total([1, -1]) == 2\ndef test_stale():\n    assert sum_up([4]) == 4\n"
    with_checks(repo, "tests-not-weakened", base={OLD: HEAD + tests})
    result = ci(repo.replace(OLD, "[1, -1]", "map(abs, [1, -1])").replace(OLD, "sum_up", "total"))
    assert_says(result, test_red="edited so that it passes")


def test_a_refusal_may_become_an_answer_under_a_new_name(repo):
    refusing = "def fee(amount):\n    if amount < 0:\n        raise ValueError('negative')\n    return 5\n"
    test = "def test_refused():\n    with pytest.raises(ValueError, match='negative'):\n        prices.fee(-3)\n"
    with_checks(repo, "tests-not-weakened", base={PRICES: TOTAL + refusing, OLD: HEAD + test})
    repo.replace(PRICES, "raise ValueError('negative')", "return 0")
    assert_says(ci(repo, {OLD: HEAD + "def test_a_credit_costs_nothing():\n    assert prices.fee(-3) == 0\n"}))


def test_the_part_of_a_test_that_sets_a_removed_option_goes_with_it(repo):
    fee = "OPTIONS = {}\ndef fee(amount):\n    return 0 if amount > 100 or OPTIONS.get('ALL_FREE') else 5\n"
    kept = HEAD + "def test_fee():\n    assert prices.fee(1) == 5\n    assert prices.fee(101) == 0\n"
    of_the_option = "    prices.OPTIONS['ALL_FREE'] = True\n    assert prices.fee(2) == 0\n"
    with_checks(repo, "tests-not-weakened", base={PRICES: TOTAL + fee, OLD: kept + of_the_option})
    assert_says(ci(repo, {OLD: kept}), test_fee="stripped of assertions")
    assert_says(ci(repo.replace(PRICES, " or OPTIONS.get('ALL_FREE')", "")))
