"""Finds the imports, calls, literals and classes that a user's rule is about."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from goalgate.checks.type_checking import counted_imports
from goalgate.config.policy import Options
from goalgate.core.names import within
from goalgate.core.violation import Severity
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import bases, lineage
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, Defined, External, class_nodes, resolve_import, resolve_qualified
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import dotted, string_of


class Match(NamedTuple):
    at: ast.AST | Import
    symbol: str
    # What the code does there, as the predicate of a sentence.
    does: str
    severity: Severity = Severity.ERROR


def uses(module: Module, wanted: Options, type_checking: str) -> Iterator[Match]:
    if wanted.get("imports"):
        yield from _imports(module, wanted["imports"], type_checking)
    if wanted.get("calls"):
        yield from _calls(module, wanted["calls"])
    if wanted.get("literals"):
        yield from _literals(module, wanted["literals"])


def _covers(pattern: str, name: str) -> bool:
    """A pattern covers what it matches, and all that is inside that."""
    return fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}.*")


def _split_exceptions(written: Sequence[str]) -> tuple[list[str], list[str]]:
    """The patterns, and the exceptions to them, which are written with a `!`."""
    patterns = [text for text in written if not text.startswith("!")]
    exceptions = [text.removeprefix("!") for text in written if text.startswith("!")]
    return patterns, exceptions


def _imports(module: Module, written: Sequence[str], type_checking: str) -> Iterator[Match]:
    patterns, exceptions = _split_exceptions(written)
    reported = set()
    for imported, severity in counted_imports(module.imports, type_checking):
        names = _names_of_import(module, imported)
        if any(_covers(exception, name) for exception in exceptions for name in names):
            continue
        for pattern in patterns:
            name = _first_covered(pattern, names)
            if name and not _is_own_part(pattern, name, module) and (imported.position, pattern) not in reported:
                reported.add((imported.position, pattern))
                yield Match(imported, pattern, f"imports {name.removesuffix('.*')}", severity)


def _is_own_part(pattern: str, name: str, importer: Module) -> bool:
    """A package may import its own parts. With a wildcard, that is the very package that the pattern matches."""
    parts = name.split(".")
    packages = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
    package = next((each for each in packages if fnmatchcase(each, pattern)), name)
    return within(importer.name, package)


def _first_covered(pattern: str, names: list[str]) -> str | None:
    return next((name for name in names if name and _covers(pattern, name)), None)


def _names_of_import(module: Module, imported: Import) -> list[str]:
    """The names by which a rule may mean an import: as it is written, as it resolves, and where it is defined."""
    names = []
    if not imported.level:
        names.append(_joined(imported.module, imported.name))
    if located := module.project.target_of(module, imported):
        target, rest = located
        names += [_joined(target.name, rest), _origin_of(module, imported), *_longer_spellings(target, rest)]
    return names


def _origin_of(module: Module, imported: Import) -> str:
    symbol = resolve_import(module, imported)
    if isinstance(symbol, Defined):
        return symbol.qualified
    return symbol if isinstance(symbol, External) else ""


def _joined(*parts: str) -> str:
    return ".".join(part for part in parts if part)


def _longer_spellings(target: Module, rest: str) -> list[str]:
    """A rule may name a module from a folder above its source root, as in `src.shop.db`."""
    parts = target.stem.split("/")
    folders_in_root = len(parts) - len(target.name.split("."))
    return [_joined(*parts[start:], rest) for start in range(folders_in_root)]


def _with_definitions(module: Module, patterns: list[str]) -> list[str]:
    """A project's name may be given as its package re-exports it."""
    symbols = [resolve_qualified(module, pattern) for pattern in patterns if "*" not in pattern]
    return patterns + [symbol.qualified for symbol in symbols if isinstance(symbol, Defined)]


def _calls(module: Module, written: Sequence[str]) -> Iterator[Match]:
    patterns, exceptions = _split_exceptions(written)
    patterns = _with_definitions(module, patterns)
    exceptions = _with_definitions(module, exceptions)
    for scope in scopes_of(module):
        for node in scope.nodes_with_lambdas:
            if not isinstance(node, ast.Call):
                continue
            names = _names_of_callee(scope, node.func)
            if _callee_names_matching(names, exceptions):
                continue
            if matching := _callee_names_matching(names, patterns):
                name = matching[0].lstrip(".")
                yield Match(node, name, f"calls {name}")


def _names_of_callee(scope: Scope, callee: ast.expr) -> list[str]:
    """Where only the method's own name is known it is given as `.name`, which only `*.name` matches."""
    symbol = scope.symbol(callee)
    if isinstance(symbol, Defined):
        return [symbol.qualified, symbol.name]
    if isinstance(symbol, External):
        return [symbol.removeprefix("builtins."), symbol]
    if isinstance(callee, ast.Attribute):
        owners = [kind for kind in scope.types(callee.value) if isinstance(kind, External)]
        return [*(f"{owner}.{callee.attr}" for owner in owners), f".{callee.attr}"]
    # An unknown name may come from any `from module import *`.
    starred = [imported.module for imported in scope.module.imports if imported.name == "*" and not imported.level]
    return [f"{origin}.{dotted(callee)}" for origin in starred]


def _callee_names_matching(names: list[str], patterns: list[str]) -> list[str]:
    return [name for name in names if any(_matches_callee(name, pattern) for pattern in patterns)]


def _matches_callee(name: str, pattern: str) -> bool:
    """`datetime.now` is how people write `datetime.datetime.now`."""
    return fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern.partition('.')[0]}.{pattern}")


def _literals(module: Module, patterns: Sequence[str]) -> Iterator[Match]:
    docstrings = {node.value for node in module.nodes if isinstance(node, ast.Expr)}
    for node in module.nodes:
        text = string_of(node)
        if not text or node in docstrings:
            continue
        for pattern in patterns:
            if re.search(pattern, text):
                # The literal may be a secret, so the baseline's key is the pattern.
                yield Match(node, pattern, f"has a literal that matches {pattern}")
                break


def unmet_requirements(module: Module, required: Options) -> Iterator[Match]:
    name, base = required.get("name"), required.get("base")
    for subject, node in class_nodes(module):
        if not _is_selected(subject, node.name, required):
            continue
        if name and not fnmatchcase(node.name, name):
            yield Match(node, subject.name, f"is not named {name}")
        if base and not _is_among(module, base, [subject, *_all_bases(subject)]):
            yield Match(node, subject.name, f"does not extend {base}")


def _is_selected(subject: Class, own_name: str, required: Options) -> bool:
    """Private and nested classes count only where the rule's `classes` matches them."""
    if "classes" in required:
        if not fnmatchcase(own_name, required["classes"]):
            return False
    elif own_name.startswith("_") or "." in subject.name:
        return False
    extending = required.get("extending")
    return not extending or _is_among(subject.module, extending, _all_bases(subject))


def _all_bases(subject: Class) -> list[Class | External]:
    """With those of built-in classes, so that a class that extends `ValueError` also extends `Exception`."""
    declared = [base for ancestor in lineage(subject) for base in bases(ancestor)]
    implied: list[Class | External] = []
    for base in declared:
        built_in = getattr(builtins, base.removeprefix("builtins."), None) if isinstance(base, External) else None
        if isinstance(built_in, type):
            implied += [External(f"builtins.{kind.__name__}") for kind in built_in.__mro__]
    return declared + implied


def _is_among(module: Module, wanted: str, classes: Sequence[Class | External]) -> bool:
    """`wanted` is a class's dotted name, or a pattern for the end of one."""
    if resolve_qualified(module, wanted) in classes:
        return True
    names = [kind.qualified if isinstance(kind, Class) else kind for kind in classes]
    return any(fnmatchcase(f".{name}", f"*.{wanted}") for name in names)
