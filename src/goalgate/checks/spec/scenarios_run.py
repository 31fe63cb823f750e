"""A test runs each scenario that the change adds or alters.

A scenario that nothing runs promises behaviour that nobody checks. pytest-bdd scenarios are looked for in the results
of the test run. A feature with a behave `steps` folder beside or above it is run with behave, and must pass, since no
other check runs it. Each scenario that is written in the spec needs a test, or a case of a parametrised test, of its
own. Nothing need link the two: they are paired by the words and the numbers that they share.
"""

import shlex
from collections.abc import Iterator

from goalgate.change.change import Change, Outcome
from goalgate.change.spec.scenarios import FeatureFile, Scenario, changed_features
from goalgate.change.spec.spec_scenarios import scenarios_in_spec, spec_of
from goalgate.change.test_runs.full_run import full_run
from goalgate.change.test_runs.suite import has_tests, scratch_tree, tool_setup
from goalgate.checks.check import ChangeCheck, Examples, Input, Runs
from goalgate.checks.locating import in_text
from goalgate.checks.spec.scenario_tests import scenarios_without_test
from goalgate.config.policy import Options
from goalgate.core.violation import Violation
from goalgate.runners.tools.behave_run import run_behave
from goalgate.runners.tools.pytest_run import FAILED, PASSED
from goalgate.source.project import Project


def check_change(change: Change, options: Options) -> Outcome:
    features = [feature for feature in changed_features(change) if feature.scenarios]
    in_spec = _new_in_spec(change)
    if not features and not in_spec:
        return Outcome(skipped="the change has no scenarios")
    # Where there are .feature files, the spec may only sum them up.
    violations = [] if features else list(_without_test(change, in_spec))
    for feature in features:
        if steps_folder := _behave_steps_folder(change.project, feature.path):
            violations += _by_behave(change, feature, steps_folder)
        else:
            violations += _by_pytest(change, feature)
    return Outcome(violations)


def _new_in_spec(change: Change) -> list[Scenario]:
    edit = next((edit for edit in change.edits if edit.new_path == change.intent.spec), None)
    if edit is None:
        return []
    old_text = change.repository.read(edit.old_blob).decode(errors="replace") if edit.old_path else ""
    return [each for each in scenarios_in_spec(change) if not all(text in old_text for _, text in each.steps)]


def _without_test(change: Change, scenarios: list[Scenario]) -> Iterator[Violation]:
    spec = spec_of(change)
    if spec is None:
        return
    for scenario in scenarios_without_test(change, scenarios):
        subject = f"the scenario '{scenario.name}'" if scenario.name else "this scenario"
        steps = ["Write a test that follows its steps, with its values, and name it after the scenario."]
        message = f"{subject} has no test of its own"
        yield in_text(spec.document.path, spec.document.lines, scenario.line, scenario.name, message, steps)


def _behave_steps_folder(project: Project, path: str) -> str | None:
    folders = ["", *(path[: end + 1] for end, character in enumerate(path) if character == "/")]
    for above in reversed(folders):
        modules = [project.module(file) for file in project.files if file.startswith(f"{above}steps/")]
        if modules and not any(b"pytest_bdd" in module.source for module in modules):
            return f"{above}steps/"
    return None


def _by_pytest(change: Change, feature: FeatureFile) -> Iterator[Violation]:
    results = full_run(change).results if has_tests(change) else []
    bound = [result for result in results if result.feature == feature.path]
    for scenario in feature.scenarios:
        statuses = {result.status for result in bound if result.line == scenario.line}
        if not statuses:
            steps = [
                f"Bind it in a test module with pytest-bdd's `scenarios(…)` on {feature.path}, and write its steps.",
                "Or write its steps in features/steps/ for behave.",
            ]
            yield _at(feature, scenario, "is run by no test", steps)
        elif statuses.isdisjoint((PASSED, FAILED)):
            steps = ["Remove the tag, mark or setting that keeps it from running, and make it pass."]
            yield _at(feature, scenario, f"is not run: its test is {min(statuses)}", steps)


def _by_behave(change: Change, feature: FeatureFile, steps_folder: str) -> Iterator[Violation]:
    checkout = scratch_tree(change, change.tree, change.tree)
    results = run_behave(tool_setup(change, checkout), feature.path, change.scratch())
    for scenario in feature.scenarios:
        # A result with no line is about the whole file.
        own = [result for result in results if not result.line or scenario.line <= result.line <= scenario.last_line]
        failure = next((result for result in own if result.status != PASSED), None)
        if failure:
            command = shlex.join(["behave", feature.path])
            step = f"Write or fix its steps in {steps_folder} and the code that they call, until `{command}` passes."
            yield _at(feature, scenario, f"does not pass under behave: {failure.detail or failure.status}", [step])
        elif not own:
            yield _at(feature, scenario, "is not run by behave", ["Remove the tag or setting that leaves it out."])


def _at(feature: FeatureFile, scenario: Scenario, problem: str, steps: list[str]) -> Violation:
    message = f"the scenario '{scenario.name}' {problem}"
    return in_text(feature.path, feature.lines, scenario.line, scenario.name, message, steps)


_EXAMPLES = Examples(
    base="""
# shop/domain/order.py
class Order: ...
""",
    fails="""
# tests/order.feature
Feature: Orders
  Scenario: a new order
    When an order is opened
    Then it is empty
""",
    passes="""
# tests/order.feature
Feature: Orders
  Scenario: a new order
    When an order is opened
    Then it is empty
# tests/test_order.py
from pytest_bdd import scenarios, then, when
scenarios("order.feature")
@when("an order is opened", target_fixture="items")
def open_order():
    return []
@then("it is empty")
def is_empty(items):
    assert items == []
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, reads=(Input.SPEC, Input.CODE), runs=Runs.TESTS)
