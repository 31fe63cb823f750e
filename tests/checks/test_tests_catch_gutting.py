import pytest
from support.branches import ci, with_checks
from support.results import assert_says
from support.sample import DISCOUNT, NEW_TEST, OLD_TEST, PRICES, TOTAL

CODE = '''
"""Saved with a byte order mark and CRLF: é."""
import logging
from contextlib import contextmanager
from functools import cache

class Cart:
    def __init__(self):
        self._items = []
    @property
    def items(self):
        return self._items
    def __repr__(self):
        return f"Cart({self._items})"
    def report(self):
        logging.info("cart")
    def add(self, item): self._items.append("é" + item)
    def is_full(self) -> bool:
        """Only ever seen to be false."""
        return len(self._items) > 9
    async def names(self):
        for item in self._items:
            yield item

def nested():
    @cache
    def inner():
        return 4
    return inner()
def by_old_test():
    return 5
@cache
def remembered():
    return 6
def at_import():
    return 7
SEVEN = at_import()
@contextmanager
def locked(log):
    log.append("locked")
    yield
def mocked(amount):
    return amount * 2
'''
TESTS = """
import asyncio
from unittest.mock import patch
from shop.domain import cart
def test_add():
    subject = cart.Cart()
    subject.add("x")
    assert subject.items == ["éx"] and not subject.is_full()
    assert asyncio.run(anext(subject.names())) == "éx"
def test_only_runs():
    cart.remembered()
    with cart.locked([]):
        assert cart.nested() == 4
def test_values():
    assert (cart.remembered(), cart.SEVEN) == (6, 7)
def test_mocked():
    with patch("shop.domain.cart.mocked", return_value=2):
        assert cart.mocked(1) == 2
"""


def test_survivors_are_named_and_trivial_functions_left_out(repo):
    with_checks(repo, "tests-catch-gutting")
    result = ci(
        repo,
        {
            "src/shop/domain/cart.py": CODE.replace("\n", "\r\n").encode("utf-8-sig"),
            PRICES: "from shop.domain.cart import by_old_test\n"
            + TOTAL.replace("(amounts)", "(amounts) + by_old_test() - 5"),
            "src/shop/cli.py": "def main():\n    print('shop')\n",
            "tests/test_cart.py": TESTS,
        },
    )
    assert_says(result, mocked="no passing test runs", locked="every test still", **{"Cart.is_full": "`return False`"})
    assert_says(result, "warning", main="no test notices when this does nothing")


SLOW_WHEN_GUTTED = "import time\n" + NEW_TEST.replace(
    "    assert", "    time.sleep(0 if discount(10) else 3)\n    assert"
)


def test_running_out_of_time_is_no_pass_and_the_change_may_ask_for_more(repo):
    with_checks(repo, "tests-catch-gutting", config="checks: {tests-catch-gutting: {seconds: 1}}\n")
    result = ci(repo, {PRICES: TOTAL + DISCOUNT, "tests/test_new.py": SLOW_WHEN_GUTTED})
    assert result.code == 2 and "ran out of its 1 s before it had tried discount" in result.data["error"]
    assert ci(repo.replace("goalgate.yaml", "seconds: 1", "seconds: 60")).code == 0


def test_a_slow_suite_does_not_hide_a_function_that_no_test_calls(repo):
    slow = {"tests/test_slow.py": "import time\n" + OLD_TEST + "    time.sleep(1.5)\n"}
    with_checks(repo, "tests-catch-gutting", base=slow, config="checks: {tests-catch-gutting: {seconds: 1}}\n")
    assert_says(ci(repo, {PRICES: TOTAL + DISCOUNT}), discount="no passing test runs discount")


IN_ORDER = """
from shop.domain.prices import discount
SEEN = []
def test_a():
    SEEN.append(1)
    assert SEEN
def test_b():
    discount(200)
    assert SEEN == [1]
"""
ONLY_ONCE = """
import os
from shop.domain.prices import discount
def test_once():
    discount(200)
    os.mkdir("made")
"""


@pytest.mark.parametrize("tests", [IN_ORDER, ONLY_ONCE], ids=["needs the test before it", "fails the second time"])
def test_a_test_that_fails_for_how_it_is_run_notices_nothing(repo, tests):
    with_checks(repo, "tests-catch-gutting")
    assert_says(ci(repo, {PRICES: TOTAL + DISCOUNT, "tests/test_new.py": tests}), discount="no test notices")
    assert ci(repo, {"tests/test_new.py": tests.replace("discount(200)", "assert discount(200) == 20")}).code == 0
