import os
import time

import pytest
from support.branches import ci, with_checks
from support.results import assert_says, messages_by_symbol
from support.sample import PRICES, TOTAL

RULES = "src/shop/domain/rules.py"
TESTS = "tests/test_rules.py"
HEAD = "import pytest\nfrom shop.domain.rules import *\n"

# Each is a function, the body of its test, and what must be said of it.
GAPS = {
    "branch": (
        "(member):\n    if member:\n        return 5\n    return 9",
        "assert branch(False) == 9",
        "`member` true",
    ),
    "other_side": ("(n):\n    return 5 if n > 3 else 9", "assert other_side(4) == 5", "`n > 3` false"),
    "unchecked": (
        "(n):\n    fee = 4\n    if n:\n        fee *= 3\n    return fee",
        "assert unchecked(0) == 4 and unchecked(1) > 0",
        "`n` is always false",
    ),
    "case": (
        "(word):\n    match word:\n        case 'a':\n            return 3\n        case _:\n            return 4",
        "assert case('z') == 4",
        "matches `'a'`",
    ),
    "handler": (
        "(text):\n    try:\n        return int(text)\n    except ValueError:\n        return -1",
        "assert handler('3') == 3",
        "ValueError raised",
    ),
    "effect": (
        "(rows, n):\n    rows.append(n)\n    return n",
        "assert effect([], 3) == 3",
        "`rows.append(n)` is dropped",
    ),
    "operator": ("(a, b):\n    return a + b", "assert operator(3, 0) == 3", "the `+` in `a + b` becomes `-`"),
    "beside_a_version": (
        "(n):\n    if sys.version_info >= (3, 0) and n > 9:\n        return 1\n    return 3",
        "assert beside_a_version(0) == 3",
        "n > 9` true",
    ),
    "vague": ("(n):\n    return [str(n)]", "assert len(vague(3)) > 0", "a wrong value"),
    "any_error": (
        "(n):\n    if n:\n        raise KeyError(n)\n    return 3",
        "assert any_error(0) == 3\ndef test_raises():\n    with pytest.raises(Exception):\n        any_error(1)",
        "an error of another type",
    ),
}
GUARDED = {
    "both_ways": ("(n):\n    return 5 if n > 3 else 9", "assert (both_ways(7), both_ways(1)) == (5, 9)"),
    "shortcut": (
        "(rows):\n    if not rows:\n        return 0\n    return sum(rows)",
        "assert (shortcut([]), shortcut([2, 3])) == (0, 5)",
    ),
    "speaks": (
        "(n):\n    twice = n * 2\n    if n > 9:\n        logging.info('big %s', twice)\n    return str(n)",
        "assert speaks(1) == '1'",
    ),
    "by_platform": (
        "(n):\n    if sys.platform == 'plan9':\n        return n - 1\n    return str(n)",
        "assert by_platform(1) == '1'",
    ),
    "beside_a_platform": (
        "(n):\n    if n > 9 and sys.platform == 'plan9':\n        return n - 1\n    return str(n)",
        "assert beside_a_platform(1) == '1'",
    ),
    "endless": (
        "(n):\n    count = 0\n    while count < n:\n        count += 2\n    return count",
        "assert endless(3) == 4",
    ),
    "dispatch": (
        "(word, out):\n    if word == 'a':\n        out.append(3)\n    elif word == 'b':\n        out.append(4)",
        "out = []; dispatch('a', out); dispatch('b', out); assert out == [3, 4]",
    ),
    "walrus": (
        "(text):\n    if (n := len(text)) > 2:\n        return n\n    return 7",
        "assert (walrus('abc'), walrus('')) == (3, 7)",
    ),
}


def with_tests(cases):
    code = "import logging, sys\n" + "".join(f"def {name}{case[0]}\n" for name, case in cases.items())
    return {RULES: code, TESTS: HEAD + "".join(f"def test_{name}():\n    {case[1]}\n" for name, case in cases.items())}


def test_each_gap_is_named_and_guarded_code_is_not(repo):
    result = ci(with_checks(repo, "tests-catch-mutants"), with_tests(GAPS | GUARDED))
    assert_says(result, **{name: words for name, (_, _, words) in GAPS.items()})
    assert "`n > 3` becomes `n >= 3`" in messages_by_symbol(result, "warning")["both_ways"]


def test_the_verdicts_are_the_same_without_fork(repo):
    cases = {"operator": GAPS["operator"], "shortcut": GUARDED["shortcut"]}
    result = ci(with_checks(repo, "tests-catch-mutants"), with_tests(cases), env={"GOALGATE_NO_FORK": "1"})
    assert_says(result, operator="becomes `-`")


OLD = """
LIMIT = 50
def allowed(debt, member):
    if debt > LIMIT:
        return False
    return True
def label(name):
    return name
def untested(n):
    if n % 2:
        return n * 3
    return n
"""
OLD_TESTS = HEAD + "def test_old():\n    assert allowed(1, False) and not allowed(99, False) and label('a') == 'a'\n"


def test_an_edit_to_old_code_needs_a_test_and_a_move_does_not(repo):
    with_checks(repo, "tests-catch-mutants", base={RULES: OLD, TESTS: OLD_TESTS})
    edited = (
        OLD.replace("50", "60")
        .replace("> LIMIT", "> LIMIT and not member")
        .replace("return name", "return name.strip()")
    )
    moved = edited.replace("def untested(n):", "def untested(n):\n    return _odd(n)\ndef _odd(number):")
    moved = moved.replace("n % 2", "number % 2").replace("n * 3\n    return n\n", "number * 3\n    return number\n")
    assert_says(ci(repo, {RULES: moved}), LIMIT="`60` becomes `50`", allowed="`not member` false", label="strip")
    sharper = "def test_new():\n    assert allowed(55, False) and allowed(99, True) and label(' a') == 'a'\n"
    assert ci(repo, {TESTS: OLD_TESTS + sharper}).code == 0


ADAPTER = """
import urllib.request
class Rates:
    def fetch(self, url):
        try:
            reply = urllib.request.urlopen(url)
        except OSError as error:
            raise LookupError(url) from error
        if reply.status != 200:
            raise LookupError(url)
        return reply.read()
    def charge(self, url, cents):
        if cents > 10000:
            cents = 10000
        urllib.request.urlopen(url, str(cents).encode())
"""


def test_calling_a_library_is_a_warning_and_a_business_rule_beside_it_is_not(repo):
    result = ci(with_checks(repo, "tests-catch-mutants"), {"src/shop/infrastructure/rates.py": ADAPTER})
    assert_says(result, **{"Rates.charge": "`cents > 10000` true"})
    assert "Rates.fetch" in messages_by_symbol(result, "warning")


SCRIPT = "import sys\ndef sign(n):\n    return 'minus' if n < 0 else 'plus'\nprint(sign(int(sys.argv[1])))\n"
RUNS_SCRIPT = """
import subprocess, sys
def run(n):
    return subprocess.check_output([sys.executable, "src/shop/sign.py", n], text=True).strip()
def test_plus():
    assert run("3") == "plus"
"""


def test_code_that_runs_in_another_process_is_followed(repo):
    with_checks(repo, "tests-catch-mutants")
    assert_says(ci(repo, {"src/shop/sign.py": SCRIPT, TESTS: RUNS_SCRIPT}), sign="`n < 0` true")
    assert ci(repo, {TESTS: RUNS_SCRIPT + "def test_minus():\n    assert run('-3') == 'minus'\n"}).code == 0


@pytest.mark.parametrize(("comment", "code"), [("# fine", 0), ("# XXX", 1)])
def test_a_test_that_reads_the_source_sees_it_as_written(repo, comment, code):
    reads = f"def test_clean():\n    assert '# XXX' not in open({PRICES!r}).read()\n"
    with_checks(repo, "tests-passing", base={"tests/test_source.py": reads})
    assert ci(repo, {PRICES: TOTAL.replace("sum(amounts)", f"sum(amounts) + 0  {comment}")}).code == code


def test_a_mutant_cannot_delete_a_file_that_the_tests_leave_alone(repo, tmp_path):
    precious = tmp_path / "precious"
    precious.write_text("kept")
    # goalgate allows for coarse file times.
    time.sleep(2.1)
    code = (
        "import os\ndef clear(path, dry):\n    if dry:\n        return 'would'\n    os.remove(path)\n    return 'did'\n"
    )
    test = HEAD + f"def test_dry():\n    assert clear({str(precious)!r}, True) == 'would'\n"
    assert_says(ci(with_checks(repo, "tests-catch-mutants"), {RULES: code, TESTS: test}), clear="`dry` false")
    assert os.path.exists(precious)


def test_a_fixed_entry_of_a_table_and_a_setting_of_a_library_owe_no_test(repo):
    code = """
import argparse
DEFAULTS = {"shop": {"open": "1"}}
STATE = {"open": "1"}
def is_open():
    return DEFAULTS["shop"]["open"] == "1"
def is_still_open():
    return STATE["open"] == "1"
def close():
    STATE["open"] = "0"
def usage():
    parser = argparse.ArgumentParser(prog="shop")
    parser.color = True
    return parser.prog
"""
    test = """
from shop.cli import *
def test_open():
    assert is_open() is True and is_still_open() is True and usage() == "shop"
    close()
    assert STATE == {"open": "0"}
"""
    result = ci(with_checks(repo, "tests-catch-mutants"), {"src/shop/cli.py": code, TESTS: test})
    assert_says(result, is_still_open="false")


def test_moved_code_stays_old_and_a_new_else_may_serve_for_the_old_way(repo):
    inner = (
        "def plugin({}):\n    def rule(index):\n        if index is None:\n            return 0\n        return index\n"
    )
    pick = "def pick(row, names):\n    return [row[names.index(name)] for name in names]\n"
    tests = HEAD + "def test_old():\n    assert plugin()(2) == 2 and pick([1, 2], ['a', 'b']) == [1, 2]\n"
    with_checks(repo, "tests-catch-mutants", base={RULES: inner.format("") + "    return rule\n" + pick, TESTS: tests})
    code = """
def plugin(allowed=None):
    return _rule if allowed is None else allowed.index
def _rule(index):
    if index is None:
        return 0
    return index
def pick(row, names):
    if names:
        return [row[names.index(name)] for name in names]
    else:
        return list(row)
"""
    new = "def test_new():\n    assert plugin([5, 2])(2) == 1 and pick([3], None) == [3]\n"
    assert_says(ci(repo, {RULES: code, TESTS: tests + new}))


def test_a_script_beside_the_source_owes_no_test_and_a_module_there_does(repo):
    code = "def label(name):\n    return name if name == 'a' else 'other'\n"
    with_checks(repo, "tests-catch-mutants, tests-catch-gutting")
    assert ci(repo, {"downstream/run.py": code + "if __name__ == '__main__':\n    print(label('a'))\n"}).code == 0
    assert ci(repo, {"downstream/run.py": code}).code == 1
