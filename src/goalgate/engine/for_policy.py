"""The engine's side of `StaticChecks`: this module is what a check of the policy is given."""

from goalgate.checks.check import Scope
from goalgate.checks.registry import CHECKS, traits_of
from goalgate.config.policy import DEFAULT_GATE
from goalgate.core.violation import Violation, errors
from goalgate.engine.screening import screen
from goalgate.engine.static import find, why_skipped
from goalgate.source.project import Project


def all_errors(project: Project) -> list[Violation]:
    policy = project.policy
    built_in = [check for check in policy.checks_of([DEFAULT_GATE]) if check in CHECKS]
    module_checks = [check for check in built_in if traits_of(check, policy, project.store).scope == Scope.MODULE]
    return errors(find(project, [check for check in module_checks if not why_skipped(check, project)]))


def reported(project: Project, found: list[Violation]) -> list[Violation]:
    seen = [each for each in found if each.path in project.files and not why_skipped(each.check, project)]
    return errors(screen(project, seen, CHECKS).violations)
