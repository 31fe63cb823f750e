"""Follows an adapter from an annotation to every use, to learn what a port must offer to take its place."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from goalgate.fixes.edit import Declined, place
from goalgate.fixes.index import Found, Index
from goalgate.source.architecture.roles import implements
from goalgate.source.semantics.hierarchy import members, methods
from goalgate.source.semantics.inference import Scope, bind_arguments
from goalgate.source.semantics.symbols import Class, Function, classes_in
from goalgate.source.syntax.nodes import FunctionNode, TypeExpression, assigned, dotted, last_name, type_expression

# Calls that ask nothing of their argument's class.
_ACCEPT_ANYTHING = ("isinstance", "print", "repr", "str", "id", "bool", "type", "hasattr", "cast", "debug", "info")
# Calls that give back the items of a collection.
_KEEP_ITEMS = ("list", "tuple", "set", "dict", "sorted", "reversed", "next", "iter", "enumerate")
# Expressions whose result may be the value itself.
_PASS_THROUGH = (ast.BoolOp, ast.IfExp, ast.Await)
# Syntax that only tests, prints or discards a value.
_NEED_NO_MEMBER = (ast.Expr, ast.If, ast.While, ast.Assert, ast.UnaryOp, ast.Compare, ast.FormattedValue)
# Generic types that stand for their arguments, rather than hold them.
_NOT_CONTAINERS = ("Optional", "Union", "|", "Annotated", "Final", "ClassVar", "Awaitable")


class Slot(NamedTuple):
    """A parameter, field or variable of a scope, or its `return`."""

    scope: Scope
    name: str

    @property
    def annotation(self) -> ast.expr | None:
        declared = {name: annotation for _, name, annotation in self.scope.signature()}
        return declared.get(self.name) or self.scope.annotations.get(self.name)

    @property
    def containers(self) -> list[str]:
        return _containers_in(type_expression(self.annotation))

    def __str__(self) -> str:
        return f"the result of {self.scope.name}" if self.name == "return" else f"`{self.name}` of {self.scope.name}"


class Use(NamedTuple):
    member: str
    scope: Scope
    node: ast.AST


class PassedAs(NamedTuple):
    """A slot that receives the adapter, and is annotated with other classes."""

    slot: Slot
    classes: list[Class]


class Flow:
    """`slots` must be retyped together; `uses` and `passed_as` are what the new type must allow."""

    def __init__(self, index: Index, starts: Sequence[Slot], adapters: Sequence[Class]) -> None:
        self.index = index
        self.adapters = adapters
        self.slots = list(starts)
        self.uses: list[Use] = []
        self.passed_as: list[PassedAs] = []
        # Each place that holds the value, and whether it holds a collection of them. It grows during the loop.
        self._holders = [(start, bool(start.containers)) for start in starts]
        for slot, is_collection in self._holders:
            self._add_redeclarations(slot)
            for read in self._reads(slot):
                if read.is_certain:
                    self._follow(read.scope, read.node, is_collection)
                else:
                    self._note_possible_use(read)

    def _note_possible_use(self, read: Found) -> None:
        parent = self.index.parent(read.scope, read.node)
        if isinstance(parent, ast.Attribute) and parent.attr in members(self.adapters[0]):
            self.uses.append(Use(parent.attr, read.scope, parent))

    def _add_holder(self, slot: Slot, is_collection: bool) -> None:
        if (slot, is_collection) in self._holders:
            return
        declared = classes_in(slot.scope.module, slot.annotation)
        if any(named in self.adapters for named in declared):
            self._add_slot(slot)
        elif slot.annotation:
            # From here on the value is used as that other type.
            if declared:
                self.passed_as.append(PassedAs(slot, declared))
            return
        self._holders.append((slot, is_collection))

    def _add_slot(self, slot: Slot) -> None:
        module = slot.scope.module
        may_retype = module.is_inner or module is self.slots[0].scope.module or self._is_in_override(slot)
        if not may_retype:
            raise Declined(f"it reaches {slot} in {module.path}, which needs the concrete {self.adapters[0].name}")
        if slot not in self.slots:
            self.slots.append(slot)

    def _is_in_override(self, slot: Slot) -> bool:
        """Whether the slot repeats one of `slots` in an overriding or overridden method."""
        return any(slot.name == other.name and slot.scope in self.index.overrides(other.scope) for other in self.slots)

    def _add_redeclarations(self, slot: Slot) -> None:
        """Overrides, bases and subclasses may annotate the same thing again, and must agree."""
        is_collection = (slot, True) in self._holders
        node, owner = slot.scope.node, slot.scope.owner
        others = []
        if isinstance(node, FunctionNode) and node.name != "__init__" and slot in self.slots:
            others += [Slot(scope, slot.name) for scope in self.index.overrides(slot.scope)]
        if owner and (attribute := _attribute_name(slot)):
            for scope in self.index.scopes_in_hierarchy(owner):
                others.append(Slot(scope, attribute if isinstance(scope.node, ast.ClassDef) else f"self.{attribute}"))
        for other in others:
            if other.annotation:
                self._add_holder(other, is_collection)

    def _reads(self, slot: Slot) -> Iterator[Found]:
        """The expressions that yield a slot's value."""
        scope, owner = slot.scope, slot.scope.owner
        if slot.name == "return":
            if owner and _is_property(scope):
                return self.index.attribute_reads(owner, getattr(scope.node, "name", ""))
            return self.index.calls(scope)
        if owner and (attribute := _attribute_name(slot)):
            return self.index.attribute_reads(owner, attribute)
        return self.index.variable_reads(scope, slot.name)

    def _follow(self, scope: Scope, node: ast.AST, is_collection: bool) -> None:
        """Record what happens to the value of an expression."""
        parent = self.index.parent(scope, node)
        if isinstance(parent, _NEED_NO_MEMBER):
            return
        if isinstance(parent, _PASS_THROUGH):
            self._follow(scope, parent, is_collection)
        elif isinstance(parent, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            for target, _ in assigned(parent):
                self._follow_assignment(scope, target, is_collection)
        elif unpacked_to := self._unpacking_target(scope, node, parent):
            self._follow_assignment(scope, unpacked_to, is_collection)
        elif isinstance(parent, ast.Return | ast.Yield):
            self._add_holder(Slot(scope, "return"), is_collection)
        elif isinstance(parent, ast.Call | ast.keyword):
            self._follow_call(scope, node, parent, is_collection)
        elif isinstance(parent, ast.withitem):
            self._follow_with(scope, node, parent)
        elif is_collection:
            self._follow_collection(scope, node, parent)
        else:
            self._follow_single(scope, node, parent)

    def _follow_single(self, scope: Scope, node: ast.AST, parent: ast.AST) -> None:
        match parent:
            case ast.List() | ast.Tuple() | ast.Set():
                self._follow(scope, parent, is_collection=True)
            case ast.Attribute(attr=member):
                outer = self.index.parent(scope, parent)
                if isinstance(outer, ast.Call) and outer.func is parent:
                    self._add_method_call(scope, outer, member)
                else:
                    self.uses.append(Use(member, scope, parent))
            case _:
                raise self._cannot_follow(scope, node)

    def _follow_collection(self, scope: Scope, node: ast.AST, parent: ast.AST) -> None:
        match parent:
            case ast.Attribute(attr="get" | "pop"):
                self._follow(scope, self.index.parent(scope, parent), is_collection=False)
            case ast.Attribute(attr="values" | "copy"):
                self._follow(scope, self.index.parent(scope, parent), is_collection=True)
            case ast.Attribute(attr="append" | "add" | "keys" | "clear" | "remove"):
                pass
            case ast.Subscript():
                self._follow(scope, parent, is_collection=isinstance(parent.slice, ast.Slice))
            case ast.For() | ast.AsyncFor() | ast.comprehension():
                self._follow_assignment(scope, parent.target, is_collection=False)
            case _:
                raise self._cannot_follow(scope, node)

    def _follow_with(self, scope: Scope, node: ast.AST, item: ast.withitem) -> None:
        is_async = isinstance(self.index.parent(scope, item), ast.AsyncWith)
        enter, leave = ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__")
        self.uses += [Use(enter, scope, node), Use(leave, scope, node)]
        if item.optional_vars and self._returns_self(enter):
            self._follow_assignment(scope, item.optional_vars, is_collection=False)

    def _follow_assignment(self, scope: Scope, target: ast.expr, is_collection: bool) -> None:
        name = dotted(target)
        if not name or "." in name.removeprefix("self."):
            raise self._cannot_follow(scope, target)
        self._add_holder(Slot(scope, name), is_collection)

    def _follow_call(self, scope: Scope, node: ast.AST, parent: ast.Call | ast.keyword, is_collection: bool) -> None:
        call = parent if isinstance(parent, ast.Call) else self.index.parent(scope, parent)
        if not isinstance(call, ast.Call):
            # A keyword of a class statement.
            raise self._cannot_follow(scope, node)
        if call.func is node:
            self._add_method_call(scope, call, "__call__")
        else:
            self._follow_argument(scope, call, node, is_collection)

    def _follow_argument(self, scope: Scope, call: ast.Call, node: ast.AST, is_collection: bool) -> None:
        callee, name = self.index.callee(scope, call), last_name(call)
        if isinstance(callee, Class | Function):
            for parameter, _, argument in bind_arguments(callee, call.args, call.keywords):
                if argument is node and (receiver := self.index.scope_declaring(callee, parameter.name)):
                    self._add_holder(Slot(receiver, parameter.name), is_collection)
                    return
        elif is_collection and name in _KEEP_ITEMS:
            self._follow(scope, call, is_collection=name != "next")
            return
        elif name in _ACCEPT_ANYTHING or (is_collection and name == "len"):
            return
        raise self._cannot_follow(scope, node)

    def _add_method_call(self, scope: Scope, call: ast.Call, member: str) -> None:
        self.uses.append(Use(member, scope, call))
        if self._returns_self(member):
            self._follow(scope, call, is_collection=False)

    def _returns_self(self, member: str) -> bool:
        method = methods(self.adapters[0]).get(member)
        return method is not None and returns_self(method, self.adapters)

    def _unpacking_target(self, scope: Scope, node: ast.AST, parent: ast.AST) -> ast.expr | None:
        """In `a, b = x, y`, the target that the node goes to."""
        if not isinstance(parent, ast.Tuple):
            return None
        targets: list[ast.expr] = []
        for target, _ in assigned(self.index.parent(scope, parent)):
            targets += getattr(target, "elts", ())
        if len(targets) != len(parent.elts):
            return None
        return next(target for target, value in zip(targets, parent.elts, strict=True) if value is node)

    def _cannot_follow(self, scope: Scope, node: ast.AST) -> Declined:
        return Declined(f"goalgate cannot tell how {self.adapters[0].name} is used at {place(scope.module, node)}")


def returns_self(method: Function, classes: Sequence[Class]) -> bool:
    """Whether a method of these classes returns the object that it is called on."""
    annotation = method.facts.returns
    for returned in classes_in(method.module, annotation):
        if any(implements(owner, returned) for owner in classes):
            return True
    return bool(annotation and annotation[0].endswith("Self"))


def _attribute_name(slot: Slot) -> str | None:
    """The name of the instance attribute that the slot is, if it is one."""
    is_field = isinstance(slot.scope.node, ast.ClassDef)
    return slot.name.removeprefix("self.") if is_field or slot.name.startswith("self.") else None


def _is_property(function: Scope) -> bool:
    decorators = getattr(function.node, "decorator_list", ())
    return any(last_name(decorator).endswith("property") for decorator in decorators)


def _containers_in(annotation: TypeExpression) -> list[str]:
    """The generic types in an annotation that hold their arguments."""
    if len(annotation) < 2:
        return []
    head, *arguments = annotation
    name = head.rpartition(".")[2]
    containers = [] if name in _NOT_CONTAINERS else [name]
    for argument in arguments:
        containers += _containers_in(argument)
    return containers
