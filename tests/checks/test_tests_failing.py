import pytest
from support.branches import ci, with_checks
from support.results import assert_says, messages_by_symbol
from support.sample import DISCOUNT, NEW_TEST, PRICES, TOTAL

NEW = "tests/test_discount.py"


def started(repo, **options):
    with_checks(repo, "tests-failing", "tests-passing, tests-not-weakened", **options)
    assert repo.run("start", "discount").code == 0
    return repo


def test_only_failures_for_a_wrong_reason_are_named(repo):
    started(repo).write("""
        # tests/test_reds.py
        import json
        import unittest

        import pytest

        from shop.domain import prices
        from shop.domain.prices import (
            discount,
            total,
        )

        def test_missing_name():
            assert discount(200) == 20
        def test_missing_attribute():
            assert prices.tax(1) == 0
        def test_missing_module():
            from shop.domain.tax import tax
            assert tax(1) == 0
        def test_missing_parameter():
            assert total([1], fee=1) == 2
        def test_error_in_the_code():
            assert total(None) == 0
        def test_nothing_raised():
            try:
                total([-1])
            except ValueError:
                return
            assert False
        @pytest.mark.parametrize("amount", [1, -1])
        def test_one_case_fails(amount):
            assert total([amount]) > 0
        class Totals(unittest.TestCase):
            def test_unittest(self):
                self.assertEqual(total([]), 1)
        class Later(unittest.IsolatedAsyncioTestCase):
            async def test_async(self):
                self.assertEqual(total([]), 1)

        def test_false():
            assert False
        def test_constants():
            assert 1 == 2
        def test_todo():
            pytest.fail("todo")
        def test_raises():
            raise NotImplementedError
        def test_fixture(nowhere):
            assert discount(200) == 20
        def test_typo():
            assert totl([]) == 0
        def test_misuse():
            assert json.lods("1") == total([1])
        def test_library():
            import not_a_library
        async def test_no_plugin():
            assert total([]) == 1
        def test_warns_of_nothing():
            with pytest.warns(UserWarning):
                pass
        # tests/test_star.py
        from shop.domain.prices import *
        def test_star():
            assert discount(200) == 20
        # tests/test_library.py
        from shop.domain.prices import discount
        import not_a_library
        def test_one():
            assert discount(1) == 0
    """)
    result = repo.json("advance")
    regardless = "whatever the code does"
    assert_says(
        result,
        **dict.fromkeys(("test_false", "test_constants", "test_todo", "test_raises"), regardless),
        test_warns_of_nothing=regardless,
        test_fixture="fixture 'nowhere' not found",
        test_typo="NameError",
        test_misuse="lods",
        test_library="not_a_library",
        test_no_plugin="async",
        **{"tests/test_library.py": "not_a_library"},
    )
    assert ("tests/test_library.py", 2) in result.places()
    assert ("tests/test_reds.py", 40) in result.places()


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("def test_x(:\n", "syntax error"),
        ("def helper():\n    assert False\n", "no new or changed test"),
        ("import os\ndef test_x():\n    os._exit(0)\n", "stopped early"),
        ("import time\ndef test_x():\n    time.sleep(600)\n", "timed out"),
        ("import pytest\n@pytest.mark.xfail\ndef test_x():\n    assert [] == 1\n", "expected to fail"),
        (
            "from shop.domain.prices import total, discount\ndef test_x():\n    assert total([]) == 0\n",
            "passes already",
        ),
    ],
)
def test_these_do_not_count_as_failing(repo, test, words):
    started(repo, config="timeout: 3\n" if "sleep" in test else "").write({NEW: test})
    (message,) = messages_by_symbol(repo.json("advance")).values()
    assert words in message


def test_a_recorded_test_may_be_fixed_but_not_weakened(repo):
    started(repo).write({NEW: NEW_TEST.replace("== 20", "== 21")})
    assert repo.json("advance").data["state"] == ["G0"]
    repo.write({PRICES: TOTAL + DISCOUNT})
    assert_says(repo.json("advance"), test_discount="assert 20 == 21")

    repo.write({NEW: NEW_TEST.replace("discount\n", "total\n").replace("discount(200)", "total([20])")})
    assert_says(repo.json("advance"), test_discount="now passes on the code as it was when the test first failed")

    repo.write({NEW: NEW_TEST.replace("== 20", "> 0")})
    assert_says(
        repo.json("advance"), test_discount="since the new tests first failed, test_discount asserts less exactly"
    )

    repo.write({NEW: "import pytest\n" + NEW_TEST.replace("def ", "@pytest.mark.skip\ndef ")})
    assert repo.json("advance").blocked_by == {"tests-passing", "tests-not-weakened"}

    repo.write({NEW: None})
    assert repo.json("advance").blocked_by == {"tests-passing", "tests-not-weakened"}

    repo.write({"tests/test_moved.py": NEW_TEST.replace("test_discount", "test_a_tenth_off")})
    assert repo.run("advance").code == 0


def test_code_written_first_has_a_way_on(repo):
    started(repo).write({PRICES: TOTAL + DISCOUNT, NEW: NEW_TEST})
    assert repo.run("advance").code == 0
    repo.replace(NEW, "(200) == 20", "(300) == 30")
    assert repo.run("advance").code == 0


def test_a_conftest_may_import_what_is_yet_to_be_written(repo):
    with_checks(repo, "tests-failing, tests-passing")
    result = ci(
        repo,
        """
        # src/shop/domain/cart.py
        class Cart:
            size = 0
        # tests/conftest.py
        import pytest
        from shop.domain.cart import Cart
        class Full(Cart):
            size = 3
        @pytest.fixture
        def cart():
            return Full()
        # tests/test_cart.py
        def test_size(cart):
            assert cart.size == 3
        """,
    )
    assert result.code == 0, result


def test_a_scenario_is_a_test(repo):
    scenario = "  Scenario: {}\n    When I buy {}\n    Then I pay {}\n"
    feature = "Feature: Totals\n" + scenario.format("Little", 5, 5)
    steps = """
        from pytest_bdd import parsers, scenarios, then, when
        from shop.domain.prices import total
        scenarios("totals.feature")
        @when(parsers.parse("I buy {amount:d}"), target_fixture="paid")
        def _(amount):
            return total([amount])
        @then(parsers.parse("I pay {amount:d}"))
        def _(paid, amount):
            assert paid == amount
    """
    files = {"tests/totals.feature": feature, "tests/test_bdd.py": steps}
    started(repo, base={**files, "pytest.ini": "[pytest]\naddopts = -p pytest_bdd.plugin\n"})
    repo.write({"tests/totals.feature": feature + scenario.format("Much", "lots", 100)})
    result = repo.json("advance")
    assert "a step has no definition" in result.errors[0]["message"]
    assert result.places() == [("tests/totals.feature", 5)]
    repo.replace("tests/totals.feature", "lots", "200")
    assert repo.json("advance").data["state"] == ["G0"]
    repo.replace(PRICES, "sum(amounts)", "min(sum(amounts), 100)")
    assert repo.run("advance").code == 0


def test_dropping_a_library_that_is_gone_is_a_right_reason_to_fail(repo):
    with_checks(repo, "tests-failing", base={PRICES: "import not_a_library\n" + TOTAL})
    assert ci(repo, {PRICES: TOTAL + DISCOUNT, NEW: NEW_TEST}).code == 0


def test_a_recorded_case_may_go_only_by_recording_again(repo):
    test = "@pytest.mark.parametrize('n', [1, 2])\ndef test_doubled(n):\n    assert total([n, n]) == 1\n"
    started(repo).write({NEW: f"import pytest\nfrom shop.domain.prices import total\n{test}"})
    assert repo.json("advance").data["state"] == ["G0"]
    repo.replace(PRICES, "sum(amounts)", "sum(set(amounts))").replace(NEW, "[1, 2]", "[1]")
    assert_says(repo.json("advance"), test_doubled="had 2 cases when the new tests first failed")
    assert repo.run("advance", "--code-first").code == 0
