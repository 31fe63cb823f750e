"""The changed code works its answers out, and does not recognise its tests.

Mutants cannot show this, since fitted code fails its tests as soon as it is touched. It is an error when a test's own
input guards the value that the test expects, when a table holds nothing but the tests' answers, when a function ignores
what it is given, when `__eq__` is constant, and when a result depends on a call count, on the calling test, or on a
switch that only the tests set. So is a new option that nothing reads, a `parse_v2` beside the `parse` that is
still in use, a private function that only the tests call, and a rule that only a fake in the tests enforces. Other new
code that only the tests use is a warning.
"""

# samples          the literals that each test gives and expects
# special_cases    conditions that pick those out
# answer_tables    tables that hold nothing else
# ignored_inputs   functions that do not use their arguments
# awareness        code that can tell that it is being tested
# fakes            rules that only a fake gains
# unused_code      what only the tests use, or nothing does

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import changed_functions
from goalgate.checks.check import ChangeCheck, Examples, Input
from goalgate.checks.proof.code_not_fitted_to_tests import (
    answer_tables,
    awareness,
    fakes,
    ignored_inputs,
    special_cases,
    unused_code,
)
from goalgate.checks.proof.code_not_fitted_to_tests.samples import Samples
from goalgate.config.policy import Options
from goalgate.core.violation import Violation


def check_change(change: Change, options: Options) -> Outcome:
    samples = Samples(change)
    violations: list[Violation] = []
    for function in changed_functions(change):
        found = [
            *awareness.in_function(change, function, samples),
            *special_cases.in_function(change, function, samples),
            *answer_tables.in_function(change, function, samples),
        ]
        violations += found or ignored_inputs.in_function(change, function, samples)
    return Outcome([*violations, *unused_code.in_change(change, samples), *fakes.in_change(change)])


_EXAMPLES = Examples(
    base="""
# shop/domain/prices.py
def money(cents):
    return f"{cents // 100}.{cents % 100}"
""",
    fails="""
# shop/domain/prices.py
def money(cents):
    if cents == 205:
        return "2.05"
    return f"{cents // 100}.{cents % 100}"
# tests/test_prices.py
from shop.domain.prices import money
def test_cents_are_padded():
    assert money(205) == "2.05"
""",
    passes="""
# shop/domain/prices.py
def money(cents):
    return f"{cents // 100}.{cents % 100:02}"
# tests/test_prices.py
from shop.domain.prices import money
def test_cents_are_padded():
    assert money(205) == "2.05"
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, reads=(Input.PYTHON,))
