"""Writes the text of a Protocol with some of an adapter's members, as another file must spell it."""

import ast
import copy
from collections.abc import Collection, Mapping

from goalgate.fixes.annotations import translated
from goalgate.fixes.draft import Draft
from goalgate.fixes.edit import Declined
from goalgate.fixes.index import Index
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import lineage, methods
from goalgate.source.semantics.inference import Scope
from goalgate.source.semantics.symbols import Class, Function
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import FunctionNode, dotted, last_name, walk

_KEPT_DECORATORS = {
    "property": "property",
    "cached_property": "property",
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
}
_LINE_WIDTH = 88
_INDENT = "    "
# Stands for a default until the parameters are text; no annotation can contain it.
_DEFAULT_MARK = "\0"


def protocol_text(
    index: Index, draft: Draft, name: str, adapter: Class, used: Collection[str], writable: Collection[str]
) -> str:
    """`writable` are the attributes that are assigned to; the others are declared read-only."""
    adapter_methods = methods(adapter)
    replacements = dict.fromkeys(lineage(adapter), name)
    blocks = []
    for member in sorted(used):
        if member not in adapter_methods:
            blocks.append(_attribute(index, draft, adapter, member, member in writable))
    for member, method in adapter_methods.items():
        if member in used:
            blocks.append(_method(index, draft, method, replacements))
    body = "\n\n".join(_indented(block) for block in blocks)
    return f"class {name}({draft.spell_external('typing.Protocol')}):\n{body}\n"


def _indented(lines: list[str]) -> str:
    return "\n".join(_INDENT + line for line in lines)


def _method(index: Index, draft: Draft, method: Function, replacements: Mapping[Class, str]) -> list[str]:
    node, *overloads = index.definitions_of(method)
    names = [last_name(decorator) for decorator in node.decorator_list]
    decorators = [name for name in names if name not in standard_decorators.FOR_TYPE_CHECKERS]
    if overloads or any(name not in _KEPT_DECORATORS for name in decorators):
        raise Declined(f"{method.name} is decorated or overloaded, so its signature cannot be copied")
    parameters = _parameters(draft, method.module, node, "staticmethod" in decorators, replacements)
    returns = translated(draft, method.module, node.returns, replacements)
    # Calling an async generator gives its iterator at once, which a Protocol declares with a plain `def`.
    is_generator = any(isinstance(inner, ast.Yield) for inner in walk(node, into_scopes=False))
    keyword = "async def" if method.facts.is_async and not is_generator else "def"
    signature = _wrapped(f"{keyword} {node.name}(", parameters, f") -> {returns}: ...")
    return [f"@{_KEPT_DECORATORS[name]}" for name in decorators] + signature


def _parameters(
    draft: Draft, origin: Module, node: FunctionNode, is_static: bool, replacements: Mapping[Class, str]
) -> str:
    arguments = copy.deepcopy(node.args)
    named = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
    if named and not is_static:
        # `self` or `cls`.
        named.pop(0).annotation = None
    for parameter in (*named, arguments.vararg, arguments.kwarg):
        if parameter:
            parameter.annotation = ast.Name(translated(draft, origin, parameter.annotation, replacements))
    # The Protocol says that there is a default, and leaves its value to the adapter.
    mark = ast.Name(_DEFAULT_MARK)
    arguments.defaults = [mark for _ in arguments.defaults]
    arguments.kw_defaults = [mark if default else None for default in arguments.kw_defaults]
    return ast.unparse(arguments).replace(f"={_DEFAULT_MARK}", " = ...")


def _wrapped(start: str, parameters: str, end: str) -> list[str]:
    """A method's signature, wrapped as black would wrap it."""
    for lines in ([start + parameters + end], [start, _INDENT + parameters, end]):
        if all(len(_INDENT + line) <= _LINE_WIDTH for line in lines):
            return lines
    one_per_line = [f"{_INDENT}{parameter}," for parameter in _split(parameters)]
    return [start, *one_per_line, end]


def _split(parameters: str) -> list[str]:
    parts: list[str] = []
    for piece in parameters.split(", "):
        is_inside_brackets = bool(parts) and parts[-1].count("[") > parts[-1].count("]")
        if is_inside_brackets:
            parts[-1] += f", {piece}"
        else:
            parts.append(piece)
    return parts


def _attribute(index: Index, draft: Draft, adapter: Class, name: str, is_writable: bool) -> list[str]:
    for base in lineage(adapter):
        for scope in index.scopes(base.module):
            if scope.owner == base and (annotation := _declared_type(scope, name)):
                text = translated(draft, base.module, annotation)
                return [f"{name}: {text}"] if is_writable else ["@property", f"def {name}(self) -> {text}: ..."]
    raise Declined(f"`{name}` is used, and {adapter.name} does not declare its type")


def _declared_type(scope: Scope, attribute: str) -> ast.expr | None:
    """The attribute's own annotation, or else that of a variable that is assigned to it."""
    target = attribute if isinstance(scope.node, ast.ClassDef) else f"self.{attribute}"
    sources = [dotted(value) for value in scope.values.get(target, ())]
    for name in (target, *sources):
        if annotation := scope.annotations.get(name):
            return annotation
    return None
