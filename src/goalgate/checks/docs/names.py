"""Looks up the dotted names, members and bare names that a doc uses."""

import re
from collections.abc import Iterator, Sequence

from goalgate.checks.docs.code_index import CodeIndex, lacks
from goalgate.checks.docs.mismatch import Kind, Mismatch
from goalgate.core.errors import nearest
from goalgate.source.module import Module
from goalgate.source.semantics.glossary import type_names
from goalgate.source.semantics.hierarchy import members
from goalgate.source.semantics.symbols import Class, Missing, descend

# Packages with these names share them with variables and with keys of settings.
_VARIABLE_NAMES = ("app", "api", "config", "settings", "db", "client", "server", "cli", "logging", "models", "data")
_TEST_PREFIXES = ("Test", "Mock", "Fake")


def check_dotted(index: CodeIndex, line: int, name: str, is_import: bool = False) -> Iterator[Mismatch]:
    """A name that begins with none of the project's packages is not judged."""
    located = index.project.locate(name)
    if located is None:
        return
    module, rest = located
    if not is_import and _may_be_variable(name, module, rest):
        return
    found = descend(module, rest)
    if isinstance(found, Missing):
        yield Mismatch(Kind.MISSING, line, name, "does not exist", _nearest_dotted(index, name, found.module))
        return
    owner = descend(module, rest.rpartition(".")[0])
    if isinstance(owner, Class):
        yield from check_member(line, [owner], name.rpartition(".")[2])


def _may_be_variable(name: str, module: Module, rest: str) -> bool:
    """Whether a name such as `config.timeout` may only happen to begin like a module of the project."""
    if not name.islower():
        return False
    first, _, after_first = name.partition(".")
    is_top_level_file = not module.is_package and "." not in module.name
    return is_top_level_file or (first in _VARIABLE_NAMES and rest == after_first)


def _nearest_dotted(index: CodeIndex, name: str, module: Module) -> str | None:
    moved = index.glossary.defined.get(name.rpartition(".")[2])
    if moved:
        return moved[0].qualified
    submodules = [other.name for other in index.project.modules() if other.name.startswith(module.name)]
    definitions = [f"{module.name}.{defined}" for defined in module.definitions]
    return nearest(name, submodules + definitions, 0.7)


def check_member(line: int, owners: Sequence[Class], name: str) -> Iterator[Mismatch]:
    """`owners` are the project's classes of one name."""
    if all(lacks(owner, name) for owner in owners):
        owner = owners[0]
        similar = nearest(name, [known for known in members(owner) if not known.startswith("_")], 0.4)
        suggestion = f"{owner.name}.{similar}" if similar else None
        yield Mismatch(Kind.MISSING, line, f"{owner.name}.{name}", "does not exist", suggestion)


def check_bare_classes(index: CodeIndex, line: int, code: str) -> Iterator[Mismatch]:
    # A name with a module before it is judged by that module, or is another package's.
    unqualified = re.sub(r"\b[a-z_]\w*\.[\w.]+", "", code)
    for name in type_names(unqualified):
        if not index.defines(name) and not name.startswith(_TEST_PREFIXES):
            similar = nearest(name, index.class_names, 0.6)
            yield Mismatch(Kind.BARE_NAME, line, name, "is no longer a class of this project", similar)


def check_bare_function(index: CodeIndex, line: int, name: str) -> Iterator[Mismatch]:
    if not index.defines(name) and not name.startswith("test"):
        similar = nearest(name, [*index.glossary.members, *index.glossary.defined], 0.6)
        yield Mismatch(Kind.BARE_NAME, line, name, "is no longer a function or method of this project", similar)
