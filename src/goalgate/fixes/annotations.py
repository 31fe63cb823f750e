"""Rewrites an annotation of one module in the names that another file has for the same types."""

import ast
from collections.abc import Iterable, Mapping

from goalgate.config.layers import INNER_ROLES
from goalgate.fixes.draft import Draft
from goalgate.fixes.edit import Declined
from goalgate.source.architecture.io_packages import io_kind
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Class, Defined, External, resolve
from goalgate.source.syntax.nodes import dotted, last_name, string_of, walk


def translated(
    draft: Draft, origin: Module, annotation: ast.expr | None, replacements: Mapping[Class, str] = {}
) -> str:
    """`replacements` are the classes for which to write the name of a Protocol that is being defined."""
    if annotation is None:
        # To a type checker a missing annotation is Any.
        return draft.spell_external("typing.Any")
    node = _unquoted(annotation)
    text = _Translator(draft, origin, replacements).spell(node)
    # The Protocol's own name is not bound until its body has run, so it needs quotes.
    if dotted(node):
        return f'"{text}"' if resolve(origin, node) in replacements else text
    names_protocol = any(resolve(origin, string_of(part) or part) in replacements for part in walk(node))
    return repr(text) if names_protocol else text


def subscript_arguments(node: ast.Subscript) -> list[ast.expr]:
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


class _Translator:
    def __init__(self, draft: Draft, origin: Module, replacements: Mapping[Class, str]) -> None:
        self.draft = draft
        self.origin = origin
        self.replacements = replacements

    def spell(self, node: ast.expr) -> str:
        match node:
            case ast.Name() | ast.Attribute():
                return self._name(node)
            case ast.Subscript(value=head) if last_name(head) == "Literal":
                return f"{self.spell(head)}[{', '.join(map(self._literal, subscript_arguments(node)))}]"
            case ast.Subscript(value=head, slice=ast.Tuple(elts=[first, *_])) if last_name(head) == "Annotated":
                return self.spell(first)
            case ast.Subscript(value=head, slice=inner):
                return f"{self.spell(head)}[{self.spell(inner)}]"
            case ast.Tuple(elts=parts) if parts:
                return self._listed(parts)
            case ast.List(elts=parts):
                return f"[{self._listed(parts)}]"
            case ast.BinOp(left=left, right=right):
                return f"{self.spell(left)} | {self.spell(right)}"
        return self.spell(_unquoted(node)) if string_of(node) else ast.unparse(node)

    def _listed(self, parts: Iterable[ast.expr]) -> str:
        return ", ".join(self.spell(part) for part in parts)

    def _name(self, node: ast.expr) -> str:
        symbol = resolve(self.origin, node)
        if isinstance(symbol, Class) and symbol in self.replacements:
            return self.replacements[symbol]
        is_outer = isinstance(symbol, Defined) and symbol.module.role not in (*INNER_ROLES, None)
        is_io = isinstance(symbol, External) and io_kind(symbol, self.origin.project.policy.io_packages)
        if (is_outer or is_io) and self.draft.module.is_inner:
            raise Declined(
                f"the port would have to name `{dotted(node)}` of {self.origin.name}, which an inner layer may not use"
            )
        return self.draft.spell_name_from(self.origin, dotted(node))

    def _literal(self, node: ast.expr) -> str:
        """One value of `Literal[…]`, where a string is not a type."""
        text = string_of(node)
        if text is None:
            return self.spell(node)
        needs_escapes = not text.isprintable() or '"' in text or "\\" in text
        return repr(text) if needs_escapes else f'"{text}"'


def _unquoted(node: ast.expr) -> ast.expr:
    text = string_of(node)
    if not text:
        return node
    try:
        return ast.parse(f"({text})", mode="eval").body
    except SyntaxError:
        raise Declined(f"the annotation {ast.unparse(node)} is not a type") from None
