"""Functions that exist to choose one of a port's adapters."""

from goalgate.config.layers import Role
from goalgate.source.architecture.effects import names_called_by
from goalgate.source.architecture.roles import implementers
from goalgate.source.semantics.symbols import Class, Function, classes_in, resolve
from goalgate.source.syntax.facts import FunctionFacts


def choosers_of(port: Class) -> list[Function]:
    """Each is declared to return the port, and builds more than one of its adapters."""
    project = port.module.project

    def find() -> list[Function]:
        adapters = set(implementers(port))
        modules = project.modules(Role.INFRASTRUCTURE, Role.COMPOSITION) if len(adapters) > 1 else []
        found = []
        for module in modules:
            for name, facts in module.definitions.items():
                if not isinstance(facts, FunctionFacts) or classes_in(module, facts.returns) != [port]:
                    continue
                function = Function(module, name, facts)
                built = {resolve(module, called) for called in names_called_by(function)}
                if len(adapters.intersection(built)) > 1:
                    found.append(function)
        return found

    return project.tracker.memoised(f"@choosers {port.key}", find)
