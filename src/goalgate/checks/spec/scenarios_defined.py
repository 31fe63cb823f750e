"""The change has Given/When/Then scenarios, in `.feature` files or under Behaviours in its spec.

They say what the tests must show. The official Gherkin parser reads them, in any of its languages. Under Behaviours
they may be fenced blocks, bullets, a table or plain lines. Every scenario that the change adds or alters needs a Then
step, and an outline needs examples. A fix needs none, since its failing test is its scenario.
"""

from collections.abc import Iterator, Sequence

from goalgate.change.change import Change, Outcome
from goalgate.change.kind import Kind, kind_of
from goalgate.change.spec.scenarios import NotGherkin, Scenario, changed_features
from goalgate.change.spec.sections import BEHAVIOURS
from goalgate.change.spec.spec_scenarios import scenarios_in_spec, spec_of
from goalgate.checks.check import ChangeCheck, Examples, Input
from goalgate.checks.locating import in_text
from goalgate.checks.spec.spec_sections import at_section, no_spec, unfilled
from goalgate.config.policy import Options
from goalgate.core.violation import Violation

_HOW = [
    f"Under {BEHAVIOURS}, write each scenario as three lines: `Given` a state, `When` an action, `Then` an outcome.",
    "Or add a .feature file that pytest-bdd or behave runs.",
]


def check_change(change: Change, options: Options) -> Outcome:
    violations: list[Violation] = []
    count = 0
    for feature in changed_features(change):
        count += len(feature.scenarios)
        violations += _incomplete(feature.path, feature.lines, feature.scenarios)
        if feature.error:
            violations.append(_unreadable(feature.path, feature.lines, feature.error))
    spec = spec_of(change)
    section = spec.section(BEHAVIOURS) if spec else None
    if spec and section:
        scenarios = scenarios_in_spec(change)
        count += len(scenarios)
        violations += _incomplete(spec.document.path, spec.document.lines, scenarios)
    if count or violations:
        return Outcome(violations)
    if kind_of(change).kind is Kind.FIX:
        return Outcome(skipped="a fix's failing test is its scenario")
    if spec is None:
        return Outcome([no_spec(change)])
    if section is None:
        return Outcome([unfilled(change, spec, BEHAVIOURS)])
    return Outcome([at_section(spec, section, "the change has no Given/When/Then scenario", _HOW)])


def _incomplete(path: str, lines: Sequence[str], scenarios: Sequence[Scenario]) -> Iterator[Violation]:
    for scenario in scenarios:
        if not scenario.problem:
            continue
        subject = f"the scenario '{scenario.name}'" if scenario.name else "this scenario"
        if scenario.missing_step:
            step = "Give it a Given or When step, and a Then step that says what can be observed afterwards."
        else:
            step = "Add an Examples table with at least one row."
        yield in_text(path, lines, scenario.line, scenario.name, f"{subject} {scenario.problem}", [step])


def _unreadable(path: str, lines: Sequence[str], error: NotGherkin) -> Violation:
    steps = ["Begin the file with `Feature:`, and put each step under a `Scenario:` line."]
    return in_text(path, lines, min(error.line, len(lines)), "gherkin", f"not valid Gherkin: {error.problem}", steps)


_EXAMPLES = Examples(
    base="""
# shop/domain/order.py
class Order: ...
""",
    fails="""
# specs/coupons.md
## Behaviours
Coupons should work well.
""",
    passes="""
# specs/coupons.md
## Behaviours
Scenario: a coupon is used
  Given a coupon for 10 percent
  When it is used on 200
  Then the price is 180
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, reads=(Input.SPEC, Input.CODE))
