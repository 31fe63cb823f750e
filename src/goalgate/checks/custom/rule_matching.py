"""Finds the imports, calls, literals and classes that a user's rule is about."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from goalgate.config.policy import Options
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


def uses(module: Module, wanted: Options) -> Iterator[Match]:
    yield from _imports(module, wanted["imports"]) if wanted.get("imports") else ()
    yield from _calls(module, wanted["calls"]) if wanted.get("calls") else ()
    yield from _literals(module, wanted["literals"]) if wanted.get("literals") else ()


def _covers(pattern: str, name: str) -> bool:
    return fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}.*")


def _split(patterns: Sequence[str]) -> tuple[list[str], list[str]]:
    """The patterns, and the exceptions to them, which are written with a `!`."""
    return [p for p in patterns if not p.startswith("!")], [p[1:] for p in patterns if p.startswith("!")]


def _imports(module: Module, written: Sequence[str]) -> Iterator[Match]:
    patterns, exceptions = _split(written)
    # A package may import its own parts.
    patterns = [pattern for pattern in patterns if "*" in pattern or not _covers(pattern, module.name)]
    seen = set()
    for known in module.imports:
        names = [] if known.level else [".".join(filter(None, (known.module, known.name)))]
        if located := module.project.target_of(module, known):
            symbol = resolve_import(module, known)
            origin = symbol.qualified if isinstance(symbol, Defined) else symbol if isinstance(symbol, str) else ""
            names += [".".join(filter(None, (located[0].name, located[1]))), origin]
            names += _longer_spellings(*located)
        if any(_covers(exception, name) for exception in exceptions for name in names):
            continue
        for pattern in patterns:
            if (known.position, pattern) not in seen and (hit := [n for n in names if n and _covers(pattern, n)]):
                seen.add((known.position, pattern))
                yield Match(known, pattern, f"imports {hit[0].removesuffix('.*')}")


def _longer_spellings(target: Module, rest: str) -> list[str]:
    """A rule may name a module from a folder above its source root, as in `src.shop.db`."""
    parts, below = target.stem.split("/"), [rest] if rest else []
    return [".".join(parts[start:] + below) for start in range(len(parts) - len(target.name.split(".")))]


def _with_definitions(module: Module, patterns: list[str]) -> list[str]:
    """A project's name may be given as its package re-exports it."""
    meant = [resolve_qualified(module, pattern) for pattern in patterns if "*" not in pattern]
    return [*patterns, *(found.qualified for found in meant if isinstance(found, Defined))]


def _calls(module: Module, written: Sequence[str]) -> Iterator[Match]:
    patterns, exceptions = (_with_definitions(module, part) for part in _split(written))
    for scope in scopes_of(module):
        for call in dict.fromkeys(node for node in scope.nodes_with_lambdas if isinstance(node, ast.Call)):
            names = _names_of(scope, call.func)
            if any(_is_named(name, exception) for name in names for exception in exceptions):
                continue
            if hit := [name for name in names if any(_is_named(name, pattern) for pattern in patterns)]:
                yield Match(call, hit[0].lstrip("."), f"calls {hit[0].lstrip('.')}")


def _names_of(scope: Scope, callee: ast.expr) -> list[str]:
    """Where only the method's own name is known it is given as `.name`, which only `*.name` matches."""
    symbol = scope.symbol(callee)
    if isinstance(symbol, Defined):
        return [symbol.qualified, symbol.name]
    if isinstance(symbol, External):
        return [symbol.removeprefix("builtins."), symbol]
    if isinstance(callee, ast.Attribute):
        owners = [kind for kind in scope.types(callee.value) if isinstance(kind, External)]
        return [*(f"{owner}.{callee.attr}" for owner in owners), f".{callee.attr}"]
    stars = [known.module for known in scope.module.imports if known.name == "*" and not known.level]
    return [f"{star}.{dotted(callee)}" for star in stars]


def _is_named(name: str, pattern: str) -> bool:
    """`datetime.now` is how people write `datetime.datetime.now`."""
    return fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern.partition('.')[0]}.{pattern}")


def _literals(module: Module, patterns: Sequence[str]) -> Iterator[Match]:
    docstrings = {node.value for node in module.nodes if isinstance(node, ast.Expr)}
    for node in module.nodes:
        if (text := string_of(node)) and node not in docstrings:
            # The literal may be a secret, so the baseline's key is the pattern.
            hits = (pattern for pattern in patterns if re.search(pattern, text))
            yield from [Match(node, pattern, f"has a literal that matches {pattern}") for pattern in hits][:1]


def misfits(module: Module, required: Options) -> Iterator[Match]:
    name, base, extending = required.get("name"), required.get("base"), required.get("extending")
    for subject, node in class_nodes(module):
        if "classes" not in required and (node.name.startswith("_") or "." in subject.name):
            continue
        if not fnmatchcase(node.name, required.get("classes", "*")):
            continue
        if extending and not _among(module, extending, _ancestors(subject)):
            continue
        if name and not fnmatchcase(node.name, name):
            yield Match(node, subject.name, f"is not named {name}")
        if base and not _among(module, base, [subject, *_ancestors(subject)]):
            yield Match(node, subject.name, f"does not extend {base}")


def _ancestors(subject: Class) -> list[Class | External]:
    written = [base for ancestor in lineage(subject) for base in bases(ancestor)]
    built_in = [getattr(builtins, base.removeprefix("builtins."), None) for base in written if isinstance(base, str)]
    above = [kind for base in built_in if isinstance(base, type) for kind in base.__mro__]
    return [*written, *(External(f"builtins.{kind.__name__}") for kind in above)]


def _among(module: Module, wanted: str, classes: Sequence[Class | External]) -> bool:
    names = [kind.qualified if isinstance(kind, Class) else kind for kind in classes]
    return resolve_qualified(module, wanted) in classes or any(fnmatchcase(f".{n}", f"*.{wanted}") for n in names)
