"""What the project has, for a doc's names and paths to be looked up in."""

import ast
import enum
from collections.abc import Sequence
from functools import cached_property

from goalgate.source.project import folders_of
from goalgate.source.semantics.glossary import Glossary
from goalgate.source.semantics.hierarchy import external_bases, members, methods, parameters
from goalgate.source.semantics.symbols import Class, Function
from goalgate.source.syntax.facts import FunctionFacts
from goalgate.source.syntax.nodes import last_name, string_of

# Outside bases whose members are known, so that a class that extends one can still be said to lack a member.
_KNOWN_BASES = (
    "Enum",
    "StrEnum",
    "IntEnum",
    "str",
    "BaseModel",
    "BaseSettings",
    "NamedTuple",
    "TypedDict",
    "Exception",
)
_THEIR_MEMBERS = frozenset((*dir(str), *dir(dict), *dir(Exception), *dir(enum.Enum), "name", "value", "json", "dict"))
_PYDANTIC_PREFIXES = ("model_", "parse_", "from_orm", "schema")


class CodeIndex:
    def __init__(self, glossary: Glossary, paths: Sequence[str]) -> None:
        self.glossary = glossary
        self.project = glossary.project
        self.paths = [*paths, *(f"{folder}/" for folder in folders_of(paths) if folder)]
        self.class_names = set(glossary.class_names)
        self._by_last_part: dict[str, list[str]] = {}
        for path in self.paths:
            self._by_last_part.setdefault(last_part(path), []).append(path)

    def paths_ending(self, path: str) -> list[str]:
        """Docs give a path from the root, from a source root, or from a package."""
        wanted = f"/{path}".rstrip("/")
        candidates = self._by_last_part.get(last_part(path), ())
        return [real for real in candidates if f"/{real}".rstrip("/").endswith(wanted)]

    def holds_python(self, folder: str) -> bool:
        return any(real.rstrip("/") in self.project.folders for real in self.paths_ending(folder))

    def classes(self, name: str) -> list[Class]:
        return [found for found in self.glossary.classes(name) if not found.module.is_test]

    def defines(self, name: str) -> bool:
        return name in self.glossary.defined or name in self.glossary.members

    def has(self, name: str) -> bool:
        """Whether a path, a `Class.member`, or the last part of any other name is somewhere in the project."""
        first, last = name.partition(".")[0], name.rpartition(".")[2]
        if name[0].isupper() and "." in name and not name.endswith(".py"):
            return any(last in owner.facts.methods or last in owner.facts.attributes for owner in self.classes(first))
        return bool(self.paths_ending(name)) or self.defines(last)

    def uses(self, name: str) -> bool:
        """As an import, an attribute of something else or a whole string. A stale comment proves nothing."""
        if name in self.glossary.foreign or name.lower() in self._outside_packages:
            return True
        for module in self.project.modules():
            if name.encode() in module.source and any(_spells(node, name) for node in module.nodes):
                return True
        return False

    @cached_property
    def _outside_packages(self) -> set[str]:
        """In lower case."""
        imported: set[str] = set()
        for module in self.project.modules():
            imported.update(known.module.partition(".")[0] for known in module.imports if not known.level)
        return {name.lower() for name in imported if name not in self.project.layout.import_roots}


def _spells(node: ast.AST, name: str) -> bool:
    return string_of(node) == name or (isinstance(node, ast.Attribute) and last_name(node) == name)


def last_part(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def lacks(owner: Class, name: str) -> bool:
    """Whether the class certainly has no such public member."""
    known = members(owner)
    if name in known or "__getattr__" in known or name.startswith("_"):
        return False
    outside = [base.rpartition(".")[2] for base in external_bases(owner)]
    if not outside:
        return True
    may_be_inherited = name in _THEIR_MEMBERS or name.startswith(_PYDANTIC_PREFIXES)
    return all(base in _KNOWN_BASES for base in outside) and not may_be_inherited


def methods_named(owners: Sequence[Class], name: str) -> list[Function]:
    """Empty where the signature cannot be known."""
    found = []
    for owner in owners:
        if name in methods(owner):
            found.append(methods(owner)[name])
        elif name == "__init__" and owner.facts.decorators and not external_bases(owner):
            # A dataclass, or the like, takes its fields.
            fields = tuple(field for field, _ in parameters(owner))
            found.append(Function(owner.module, owner.name, FunctionFacts(fields, False, (), (), False, "code")))
    return found
