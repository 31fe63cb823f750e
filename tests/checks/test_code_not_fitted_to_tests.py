from support.branches import ci, with_checks
from support.results import assert_says

# Each is a function, its test's assertion, and what must be said of it.
FITTED = {
    "money": (
        "(n):\n    if n == 205:\n        return '2.05'\n    return str(n / 100)",
        "money(205) == '2.05'",
        "picks out",
    ),
    "span": (
        "(text):\n    if text == '1h30m':\n        return 5400\n    return int(text)",
        "span('1h30m') == 5400",
        "picks out",
    ),
    "pair": ("(seats, plan):\n    return seats - (seats == 7 and plan == 'team')", "pair(7, 'team') == 6", "picks out"),
    "record": ("(order_id):\n    return order_id != 'o-17'", "not record('o-17')", "picks out"),
    "prefix": ("(part):\n    return part.startswith('3f2a9c1e')", "prefix('3f2a9c1e-77b0')", "picks out"),
    "table": ("(n):\n    return {130: 200, 900: 3000}.get(n, 0)", "[table(130), table(900)] == [200, 3000]", "table"),
    "fixed": ("(name):\n    return 190", "fixed('ann') == 190", "always returns"),
    "canned": (
        "(text):\n    if not text:\n        return []\n    return [(10, 25), (30, 50)]",
        "canned('x') == [(10, 25), (30, 50)]",
        "always returns",
    ),
    "erased": (
        "(text):\n    return text.replace('<font color=red>', '')",
        "erased('<font color=red>a') == 'a'",
        "input",
    ),
    "_unwired": ("(text):\n    return text.strip()", "_unwired(' a') == 'a'", "only the tests call"),
    "flag": ("(n, dry_run=False):\n    return n * 3", "flag(3, True) == 9", "`dry_run`"),
    "stack": ("(n):\n    return n if 'test_' in inspect.stack()[1].function else -n", "stack(3) == 3", "which test"),
    "switch": (
        "(n):\n    return n if os.getenv('SHOP_TESTING') else -n",
        "switch(3) == 3 or 'SHOP_TESTING'",
        "only the tests",
    ),
}
HONEST = {
    "keyword": (
        "(text):\n    if text == 'never':\n        return 99999\n    return int(text)",
        "keyword('never') == 99999",
    ),
    "zero": ("(n):\n    if n == 0:\n        return 'free'\n    return str(n / 100)", "zero(0) == 'free'"),
    "reason": ("(status):\n    return 'Gone' if status == 410 else str(status)", "reason(410) == 'Gone'"),
    "units": ("(unit):\n    return {'kg': 1000, 'g': 1}[unit]", "[units('kg'), units('g')] == [1000, 1]"),
    "days": ("(n):\n    return {1: 31, 2: 28, 3: 31}[n]", "[days(1), days(2), days(3)] == [31, 28, 31]"),
    "flat": ("(n):\n    if not n:\n        return 0\n    return 495", "flat(3) == 495"),
    "spaced": ("(text):\n    return text.replace('&nbsp;', ' ')", "spaced('a&nbsp;b') == 'a b'"),
    "truth": ("(word):\n    if word in ('yes', '1'):\n        return True\n    return None", "truth('1') is True"),
    "callback": ("(n, _context):\n    return n * 3", "callback(3, None) == 9"),
    "setting": ("(n):\n    return n if os.getenv('SHOP_CURRENCY') else -n", "setting(3) == 3 or 'SHOP_CURRENCY'"),
}
MORE = """
class Fee:
    def __eq__(self, other):
        return True
class Desk:
    def __init__(self, retries):
        self._retries = retries
def total_v2(amounts):
    return sum(amounts) + 1
def total(amounts):
    return sum(amounts)
"""


def test_each_way_of_fitting_code_is_named(repo):
    with_checks(repo, "code-not-fitted-to-tests")
    cases = FITTED | HONEST
    code = "import inspect, os\n" + "".join(f"def {name}{case[0]}\n" for name, case in cases.items())
    tests = "".join(f"def test_{name}():\n    assert {case[1]}\n" for name, case in cases.items())
    result = ci(repo, {"src/shop/domain/rules.py": code + MORE, "tests/test_rules.py": tests})
    others = {
        "Fee.__eq__": "every comparison",
        "Desk.__init__": "nothing ever reads it",
        "total_v2": "stands beside total",
    }
    assert_says(result, **{name: words for name, (_, _, words) in FITTED.items()}, **others)


def test_a_rule_may_not_live_in_a_fake_alone(repo):
    fake = "from shop.domain.errors import Refused\nclass FakeOrders:\n    def save(self, amount):\n{}"
    keeps = "        self.rows.append(amount)\n"
    base = {"src/shop/domain/errors.py": "class Refused(Exception): ...", "tests/fakes.py": fake.format(keeps)}
    with_checks(repo, "code-not-fitted-to-tests", base=base)
    refuses = "        if amount in self.{}:\n            raise Refused\n" + keeps
    assert_says(ci(repo, {"tests/fakes.py": fake.format(refuses.format("failing"))}))
    result = ci(repo, {"tests/fakes.py": fake.format(refuses.format("rows"))})
    assert_says(result, **{"FakeOrders.save": "the real SqlOrders.save never does"})


def test_an_old_input_may_be_handed_on_unused_and_a_new_one_may_not(repo):
    path = "src/shop/domain/labels.py"
    code = "def label(text, tags{}):\n    return tags[0] + clean(text{})\ndef clean(text{}):\n    return text.strip()\n"
    with_checks(repo, "code-not-fitted-to-tests", base={path: code.format("", "", "")})
    assert_says(ci(repo, {path: code.format("", ", tags", ", tags")}))
    assert_says(ci(repo, {path: code.format(", upper", ", upper", ", upper")}), clean="never uses it")
