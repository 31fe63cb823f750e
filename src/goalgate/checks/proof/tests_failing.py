"""The change has new or changed tests, and at least one of them fails for a right reason.

A test that has never failed may be unable to. A right red is a failed assertion, an error from the project's code,
NotImplementedError, or a project name that does not exist yet. A wrong red is a syntax error, a missing fixture, step
or third-party module, a time-out, nothing collected, or a failure that no code could fix, such as `assert False`.

The tests that ran are pinned, and the goal stays met while they stay the same. A pinned test that is edited is proved
red again, on the source as it was at the red run. In `ci`, and with `goalgate advance --code-first`, the red is taken
on the base's source.
"""

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import behaviour_changed
from goalgate.change.test_diff.inventory import touched_paths, written_in
from goalgate.change.test_runs.interpreter_fit import require_fit_for_tests
from goalgate.change.test_runs.red_run import GREEN, RED, UNRUN, Pin, RedRun, Tried, red_run, try_changed_tests
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.checks.proof.run_findings import at_change, at_failure, at_test, fate
from goalgate.config.policy import Options
from goalgate.core.names import counted
from goalgate.core.violation import Violation, ordered

_CODE_FIRST = "If the code came first, run `goalgate advance --code-first`: it takes the red on the base's source."
_STRENGTHEN = "Assert on what the change adds, so that the test fails without it."


def check_change(change: Change, options: Options) -> Outcome:
    intent, earlier = change.intent, red_run(change)
    if intent.in_ci and not intent.new_behaviour and not behaviour_changed(change):
        return Outcome(skipped="no behaviour changed")
    if unparsed := _unparsed(change):
        return Outcome(unparsed)
    if earlier and not intent.red_on_base:
        return _still_holds(change, earlier)
    trial = try_changed_tests(change, change.base if intent.red_on_base else change.tree)
    if wrong := _wrong_reds(change, trial):
        require_fit_for_tests(change, [tried.result for tried in trial if tried.wrong and tried.result])
        return Outcome(wrong)
    reds = [tried for tried in trial if tried.colour == RED]
    if not reds:
        return Outcome(_no_red(change, trial))
    pins = [_pin(tried) for tried in trial if tried.colour != UNRUN]
    note = f"red: {', '.join(tried.test.name for tried in reds[:5])}; {counted(len(pins), 'test')} pinned"
    return Outcome(notes=[note], evidence=RedRun(change.tree, intent.red_on_base, pins).as_json())


def _pin(tried: Tried) -> Pin:
    return Pin(tried.test.key, tried.test.shape, tried.colour == RED, tried.cases_run)


def _unparsed(change: Change) -> list[Violation]:
    project = change.project
    paths = [edit.new_path for edit in change.edits if edit.new_path in project.files]
    steps = ["Fix the syntax, so that the test can run and fail by an assertion."]
    return [
        module.violation(problem.line, module.name, f"a wrong red: a syntax error: {problem.message}", steps)
        for module in map(project.module, filter(project.layout.holds_tests, paths))
        if (problem := module.syntax_problem)
    ]


def _wrong_reds(change: Change, trial: list[Tried]) -> list[Violation]:
    found = []
    for test, _, result, wrong, _ in trial:
        if wrong:
            # A file that cannot be collected is one fault, however many tests it holds.
            name = result.path if result and not result.name else test.name
            message, steps = f"{name} fails for the wrong reason: {wrong.reason}", [wrong.remedy]
            found.append(
                at_failure(change, result, message, steps) if result else at_test(change, test, message, steps)
            )
    return ordered(found)


def _no_red(change: Change, trial: list[Tried]) -> list[Violation]:
    on_base = change.intent.red_on_base
    found = []
    for test, colour, result, *_ in trial:
        if colour == GREEN:
            message = f"{test.name} passes {'on the base source' if on_base else 'already'}, and no new test fails"
            steps = [_STRENGTHEN] if on_base or not behaviour_changed(change) else [_CODE_FIRST, _STRENGTHEN]
            found.append(at_test(change, test, message, steps))
        elif result or test.function:
            steps = ["Let it run: take away the skip or xfail, and put it where pytest collects it."]
            found.append(
                at_test(change, test, f"{test.name} {fate([result] if result else [])}, so it is no red", steps)
            )
    steps = [f"Write a test of the new behaviour, in a file named {change.policy.test_naming['python_files'][0]}."]
    steps.append("It must fail on the base's source." if on_base else "Run `goalgate advance` while it still fails.")
    return found[:10] or [at_change(change, "no new tests", "the change has no new or changed test", steps)]


def _still_holds(change: Change, earlier: RedRun) -> Outcome:
    now = written_in(change, change.tree, [*touched_paths(change), *(pin.path for pin in earlier.pins)])
    by_shape, by_key = {test.shape: test for test in now}, {test.key: test for test in now}
    pins, edited = [], []
    for pin in earlier.pins:
        same = by_key.get(pin.key)
        if same and (same.shape == pin.shape or not pin.is_red):
            pins.append(pin._replace(shape=same.shape))
        elif renamed := by_shape.get(pin.shape):
            pins.append(pin._replace(key=renamed.key))
        elif pin.is_red:
            edited.append(pin)
        else:
            pins.append(pin)
    violations = _prove_again(change, earlier, edited, pins) if edited else []
    return Outcome(violations, evidence=earlier._replace(pins=pins).as_json())


def _prove_again(change: Change, earlier: RedRun, edited: list[Pin], pins: list[Pin]) -> list[Violation]:
    """Adds to `pins`. One whose test is gone or does not run stays as it was, for the green run to miss."""
    trial = {t.test.key: t for t in try_changed_tests(change, change.base if earlier.on_base else earlier.tree)}
    known = {pin.key for pin in (*pins, *edited)}
    newcomers = [tried for key, tried in trial.items() if key not in known and tried.colour == RED]
    violations = []
    for pin in edited:
        tried = trial.get(pin.key)
        if tried and tried.colour == GREEN:
            message = f"{tried.test.name} was edited, and now passes on the source as it was at the red run"
            steps = [
                _STRENGTHEN,
                "If it rightly tests old behaviour, `goalgate advance --code-first` takes the red anew.",
            ]
            violations.append(at_test(change, tried.test, message, steps))
        elif tried:
            violations += _wrong_reds(change, [tried])
            pins.append(pin._replace(shape=tried.test.shape) if tried.colour == RED else pin)
        elif not newcomers:
            pins.append(pin)
    pins += map(_pin, newcomers)
    return violations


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
CHECK = ChangeCheck(check_change, _EXAMPLES, runs=Runs.TESTS)
