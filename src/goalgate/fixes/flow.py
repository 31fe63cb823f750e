"""Follows an adapter from an annotation to every use, to learn what a port must offer to take its place."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from goalgate.fixes.edit import Declined, place
from goalgate.fixes.index import Index, containers_in
from goalgate.source.architecture.roles import implements
from goalgate.source.semantics.hierarchy import members, methods
from goalgate.source.semantics.inference import Scope, bind_arguments
from goalgate.source.semantics.symbols import Class, Function, classes_in
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, last_name, type_expression

_HARMLESS = ("isinstance", "print", "repr", "str", "id", "bool", "type", "hasattr", "cast", "debug", "info")
_COPYING = ("list", "tuple", "set", "dict", "sorted", "reversed", "next", "iter", "enumerate")
_PASSING_ON = (ast.BoolOp, ast.IfExp, ast.Await)
_TESTING = (ast.Expr, ast.If, ast.While, ast.Assert, ast.UnaryOp, ast.Compare, ast.FormattedValue)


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
        return containers_in(type_expression(self.annotation))

    def __str__(self) -> str:
        return f"the result of {self.scope.name}" if self.name == "return" else f"`{self.name}` of {self.scope.name}"


class Use(NamedTuple):
    member: str
    scope: Scope
    node: ast.AST


class Flow:
    """`slots` must be retyped together; `accepted_as` are the other types that the value is passed on as."""

    def __init__(self, index: Index, starts: Sequence[Slot], adapters: Sequence[Class]) -> None:
        self.index, self.adapters = index, adapters
        self.slots: list[Slot] = [*starts]
        self.uses: list[Use] = []
        self.accepted_as: list[tuple[list[Class], str]] = []
        # Each place that holds the value, and whether it holds a collection of them.
        self._holders: list[tuple[Slot, bool]] = [(start, bool(start.containers)) for start in starts]
        for slot, many in self._holders:
            for scope, node, is_sure in self._reads(slot):
                parent = index.parent(scope, node)
                if is_sure:
                    self._follow(scope, node, many)
                elif isinstance(parent, ast.Attribute) and parent.attr in members(adapters[0]):
                    self.uses.append(Use(parent.attr, scope, parent))

    def _hold(self, slot: Slot, many: bool) -> None:
        if (slot, many) in self._holders:
            return
        declared = classes_in(slot.scope.module, slot.annotation)
        if any(kind in self.adapters for kind in declared):
            module = slot.scope.module
            if not module.is_inner and module is not self.slots[0].scope.module and not self._is_kin(slot):
                raise Declined(f"it reaches {slot} in {module.path}, which wants the concrete {self.adapters[0].name}")
            self.slots += [slot] if slot not in self.slots else []
        elif slot.annotation:
            self.accepted_as += [(declared, str(slot))] if declared else []
            return
        self._holders.append((slot, many))

    def _is_kin(self, slot: Slot) -> bool:
        return any(slot.name == other.name and slot.scope in self.index.family(other.scope) for other in self.slots)

    def _reads(self, slot: Slot) -> Iterator[tuple[Scope, ast.AST, bool]]:
        """The expressions that yield a slot's value, and whether that is certain."""
        scope, name = slot
        many = (slot, True) in self._holders
        owner, own_name = scope.owner, getattr(scope.node, "name", "")
        if isinstance(scope.node, FunctionNode) and own_name != "__init__" and slot in self.slots:
            for relative in self.index.family(scope):
                if Slot(relative, name).annotation:
                    self._hold(Slot(relative, name), many)
        if name == "return":
            is_property = any(last_name(d).endswith("property") for d in getattr(scope.node, "decorator_list", ()))
            yield from self.index.attributes(owner, own_name) if owner and is_property else self.index.calls(scope)
        elif owner and (isinstance(scope.node, ast.ClassDef) or name.startswith("self.")):
            attribute = name.removeprefix("self.")
            for other in self.index.scopes_around(owner):
                declared = Slot(other, attribute if isinstance(other.node, ast.ClassDef) else f"self.{attribute}")
                if declared.annotation:
                    self._hold(declared, many)
            yield from self.index.attributes(owner, attribute)
        else:
            yield from self.index.names(scope, name)

    def _follow(self, scope: Scope, node: ast.AST, many: bool) -> None:
        parent = self.index.parent(scope, node)
        match parent:
            case _ if isinstance(parent, _PASSING_ON):
                self._follow(scope, parent, many)
            case _ if isinstance(parent, _TESTING):
                pass
            case ast.Assign() | ast.AnnAssign() | ast.NamedExpr():
                for target, _ in assigned(parent):
                    self._store(scope, target, many)
            case ast.Tuple(elts=values) if len(targets := _unpacked(self.index.parent(scope, parent))) == len(values):
                self._store(scope, dict(zip(map(id, values), targets, strict=True))[id(node)], many)
            case ast.List() | ast.Tuple() | ast.Set() if not many:
                self._follow(scope, parent, True)
            case ast.Return() | ast.Yield():
                self._hold(Slot(scope, "return"), many)
            case ast.Attribute(attr=member) if not many:
                self._use(scope, parent, member, self.index.parent(scope, parent))
            case ast.Attribute(attr="get" | "pop" | "values" | "copy" as member):
                self._follow(scope, self.index.parent(scope, parent), member in ("values", "copy"))
            case ast.Attribute(attr="append" | "add" | "keys" | "clear" | "remove"):
                pass
            case ast.Call(func=callee) if callee is node:
                self._use(scope, parent, "__call__", parent)
            case ast.Call() | ast.keyword():
                call = parent if isinstance(parent, ast.Call) else self.index.parent(scope, parent)
                self._pass(scope, call, node, many)
            case ast.Subscript() | ast.For() | ast.AsyncFor() | ast.comprehension() if many:
                if isinstance(parent, ast.Subscript):
                    self._follow(scope, parent, isinstance(parent.slice, ast.Slice))
                else:
                    self._store(scope, parent.target, False)
            case ast.withitem(optional_vars=target):
                prefix = "a" if isinstance(self.index.parent(scope, parent), ast.AsyncWith) else ""
                self.uses += [Use(f"__{prefix}{step}__", scope, node) for step in ("enter", "exit")]
                if target and self._returns_itself(f"__{prefix}enter__"):
                    self._store(scope, target, False)
            case _:
                raise self._lost(scope, node)

    def _use(self, scope: Scope, node: ast.AST, member: str, call: ast.AST) -> None:
        is_called = isinstance(call, ast.Call) and node in (call, call.func)
        self.uses.append(Use(member, scope, call if is_called else node))
        if is_called and self._returns_itself(member):
            self._follow(scope, call, False)

    def _returns_itself(self, member: str) -> bool:
        method = methods(self.adapters[0]).get(member)
        return bool(method and is_self(method, self.adapters))

    def _store(self, scope: Scope, target: ast.expr, many: bool) -> None:
        name = dotted(target)
        if not name or "." in name.removeprefix("self."):
            raise self._lost(scope, target)
        self._hold(Slot(scope, name), many)

    def _pass(self, scope: Scope, call: ast.AST, node: ast.AST, many: bool) -> None:
        if not isinstance(call, ast.Call):
            raise self._lost(scope, node)
        callee = self.index.callee(scope, call)
        if isinstance(callee, Class | Function):
            for parameter, _, argument in bind_arguments(callee, call.args, call.keywords):
                if argument is node and (receiver := self.index.receiver(callee, parameter.name)):
                    return self._hold(Slot(receiver, parameter.name), many)
        elif many and last_name(call) in _COPYING:
            return self._follow(scope, call, last_name(call) != "next")
        elif last_name(call) in _HARMLESS or (many and last_name(call) == "len"):
            return None
        raise self._lost(scope, node)

    def _lost(self, scope: Scope, node: ast.AST) -> Declined:
        return Declined(f"what is needed of {self.adapters[0].name} at {place(scope.module, node)} cannot be told")


def _unpacked(statement: ast.AST) -> list[ast.expr]:
    """The targets of `a, b = …`."""
    return [part for target, _ in assigned(statement) for part in getattr(target, "elts", ())]


def is_self(method: Function, kinds: Sequence[Class]) -> bool:
    """Whether a method returns the object that it is called on."""
    returned = classes_in(method.module, method.facts.returns)
    is_named = any(implements(kind, found) for kind in kinds for found in returned)
    return is_named or "".join(method.facts.returns[:1]).endswith("Self")
