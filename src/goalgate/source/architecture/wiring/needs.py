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
        for service in _services(project):
            for parameter, types in parameters(service):
                for kind in types:
                    if isinstance(kind, Class):
                        index.setdefault(kind, []).append(Need(service, parameter))
        return index

    return project.tracker.memoised("@needs", build)


def _services(project: Project) -> list[Class]:
    """Those that are built with arguments, as an interface never is."""
    services = []
    for module in project.modules(*INNER_ROLES):
        for subject in classes_of(module):
            if _has_constructor(subject) and is_service(subject) and not is_interface(subject):
                services.append(subject)
    return services


def _has_constructor(subject: Class) -> bool:
    """A decorator or an outside base may make parameters of a class's annotated attributes; a plain class does not."""
    return "__init__" in methods(subject) or bool(subject.facts.decorators or external_bases(subject))
