"""The parts that classes play: interface, port, adapter, service and factory."""

from collections import Counter

from goalgate.config.layers import INNER_ROLES, Role
from goalgate.core.names import words
from goalgate.source.architecture.io_packages import is_io_client
from goalgate.source.architecture.layout import WIRING_NAMES
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.hierarchy import (
    extends,
    external_bases,
    lineage,
    members,
    methods,
    parameters,
    per_class,
)
from goalgate.source.semantics.symbols import Class, External, Function, Type, classes_in, classes_of
from goalgate.source.syntax.facts import FunctionFacts

_VALUE_BASES = ("Enum", "Flag", "Tuple", "Dict", "Model", "Settings", "Struct", "Schema", "Document", "Base", "base")
_ERROR_BASES = ("Exception", "Error", "Warning")
_DATA_DECORATORS = ("dataclass", "define", "frozen", "mutable", "s", "attrs")
_DATA_NOUNS = ("config", "configuration", "settings", "options", "dto")
_ADAPTER_NOUNS = ("adapter", "client", "gateway", "repository")
_CONTAINER_BASES = ("dependency_injector.containers.", "dishka.", "injector.Module", "lagom.")
_DI_LIBRARIES = ("dependency_injector", "dishka", "injector", "lagom")
_COLLECTIONS = (("list",), ("sequence",), ("set",), ("iterable",))
_CONVERSIONS = ("to_dict", "from_dict", "as_dict", "to_entity", "from_entity", "to_domain", "from_domain")
_CREATING_VERBS = ("create", "build", "make", "new")


def is_protocol(subject: Class) -> bool:
    return extends(subject, "Protocol")


def is_abstract(method: FunctionFacts) -> bool:
    return any(decorator.rpartition(".")[2].startswith("abstract") for decorator in method.decorators)


@per_class
def is_interface(subject: Class) -> bool:
    if is_protocol(subject):
        return True
    own = [method.facts for name, method in methods(subject).items() if name != "__init__"]
    if any(map(is_abstract, own)):
        return True
    unwritten = ("raises", "empty") if extends(subject, "ABC") else ("raises",)
    if not all(method.body in unwritten for method in own) or not (own or extends(subject, "ABC")):
        return False
    # The skeleton of an adapter raises NotImplementedError too, but it does so in overriding a port's methods.
    overrides = any(subject.facts.methods.keys() & ancestor.facts.methods.keys() for ancestor in lineage(subject)[1:])
    if subject.module.role == Role.INFRASTRUCTURE and (overrides or _protocols_matched(subject)):
        return False
    # So does the skeleton of a service, which stores its dependencies already.
    constructor = subject.facts.methods.get("__init__")
    stores = bool(constructor and constructor.parameters and constructor.body == "code")
    return not (stores and subject.module.is_inner)


def has_behaviour(subject: Class) -> bool:
    return any(
        (not name.startswith("_") or name in ("__call__", "__enter__", "__aenter__"))
        and not any(decorator.endswith("property") for decorator in method.facts.decorators)
        for name, method in methods(subject).items()
    )


def is_exception(subject: Class) -> bool:
    return any(base.endswith(_ERROR_BASES) for base in external_bases(subject))


@per_class
def is_data(subject: Class) -> bool:
    """A value, a setting, an ORM row or an exception, whatever methods it has."""
    if is_exception(subject) or words(subject.name)[-1:] in [(noun,) for noun in _DATA_NOUNS]:
        return True
    if not {"__tablename__", "__table__"}.isdisjoint(members(subject)):
        return True
    if any(is_interface(ancestor) and has_behaviour(ancestor) for ancestor in lineage(subject)[1:]):
        return False
    # Flask's `db.Model` is an attribute of an instance, so only its spelling tells.
    written = [base[0] for ancestor in lineage(subject) for base in ancestor.facts.bases if base]
    if any(base.endswith(_VALUE_BASES) for base in external_bases(subject)) or "db.Model" in written:
        return True
    # A data class that holds a client or an interface, or is named like an adapter, is a collaborator written briefly.
    is_declared = any(decorator.rpartition(".")[2] in _DATA_DECORATORS for decorator in subject.facts.decorators)
    is_declared = (is_declared and not is_named_like_adapter(subject)) or _only_converts(subject)
    held = (kind for _, types in parameters(subject) for kind in types)
    return is_declared and not any(
        is_interface(kind) if isinstance(kind, Class) else is_client(subject.module, kind) for kind in held
    )


def is_named_like_adapter(subject: Class) -> bool:
    """A bare `Client` is more often a customer."""
    return words(subject.name)[1:][-1:] in [(noun,) for noun in _ADAPTER_NOUNS]


def _only_converts(subject: Class) -> bool:
    public = [name for name in methods(subject) if not name.startswith("_") or name == "__call__"]
    return bool(public) and not external_bases(subject) and all(name.startswith(_CONVERSIONS) for name in public)


def is_client(module: Module, kind: Type) -> bool:
    return isinstance(kind, External) and is_io_client(kind, module.project.policy.io_packages)


def is_container(subject: Class) -> bool:
    return any(base.startswith(_CONTAINER_BASES) for base in external_bases(subject))


def is_adapter(kind: object) -> bool:
    return isinstance(kind, Class) and kind.module.role == Role.INFRASTRUCTURE and _is_concrete_collaborator(kind)


@per_class
def _is_concrete_collaborator(subject: Class) -> bool:
    if is_interface(subject) or is_container(subject):
        return False
    acts = has_behaviour(subject) or any(is_client(subject.module, base) for base in external_bases(subject))
    return acts and (not is_data(subject) or _is_data_class_with_port(subject))


def _is_data_class_with_port(subject: Class) -> bool:
    is_plain = not external_bases(subject) and not _only_converts(subject)
    return is_plain and bool(subject.facts.decorators) and bool(ports_of(subject))


def adapters_among(types: list[Type]) -> list[Class]:
    return [kind for kind in types if isinstance(kind, Class) and is_adapter(kind)]


def is_service(subject: Class) -> bool:
    if not subject.module.is_inner or is_protocol(subject):
        return False
    has_code = has_behaviour(subject) or "__init__" in subject.facts.methods
    return has_code and not is_exception(subject) and not is_container(subject)


@per_class
def ports_of(subject: Class) -> list[Class]:
    """The interfaces that a class implements, the best one to depend on first."""
    inherited = [ancestor for ancestor in lineage(subject)[1:] if is_interface(ancestor)]
    matching = _protocols_matched(subject)
    matching.sort(key=lambda protocol: (-len(methods(protocol)), protocol.key))
    return sorted(inherited + matching, key=lambda port: not port.module.is_inner)


def _protocols_matched(subject: Class) -> list[Class]:
    index = _protocols_by_rarest_method(subject.module.project)
    candidates = [protocol for name in methods(subject) for protocol in index.get(name, ())]
    return [found for found in candidates if found not in lineage(subject) and _satisfies(subject, found)]


def implements(subject: Class, interface: Class) -> bool:
    return interface in lineage(subject) or (is_protocol(interface) and _satisfies(subject, interface))


def _protocols_by_rarest_method(project: Project) -> dict[str, list[Class]]:
    def build() -> dict[str, list[Class]]:
        modules = [module for module in project.mentioning(b"Protocol") if not module.is_test]
        protocols = [found for module in modules for found in classes_of(module) if is_protocol(found)]
        uses = Counter(name for protocol in protocols for name in methods(protocol))
        index: dict[str, list[Class]] = {}
        for protocol in protocols:
            if has_behaviour(protocol):
                index.setdefault(min(methods(protocol), key=uses.__getitem__), []).append(protocol)
        return index

    return project.tracker.memoised("@protocols", build)


def _satisfies(subject: Class, protocol: Class) -> bool:
    offered, attributes = methods(subject), members(subject)
    for name, wanted in methods(protocol).items():
        if any(decorator.endswith("property") for decorator in wanted.facts.decorators):
            if name not in attributes:
                return False
        elif name != "__init__" and (name not in offered or not _signatures_match(offered[name], wanted)):
            return False
    return bool(methods(protocol))


def _signatures_match(offered: Function, wanted: Function) -> bool:
    given, asked = offered.facts.parameters, wanted.facts.parameters
    is_stream = any("Async" in str(method.facts.returns[:1]) for method in (offered, wanted))
    if offered.facts.is_async != wanted.facts.is_async and not is_stream:
        return False
    if len(given) < len(asked) and not offered.facts.variadic:
        return False
    if sum(not parameter.has_default for parameter in given) > len(asked) and not wanted.facts.variadic:
        return False
    pairs = [(a.annotation, b.annotation) for a, b in zip(given, asked, strict=False) if not a.keyword_only]
    return all(
        _related(classes_in(offered.module, ours), classes_in(wanted.module, theirs))
        for ours, theirs in (*pairs, (offered.facts.returns, wanted.facts.returns))
    )


def _related(ours: list[Class], theirs: list[Class]) -> bool:
    pairs = [(one, other) for one in ours for other in theirs]
    return not pairs or any(a in lineage(b) or b in lineage(a) or is_protocol(a) or is_protocol(b) for a, b in pairs)


def implementers(interface: Class) -> list[Class]:
    """The adapters that implement an interface; it is a port if there is one."""
    project = interface.module.project

    def build() -> dict[Class, list[Class]]:
        index: dict[Class, list[Class]] = {}
        for module in project.modules(Role.INFRASTRUCTURE):
            for adapter in filter(is_adapter, classes_of(module)):
                for port in ports_of(adapter):
                    index.setdefault(port, []).append(adapter)
        return index

    return project.tracker.memoised("@implementers", build).get(interface, [])


def is_factory(subject: Class) -> bool:
    is_named_so = subject.name.removesuffix("Impl").endswith("Factory") and not subject.module.is_test
    return is_named_so and not any(base.startswith(("factory.", "polyfactory.")) for base in external_bases(subject))


def is_creating(name: str) -> bool:
    return name == "__call__" or (not name.startswith("_") and words(name)[:1] in [(verb,) for verb in _CREATING_VERBS])


def factories_for(port: Class) -> list[Class]:
    """The project's factories that are declared to create a port, interfaces first."""
    project = port.module.project

    def build() -> dict[Class, list[Class]]:
        index: dict[Class, list[Class]] = {}
        factories = [found for module in project.mentioning(b"Factory") for found in classes_of(module)]
        for factory in sorted(filter(is_factory, factories), key=lambda factory: not is_interface(factory)):
            for name, method in factory.facts.methods.items():
                # One that lists several of a port does not choose among them.
                chooses = is_creating(name) and words("".join(method.returns[:1]))[-1:] not in _COLLECTIONS
                for product in classes_in(factory.module, method.returns) if chooses else ():
                    index.setdefault(product, []).append(factory)
        return index

    return project.tracker.memoised("@factories", build).get(port, [])


def collaborators_offering(project: Project, method: str) -> list[Class]:
    """The factories, and the interfaces of the inner layers, that have a method of this name."""

    def build() -> list[Class]:
        inner = [found for layer in INNER_ROLES for module in project.modules(layer) for found in classes_of(module)]
        named = [found for module in project.mentioning(b"Factory") for found in classes_of(module)]
        return [*filter(is_interface, inner), *filter(is_factory, named)]

    return [found for found in project.tracker.memoised("@collaborators", build) if method in methods(found)]


def is_container_module(module: Module) -> bool:
    """A module that holds a container and no service is wiring, in whichever layer it lies."""
    uses_library = any(known.module.partition(".")[0] in _DI_LIBRARIES for known in module.imports)
    is_named_so = module.role != Role.DOMAIN and module.stem.rpartition("/")[2] in WIRING_NAMES
    if not uses_library and not is_named_so:
        return False
    classes = classes_of(module)
    containers = [c for c in classes if is_container(c) or (is_named_so and c.name.endswith("Container"))]
    return (is_named_so or bool(containers)) and not any(has_behaviour(c) for c in classes if c not in containers)
