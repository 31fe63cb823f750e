"""The changed code works its answers out, and does not recognise its tests.

Mutants cannot show this, since fitted code fails its tests as soon as it is touched. It is an error when a test's own
input guards the value that the test expects, when a table holds nothing but the tests' answers, when a function ignores
what it is given, when `__eq__` is constant, and when a result depends on a call count, on the calling test, or on a
switch that only the tests set. New code that only the tests use is a warning.
"""

# samples          the literals that each test gives and expects
# special_cases    conditions and tables that hold those
# ignored_inputs   functions that do not use their arguments
# awareness        code that can tell that it is being tested

from collections.abc import Iterator

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import changed_functions
from goalgate.change.logic.public_names import new_public_names
from goalgate.checks.check import ChangeCheck, Examples, Input
from goalgate.checks.proof.code_not_fitted_to_tests import awareness, ignored_inputs, special_cases
from goalgate.checks.proof.code_not_fitted_to_tests.samples import Samples
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation


def check_change(change: Change, options: Options) -> Outcome:
    samples = Samples(change)
    violations: list[Violation] = []
    for function in changed_functions(change):
        found = [
            *awareness.in_function(change, function, samples),
            *special_cases.in_function(change, function, samples),
        ]
        violations += found or ignored_inputs.in_function(change, function, samples)
    return Outcome([*violations, *_used_only_by_tests(change, samples)])


def _used_only_by_tests(change: Change, samples: Samples) -> Iterator[Violation]:
    """In a project with a composition root; a library's callers are elsewhere."""
    if not change.project.modules(Role.COMPOSITION):
        return
    for public in new_public_names(change):
        if (
            public.has_behaviour
            and not public.is_used
            and public.name.rpartition(".")[2] in samples.used_by_changed_tests
        ):
            steps = ["Call it from the code that needs it, unless a later change will."]
            message = f"only the tests use {public.name}"
            yield public.module.violation(public.node, public.name, message, steps, Severity.WARNING)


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
