"""Conditions that the machine decides, so that no test's input can."""

import ast

from goalgate.source.module import Module
from goalgate.source.semantics.symbols import External, Variable, resolve
from goalgate.source.syntax.nodes import assigned, dotted, last_name, questions_in, statements, walk

_PLATFORM = (
    *("sys.version", "sys.hexversion", "sys.platform", "sys.implementation", "os.name", "platform."),
    *("typing.TYPE_CHECKING", "typing_extensions.TYPE_CHECKING"),
)
_MISSING_LIBRARY = ("ImportError", "ModuleNotFoundError", "PackageNotFoundError")


def asks_only_about_platform(module: Module, condition: ast.expr) -> bool:
    return all(asks_about_platform(module, question) for question in questions_in(condition))


def asks_about_platform(module: Module, condition: ast.AST, depth: int = 0) -> bool:
    """About the Python, the system or a library's version, directly or through a constant such as `PY312`."""
    for node in walk(condition):
        if last_name(node) in ("TYPE_CHECKING", "__version__"):
            return True
        found = resolve(module, node) if isinstance(node, ast.Name | ast.Attribute) else None
        if isinstance(found, External) and found.startswith(_PLATFORM):
            return True
        if isinstance(found, Variable) and depth < 2 and _depends_on_platform(found, depth):
            return True
    return False


def _depends_on_platform(variable: Variable, depth: int) -> bool:
    home = variable.module
    for statement in statements(home.tree.body):
        is_fallback = isinstance(statement, ast.ExceptHandler) and is_for_missing_library(statement)
        if is_fallback and any(dotted(node) == variable.name for node in walk(statement)):
            return True
        for target, value in assigned(statement):
            if dotted(target) == variable.name and asks_about_platform(home, value, depth + 1):
                return True
    return False


def is_for_missing_library(handler: ast.ExceptHandler) -> bool:
    return handler.type is not None and any(last_name(node) in _MISSING_LIBRARY for node in walk(handler.type))
