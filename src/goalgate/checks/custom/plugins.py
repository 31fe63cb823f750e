"""Runs a check that an installed package offers as an entry point."""

from importlib.metadata import entry_points
from typing import Any

from goalgate.config.policy import Options
from goalgate.core.errors import CannotJudge, unknown
from goalgate.core.violation import Severity, Violation
from goalgate.source.project import Project

PLUGIN_GROUP = "goalgate.checks"


def run_plugin(project: Project, rule_name: str, rule: Options) -> list[Violation]:
    name = rule["plugin"]
    installed = entry_points(group=PLUGIN_GROUP)
    if name not in installed.names:
        problem = unknown("plugin", name, installed.names)
        raise CannotJudge(f"rule '{rule_name}' needs a plugin installed with goalgate: {problem}")
    try:
        found = _call(installed[name].load(), project, rule.get("options", {}))
    except CannotJudge:
        raise
    except (Exception, SystemExit) as error:
        raise CannotJudge(f"the plugin '{name}' failed: {error!r}") from None
    if not all(map(_is_violation, found)):
        raise CannotJudge(f"the plugin '{name}' must yield violations, as `module.violation(…)` makes them")
    return found


def _is_violation(value: object) -> bool:
    return isinstance(value, Violation) and value.severity in (Severity.ERROR, Severity.WARNING)


def _call(plugin: Any, project: Project, options: Options) -> list[Violation]:
    """A plugin has a `check_module` or a `check_project`, or is itself a function like the latter."""
    if hasattr(plugin, "check_module"):
        return [violation for module in project.modules() for violation in plugin.check_module(module, options)]
    check_project = getattr(plugin, "check_project", plugin)
    return list(check_project(project, options))
