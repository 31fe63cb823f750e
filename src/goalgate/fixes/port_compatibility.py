"""Whether a port can stand where an adapter stood, for a type checker and at run time."""

import ast

from goalgate.config.layers import INNER_ROLES
from goalgate.fixes.edit import Declined, place
from goalgate.fixes.flow import Flow, Slot, Use, is_self
from goalgate.source.architecture.roles import implements, is_protocol, ports_of
from goalgate.source.architecture.wiring.origins import dependency_marker
from goalgate.source.semantics.hierarchy import external_bases, lineage, members, methods, parameters
from goalgate.source.semantics.inference import bind_arguments
from goalgate.source.semantics.symbols import Class, Function
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import FunctionNode, TypeExpression, last_name

_INVARIANT = ("list", "dict", "set", "List", "Dict", "Set", "MutableSequence", "MutableMapping", "MutableSet")
_DISPLAYS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp, ast.Constant)


def choose_port(flow: Flow) -> Class:
    names = " and ".join(adapter.name for adapter in flow.adapters)
    shared = [port for port in ports_of(flow.adapters[0]) if all(port in ports_of(other) for other in flow.adapters)]
    if not shared:
        raise Declined(f"{names} share no port")
    objections = {port: _objection(flow, port) for port in shared}
    fitting = [port for port in shared if not objections[port]]
    if not fitting:
        raise Declined(objections[shared[0]])
    # A declared base says more than a chance match of methods, and a port says more than its own bases.
    fitting = [port for port in fitting if port in lineage(flow.adapters[0])] or fitting
    fitting = [port for port in fitting if not any(port in lineage(other)[1:] for other in fitting)]
    if len(fitting) > 1:
        raise Declined(f"it is ambiguous: {' and '.join(port.qualified for port in fitting)} would each do for {names}")
    return fitting[0]


def _objection(flow: Flow, port: Class) -> str:
    if port.module.role not in (*INNER_ROLES, None) and any(s.scope.module.is_inner for s in flow.slots):
        return f"the port {port.qualified} lies in an outer layer; move it inward first"
    for use in flow.uses:
        where = place(use.scope.module, use.node)
        if use.member not in members(port) and not hasattr(object, use.member):
            return f"{where} uses `{use.member}`, which {port.name} lacks"
        offered, own = methods(port).get(use.member), methods(flow.adapters[0]).get(use.member)
        if offered and own and not _serves(flow, use, offered, own):
            return f"{where} relies on a signature of `{use.member}` that differs from that in {port.name}"
    for kinds, taker in flow.accepted_as:
        if not any(implements(port, kind) for kind in kinds):
            return f"it is passed on as {taker}, which takes no {port.name}"
    return ""


def _serves(flow: Flow, use: Use, offered: Function, own: Function) -> bool:
    call = use.node
    if isinstance(call, ast.Call) and not use.member.endswith(("enter__", "exit__")) and not offered.facts.variadic:
        given = [parameter for parameter, _, _ in bind_arguments(offered, call.args, call.keywords)]
        required = [parameter for parameter in offered.facts.parameters if not parameter.has_default]
        if len(given) != len(call.args) + len(call.keywords) or any(wanted not in given for wanted in required):
            return False
    parent = flow.index.parent(use.scope, call)
    parent = flow.index.parent(use.scope, parent) if isinstance(parent, ast.Await) else parent
    is_discarded = isinstance(parent, ast.Expr) or (isinstance(parent, ast.withitem) and not parent.optional_vars)
    if is_discarded or not own.facts.returns or use.member.endswith("exit__"):
        return True
    if is_self(own, flow.adapters) and is_self(offered, flow.adapters):
        return True
    return _leaves(own.facts.returns) == _leaves(offered.facts.returns) or _is_generic(offered)


def _leaves(annotation: TypeExpression) -> set[str]:
    """The names in a type, whichever way its unions and builtins are spelt."""
    name = annotation[0].rpartition(".")[2].lower() if annotation else "none"
    own = {"none"} if name == "optional" else set() if name in ("|", "union") else {name}
    return own.union(*map(_leaves, annotation[1:]))


def _is_generic(method: Function) -> bool:
    variables = method.module.definition(method.name.rpartition(".")[0])
    arguments = [argument for base in getattr(variables, "bases", ()) for argument in base[1:]]
    return any(_leaves(argument) & _leaves(method.facts.returns) for argument in arguments)


def require_retypable(flow: Flow, port: Class | None) -> None:
    """Refuse where something other than a type checker reads the annotation. None is a Protocol yet to be written."""
    for slot in flow.slots:
        node, owner = slot.scope.node, slot.scope.owner
        if isinstance(node, ast.ClassDef) and owner and (port is None or is_protocol(port)):
            decorators = [slot.scope.external(getattr(used, "func", used)) for used in node.decorator_list]
            if any(name.startswith("pydantic") for name in (*external_bases(owner), *decorators)):
                raise Declined(f"pydantic validates {slot}, which it cannot do with a Protocol")
        if isinstance(node, FunctionNode) and _is_own_dependency(slot, node):
            raise Declined(f"FastAPI builds {slot} from its annotation")
        if _is_looked_up(flow, slot) and not _is_offered(flow, port):
            wanted = port.name if port else "a port"
            raise Declined(f"a container goes by the type of {slot}; bind {wanted} to {flow.adapters[0].name} first")
        if any(name in _INVARIANT for name in slot.containers) and not _is_given_displays(flow, slot):
            raise Declined(f"{slot} is a mutable collection, and what is put there has a type of its own")


def _is_own_dependency(slot: Slot, node: FunctionNode) -> bool:
    markers = [
        dependency_marker(slot.scope, part) for part in (*node.args.defaults, *node.args.kw_defaults, slot.annotation)
    ]
    return any(marker and not marker.args and not marker.keywords for marker in markers)


def _is_looked_up(flow: Flow, slot: Slot) -> bool:
    supply, owner = flow.index.supply, slot.scope.owner
    is_bound = any(adapter in supply.bound for adapter in flow.adapters)
    if slot.name == "return":
        return is_bound
    if owner is None or getattr(slot.scope.node, "name", "") not in ("__init__", owner.name):
        decorators = getattr(slot.scope.node, "decorator_list", ())
        return is_bound or any(last_name(used) not in standard_decorators.OF_FUNCTIONS for used in decorators)
    built = [construction for _, construction in supply.constructions.get(owner, ())]
    if any(construction.autowired and slot.name not in construction.given for construction in built):
        return True
    autowires = any(found.autowired for listed in supply.constructions.values() for _, found in listed)
    return not any(slot.name in found.given for found in built) and (
        is_bound or autowires or supply.is_decorated(owner)
    )


def _is_offered(flow: Flow, port: Class | None) -> bool:
    bindings = flow.index.supply.bound.get(port, []) if port and flow.slots[0].name != "return" else []
    return bool(bindings) and all(binding.supplied == list(flow.adapters) for binding in bindings)


def _is_given_displays(flow: Flow, slot: Slot) -> bool:
    """`list[Adapter]` is no `list[Port]`, but `[Adapter()]` is."""
    scope, owner = slot.scope, slot.scope.owner
    if slot.name == "return":
        return all(isinstance(value, _DISPLAYS) for value in scope.returned())
    if owner is None or slot.name not in [parameter.name for parameter, _ in parameters(owner)]:
        return slot != flow.slots[0]
    calls = [call for _, call in flow.index.constructions(owner)]
    passed = [
        value
        for call in calls
        for taken, _, value in bind_arguments(owner, call.args, call.keywords)
        if taken.name == slot.name
    ]
    return all(isinstance(value, _DISPLAYS) for value in passed)
