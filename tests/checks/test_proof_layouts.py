"""The proofs hold however a project arranges its tests."""

import pytest
from support.branches import ci, with_checks
from support.results import assert_says
from support.sample import DISCOUNT, NEW_TEST, PRICES, TOTAL

ALL = "tests-failing, tests-passing, tests-not-weakened, tests-prove-change, tests-catch-gutting"
ASYNC = NEW_TEST.replace("def test", "async def test")
CONTRACT = "class Contract:\n    def test_tenth(self):\n        assert self.subject(200) == 20\n"
LAYOUTS = {
    "pytest-asyncio": {
        "pytest.ini": "[pytest]\naddopts = -p pytest_asyncio.plugin\nasyncio_mode = auto\n",
        "tests/test_discount.py": ASYNC,
    },
    "inside the package": {
        "src/shop/domain/tests/__init__.py": "",
        "src/shop/domain/tests/test_discount.py": NEW_TEST.replace("shop.domain.prices", "..prices"),
    },
    "inherited": {
        "tests/__init__.py": "",
        "tests/contract.py": CONTRACT,
        "tests/test_discount.py": """
            from shop.domain import prices
            from tests.contract import Contract
            class TestDiscount(Contract):
                def subject(self, amount):
                    return prices.discount(amount)
        """,
    },
    "in a subprocess, in groups, saved on Windows": {
        "pytest.ini": "[pytest]\naddopts = -p xdist.plugin -n 1 --dist loadgroup --import-mode=importlib\n",
        "tests/[é] x/test_discount.py": (
            "import subprocess, sys, pytest\r\nfrom shop import (\r\n  domain)\r\n@pytest.mark.xdist_group('one')\r\n"
            "def test_discount():\r\n    code = 'from shop.domain.prices import *; print(discount(200))'\r\n"
            "    assert subprocess.getoutput(f'{sys.executable} -c \"{code}\"') == '20'\r\n"
        ).encode("utf-8-sig"),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_honest_feature_is_proved(repo, layout):
    result = ci(with_checks(repo, ALL), {PRICES: TOTAL + DISCOUNT, **LAYOUTS[layout]})
    assert_says(result)
    assert "the tests notice 1 of 1 emptied function" in result.data["notes"]
