"""What a check is. Each one is a module whose docstring says what it finds and why, and which defines `CHECK`."""

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from goalgate.config.policy import Options
from goalgate.core.violation import Violation

if TYPE_CHECKING:
    from goalgate.change.change import Change, Outcome
    from goalgate.source.module import Module
    from goalgate.source.project import Project

# The JSON Schema of one option.
Schema = Mapping[str, Any]
# Among the options of a check of the whole project: whether it is asked for by name, or given a severity.
IS_ASKED_FOR = "is asked for"


class Scope(StrEnum):
    """What a check is given."""

    MODULE = "module"
    PROJECT = "project"
    CHANGE = "change"


class Input(StrEnum):
    """A kind of file that a verdict depends on. In a workflow, a check runs again only when one of those changes."""

    PYTHON = "python"
    # Every file but the docs.
    CODE = "code"
    SPEC = "spec"
    DOCS = "docs"


class Runs(StrEnum):
    """The other programs that a check starts."""

    NOTHING = "nothing"
    # Several of these may run at once.
    TOOLS = "tools"
    # These take turns, since two runs of a project's tests may fight over a port or a database.
    TESTS = "tests"


class Examples(NamedTuple):
    """Small projects, which are both a check's docs and its first tests. A line `# some/path` begins each file."""

    fails: str
    passes: str
    # For a check of a change: what the other two are written on top of.
    base: str = ""


class ModuleCheck(NamedTuple):
    """Judges one file at a time. Its results are cached, so it may read other modules only through their facts."""

    run: Callable[["Module", Options], Iterable[Violation]]
    examples: Examples
    options: Mapping[str, Schema] = {}
    needs_layers: bool = False
    # An edit to anything but test code then need not even import it.
    only_tests: bool = False
    # Whether the layers that it needs must have roles.
    needs_roles: bool = True


class ProjectCheck(NamedTuple):
    """Judges the project as a whole, on every run."""

    run: Callable[["Project", Options], Iterable[Violation]]
    examples: Examples
    options: Mapping[str, Schema] = {}
    needs_layers: bool = False
    reads: tuple[Input, ...] = (Input.PYTHON,)


class ChangeCheck(NamedTuple):
    """Judges a change against its base, under `advance` and `ci`."""

    run: Callable[["Change", Options], "Outcome"]
    examples: Examples
    options: Mapping[str, Schema] = {}
    needs_layers: bool = False
    reads: tuple[Input, ...] = (Input.CODE,)
    runs: Runs = Runs.NOTHING


class StaticChecks(Protocol):
    """How a check of the policy asks the engine what the other checks find."""

    def all_errors(self, project: "Project") -> list[Violation]:
        """Those of the checks of every edit, before anything is held back."""

    def reported(self, project: "Project", found: list[Violation]) -> list[Violation]:
        """Those that the project's policy leaves as errors."""


class PolicyCheck(NamedTuple):
    """Judges what a change does to the policy. An edit to the config cannot turn it off."""

    run: Callable[["Change", StaticChecks], "Outcome"]
    examples: Examples
    options: Mapping[str, Schema] = {}


Check = ModuleCheck | ProjectCheck | ChangeCheck | PolicyCheck


class Traits(NamedTuple):
    """What the engine must know of a check or a rule before it runs it. These are plain values, and are cached."""

    scope: Scope
    # Empty for a rule that names its own paths.
    reads: tuple[Input, ...] = (Input.PYTHON,)
    needs_layers: bool = False
    runs: Runs = Runs.NOTHING
    only_tests: bool = False
    guards_policy: bool = False
    needs_roles: bool = True

    @property
    def is_static(self) -> bool:
        return self.scope != Scope.CHANGE

    @property
    def runs_tools(self) -> bool:
        return self.runs != Runs.NOTHING


def traits_from(check: Check) -> Traits:
    if isinstance(check, ModuleCheck):
        return Traits(
            Scope.MODULE, needs_layers=check.needs_layers, only_tests=check.only_tests, needs_roles=check.needs_roles
        )
    if isinstance(check, ProjectCheck):
        return Traits(Scope.PROJECT, check.reads, check.needs_layers)
    if isinstance(check, ChangeCheck):
        return Traits(Scope.CHANGE, check.reads, check.needs_layers, check.runs)
    return Traits(Scope.CHANGE, (Input.SPEC, Input.CODE), guards_policy=True)
