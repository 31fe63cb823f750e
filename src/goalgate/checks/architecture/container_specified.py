"""Each port that a service needs is wired: some production code supplies an implementation of it.

A port that nothing supplies fails only when the program starts. It is an error when the wiring builds a service and
leaves out a port that it needs, when a container that goes by types has no binding for the port, and when no
implementation of the port is used at all. Parameters with defaults, and interfaces that no adapter implements yet,
are not needs. Wiring in tests does not count. A library leaves the wiring to its users, so a workflow passes over a
project that has never had any, until a change gives a service a new need.
"""

from collections.abc import Iterator

from goalgate.change.change import Change
from goalgate.checks.check import Examples, ProjectCheck
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.violation import Violation
from goalgate.source.architecture.roles import implementers, is_adapter, is_interface
from goalgate.source.architecture.wiring.needs import Need, needs_by_type
from goalgate.source.architecture.wiring.wiring_graph import Supply
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import Class, class_nodes, classes_of
from goalgate.source.syntax.nodes import walk

_PROJECT = """
# shop/domain/ports.py
from typing import Protocol
class Orders(Protocol):
    def save(self, order: str) -> None: ...
# shop/infrastructure/sql.py
class SqlOrders:
    def save(self, order: str) -> None:
        print(order)
# shop/application/checkout.py
from shop.domain.ports import Orders
class Checkout:
    def __init__(self, orders: Orders): ...
"""
_FAILS = _PROJECT
_PASSES = f"""{_PROJECT}# shop/main.py
from shop.application.checkout import Checkout
from shop.infrastructure.sql import SqlOrders
checkout = Checkout(SqlOrders())
"""


def nothing_to_wire(change: Change) -> str | None:
    """Why the change needs no container, if it needs none."""
    project = change.project
    if not any(is_adapter(found) for module in project.modules(Role.INFRASTRUCTURE) for found in classes_of(module)):
        return "the project has no adapters"
    if _needs(project) and not _has_wiring(project):
        before = change.project_at(change.base)
        if _asked(project) <= _asked(before) and not _has_wiring(before):
            return "the project leaves the wiring to its users, and the change adds no need of any"
    return None


def _has_wiring(project: Project) -> bool:
    supply = Supply(project)
    is_built = any(need.consumer in supply.constructions for _, need in _needs(project))
    return bool(supply.home or supply.bound or is_built)


def _asked(project: Project) -> set[tuple[str, str]]:
    return {(need.consumer.name, port.name) for port, need in _needs(project)}


def _needs(project: Project) -> list[tuple[Class, Need]]:
    return [
        (port, need)
        for port, listed in needs_by_type(project).items()
        for need in listed
        if is_interface(port) and implementers(port) and not need.parameter.has_default
    ]


def check_project(project: Project, options: Options) -> Iterator[Violation]:
    if not (needs := _needs(project)):
        return
    supply = Supply(project)
    # A parameter that takes any of several ports is served by one of them.
    served = {need for port, need in needs if _is_served(supply, port, need)}
    for port, need in needs:
        if need not in served:
            yield _unwired(supply, port, need)


def _is_served(supply: Supply, port: Class, need: Need) -> bool:
    name = need.parameter.name
    built = [construction for _, construction in supply.constructions.get(need.consumer, ())]
    is_bound = port in supply.bound or name in supply.bound
    if any(name in construction.given or construction.is_open for construction in built):
        return is_bound or supply.uses_implementation(port)
    if any(construction.autowired for construction in built):
        return is_bound
    # A decorator may be an injector that no reader knows, and fill in what a call leaves out.
    if built and not supply.is_decorated(need.consumer):
        return False
    return is_bound or supply.uses_implementation(port, unless_bound_to_itself=True)


def _unwired(supply: Supply, port: Class, need: Need) -> Violation:
    service, name = need.consumer, need.parameter.name
    adapter = implementers(port)[0]
    message = f"{service.name} needs a {port.name} as `{name}`, and nothing wires one"
    built = supply.constructions.get(service, [])
    module, at = (built[0][0], built[0][1].at) if built else (service.module, _declaration(service.module, need))
    if supply.advice and all(construction.autowired for _, construction in built):
        how = supply.advice.format(port=port.name, adapter=adapter.name)
        step = f"Bind {port.qualified} to {adapter.qualified} in the container: `{how}`."
    elif built:
        step = f"Build {adapter.qualified} in the wiring, and pass it to {service.name} as `{name}`."
    else:
        place = supply.home or f"{service.module.name.partition('.')[0]}.main"
        step = f"Build {service.qualified} in {place}, and pass it {adapter.qualified} as `{name}`."
    causes = (service.module, port.module, adapter.module)
    return module.violation(at, f"{service.name}.{name}", message, [step], causes=causes)


def _declaration(module: Module, need: Need) -> object:
    """The parameter or field; the class, where that is inherited."""
    node = dict(class_nodes(module))[need.consumer]
    constructor = [s for s in node.body if getattr(s, "name", "__init__") == "__init__"]
    inside = (found for statement in constructor for found in walk(statement))
    named = (n for n in inside if need.parameter.name in (getattr(n, "arg", None), getattr(n, "id", None)))
    return next(named, node.lineno)


CHECK = ProjectCheck(check_project, Examples(_FAILS, _PASSES), needs_layers=True)
