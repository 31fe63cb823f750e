"""What the project's services ask for."""

from typing import NamedTuple

from goalgate.config.layers import INNER_ROLES
from goalgate.source.architecture.roles import is_interface, is_service
from goalgate.source.project import Project
from goalgate.source.semantics.hierarchy import external_bases, methods, parameters
from goalgate.source.semantics.symbols import Class, classes_of
from goalgate.source.syntax.facts import Parameter


class Need(NamedTuple):
    consumer: Class
    parameter: Parameter


def needs_by_type(project: Project) -> dict[Class, list[Need]]:
    """Each class of the project that a service's constructor takes, with the services that take it."""

    def build() -> dict[Class, list[Need]]:
        index: dict[Class, list[Need]] = {}
        classes = [found for module in project.modules(*INNER_ROLES) for found in classes_of(module)]
        for service in filter(_takes_arguments, classes):
            for parameter, types in parameters(service):
                for kind in types:
                    if isinstance(kind, Class):
                        index.setdefault(kind, []).append(Need(service, parameter))
        return index

    return project.tracker.memoised("@needs", build)


def _takes_arguments(subject: Class) -> bool:
    """A plain class's annotated attributes are not parameters, and an interface is never built."""
    has_constructor = "__init__" in methods(subject) or subject.facts.decorators or external_bases(subject)
    return bool(has_constructor) and is_service(subject) and not is_interface(subject)
