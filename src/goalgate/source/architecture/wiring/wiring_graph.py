"""All the wiring of a project, taken together."""

import ast
from collections.abc import Iterator

from goalgate.config.layers import Role
from goalgate.source.architecture.class_queries import ancestors
from goalgate.source.architecture.roles import implements, is_factory, is_interface
from goalgate.source.architecture.wiring.model import Binding, Construction, Wiring
from goalgate.source.architecture.wiring.origins import named_by_string
from goalgate.source.architecture.wiring.reading import wiring_of
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.hierarchy import lineage, methods
from goalgate.source.semantics.inference import Scope
from goalgate.source.semantics.symbols import Class, Symbol, resolve
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import last_name, string_of, walk


class WiringGraph:
    """What the project's production code builds, binds and uses."""

    def __init__(self, project: Project) -> None:
        self.constructions: dict[Class, list[tuple[Module, Construction]]] = {}
        self.bound: dict[Class | str, list[Binding]] = {}
        # How the project's container binds {port} to {adapter}; empty if it has none.
        self.advice = ""
        # The name of the module where wiring is kept; empty if there is none.
        self.composition_root = ""
        # Each class that is used as a value, with the classes whose code uses it; None is code outside any.
        self._users: dict[Class, set[Class | None]] = {}
        for module in project.modules():
            if wiring := wiring_of(module, anywhere=True):
                self._add_wiring(wiring)
                self._add_users(wiring)

    def _add_wiring(self, wiring: Wiring) -> None:
        module = wiring.module
        for construction in wiring.constructions:
            self.constructions.setdefault(construction.consumer, []).append((module, construction))
        for binding in wiring.bindings:
            self.bound.setdefault(binding.key, []).append(binding)
        if not self.advice and wiring.bindings:
            self.advice = wiring.bindings[0].advice
        if not self.composition_root and module.role == Role.COMPOSITION and not module.is_package:
            self.composition_root = module.name

    def _add_users(self, wiring: Wiring) -> None:
        for scope in wiring.scopes:
            for used in _classes_used(scope):
                self._users.setdefault(used, set()).add(scope.owner)
            subject = wiring.class_of(scope)
            if subject and self.is_decorated(subject):
                self._users.setdefault(subject, set()).add(None)

    def uses_implementation(self, port: Class, unless_bound_to_itself: bool = False) -> bool:
        for subject in self._users:
            if unless_bound_to_itself and subject in self.bound:
                continue
            if not is_interface(subject) and implements(subject, port) and self._is_used(subject):
                return True
        return False

    def _is_used(self, subject: Class) -> bool:
        """What only a factory or another adapter builds is in use when that one, or a subclass of it, is."""
        reached = [subject]
        # The list grows as the loop runs.
        for current in reached:
            for user in self._users.get(current, ()):
                if user is None or (user != current and not _needs_wiring_itself(user)):
                    return True
                reached += [found for found in self._users if user in lineage(found) and found not in reached]
        return False

    def is_decorated(self, subject: Class) -> bool:
        """Whether the class or its constructor has a decorator that may register it or fill in its arguments."""
        decorators = subject.facts.decorators
        if constructor := methods(subject).get("__init__"):
            decorators += constructor.facts.decorators
        qualified = (str(resolve(subject.module, decorator)) for decorator in decorators)
        return any(not name.startswith(standard_decorators.PASSIVE_ORIGINS) for name in qualified)


def _needs_wiring_itself(subject: Class) -> bool:
    """A factory, or an adapter that inherits from a port."""
    if is_factory(subject):
        return True
    return subject.module.role == Role.INFRASTRUCTURE and any(map(is_interface, ancestors(subject)))


def _classes_used(scope: Scope) -> Iterator[Class]:
    """Classes that are called, passed or stored, or named by a dotted path in a string; not those in annotations."""
    for node in _value_nodes(scope):
        symbol = _symbol_named_by(scope, node)
        if isinstance(symbol, Class):
            yield symbol


def _value_nodes(scope: Scope) -> list[ast.AST]:
    in_types = _type_nodes(scope)
    nodes = [*scope.in_lambdas]
    for node in scope.nodes:
        if isinstance(node, ast.Lambda):
            # Its defaults are no part of its body.
            nodes += walk(node.args)
        elif node not in in_types:
            nodes.append(node)
        elif last_name(node) in ("Depends", "Security"):
            # `Annotated[Port, Depends(Adapter)]` is wiring, although it is in an annotation.
            nodes += walk(node)
    return nodes


def _type_nodes(scope: Scope) -> set[ast.AST]:
    """All that is in annotations, base classes and type tests."""
    roots = [*getattr(scope.node, "bases", ())]
    for node in scope.nodes:
        if written := getattr(node, "annotation", None) or getattr(node, "returns", None):
            roots.append(written)
        elif isinstance(node, ast.Call) and last_name(node) in ("isinstance", "issubclass"):
            roots.append(node)
    return {node for root in roots for node in walk(root)}


def _symbol_named_by(scope: Scope, node: ast.AST) -> Symbol:
    if isinstance(node, ast.Name | ast.Attribute):
        return scope.symbol(node)
    return named_by_string(scope, node) if "." in (string_of(node) or "") else None
