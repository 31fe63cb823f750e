"""Some test fails when a function that the change adds or alters is made to do nothing.

A test can run a function, or mock it away, and check nothing of what it does. So in a scratch copy each function in
turn returns at once, with the emptiest value of its return type, while the tests that reach it run until one fails.
Stubs, plain getters, constructors that only store, and functions that only log are left out. It is only a warning for
code that only calls a library or wires objects together, and for old code that is only moved or respelt. If time runs
out before any other function is tried, the check cannot judge.
"""

import ast

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.logic.library_code import declared_names, needs_the_real_thing
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.parts import logic_in
from goalgate.change.mutants.choosing import mutants_of
from goalgate.change.mutants.emptying import emptied_body
from goalgate.change.mutants.mutant import Fault, Mutant
from goalgate.change.mutants.trials import Trials
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.proof.mutation_limits import OPTIONS, SECONDS, more_time, names_of, out_of_time
from goalgate.checks.proof.tests_catch_mutants.untestable import may_be_tested_elsewhere
from goalgate.config.policy import Options
from goalgate.core.names import counted
from goalgate.core.violation import Severity, Violation, errors
from goalgate.runners.tools.pytest_run import Result
from goalgate.source.syntax.nodes import last_name, walk

_ID = "tests-catch-gutting"


def check_change(change: Change, options: Options) -> Outcome:
    functions = {
        mutant: mutant.function for mutant in mutants_of(change) if mutant.fault is Fault.EMPTIED and mutant.function
    }
    if not functions:
        return Outcome(skipped="the change adds or alters no function with behaviour to speak of")
    required = [mutant for mutant, function in functions.items() if _must_be_missed(change, function)]
    seconds = options.get("seconds", SECONDS)
    trials = Trials(change, seconds)
    trials.run(sorted(functions, key=lambda mutant: mutant not in required))
    violations = []
    for mutant, function in functions.items():
        if trials.noticed.get(mutant.number) is False:
            is_excused = not trials.is_reached(mutant) and may_be_tested_elsewhere(change, function)
            severity = Severity.ERROR if mutant in required and not is_excused else Severity.WARNING
            violations.append(_unnoticed(function, trials.is_reached(mutant), trials.tests_of(mutant), severity))
    untried = [mutant for mutant in functions if mutant.number not in trials.noticed]
    if not errors(violations) and (names := [mutant.name for mutant in untried if mutant in required]):
        raise out_of_time(_ID, seconds, names)
    violations += [_untried(mutant, seconds) for mutant in untried]
    caught = len(functions) - len(violations)
    return Outcome(violations, [f"the tests notice {caught} of {counted(len(functions), 'emptied function')}"])


def _must_be_missed(change: Change, function: ChangedFunction) -> bool:
    new_parts = novelty_of(change).new_in(function)
    if not new_parts or needs_the_real_thing(change, function):
        return False
    if any(found.part.kind.is_logic for found in new_parts):
        return True
    if function.counterpart is None:
        return function.module.is_inner or not _only_passes_on(function)
    # What is left is an old function with statements respelt. It counts if it now uses other code of the project.
    old_names = {last_name(node) for node in walk(function.counterpart)}
    new_names = {last_name(node) for found in new_parts for node in walk(found.node) if isinstance(node, ast.Call)}
    return function.module.is_inner and not declared_names(change).isdisjoint(new_names - old_names)


def _only_passes_on(function: ChangedFunction) -> bool:
    """Whether it only builds objects, or hands its arguments to another function."""
    calls = [node for node in logic_in(function.module, function.node) if isinstance(node, ast.Call)]
    is_special = function.node.name.startswith("__")
    return is_special or all(last_name(call)[:1].isupper() for call in calls)


def _unnoticed(function: ChangedFunction, is_reached: bool, tests: list[Result], severity: Severity) -> Violation:
    name, module = function.name, function.module
    if is_reached:
        detail = f"with {name} cut down to `{emptied_body(function.node)}`, every test still passes"
        where = f", in a test that reaches it: {names_of(tests)}" if tests else ""
        step = f"Assert on what {name} returns or does{where}."
    else:
        detail = f"no passing test runs {name}"
        step = f"Write a test that calls the real {module.name}.{name}, not a mock of it, and asserts on the outcome."
    message = f"no test notices when this does nothing: {detail}"
    return module.violation(function.node, name, message, [step, "Or delete it, if nothing needs it."], severity)


def _untried(mutant: Mutant, seconds: int) -> Violation:
    message = f"{mutant.name} was not tried: the limit of {seconds} s ran out"
    return mutant.module.violation(mutant.node, mutant.name, message, [f"{more_time(_ID)}."], Severity.WARNING)


_EXAMPLES = Examples(
    base="""
# shop/domain/prices.py
def total(amounts):
    return sum(amounts)
# tests/test_prices.py
from shop.domain import prices
def test_total():
    assert prices.total([1, 2]) == 3
""",
    fails="""
# shop/domain/discounts.py
def discount(amount):
    return amount // 10
# tests/test_discounts.py
from shop.domain import discounts
def test_discount():
    discounts.discount(200)
""",
    passes="""
# shop/domain/discounts.py
def discount(amount):
    return amount // 10
# tests/test_discounts.py
from shop.domain import discounts
def test_discount():
    assert discounts.discount(200) == 20
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, OPTIONS, runs=Runs.TESTS)
