"""Runs the checks that only read code."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING

from goalgate.checks.check import IS_ASKED_FOR, ModuleCheck, ProjectCheck, Scope, Traits
from goalgate.checks.registry import CHECKS, load, traits_of
from goalgate.config.policy import DEFAULT_GATE, Options
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Key, Severity, Violation
from goalgate.engine.screening import Findings, screen
from goalgate.source.cache.results import Judge, judge_modules
from goalgate.source.project import Project

if TYPE_CHECKING:
    from goalgate.source.module import Module

NO_LAYERS = "the config says that there are no layers"
NONE_DETECTED = "no layers were detected"


def why_skipped(check: str, project: Project) -> str | None:
    if project.policy.options_for(check).get("severity") == Severity.OFF:
        return "it is off in the config"
    traits, layout = traits_of(check, project.policy, project.store), project.layout
    if traits.needs_layers and not layout.layer_paths:
        return NONE_DETECTED if project.policy.layers is None else NO_LAYERS
    if traits.needs_layers and traits.needs_roles and not layout.has_roles:
        return "no layer has a `role`"
    return None


def run_static(
    project: Project,
    checks: Iterable[str],
    overrides: Mapping[str, Options] = {},
    stale: Mapping[Key, int] = {},
    named: Collection[str] = (),
) -> Findings:
    """The violations that remain once severities, suppressions and the baseline are applied.

    `named` are the checks that were asked for by name.
    """
    wanted = []
    skipped_by_reason: dict[str, list[str]] = {}
    for check in dict.fromkeys(checks):
        if reason := why_skipped(check, project):
            skipped_by_reason.setdefault(reason, []).append(check)
        else:
            wanted.append(check)
    findings = screen(project, find(project, wanted, overrides, named), wanted, overrides, stale=stale)
    # The project's own notes say this already.
    skipped_by_reason.pop(NONE_DETECTED, None)
    for reason, skipped in sorted(skipped_by_reason.items()):
        findings.notes.append(f"not applicable, as {reason}: {', '.join(skipped)}")
    return findings


def find(
    project: Project, checks: list[str], overrides: Mapping[str, Options] = {}, named: Collection[str] = ()
) -> list[Violation]:
    """Everything that these checks find, before suppressions and the baseline are applied."""
    found = find_in_code(project, checks, overrides, named)
    if rules := [check for check in checks if check in project.policy.rules]:
        from goalgate.checks.custom.rule_names import unmatched

        for rule in rules:
            found += [violation._replace(check=rule) for violation in unmatched(project, rule)]
    return found


def find_in_code(
    project: Project, checks: list[str], overrides: Mapping[str, Options] = {}, named: Collection[str] = ()
) -> list[Violation]:
    """Without the faults in rules themselves, which a `not` around the rule must not turn into a pass."""
    policy = project.policy
    options = {check: policy.options_for(check, overrides) for check in checks}
    traits = {check: traits_of(check, policy, project.store) for check in checks}
    for check in checks:
        if not traits[check].is_static:
            raise CannotJudge(f"'{check}' judges a change or runs a command; use `goalgate advance` or `goalgate ci`")
        if "in" in options[check]:
            from goalgate.checks.custom.rule_places import require_selection

            require_selection(project, check, options[check]["in"])
    asked_for = {check for check in checks if check in named or "severity" in options[check]}
    # These go first: they parse the files, and leave behind the imports that a check of the whole project needs.
    module_checks = {check: traits[check] for check in checks if traits[check].scope == Scope.MODULE}
    found = _find_in_modules(project, module_checks, options)
    for check in checks:
        if traits[check].scope == Scope.PROJECT:
            given = {**options[check], IS_ASKED_FOR: check in asked_for}
            found += [violation._replace(check=check) for violation in _judge_project(project, check, given)]
    shown = [violation for violation in found if violation.severity != Severity.MINOR]
    minor = [violation for violation in found if violation.severity == Severity.MINOR and violation.check in asked_for]
    return shown + [violation._replace(severity=Severity.WARNING) for violation in minor]


def _find_in_modules(project: Project, traits: Mapping[str, Traits], options: Mapping[str, Options]) -> list[Violation]:
    # What only a commit or a later gate asks for is cached apart, so that an edit does not pay to load it.
    on_every_edit = project.policy.checks_of([DEFAULT_GATE])
    cache_groups: dict[str, dict[str, Judge]] = {}
    # `parses` goes last: by then a file is parsed already, or needs no tree at all.
    for check in sorted(traits, key=lambda check: check == "parses"):
        group = DEFAULT_GATE if check in on_every_edit else check
        judge = _judge_of(check, options[check], traits[check].only_tests)
        cache_groups.setdefault(group, {})[f"{check} {options[check]!a}"] = judge
    found = []
    for group, judges in cache_groups.items():
        for violations in judge_modules(project, judges, group).values():
            found += violations
    return found


def _judge_project(project: Project, check: str, options: Options) -> Iterable[Violation]:
    if check not in CHECKS:
        from goalgate.engine.user_rules import judge_project

        return judge_project(project, check, options)
    definition = load(check)
    assert isinstance(definition, ProjectCheck)
    return definition.run(project, options)


def _module_function(check: str) -> Callable[["Module", Options], Iterable[Violation]]:
    if check not in CHECKS:
        from goalgate.checks.custom.code_rules import check_module

        return check_module
    definition = load(check)
    assert isinstance(definition, ModuleCheck)
    return definition.run


def _judge_of(check: str, options: Options, only_tests: bool) -> Judge:
    # The check is imported only if some file has to be judged.
    load_function = cache(lambda: _module_function(check))

    def judge(module: "Module") -> list[Violation]:
        if only_tests and not module.is_test:
            return []
        try:
            return [violation._replace(check=check) for violation in load_function()(module, options)]
        except RecursionError:
            raise CannotJudge(f"it is nested too deeply for {check} to follow", module.path) from None

    return judge
