"""Syntax that has no bearing on behaviour: imports, metadata, and what only type checkers read."""

import ast

from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import external_bases
from goalgate.source.semantics.symbols import Class, External, Function, resolve
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, last_name, walk

_METADATA = ("__all__", "__version__", "__author__", "__doc__")
_TYPE_MAKERS = ("TypeVar", "ParamSpec", "TypeVarTuple", "NewType")
_TYPE_HOMES = ("builtins.", "typing", "collections.", "datetime.", "decimal.", "uuid.", "pathlib.")


def is_inert(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Import() | ast.ImportFrom() | ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
            return True
        case ast.If(test=test, orelse=otherwise) if last_name(test) == "TYPE_CHECKING":
            return all(map(is_inert, otherwise))
        case ast.Try(body=[ast.Import() | ast.ImportFrom(), *_] as body, handlers=handlers, orelse=[], finalbody=[]):
            return all(map(is_inert, body + [statement for handler in handlers for statement in handler.body]))
        case ast.AugAssign(target=ast.Name(id="__all__")):
            return True
    return False


def is_type_or_alias(module: Module, name: str, statement: ast.stmt) -> bool:
    value = assigned(statement)[0][1]
    if name in _METADATA or "TypeAlias" in (
        type(statement).__name__,
        last_name(getattr(statement, "annotation", None)),
    ):
        return True
    if isinstance(value, ast.Call):
        return last_name(value) in _TYPE_MAKERS
    if dotted(value):
        return isinstance(resolve(module, name), Class | Function)
    return isinstance(value, ast.Subscript | ast.BinOp) and not name.isupper() and _is_type(module, value)


def _is_type(module: Module, node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, ast.BitOr) and _is_type(module, node.left) and _is_type(module, node.right)
    if isinstance(node, ast.Subscript):
        return _is_type(module, node.value) and not any(isinstance(part, ast.Call) for part in walk(node))
    found = resolve(module, node)
    if isinstance(found, Class):
        return not any(base.endswith(("Enum", "Flag")) for base in external_bases(found))
    return found.startswith(_TYPE_HOMES) if isinstance(found, External) else ast.unparse(node) == "None"


def is_typing(module: Module, node: ast.expr, names: tuple[str, ...]) -> bool:
    return last_name(node) in names and isinstance(found := resolve(module, node), External) and "typing" in found


def real_decorators(module: Module, node: FunctionNode | ast.ClassDef) -> list[ast.expr]:
    return [
        decorator
        for decorator in node.decorator_list
        if not is_typing(module, decorator, standard_decorators.FOR_TYPE_CHECKERS)
    ]


def is_generic(base: ast.expr) -> bool:
    return isinstance(base, ast.Subscript) and last_name(base.value) == "Generic"
