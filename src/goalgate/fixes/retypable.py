"""Declines to change an annotation that is read at run time, or that makes a mutable collection's type change."""

import ast

from goalgate.fixes.edit import Declined
from goalgate.fixes.flow import Flow, Slot
from goalgate.source.architecture.class_queries import is_protocol
from goalgate.source.architecture.wiring.origins import dependency_marker
from goalgate.source.semantics.hierarchy import external_bases, parameters
from goalgate.source.semantics.inference import Scope, bind_arguments
from goalgate.source.semantics.symbols import Class
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import FunctionNode, last_name

_INVARIANT = ("list", "dict", "set", "List", "Dict", "Set", "MutableSequence", "MutableMapping", "MutableSet")
_LITERALS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp, ast.Constant)


def require_retypable(flow: Flow, port: Class | None) -> None:
    """A port of None is a Protocol yet to be written."""
    becomes_protocol = port is None or is_protocol(port)
    for slot in flow.slots:
        if becomes_protocol and _is_pydantic_model(slot.scope):
            raise Declined(f"pydantic validates {slot}, which it cannot do with a Protocol")
        if _has_bare_depends(slot):
            raise Declined(f"FastAPI builds {slot} from its annotation")
        if _may_be_injected_by_type(flow, slot) and not _is_bound_to_same_adapters(flow, port):
            name = port.name if port else "a port"
            raise Declined(f"a container looks up {slot} by its type; bind {name} to {flow.adapters[0].name} first")
        is_invariant = any(container in _INVARIANT for container in slot.containers)
        if is_invariant and not _receives_only_literals(flow, slot):
            raise Declined(f"{slot} is a mutable collection, so the collections assigned to it would no longer fit")


def _is_pydantic_model(scope: Scope) -> bool:
    if not isinstance(scope.node, ast.ClassDef) or not scope.owner:
        return False
    decorators = [scope.external(getattr(decorator, "func", decorator)) for decorator in scope.node.decorator_list]
    return any(name.startswith("pydantic") for name in (*external_bases(scope.owner), *decorators))


def _has_bare_depends(slot: Slot) -> bool:
    """`Depends()` without an argument calls the class in the annotation."""
    function = slot.scope.node
    if not isinstance(function, FunctionNode):
        return False
    for expression in (*function.args.defaults, *function.args.kw_defaults, slot.annotation):
        depends = dependency_marker(slot.scope, expression)
        if depends and not depends.args and not depends.keywords:
            return True
    return False


def _may_be_injected_by_type(flow: Flow, slot: Slot) -> bool:
    node, owner = slot.scope.node, slot.scope.owner
    is_adapter_bound = any(adapter in flow.index.wiring.bound for adapter in flow.adapters)
    if slot.name == "return":
        return is_adapter_bound
    if owner and getattr(node, "name", "") in ("__init__", owner.name):
        return _may_be_autowired(flow, owner, slot.name, is_adapter_bound)
    # An unknown decorator may be a container's `@inject`.
    decorators = [last_name(decorator) for decorator in getattr(node, "decorator_list", ())]
    return is_adapter_bound or any(name not in standard_decorators.OF_FUNCTIONS for name in decorators)


def _may_be_autowired(flow: Flow, owner: Class, parameter: str, is_adapter_bound: bool) -> bool:
    """Whether a container may fill in this parameter of a constructor."""
    wiring = flow.index.wiring
    constructions = [construction for _, construction in wiring.constructions.get(owner, ())]
    if any(construction.autowired and parameter not in construction.given for construction in constructions):
        return True
    if any(parameter in construction.given for construction in constructions):
        return False
    return is_adapter_bound or _autowires_anything(flow) or wiring.is_decorated(owner)


def _autowires_anything(flow: Flow) -> bool:
    for constructions in flow.index.wiring.constructions.values():
        if any(construction.autowired for _, construction in constructions):
            return True
    return False


def _is_bound_to_same_adapters(flow: Flow, port: Class | None) -> bool:
    """Whether the container, asked for the port, would give what it gives now."""
    if port is None or flow.slots[0].name == "return":
        return False
    bindings = flow.index.wiring.bound.get(port, [])
    return bool(bindings) and all(binding.supplied == list(flow.adapters) for binding in bindings)


def _receives_only_literals(flow: Flow, slot: Slot) -> bool:
    """A `list[Adapter]` is not a `list[Port]`, but the literal `[Adapter()]` is."""
    owner = slot.scope.owner
    if slot.name == "return":
        return all(isinstance(value, _LITERALS) for value in slot.scope.returned())
    if owner is None or not any(parameter.name == slot.name for parameter, _ in parameters(owner)):
        # The later slots get their value from the first, which is retyped with them.
        return slot != flow.slots[0]
    for call in flow.index.constructions(owner):
        for parameter, _, value in bind_arguments(owner, call.args, call.keywords):
            if parameter.name == slot.name and not isinstance(value, _LITERALS):
                return False
    return True
