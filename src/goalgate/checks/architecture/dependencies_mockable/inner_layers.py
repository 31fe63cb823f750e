"""What the application and the domain take, build and call."""

import ast
from collections.abc import Iterator

from goalgate.checks.architecture.dependencies_mockable import wrapped_libraries
from goalgate.checks.architecture.dependencies_mockable.building import (
    Built,
    builds_its_own,
    built_in,
    first_adapter_or_client,
    is_constructor,
)
from goalgate.checks.architecture.remedies import defining_modules, inner_package, name_of, retype_to_port
from goalgate.config.layers import Role
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.io_packages import FILE
from goalgate.source.architecture.io_sites import Site, clock_reads, io_sites
from goalgate.source.architecture.reach import reaches_outside
from goalgate.source.architecture.roles import (
    implementers,
    inner_interfaces_taken_by,
    is_factory,
    is_interface,
    is_service,
    ports_of,
)
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import members
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import Class, classes_of, types_in
from goalgate.source.syntax.nodes import FunctionNode, dotted, last_name, string_of, walk

_WRITING_CALLS = ("write_text", "write_bytes", "remove", "unlink", "rmtree")


def in_module(module: Module) -> Iterator[Violation]:
    scopes = [scope for scope in scopes_of(module) if scope.owner is None or is_service(scope.owner)]
    may_build = reaches_outside(module)
    yield from wrapped_libraries.in_scopes(module, scopes)
    for scope in scopes:
        built = list(built_in(scope)) if may_build else []
        if may_build and scope.owner and is_constructor(scope):
            yield from _concrete_parameters(scope, scope.owner)
        for each in built:
            if severity := _severity_of(each, scopes):
                yield builds_its_own(each, severity)
        # `domain-is-pure` reports the rest for the domain.
        if module.role == Role.APPLICATION and isinstance(scope.node, FunctionNode):
            yield from _io_by_name(scope, built)
            yield from _clock_by_name(scope)
            yield from _through_a_port(scope)


def in_unlayered_services(module: Module) -> Iterator[Violation]:
    """A folder named `services` may hold anything. A class there that takes ports and implements none is a use case."""
    if not module.is_production or "services" not in module.path.split("/"):
        return
    use_cases = [subject for subject in classes_of(module) if _takes_a_port(subject) and not ports_of(subject)]
    for scope in scopes_of(module) if use_cases else ():
        if scope.owner in use_cases and isinstance(scope.node, FunctionNode):
            built = [each for each in built_in(scope) if not isinstance(each.kind, Class) and not each.replaced_by]
            yield from (builds_its_own(each, Severity.ERROR) for each in built)
            yield from _io_by_name(scope, built, through_helpers=False)


def _takes_a_port(subject: Class) -> bool:
    return any(map(implementers, inner_interfaces_taken_by(subject)))


def _concrete_parameters(scope: Scope, service: Class) -> Iterator[Violation]:
    module = scope.module
    for node, name, annotation in scope.signature():
        if kind := first_adapter_or_client(module, types_in(module, annotation)):
            message = f"{service.name} takes `{name}` as the concrete {name_of(kind)}, so no fake fits its type"
            steps = [retype_to_port(module, f"`{name}`", kind)]
            if not isinstance(kind, Class):
                steps.append(f"Move the calls on `{name}` into an adapter that implements that port.")
            yield module.violation(node, f"{service.name}.{name}", message, steps, causes=defining_modules([kind]))


def _severity_of(built: Built, scopes: list[Scope]) -> Severity | None:
    scope, kind = built.scope, built.kind
    is_from_infrastructure = isinstance(kind, Class) and kind.module.role == Role.INFRASTRUCTURE
    if scope.owner is None:
        # Wiring that lies in an inner layer is at fault for its imports, which are reported.
        if isinstance(kind, Class) and built.is_handed_out:
            return None
        if isinstance(scope.node, ast.Module) and not _is_called_in_functions(built.names, scopes):
            return None
    elif is_factory(scope.owner) and not is_constructor(scope):
        return Severity.MINOR
    return Severity.WARNING if built.replaced_by and not is_from_infrastructure else Severity.ERROR


def _is_called_in_functions(names: set[str], scopes: list[Scope]) -> bool:
    """An app whose only use is to decorate, as in `@celery.task`, is no collaborator."""
    bodies = [statement for scope in scopes if isinstance(scope.node, FunctionNode) for statement in scope.node.body]
    return any(dotted(node) in names for statement in bodies for node in walk(statement))


def _io_by_name(scope: Scope, built: list[Built], through_helpers: bool = True) -> Iterator[Violation]:
    module, name = scope.module, scope.name
    reported = {dotted(getattr(each.node, "func", None)) for each in built}
    for site in io_sites(scope):
        if site.helper and not through_helpers:
            continue
        callee = dotted(site.call.func) or site.effect.call
        if callee in reported or (site.effect.kind == FILE and not _writes_to_fixed_path(scope, site)):
            continue
        reported.add(callee)
        if site.helper:
            message = f"{name} does I/O ({site.effect.kind}) that a test cannot replace: {site.effect}"
            move = f"Have an adapter that implements it use `{site.helper.qualified}`."
        else:
            message = f"{name} does I/O ({site.effect.kind}) that a test cannot replace: it calls {site.effect.call}"
            move = f"Move the call of `{callee}` into an adapter that implements it."
        taker = f"{scope.owner.name}.__init__" if scope.owner else name
        steps = [
            f"Declare a port in {inner_package(module)} for what this call is for, or extend one that `{taker}` takes.",
            move,
            f"Give `{taker}` that port, and pass the adapter in from the composition root.",
        ]
        yield module.violation(site.call, f"{name} calls {callee}", message, steps, causes=site.effect.modules)


def _writes_to_fixed_path(scope: Scope, site: Site) -> bool:
    """A test can point a path that is given at a folder of its own, and a bundled file is the same everywhere."""
    call = site.call
    is_method = site.effect.call.startswith("Path.")
    modes = [*call.args[0 if is_method else 1 :][:1], *(each.value for each in call.keywords if each.arg == "mode")]
    opens_to_write = last_name(call) == "open" and any(set(string_of(mode) or "") & set("wax") for mode in modes)
    if site.helper or not (opens_to_write or last_name(call) in _WRITING_CALLS):
        return False
    path = call.func if is_method else next(iter(call.args), call)
    return _starts_from_literal(scope, path, set())


def _starts_from_literal(scope: Scope, path: ast.expr, seen: set[str]) -> bool:
    """Whether the first part of a path is written in this module."""
    match path:
        case ast.Constant(value=str()):
            return True
        case ast.JoinedStr(values=[first, *_]) | ast.BinOp(left=first) | ast.FormattedValue(value=first):
            return _starts_from_literal(scope, first, seen)
        case ast.Call(args=[first, *_]) if last_name(path) in ("Path", "join"):
            return _starts_from_literal(scope, first, seen)
        case ast.Attribute(value=holder) if dotted(holder) != "self":
            return _starts_from_literal(scope, holder, seen)
        case ast.Name(id=name) if name not in seen and (binding := scope.binding(name)):
            values = binding.values.get(name, [])
            is_parameter = name in binding.annotations and isinstance(binding.node, FunctionNode)
            return not is_parameter and any(_starts_from_literal(binding, each, seen | {name}) for each in values)
    return False


def _through_a_port(scope: Scope) -> Iterator[Violation]:
    """As in `self._orders._client.execute(...)`."""
    for node in scope.nodes:
        if not isinstance(node, ast.Attribute) or not node.attr.startswith("_") or node.attr.endswith("__"):
            continue
        for port in scope.types(node.value) if dotted(node.value) not in ("self", "cls") else ():
            if isinstance(port, Class) and is_interface(port) and node.attr not in members(port) and implementers(port):
                message = f"{scope.name} reaches through the port {port.name} for `{node.attr}`, which no fake has"
                steps = [f"Give {port.name} a method for this, and move the code into its adapters."]
                yield scope.module.violation(
                    node, f"{scope.name} uses {node.attr}", message, steps, causes=[port.module]
                )


def _clock_by_name(scope: Scope) -> Iterator[Violation]:
    name = scope.name
    for call, port in clock_reads(scope):
        message = f"{name} reads the clock itself, which a test cannot replace, though {port.name} is there for that"
        steps = [f"Ask a `{port.qualified}` for the time, and have the composition root pass one in."]
        yield scope.module.violation(call, f"{name} clock", message, steps, causes=[port.module])
