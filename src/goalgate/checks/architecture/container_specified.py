"""Each port that a service needs is wired: some production code supplies an implementation of it.

A port that nothing supplies fails only when the program starts. It is an error when the wiring builds a service and
leaves out a port that it needs, when a container that resolves by type has no binding for the port, and when no
implementation of the port is used at all. Parameters with defaults, and interfaces that no adapter implements yet,
need no wiring. Wiring in tests does not count. A library leaves the wiring to its users, so a workflow skips this check
for a project that has never had any, until a change makes a service need another port.
"""

import ast
from collections.abc import Iterator

from goalgate.change.change import Change
from goalgate.checks.check import Examples, ProjectCheck
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.violation import Violation
from goalgate.source.architecture.roles import implementers, is_adapter, is_interface
from goalgate.source.architecture.wiring.needs import Need, needs_by_type
from goalgate.source.architecture.wiring.wiring_graph import WiringGraph
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import Class, class_nodes, classes_of
from goalgate.source.syntax.nodes import FunctionNode, walk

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
    if _required_ports(project) and not _has_wiring(project):
        before = change.project_at(change.base)
        if _services_and_ports(project) <= _services_and_ports(before) and not _has_wiring(before):
            return "the project leaves the wiring to its users, and the change adds no need of any"
    return None


def _has_wiring(project: Project) -> bool:
    graph = WiringGraph(project)
    builds_a_service = any(need.consumer in graph.constructions for _, need in _required_ports(project))
    return bool(graph.composition_root or graph.bound or builds_a_service)


def _services_and_ports(project: Project) -> set[tuple[str, str]]:
    return {(need.consumer.name, port.name) for port, need in _required_ports(project)}


def _required_ports(project: Project) -> list[tuple[Class, Need]]:
    """Each port, with each service's parameter that takes it and has no default."""
    required = []
    for port, needs in needs_by_type(project).items():
        if is_interface(port) and implementers(port):
            required += [(port, need) for need in needs if not need.parameter.has_default]
    return required


def check_project(project: Project, options: Options) -> Iterator[Violation]:
    required = _required_ports(project)
    if not required:
        return
    graph = WiringGraph(project)
    # A parameter that takes any of several ports needs only one of them.
    wired = {need for port, need in required if _is_wired(graph, port, need)}
    for port, need in required:
        if need not in wired:
            yield _unwired(graph, port, need)


def _is_wired(graph: WiringGraph, port: Class, need: Need) -> bool:
    name = need.parameter.name
    constructions = [construction for _, construction in graph.constructions.get(need.consumer, ())]
    is_bound = port in graph.bound or name in graph.bound
    if any(name in construction.given or construction.is_open for construction in constructions):
        return is_bound or graph.uses_implementation(port)
    if any(construction.autowired for construction in constructions):
        return is_bound
    # A decorator may be an injector that no reader knows, and fill in what a call leaves out.
    if constructions and not graph.is_decorated(need.consumer):
        return False
    return is_bound or graph.uses_implementation(port, unless_bound_to_itself=True)


def _unwired(graph: WiringGraph, port: Class, need: Need) -> Violation:
    service, name = need.consumer, need.parameter.name
    adapter = implementers(port)[0]
    at: ast.AST | int
    if constructions := graph.constructions.get(service):
        module, construction = constructions[0]
        at = construction.at
    else:
        module, at = service.module, _declaration(need)
    message = f"{service.name} needs a {port.name} as `{name}`, and nothing wires one"
    step = _remedy(graph, port, need, adapter)
    causes = (service.module, port.module, adapter.module)
    return module.violation(at, f"{service.name}.{name}", message, [step], causes=causes)


def _remedy(graph: WiringGraph, port: Class, need: Need, adapter: Class) -> str:
    service, name = need.consumer, need.parameter.name
    constructions = graph.constructions.get(service, [])
    if steps := [construction.missing_step for _, construction in constructions if construction.missing_step]:
        return steps[0]
    if graph.advice and all(construction.autowired for _, construction in constructions):
        example = graph.advice.format(port=port.name, adapter=adapter.name)
        return f"Bind {port.qualified} to {adapter.qualified} in the container: `{example}`."
    if constructions:
        return f"Build {adapter.qualified} in the wiring, and pass it to {service.name} as `{name}`."
    place = graph.composition_root or f"{service.module.name.partition('.')[0]}.main"
    return f"Build {service.qualified} in {place}, and pass it {adapter.qualified} as `{name}`."


def _declaration(need: Need) -> ast.AST | int:
    """The parameter or field; the line of the class, where that is inherited."""
    class_node = dict(class_nodes(need.consumer.module))[need.consumer]
    for statement in class_node.body:
        if isinstance(statement, FunctionNode | ast.ClassDef) and statement.name != "__init__":
            continue
        for node in walk(statement):
            match node:
                case ast.arg(arg=name) | ast.keyword(arg=name) | ast.Name(id=name) if name == need.parameter.name:
                    return node
    return class_node.lineno


CHECK = ProjectCheck(check_project, Examples(_FAILS, _PASSES), needs_layers=True)
