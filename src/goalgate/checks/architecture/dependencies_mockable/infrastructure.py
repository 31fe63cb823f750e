"""Adapters that a service in infrastructure builds for itself."""

import re
from collections.abc import Iterator

from goalgate.checks.architecture.dependencies_mockable.building import builds_its_own, built_in, is_constructor
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.io_packages import io_kind
from goalgate.source.architecture.roles import is_adapter, is_factory, is_named_like_adapter, ports_of
from goalgate.source.module import Module
from goalgate.source.semantics.inference import scopes_of
from goalgate.source.semantics.symbols import Class

_SERVICE_CLASS = rb"class\s+\w*Service(Impl)?\b"


def in_module(module: Module) -> Iterator[Violation]:
    if not re.search(_SERVICE_CLASS, module.source):
        return
    for scope in filter(is_constructor, scopes_of(module)):
        service = scope.owner
        if service is None or not service.name.removesuffix("Impl").endswith("Service"):
            continue
        for built in built_in(scope):
            if isinstance(built.kind, Class) and is_adapter(built.kind):
                is_replaceable = built.replaced_by or _is_private_helper(service, built.kind)
                yield builds_its_own(built, Severity.MINOR if is_replaceable else Severity.ERROR)


def _is_private_helper(service: Class, built: Class) -> bool:
    """One adapter written as a package of classes: tests replace the whole of it, at its port."""
    project = service.module.project
    folder = service.module.path.rpartition("/")[0]
    is_subpackage = any(folder.startswith(f"{place}/") for place in project.layout.layer_paths)
    if not is_subpackage or not built.module.path.startswith(f"{folder}/") or not ports_of(service):
        return False
    if ports_of(built) or is_factory(built) or is_named_like_adapter(built):
        return False
    return not any(io_kind(imported.module, project.policy.io_packages) for imported in built.module.imports)
