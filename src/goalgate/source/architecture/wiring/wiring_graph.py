"""All the wiring of a project, taken together."""

import ast
from collections.abc import Iterator

from goalgate.config.layers import Role
from goalgate.source.architecture.roles import implements, is_factory, is_interface
from goalgate.source.architecture.wiring.model import Binding, Construction
from goalgate.source.architecture.wiring.reading import wiring_of
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.hierarchy import lineage, methods
from goalgate.source.semantics.inference import Scope
from goalgate.source.semantics.symbols import Class, resolve, resolve_qualified
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import last_name, string_of, walk


class Supply:
    def __init__(self, project: Project) -> None:
        self.constructions: dict[Class, list[tuple[Module, Construction]]] = {}
        self.bound: dict[Class | str, list[Binding]] = {}
        # How the project's container binds a port, and the module where wiring is kept.
        self.advice = self.home = ""
        # Each class that is used as a value, with the classes whose code uses it; None is code outside any.
        self._users: dict[Class, set[Class | None]] = {}
        for module in project.modules():
            if (wiring := wiring_of(module, anywhere=True)) is None:
                continue
            for construction in wiring.constructions:
                self.constructions.setdefault(construction.consumer, []).append((module, construction))
            for binding in wiring.bindings:
                self.bound.setdefault(binding.key, []).append(binding)
            self.advice = self.advice or next((binding.advice for binding in wiring.bindings), "")
            if module.role == Role.COMPOSITION and not module.is_package:
                self.home = self.home or module.name
            for scope in wiring.scopes:
                for used in _classes_used(scope):
                    self._users.setdefault(used, set()).add(scope.owner)
                if (subject := wiring.class_of(scope)) and self.is_decorated(subject):
                    self._users.setdefault(subject, set()).add(None)

    def uses_implementation(self, port: Class, unless_bound_to_itself: bool = False) -> bool:
        candidates = (found for found in self._users if not (unless_bound_to_itself and found in self.bound))
        return any(not is_interface(found) and implements(found, port) and self._is_used(found) for found in candidates)

    def _is_used(self, subject: Class) -> bool:
        """What only a factory or another adapter builds is in use when that one is."""
        reached = [subject]
        for current in reached:
            for user in self._users.get(current, ()):
                if user is None or not (user == current or is_factory(user) or _is_behind_port(user)):
                    return True
                heirs = [found for found in self._users if user in lineage(found)]
                reached += [found for found in heirs if found not in reached]
        return False

    def is_decorated(self, subject: Class) -> bool:
        """Whether the class or its constructor has a decorator that may register it or fill in its arguments."""
        constructor = methods(subject).get("__init__")
        names = (*subject.facts.decorators, *(constructor.facts.decorators if constructor else ()))
        return any(
            not str(resolve(subject.module, name)).startswith(standard_decorators.PASSIVE_ORIGINS) for name in names
        )


def _is_behind_port(subject: Class) -> bool:
    return subject.module.role == Role.INFRASTRUCTURE and any(map(is_interface, lineage(subject)[1:]))


def _classes_used(scope: Scope) -> Iterator[Class]:
    """Classes that are called, passed or stored, or named by a dotted path in a string; not those in annotations."""
    passive = [getattr(node, field, None) for node in scope.nodes for field in ("annotation", "returns")]
    passive += getattr(scope.node, "bases", ())
    passive += [n for n in scope.nodes if isinstance(n, ast.Call) and last_name(n) in ("isinstance", "issubclass")]
    skipped = {inner for node in passive if node for inner in walk(node)}
    nodes = [node for node in scope.nodes if node not in skipped]
    # `Annotated[Port, Depends(Adapter)]` is wiring, although it stands in an annotation.
    active = [n for n in scope.nodes if isinstance(n, ast.Lambda) or (n in skipped and last_name(n) == "Depends")]
    for node in (*nodes, *(inner for outer in active for inner in walk(outer))):
        text = (string_of(node) or "").replace(":", ".")
        if "." in text and text.replace(".", "").isidentifier():
            found = resolve_qualified(scope.module, text)
        else:
            found = scope.symbol(node) if isinstance(node, ast.Name | ast.Attribute) else None
        if isinstance(found, Class):
            yield found
