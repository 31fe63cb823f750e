"""Retypes a parameter, field or result from an adapter to its port, with all that the value flows into."""

import ast
import re
from collections.abc import Callable, Sequence

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import MetadataWrapper, PositionProvider

from goalgate.fixes.draft import Draft
from goalgate.fixes.edit import Declined, Edit
from goalgate.fixes.flow import Flow, Slot
from goalgate.fixes.port_compatibility import choose_port, require_retypable
from goalgate.fixes.protocol import translated
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Class, class_nodes, resolve
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import FunctionNode, parameters_of

# How a file writes the port, given the import by which it has the adapter.
Speller = Callable[[Draft, Import | None], str]


def retype(flow: Flow) -> Edit:
    port = choose_port(flow)
    require_retypable(flow, port)
    for slot in flow.slots:
        if slot.scope.module is port.module and dict(class_nodes(port.module))[port].lineno > getattr(
            slot.scope.node, "lineno", 0
        ):
            raise Declined(f"{port.name} is defined below {slot}; move it up first")
    files = rewrite(flow.slots, flow.adapters, lambda draft, like: _spell(draft, like, flow.adapters[0], port))
    return Edit(f"retype {flow.slots[0]} as {port.qualified}", files)


def _spell(draft: Draft, like: Import | None, adapter: Class, port: Class) -> str:
    """A generic port takes the arguments with which the adapter extends it."""
    name = draft.spell(port.module, port.name, like)
    for base in dict(class_nodes(adapter.module))[adapter].bases:
        if isinstance(base, ast.Subscript) and resolve(adapter.module, base.value) == port:
            arguments = base.slice.elts if isinstance(base.slice, ast.Tuple) else [base.slice]
            return f"{name}[{', '.join(translated(draft, adapter.module, part) for part in arguments)}]"
    if any(base[1:] and base[0].endswith(("Generic", "Protocol")) for base in port.facts.bases):
        raise Declined(f"{port.name} is generic, and {adapter.name} does not say what its arguments are")
    return name


def rewrite(slots: Sequence[Slot], adapters: Sequence[Class], speller: Speller) -> dict[str, bytes]:
    files = {}
    for module in dict.fromkeys(slot.scope.module for slot in slots):
        draft = Draft(module)
        retyper = _Retyper(draft, [slot for slot in slots if slot.scope.module is module], adapters, speller)
        draft.tree = MetadataWrapper(draft.tree).visit(retyper)
        files[module.path] = draft.finish(retyper.replaced)
    return files


class _Retyper(cst.CSTTransformer):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, draft: Draft, slots: list[Slot], adapters: Sequence[Class], speller: Speller) -> None:
        self.draft, self.adapters, self.speller = draft, adapters, speller
        self.replaced: list[str] = []
        self.annotated = {_start(draft.module, slot.annotation): slot for slot in slots if slot.annotation}
        self.bare = {_annotatable(slot).lineno for slot in slots if not slot.annotation}

    def leave_Annotation(self, original_node: cst.Annotation, updated_node: cst.Annotation) -> cst.Annotation:
        start = self.get_metadata(PositionProvider, original_node.annotation).start
        slot = self.annotated.get((start.line, start.column))
        if slot is None:
            return updated_node
        known = len(self.replaced)
        annotation = self._retyped(updated_node.annotation)
        if len(self.replaced) == known:
            raise Declined(f"{slot} names {self.adapters[0].name} through an alias that others may share")
        return updated_node.with_changes(annotation=annotation)

    def leave_FunctionDef(self, original_node: cst.FunctionDef, updated_node: cst.FunctionDef) -> cst.FunctionDef:
        if self.get_metadata(PositionProvider, original_node.name).start.line not in self.bare:
            return updated_node
        return updated_node.with_changes(returns=cst.Annotation(cst.parse_expression(self.speller(self.draft, None))))

    def _retyped(self, node: cst.BaseExpression) -> cst.BaseExpression:
        module = self.draft.module
        match node:
            case cst.Name() | cst.Attribute() if (
                resolve(module, name := get_full_name_for_node(node) or "") in self.adapters
            ):
                self.replaced.append(name)
                like = module.definition(name.partition(".")[0])
                spelt = self.speller(self.draft, like if isinstance(like, Import) else None)
                return cst.parse_expression(spelt).with_changes(lpar=node.lpar, rpar=node.rpar)
            case cst.SimpleString(raw_value=text) if re.fullmatch(r"[\w.\[\], |]+", text.strip()):
                inner = cst.Module([]).code_for_node(self._retyped(cst.parse_expression(text.strip())))
                return node.with_changes(value=node.value.replace(text.strip(), inner))
            case cst.BinaryOperation():
                left, right = self._retyped(node.left), self._retyped(node.right)
                is_repeated = right.deep_equals(left.right if isinstance(left, cst.BinaryOperation) else left)
                return left if is_repeated else node.with_changes(left=left, right=right)
            case cst.Subscript():
                return self._retyped_arguments(node)
        return node

    def _retyped_arguments(self, node: cst.Subscript) -> cst.BaseExpression:
        head = get_full_name_for_node(node.value) or ""
        if resolve(self.draft.module, head) in self.adapters or head.endswith(("type", "Type")):
            raise Declined(f"`{self.draft.tree.code_for_node(node)}` has no plain counterpart in the port")
        count = 1 if head.endswith("Annotated") else 0 if head.endswith("Literal") else len(node.slice)
        indexes = [cst.ensure_type(element.slice, cst.Index) for element in node.slice[:count]]
        values = [self._retyped(index.value) for index in indexes]
        if head.endswith("Union") and all(value.deep_equals(values[0]) for value in values):
            self.replaced.append(head)
            return values[0]
        elements = [
            e.with_deep_changes(index, value=value)
            for e, index, value in zip(node.slice, indexes, values, strict=False)
        ]
        return node.with_changes(slice=[*elements, *node.slice[count:]])


def _start(module: Module, node: ast.expr) -> tuple[int, int]:
    """`ast` counts bytes, and libcst characters."""
    return node.lineno, len(module.lines[node.lineno - 1].encode()[: node.col_offset].decode())


def _annotatable(slot: Slot) -> FunctionNode:
    """An annotation brings a function under the type checker's eye, so only the plainest are given one."""
    scope, node = slot.scope, slot.scope.node
    assert isinstance(node, FunctionNode)
    is_typed = all(taken.annotation or taken.arg in ("self", "cls") for taken, _ in parameters_of(node))
    builds = all(
        isinstance(value, ast.Call) and isinstance(scope.symbol(value.func), Class) for value in scope.returned()
    )
    falls_through = any(isinstance(found, ast.Return) and not found.value for found in scope.nodes)
    if not (is_typed and builds and isinstance(node.body[-1], ast.Return | ast.Raise)) or falls_through:
        raise Declined(f"{scope.name} has no annotations to fix; annotate it first")
    return node
