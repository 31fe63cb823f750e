"""Chooses the port that a type checker would accept wherever the adapter is used."""

import ast

from goalgate.config.layers import INNER_ROLES
from goalgate.fixes.edit import Declined, place
from goalgate.fixes.flow import Flow, Use, returns_self
from goalgate.source.architecture.roles import implements, ports_of
from goalgate.source.semantics.hierarchy import lineage, members, methods
from goalgate.source.semantics.inference import bind_arguments
from goalgate.source.semantics.symbols import Class, Function
from goalgate.source.syntax.nodes import TypeExpression


def choose_port(flow: Flow) -> Class:
    names = " and ".join(adapter.name for adapter in flow.adapters)
    shared = _shared_ports(flow)
    if not shared:
        raise Declined(f"{names} share no port")
    problems = {port: _why_unsuitable(flow, port) for port in shared}
    suitable = [port for port in shared if not problems[port]]
    if not suitable:
        raise Declined(problems[shared[0]])
    best = _most_specific(suitable, flow.adapters[0])
    if len(best) > 1:
        raise Declined(f"it is ambiguous: {' and '.join(port.qualified for port in best)} would each do for {names}")
    return best[0]


def _shared_ports(flow: Flow) -> list[Class]:
    first, *others = flow.adapters
    return [port for port in ports_of(first) if all(port in ports_of(other) for other in others)]


def _most_specific(ports: list[Class], adapter: Class) -> list[Class]:
    """A declared base says more than a chance match of methods, and a port says more than its own bases."""
    declared = [port for port in ports if port in lineage(adapter)]
    candidates = declared or ports
    return [port for port in candidates if not any(port in lineage(other)[1:] for other in candidates)]


def _why_unsuitable(flow: Flow, port: Class) -> str | None:
    is_in_outer_layer = port.module.role not in (*INNER_ROLES, None)
    if is_in_outer_layer and any(slot.scope.module.is_inner for slot in flow.slots):
        return f"the port {port.qualified} lies in an outer layer; move it inward first"
    for use in flow.uses:
        if problem := _why_use_would_fail(flow, use, port):
            return f"{place(use.scope.module, use.node)} {problem}"
    for passed in flow.passed_as:
        if not any(implements(port, accepted) for accepted in passed.classes):
            return f"it is passed on as {passed.slot}, which does not accept {port.name}"
    return None


def _why_use_would_fail(flow: Flow, use: Use, port: Class) -> str | None:
    if use.member not in members(port) and not hasattr(object, use.member):
        return f"uses `{use.member}`, which {port.name} lacks"
    in_port = methods(port).get(use.member)
    in_adapter = methods(flow.adapters[0]).get(use.member)
    if not in_port or not in_adapter:
        return None
    if _accepts_arguments(in_port, use) and _result_fits(flow, use, in_port, in_adapter):
        return None
    return f"relies on a signature of `{use.member}` that differs from that in {port.name}"


def _accepts_arguments(method: Function, use: Use) -> bool:
    call = use.node
    # For `with f(x):` the node is a call, but not one of `__enter__` or `__exit__`.
    is_context_method = use.member.endswith(("enter__", "exit__"))
    if not isinstance(call, ast.Call) or is_context_method or method.facts.variadic:
        return True
    given = [parameter for parameter, _, _ in bind_arguments(method, call.args, call.keywords)]
    if len(given) != len(call.args) + len(call.keywords):
        return False
    return all(parameter.has_default or parameter in given for parameter in method.facts.parameters)


def _result_fits(flow: Flow, use: Use, in_port: Function, in_adapter: Function) -> bool:
    if _is_result_unused(flow, use) or not in_adapter.facts.returns:
        return True
    if returns_self(in_adapter, flow.adapters) and returns_self(in_port, flow.adapters):
        return True
    return _names_in(in_adapter.facts.returns) == _names_in(in_port.facts.returns) or _returns_type_variable(in_port)


def _is_result_unused(flow: Flow, use: Use) -> bool:
    if use.member.endswith("exit__"):
        return True
    parent = flow.index.parent(use.scope, use.node)
    if isinstance(parent, ast.Await):
        parent = flow.index.parent(use.scope, parent)
    return isinstance(parent, ast.Expr) or (isinstance(parent, ast.withitem) and not parent.optional_vars)


def _names_in(annotation: TypeExpression) -> set[str]:
    """The names in a type, whichever way its unions and builtins are spelt."""
    if not annotation:
        return {"none"}
    head, *arguments = annotation
    name = head.rpartition(".")[2].lower()
    names = set()
    if name == "optional":
        names.add("none")
    elif name not in ("|", "union"):
        names.add(name)
    for argument in arguments:
        names |= _names_in(argument)
    return names


def _returns_type_variable(method: Function) -> bool:
    """Whether the result names an argument of one of the class's bases, as in `Generic[T]`."""
    owner = method.module.definition(method.name.rpartition(".")[0])
    arguments: list[TypeExpression] = []
    for base in getattr(owner, "bases", ()):
        arguments += base[1:]
    return any(_names_in(argument) & _names_in(method.facts.returns) for argument in arguments)
