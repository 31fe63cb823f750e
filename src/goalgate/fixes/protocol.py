"""Writes the text of a Protocol with some of an adapter's members, as another file must spell it."""

import ast
import copy
from collections.abc import Collection, Mapping

from goalgate.config.layers import INNER_ROLES
from goalgate.fixes.draft import Draft
from goalgate.fixes.edit import Declined
from goalgate.fixes.index import Index
from goalgate.source.architecture.io_packages import io_kind
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import lineage, methods
from goalgate.source.semantics.symbols import Class, Defined, External, Function, resolve
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import dotted, last_name, parameters_of, string_of, walk

_KEPT_DECORATORS = {
    "property": "property",
    "cached_property": "property",
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
}
_LINE_WIDTH = 88


def protocol_text(
    index: Index, draft: Draft, name: str, adapter: Class, used: Collection[str], set_: Collection[str]
) -> str:
    """`set_` are the attributes that the users assign to; the others are declared read-only."""
    known = methods(adapter)
    selves = dict.fromkeys(lineage(adapter), repr(name).replace("'", '"'))
    blocks = [
        _attribute(index, draft, adapter, member, member in set_) for member in sorted(used) if member not in known
    ]
    blocks += [_method(index, draft, method, selves) for member, method in known.items() if member in used]
    body = "\n\n".join("\n".join(f"    {line}" for line in block) for block in blocks)
    return f"class {name}({draft.outside('typing.Protocol')}):\n{body}\n"


def translated(draft: Draft, origin: Module, annotation: ast.expr | None, selves: Mapping[Class, str] = {}) -> str:
    """An annotation of one module, in the names of another. A missing one is Any, as it was to a type checker."""

    def spell(node: ast.expr) -> str:
        match node:
            case ast.Name() | ast.Attribute():
                found = resolve(origin, node)
                if isinstance(found, Class) and found in selves:
                    return selves[found] if node is top else selves[found].strip('"')
                is_outer = isinstance(found, Defined) and found.module.role not in (*INNER_ROLES, None)
                is_io = isinstance(found, External) and io_kind(found, origin.project.policy.io_packages)
                if (is_outer or is_io) and draft.module.is_inner:
                    raise Declined(
                        f"the port would have to name `{dotted(node)}` of {origin.name}, which belongs outside"
                    )
                return draft.borrow(origin, dotted(node))
            case ast.Subscript(value=head) if last_name(head) == "Literal":
                return f"{spell(head)}[{', '.join(map(literal, getattr(node.slice, 'elts', [node.slice])))}]"
            case ast.Subscript(value=head, slice=ast.Tuple(elts=[first, *_])) if last_name(head) == "Annotated":
                return spell(first)
            case ast.Subscript(value=head, slice=inner):
                return f"{spell(head)}[{spell(inner)}]"
            case ast.Tuple(elts=[_, *_] as parts):
                return ", ".join(map(spell, parts))
            case ast.List(elts=parts):
                return f"[{', '.join(map(spell, parts))}]"
            case ast.BinOp(left=left, right=right):
                return f"{spell(left)} | {spell(right)}"
        return spell(_unquoted(node)) if string_of(node) else ast.unparse(node)

    def literal(node: ast.expr) -> str:
        text = string_of(node)
        return (
            spell(node)
            if text is None
            else f'"{text}"'
            if text.isprintable() and not {*text} & {*'"\\'}
            else repr(text)
        )

    if annotation is None:
        return draft.outside("typing.Any")
    top = _unquoted(annotation)
    text = spell(top)
    # The Protocol's own name is not bound until its body has run.
    names_itself = not dotted(top) and any(resolve(origin, string_of(part) or part) in selves for part in walk(top))
    return repr(text) if names_itself else text


def _unquoted(node: ast.expr) -> ast.expr:
    try:
        return ast.parse(f"({text})", mode="eval").body if (text := string_of(node)) else node
    except SyntaxError:
        raise Declined(f"the annotation {ast.unparse(node)} is not a type") from None


def _method(index: Index, draft: Draft, method: Function, selves: Mapping[Class, str]) -> list[str]:
    node, *others = index.method(method)
    decorators = [
        last_name(used) for used in node.decorator_list if last_name(used) not in standard_decorators.FOR_TYPE_CHECKERS
    ]
    if others or any(used not in _KEPT_DECORATORS for used in decorators):
        raise Declined(f"{method.name} is decorated or overloaded, so its signature is not plain")
    arguments = copy.deepcopy(node.args)
    named = [taken for taken, _ in parameters_of(ast.Lambda(arguments, ast.Constant(None)))]
    for taken in [*named["staticmethod" not in decorators :], *filter(None, (arguments.vararg, arguments.kwarg))]:
        taken.annotation = ast.Name(translated(draft, method.module, taken.annotation, selves))
    for taken in named[: "staticmethod" not in decorators]:
        taken.annotation = None
    # A default's value is the adapter's business.
    arguments.defaults = [ast.Name("\0") for _ in arguments.defaults]
    arguments.kw_defaults = [default and ast.Name("\0") for default in arguments.kw_defaults]
    listed = ast.unparse(arguments).replace("=\0", " = ...")
    # Calling an async generator gives its iterator at once, which a Protocol declares with a plain `def`.
    yields = any(isinstance(inner, ast.Yield) for inner in walk(node, into_scopes=False))
    start = f"{'async ' if method.facts.is_async and not yields else ''}def {node.name}("
    end = f") -> {translated(draft, method.module, node.returns, selves)}: ..."
    # As black would wrap it.
    one_each = [f"    {part}," for part in _split(listed)]
    layouts = [[start + listed + end], [start, f"    {listed}", end]]
    lines = next((lines for lines in layouts if max(map(len, lines)) + 4 <= _LINE_WIDTH), [start, *one_each, end])
    return [*(f"@{_KEPT_DECORATORS[used]}" for used in decorators), *lines]


def _split(parameters: str) -> list[str]:
    parts: list[str] = []
    for piece in parameters.split(", "):
        is_inside_type = bool(parts) and parts[-1].count("[") > parts[-1].count("]")
        parts.append(f"{parts.pop()}, {piece}" if is_inside_type else piece)
    return parts


def _attribute(index: Index, draft: Draft, adapter: Class, name: str, is_set: bool) -> list[str]:
    for base in lineage(adapter):
        for scope in index.scopes(base.module):
            if scope.owner == base:
                key = name if isinstance(scope.node, ast.ClassDef) else f"self.{name}"
                copied = [scope.annotations.get(dotted(value)) for value in scope.values.get(key, ())]
                if annotation := next(filter(None, (scope.annotations.get(key), *copied)), None):
                    kind = translated(draft, base.module, annotation)
                    return [f"{name}: {kind}"] if is_set else ["@property", f"def {name}(self) -> {kind}: ..."]
    raise Declined(f"`{name}` is used, and {adapter.name} does not declare its type")
