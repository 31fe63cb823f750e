"""Everything that decides a verdict besides the code, as plain values. Importing this costs no YAML parser."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from goalgate.config.layers import Boundary, Layer
from goalgate.core.errors import CannotJudge, unknown
from goalgate.core.git import ancestors

CONFIG_FILE = "goalgate.yaml"
BASELINE_FILE = "goalgate-baseline.yaml"
DEFAULT_GATE = "default"
PYTEST_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
IMPORT_LINTER_FILES = ("setup.cfg", ".importlinter", "pyproject.toml", "importlinter.toml")

Options = Mapping[str, Any]


class Gate(NamedTuple):
    title: str
    checks: tuple[str, ...]
    gates: tuple[str, ...]


class Policy(NamedTuple):
    config_file: str
    source_roots: tuple[str, ...] | None
    # Each layer's patterns; None if they are to be detected.
    layers: Mapping[str, tuple[str, ...]] | None
    # What the layers are, from the innermost.
    stack: tuple[Layer, ...]
    modules: tuple[Boundary, ...]
    # Whether all production code must be in some layer.
    require_layer: bool
    # Whether packages that `layers` does not cover get a layer by their names.
    detect_layers: bool
    exclude: tuple[str, ...]
    io_packages: tuple[str, ...]
    docs: tuple[str, ...] | None
    workflow: str
    python: str | None
    timeout: int
    pytest_args: tuple[str, ...]
    checks: Mapping[str, Options]
    gates: Mapping[str, Gate]
    rules: Mapping[str, Options]
    baseline: Mapping[tuple[str, str, str], int]
    # pytest's python_files, python_classes and python_functions
    test_naming: Mapping[str, tuple[str, ...]]
    # The line of the config file that holds each dotted pattern and source root.
    lines: Mapping[str, int]

    def checks_of(self, gates: Iterable[str]) -> list[str]:
        """The checks of these gates and of the gates that they contain, each once."""
        found: dict[str, None] = {}
        seen: set[str] = set()
        waiting = list(gates)[::-1]
        while waiting:
            gate = waiting.pop()
            if gate not in self.gates:
                raise CannotJudge(unknown("gate", gate, self.gates))
            if gate not in seen:
                seen.add(gate)
                found.update(dict.fromkeys(self.gates[gate].checks))
                waiting += self.gates[gate].gates[::-1]
        return list(found)

    def options_for(self, check: str, overrides: Mapping[str, Options] = {}) -> Options:
        """A rule's own keys, overridden by the config's options, and those by a goal's."""
        return {**self.rules.get(check, {}), **self.checks.get(check, {}), **overrides.get(check, {})}

    def gates_of(self, check: str) -> tuple[str, ...]:
        """The gates that name a check directly; one that is about that check alone comes first."""
        named = [name for name, gate in self.gates.items() if check in gate.checks and name != DEFAULT_GATE]
        return tuple(sorted(named, key=lambda name: len(self.gates[name].checks) > 1))


def find_root(start: str) -> str:
    """The nearest folder with a config; else the top of the repository; else the nearest packaged project."""
    packaged = None
    for folder in ancestors(start):
        if any(os.path.lexists(os.path.join(folder, name)) for name in (CONFIG_FILE, "goalgate.yml")):
            return folder
        has_project_file = any(os.path.isfile(os.path.join(folder, name)) for name in ("pyproject.toml", "setup.py"))
        if os.path.lexists(os.path.join(folder, ".git")):
            # A project in a subfolder of a monorepo is its own root, unless the top is a project too.
            if packaged and not has_project_file:
                return packaged
            return folder
        if has_project_file and not packaged:
            packaged = folder
    return packaged or start


def folders_above(root: str) -> list[str]:
    """`..`, `../..` and so on, up to the top of the git repository."""
    for height, folder in enumerate(ancestors(root)):
        if os.path.lexists(os.path.join(folder, ".git")):
            return ["/".join([".."] * steps) for steps in range(1, height + 1)]
    return []


def shipped(folder: str) -> str:
    """A folder of goalgate's own YAML: inside the wheel, or at the top of a checkout."""
    package = os.path.dirname(os.path.dirname(__file__))
    in_wheel = os.path.join(package, "shipped", folder)
    return in_wheel if os.path.isdir(in_wheel) else os.path.join(os.path.dirname(os.path.dirname(package)), folder)


def yaml_files(root: str, folder: str) -> list[str]:
    place = os.path.join(root, folder)
    names = os.listdir(place) if os.path.isdir(place) else []
    return [f"{folder}/{name}" for name in sorted(names) if name.endswith((".yaml", ".yml"))]


def policy_files(root: str, config_file: str) -> list[str]:
    """The files that a Policy is read from, whether or not they exist."""
    inherited = [f"{folder}/{name}" for folder in folders_above(root) for name in PYTEST_FILES]
    return [config_file, "goalgate.yml", BASELINE_FILE, *PYTEST_FILES, *inherited, *yaml_files(root, "gates")]
