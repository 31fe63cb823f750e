"""Splits a module into the definitions that are compared before and after a change."""

import ast
from collections.abc import Iterable
from functools import cached_property

from goalgate.change.diff.non_behavioural import is_non_behavioural, is_type_or_alias
from goalgate.change.diff.shapes import ShapeRecorder
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import FunctionNode, assigned, last_name

# The name of the unit that holds a module's statements other than its definitions.
MODULE_CODE = "<module>"


class Unit:
    """A function, a class without its methods, a variable, or the rest of a module's code."""

    def __init__(self, module: Module, name: str, nodes: list[ast.stmt], owner: "Unit | None" = None) -> None:
        self.module = module
        # Inside the module: `total`, or `Cart.total`. The `leaf` is its last part.
        self.name = name
        self.leaf = name.rpartition(".")[2]
        self.key = f"{module.path}:{name}"
        # There are several where a name is defined again, as by a property's setter.
        self.nodes = nodes
        self.node = nodes[0]
        # The class that it is a member of.
        self.owner = owner
        self.members: list[Unit] = []
        recorder = ShapeRecorder(module)
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                recorder.add_class(node)
                definitions = [member for member in node.body if isinstance(member, FunctionNode | ast.ClassDef)]
                self.members = _units_in(module, definitions, self)
            elif isinstance(node, FunctionNode):
                recorder.add_function(node)
            elif name == MODULE_CODE:
                recorder.add(node)
            else:
                recorder.add_variable(node)
        self.shape = tuple(recorder.shape)
        self.names = recorder.names

    @cached_property
    def with_members(self) -> list["Unit"]:
        """This unit, then its members at any depth."""
        found = [self]
        for member in self.members:
            found += member.with_members
        return found


def units_of(module: Module) -> list[Unit]:
    module.keeps_tree = True
    return _units_in(module, module.tree.body, None)


def _units_in(module: Module, body: Iterable[ast.stmt], owner: Unit | None) -> list[Unit]:
    grouped: dict[str, list[ast.stmt]] = {}
    for statement in body:
        if name := _unit_name(module, statement):
            grouped.setdefault(name, []).append(statement)
    prefix = f"{owner.name}." if owner else ""
    return [Unit(module, prefix + name, nodes, owner) for name, nodes in grouped.items()]


def _unit_name(module: Module, statement: ast.stmt) -> str | None:
    """The unit that a statement belongs to; None if it has no bearing on behaviour."""
    if isinstance(statement, FunctionNode | ast.ClassDef):
        is_overload = any(last_name(decorator) == "overload" for decorator in statement.decorator_list)
        return None if is_overload else statement.name
    match assigned(statement):
        case [(ast.Name(id=name), _)]:
            return None if is_type_or_alias(module, name, statement) else name
    return None if is_non_behavioural(statement) else MODULE_CODE
