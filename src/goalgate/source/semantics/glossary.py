"""What a bare name, written outside any module, could refer to."""

import builtins
import re
from functools import cached_property
from importlib import import_module

from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import Class, Function, Variable
from goalgate.source.syntax.facts import ClassFacts, FunctionFacts, Import

_COMMON_MODULES = (
    "abc",
    "asyncio",
    "collections",
    "concurrent.futures",
    "contextlib",
    "contextvars",
    "datetime",
    "decimal",
    "enum",
    "fractions",
    "io",
    "logging",
    "pathlib",
    "queue",
    "threading",
    "typing",
    "unittest",
    "uuid",
    "zoneinfo",
)
_COMMON_NAMES = ("BaseModel", "BaseSettings", "Mock", "MagicMock", "AsyncMock", "ValidationError", "DataFrame")


class Glossary:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.defined: dict[str, list[Class | Function | Variable]] = {}
        # Names that belong to Python, or that the project takes from other packages.
        self.foreign = {*_COMMON_NAMES, *dir(builtins)}
        for module_name in _COMMON_MODULES:
            self.foreign.update(dir(import_module(module_name)))
        self.members: set[str] = set()
        for module in project.modules():
            self._add(module)

    def _add(self, module: Module) -> None:
        for name, facts in module.definitions.items():
            if isinstance(facts, Import):
                if not self.project.target_of(module, facts):
                    self.foreign.update((name, facts.name))
                continue
            entries = self.defined.setdefault(name.rpartition(".")[2], [])
            if isinstance(facts, ClassFacts):
                entries.append(Class(module, name, facts))
                self.members.update(facts.methods, facts.attributes)
            elif isinstance(facts, FunctionFacts):
                entries.append(Function(module, name, facts))
            else:
                entries.append(Variable(module, name, facts))

    def classes(self, name: str) -> list[Class]:
        return [found for found in self.defined.get(name, ()) if isinstance(found, Class)]

    @cached_property
    def class_names(self) -> list[str]:
        return [name for name in self.defined if any(not found.module.is_test for found in self.classes(name))]


def type_names(text: str) -> list[str]:
    """The names that look like classes in a piece of code such as `Order.total() -> list[Money]`."""
    code = re.sub(r"""(["']).*?\1""", "", text)
    is_path_or_prose = "/" in code or re.search(r"\w +\w+ +\w|\w-\w", code)
    if is_path_or_prose:
        return []
    found = re.finditer(r"(?<![\w.])(?:[a-z_]\w*\.)*([A-Z]\w*)", code)
    return list(dict.fromkeys(match[1] for match in found if not match[1].isupper()))
