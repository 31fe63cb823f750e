"""Runs the checks that only read code."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from goalgate.checks.registry import CHANGE, CHECKS, MODULE, PROJECT, Entry, load, logic_of
from goalgate.checks.screening import screen
from goalgate.config.policy import DEFAULT_GATE, Options, Policy
from goalgate.config.rules import parts_of, runs_commands
from goalgate.core.errors import CannotJudge, unknown
from goalgate.core.violation import OFF, Key, Violation
from goalgate.source.project import Project
from goalgate.source.results import Judge, judge_modules

if TYPE_CHECKING:
    from goalgate.source.module import Module

NO_LAYERS = "the config says that there are no layers"


class Findings(NamedTuple):
    violations: list[Violation]
    notes: list[str]
    held_back: dict[str, int]


def entry_of(check: str, policy: Policy) -> Entry:
    if check in CHECKS:
        return CHECKS[check]
    if check not in policy.rules:
        raise CannotJudge(unknown("check", check, [*CHECKS, *policy.rules]))
    rule = policy.rules[check]
    if runs_commands(check, policy.rules):
        return Entry(CHANGE, (), runs_tools=True)
    if any(entry_of(part, policy).scope == CHANGE for part in parts_of(rule)):
        return Entry(CHANGE, ())
    return Entry(PROJECT if parts_of(rule) or "plugin" in rule else MODULE)


def why_skipped(check: str, project: Project) -> str | None:
    if project.policy.options_for(check).get("severity") == OFF:
        return "it is off in the config"
    return NO_LAYERS if entry_of(check, project.policy).needs_layers and not project.layout.layer_paths else None


def run_static(
    project: Project, checks: Iterable[str], overrides: Mapping[str, Options] = {}, stale: Mapping[Key, int] = {}
) -> Findings:
    """The violations that remain once severities, suppressions and the baseline are applied."""
    skipped = {check: why_skipped(check, project) for check in checks}
    wanted = [check for check, reason in skipped.items() if not reason]
    findings = Findings(*screen(project, find(project, wanted, overrides), wanted, overrides, stale=stale))
    for reason in sorted(set(filter(None, skipped.values()))):
        names = ", ".join(check for check in skipped if skipped[check] == reason)
        findings.notes.append(f"not applicable, as {reason}: {names}")
    return findings


def find(project: Project, checks: list[str], overrides: Mapping[str, Options] = {}) -> list[Violation]:
    """Everything that these checks find, before anything is held back."""
    found = find_in_code(project, checks, overrides)
    if rules := [check for check in checks if check in project.policy.rules]:
        from goalgate.checks.rule_names import unmatched

        found += [violation._replace(check=rule) for rule in rules for violation in unmatched(project, rule)]
    return found


def find_in_code(project: Project, checks: list[str], overrides: Mapping[str, Options] = {}) -> list[Violation]:
    """Without the faults in rules themselves, which a `not` around the rule must not turn into a pass."""
    policy = project.policy
    options = {check: policy.options_for(check, overrides) for check in checks}
    scopes = {check: entry_of(check, policy).scope for check in checks}
    for check in checks:
        if scopes[check] == CHANGE:
            raise CannotJudge(f"'{check}' judges a change or runs a command; use `goalgate advance` or `goalgate ci`")
        if "in" in options[check]:
            load("rule-places").require_selection(project, check, options[check]["in"])
    found = [v for check in checks if scopes[check] == PROJECT for v in _judge_project(project, check, options[check])]
    # `parses` goes last: by then a file is parsed already, or needs no tree at all.
    by_module = sorted((check for check in checks if scopes[check] == MODULE), key=lambda check: check == "parses")
    # What only a commit or a later gate asks for is kept apart, so that an edit does not pay to load it.
    everyday = policy.checks_of([DEFAULT_GATE])
    shelves: dict[str, dict[str, Judge]] = {}
    for check in by_module:
        judges = shelves.setdefault(DEFAULT_GATE if check in everyday else check, {})
        judges[f"{check} {options[check]!a}"] = _judge_of(check, options[check])
    for shelf, judges in shelves.items():
        found += [violation for listed in judge_modules(project, judges, shelf).values() for violation in listed]
    return found


def _judge_project(project: Project, check: str, options: Options) -> list[Violation]:
    logic = logic_of(check)
    return [violation._replace(check=check) for violation in logic.check_project(project, _named(check, options))]


def _judge_of(check: str, options: Options) -> Judge:
    logic, given = cache(lambda: logic_of(check)), _named(check, options)
    of_tests = check in CHECKS and CHECKS[check].of_tests

    def judge(module: "Module") -> list[Violation]:
        if of_tests and not module.is_test:
            return []
        try:
            return [violation._replace(check=check) for violation in logic().check_module(module, given)]
        except RecursionError:
            raise CannotJudge(f"it is nested too deeply for {check} to follow", module.path) from None

    return judge


def _named(check: str, options: Options) -> Options:
    return {**options, "id": check}
