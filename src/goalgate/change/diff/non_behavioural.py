"""Syntax that has no bearing on behaviour: imports, metadata, and what only type checkers read."""

import ast

from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import external_bases
from goalgate.source.semantics.symbols import Class, External, Function, resolve
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, last_name, walk

_METADATA = ("__all__", "__version__", "__author__", "__doc__")
_TYPE_CONSTRUCTORS = ("TypeVar", "ParamSpec", "TypeVarTuple", "NewType")
_MODULES_OF_TYPES = ("builtins.", "typing", "collections.", "datetime.", "decimal.", "uuid.", "pathlib.")


def is_non_behavioural(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Import() | ast.ImportFrom() | ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
            return True
        case ast.If(test=test, orelse=otherwise) if last_name(test) == "TYPE_CHECKING":
            return all(map(is_non_behavioural, otherwise))
        case ast.Try(body=[ast.Import() | ast.ImportFrom(), *_] as body, handlers=handlers, orelse=[], finalbody=[]):
            fallbacks = [statement for handler in handlers for statement in handler.body]
            return all(map(is_non_behavioural, body + fallbacks))
        case ast.AugAssign(target=ast.Name(id="__all__")):
            return True
    return False


def is_type_or_alias(module: Module, name: str, statement: ast.stmt) -> bool:
    """Whether an assignment only sets metadata, makes a type, or gives a class or a function another name."""
    _, value = assigned(statement)[0]
    if name in _METADATA or _is_declared_alias(statement):
        return True
    if isinstance(value, ast.Call):
        return last_name(value) in _TYPE_CONSTRUCTORS
    if dotted(value):
        return isinstance(resolve(module, name), Class | Function)
    return isinstance(value, ast.Subscript | ast.BinOp) and not name.isupper() and _is_type(module, value)


def _is_declared_alias(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.AnnAssign):
        return last_name(statement.annotation) == "TypeAlias"
    # The node of a `type` statement does not exist before Python 3.12.
    return type(statement).__name__ == "TypeAlias"


def _is_type(module: Module, node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, ast.BitOr) and _is_type(module, node.left) and _is_type(module, node.right)
    if isinstance(node, ast.Subscript):
        return _is_type(module, node.value) and not any(isinstance(part, ast.Call) for part in walk(node))
    found = resolve(module, node)
    if isinstance(found, Class):
        return not any(base.endswith(("Enum", "Flag")) for base in external_bases(found))
    if isinstance(found, External):
        return found.startswith(_MODULES_OF_TYPES)
    return ast.unparse(node) == "None"


def is_from_typing(module: Module, node: ast.expr, names: tuple[str, ...]) -> bool:
    if last_name(node) not in names:
        return False
    found = resolve(module, node)
    return isinstance(found, External) and "typing" in found


def runtime_decorators(module: Module, node: FunctionNode | ast.ClassDef) -> list[ast.expr]:
    return [
        decorator
        for decorator in node.decorator_list
        if not is_from_typing(module, decorator, standard_decorators.FOR_TYPE_CHECKERS)
    ]


def is_generic(base: ast.expr) -> bool:
    return isinstance(base, ast.Subscript) and last_name(base.value) == "Generic"
