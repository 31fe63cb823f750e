"""Adapters that presentation code, or a service in infrastructure, builds for itself."""

import re
from collections.abc import Iterator

from goalgate.checks.architecture.dependencies_mockable.building import builds_its_own, built_in, is_constructor
from goalgate.checks.architecture.remedies import defining_modules
from goalgate.config.layers import Role
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.io_packages import io_kind
from goalgate.source.architecture.roles import is_adapter, is_factory, is_named_like_adapter, ports_of
from goalgate.source.module import Module
from goalgate.source.semantics.inference import scopes_of
from goalgate.source.semantics.symbols import Class, resolve_import
from goalgate.source.syntax.nodes import FunctionNode

_SERVICE_CLASS = rb"class\s+\w*Service(Impl)?\b"


def in_presentation(module: Module) -> Iterator[Violation]:
    adapters = [found for found in _imported_classes(module) if is_adapter(found) and ports_of(found)]
    if not adapters:
        return
    roots = module.project.modules(Role.COMPOSITION)
    wired_in = {found: root for root in roots for found in _imported_classes(root) if found in adapters}
    for scope in scopes_of(module) if wired_in else ():
        for built in built_in(scope) if isinstance(scope.node, FunctionNode) else ():
            adapter = built.kind
            if not isinstance(adapter, Class) or adapter not in wired_in or built.is_handed_out or built.replaced_by:
                continue
            root, port = wired_in[adapter], ports_of(adapter)[0]
            message = f"{scope.name} builds its own {adapter.name}, beside the one that {root.name} wires"
            steps = [
                f"Give {scope.name} a use case, or a `{port.qualified}`, as a parameter.",
                f"Pass that in from {root.path}.",
            ]
            causes = [root, *defining_modules([adapter])]
            yield module.violation(built.node, f"{scope.name} builds {adapter.name}", message, steps, causes=causes)


def _imported_classes(module: Module) -> list[Class]:
    symbols = [resolve_import(module, imported) for imported in module.imports]
    return [symbol for symbol in symbols if isinstance(symbol, Class)]


def in_infrastructure(module: Module) -> Iterator[Violation]:
    if not re.search(_SERVICE_CLASS, module.source):
        return
    for scope in filter(is_constructor, scopes_of(module)):
        service = scope.owner
        if service is None or not service.name.removesuffix("Impl").endswith("Service"):
            continue
        for built in built_in(scope):
            if isinstance(built.kind, Class) and is_adapter(built.kind):
                is_replaceable = built.replaced_by or _is_private_helper(service, built.kind)
                yield builds_its_own(built, Severity.WARNING if is_replaceable else Severity.ERROR)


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
