"""Retypes a parameter, field or result from an adapter to its port, with all that the value flows into."""

import ast
import re
from collections.abc import Callable, Sequence

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import MetadataWrapper, PositionProvider

from goalgate.fixes.annotations import subscript_arguments, translated
from goalgate.fixes.draft import Draft
from goalgate.fixes.edit import Declined, Edit
from goalgate.fixes.flow import Flow, Slot
from goalgate.fixes.port_compatibility import choose_port
from goalgate.fixes.retypable import require_retypable
from goalgate.source.module import Module
from goalgate.source.semantics.inference import Scope
from goalgate.source.semantics.symbols import Class, class_nodes, resolve
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import FunctionNode, parameters_of

# How a file writes the port, given the import by which it has the adapter.
Speller = Callable[[Draft, Import | None], str]


def retype(flow: Flow) -> Edit:
    port = choose_port(flow)
    require_retypable(flow, port)
    for slot in flow.slots:
        if _is_defined_below(port, slot):
            raise Declined(f"{port.name} is defined below {slot}; move it up first")
    files = rewrite(flow.slots, flow.adapters, lambda draft, like: _spell(draft, like, flow.adapters[0], port))
    return Edit(f"retype {flow.slots[0]} as {port.qualified}", files)


def _is_defined_below(port: Class, slot: Slot) -> bool:
    if slot.scope.module is not port.module:
        return False
    return _node_of(port).lineno > getattr(slot.scope.node, "lineno", 0)


def _node_of(defined: Class) -> ast.ClassDef:
    return dict(class_nodes(defined.module))[defined]


def _spell(draft: Draft, like: Import | None, adapter: Class, port: Class) -> str:
    """A generic port takes the arguments with which the adapter extends it."""
    name = draft.spell(port.module, port.name, like)
    for base in _node_of(adapter).bases:
        if isinstance(base, ast.Subscript) and resolve(adapter.module, base.value) == port:
            arguments = [translated(draft, adapter.module, argument) for argument in subscript_arguments(base)]
            return f"{name}[{', '.join(arguments)}]"
    if any(len(base) > 1 and base[0].endswith(("Generic", "Protocol")) for base in port.facts.bases):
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
        self.draft = draft
        self.adapters = adapters
        self.speller = speller
        # The dotted names that were taken out, whose imports may now be unused.
        self.replaced: list[str] = []
        self.annotated = {_start(draft.module, slot.annotation): slot for slot in slots if slot.annotation}
        self.unannotated_lines = {_annotatable(slot).lineno for slot in slots if not slot.annotation}

    def leave_Annotation(self, original_node: cst.Annotation, updated_node: cst.Annotation) -> cst.Annotation:
        start = self.get_metadata(PositionProvider, original_node.annotation).start
        slot = self.annotated.get((start.line, start.column))
        if slot is None:
            return updated_node
        count_before = len(self.replaced)
        annotation = self._retyped(updated_node.annotation)
        if len(self.replaced) == count_before:
            raise Declined(f"{slot} names {self.adapters[0].name} through an alias that others may share")
        return updated_node.with_changes(annotation=annotation)

    def leave_FunctionDef(self, original_node: cst.FunctionDef, updated_node: cst.FunctionDef) -> cst.FunctionDef:
        if self.get_metadata(PositionProvider, original_node.name).start.line not in self.unannotated_lines:
            return updated_node
        return updated_node.with_changes(returns=cst.Annotation(cst.parse_expression(self.speller(self.draft, None))))

    def _retyped(self, node: cst.BaseExpression) -> cst.BaseExpression:
        match node:
            case cst.Name() | cst.Attribute():
                return self._retyped_name(node)
            case cst.SimpleString():
                return self._retyped_string(node)
            case cst.BinaryOperation():
                return self._retyped_union(node)
            case cst.Subscript():
                return self._retyped_arguments(node)
        return node

    def _retyped_name(self, node: cst.Name | cst.Attribute) -> cst.BaseExpression:
        module = self.draft.module
        name = get_full_name_for_node(node) or ""
        if resolve(module, name) not in self.adapters:
            return node
        self.replaced.append(name)
        definition = module.definition(name.partition(".")[0])
        spelling = self.speller(self.draft, definition if isinstance(definition, Import) else None)
        return cst.parse_expression(spelling).with_changes(lpar=node.lpar, rpar=node.rpar)

    def _retyped_string(self, node: cst.SimpleString) -> cst.BaseExpression:
        text = node.raw_value.strip()
        if not re.fullmatch(r"[\w.\[\], |]+", text):
            return node
        retyped = cst.Module([]).code_for_node(self._retyped(cst.parse_expression(text)))
        return node.with_changes(value=node.value.replace(text, retyped))

    def _retyped_union(self, node: cst.BinaryOperation) -> cst.BaseExpression:
        """Two adapters of one port give `Port`, not `Port | Port`."""
        left, right = self._retyped(node.left), self._retyped(node.right)
        previous = left.right if isinstance(left, cst.BinaryOperation) else left
        return left if right.deep_equals(previous) else node.with_changes(left=left, right=right)

    def _retyped_arguments(self, node: cst.Subscript) -> cst.BaseExpression:
        head = get_full_name_for_node(node.value) or ""
        if resolve(self.draft.module, head) in self.adapters or head.endswith(("type", "Type")):
            raise Declined(f"`{self.draft.tree.code_for_node(node)}` has no direct equivalent with the port")
        if head.endswith("Literal"):
            return node
        # Only the first argument of Annotated is a type.
        type_count = 1 if head.endswith("Annotated") else len(node.slice)
        elements = list(node.slice)
        types = []
        for position in range(type_count):
            index = cst.ensure_type(elements[position].slice, cst.Index)
            types.append(self._retyped(index.value))
            elements[position] = elements[position].with_deep_changes(index, value=types[-1])
        if head.endswith("Union") and all(member.deep_equals(types[0]) for member in types):
            self.replaced.append(head)
            return types[0]
        return node.with_changes(slice=elements)


def _start(module: Module, node: ast.expr) -> tuple[int, int]:
    """`ast` counts bytes, and libcst characters."""
    return node.lineno, len(module.lines[node.lineno - 1].encode()[: node.col_offset].decode())


def _annotatable(slot: Slot) -> FunctionNode:
    """A type checker starts to check a function once it has an annotation, so only the simplest are given one."""
    scope, node = slot.scope, slot.scope.node
    assert isinstance(node, FunctionNode)
    is_typed = all(parameter.annotation or parameter.arg in ("self", "cls") for parameter, _ in parameters_of(node))
    if not (is_typed and _always_returns_new_object(scope, node)):
        raise Declined(f"{scope.name} has no annotations to fix; annotate it first")
    return node


def _always_returns_new_object(scope: Scope, function: FunctionNode) -> bool:
    if not isinstance(function.body[-1], ast.Return | ast.Raise):
        return False
    if any(isinstance(node, ast.Return) and not node.value for node in scope.nodes):
        return False
    return all(
        isinstance(value, ast.Call) and isinstance(scope.symbol(value.func), Class) for value in scope.returned()
    )
