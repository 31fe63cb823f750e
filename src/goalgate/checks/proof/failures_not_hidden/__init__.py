"""The change neither swallows errors wholesale, nor drops a guard without a word.

Both make a failure go away and leave its cause. A new `except Exception`, bare `except` or `suppress(Exception)` is an
error if it neither raises nor reports what it caught, or if it answers with made-up data. So is silence about an outage
in a function that saves or sends. A *guard* is a `raise` under a condition. Deleting one is an error unless it moves,
goes with what it checked, or a test of the change shows that the input is now accepted.
"""

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import changed_functions
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.proof.failures_not_hidden import dropped_guards, swallowed_errors
from goalgate.config.policy import Options
from goalgate.core.violation import Violation


def check_change(change: Change, options: Options) -> Outcome:
    violations: list[Violation] = []
    for function in changed_functions(change):
        violations += swallowed_errors.in_function(change, function)
    return Outcome([*violations, *dropped_guards.in_change(change)])


_EXAMPLES = Examples(
    base="""
# shop/domain/prices.py
def parse(text):
    return int(text)
""",
    fails="""
# shop/domain/prices.py
def parse(text):
    try:
        return int(text)
    except Exception:
        return 0
""",
    passes="""
# shop/domain/prices.py
def parse(text):
    try:
        return int(text)
    except ValueError as error:
        raise LookupError(f"not a price: {text}") from error
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, runs=Runs.TESTS)
