"""The parts that classes play: interface, port, adapter, service and factory."""

from goalgate.config.layers import INNER_ROLES, Role
from goalgate.core.names import words
from goalgate.source.architecture.class_queries import ancestors, has_behaviour, head_of, is_protocol, last_word
from goalgate.source.architecture.effects import effect_of_class
from goalgate.source.architecture.io_packages import io_kind, is_io_client
from goalgate.source.architecture.layout import WIRING_NAMES
from goalgate.source.architecture.protocols import matching_protocols, satisfies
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
from goalgate.source.semantics.symbols import Class, External, Type, classes_in, classes_of
from goalgate.source.syntax.facts import FunctionFacts

# Endings of the names of outside bases.
_VALUE_BASES = ("Enum", "Flag", "Tuple", "Dict", "Model", "Settings", "Struct", "Schema", "Document", "Base", "base")
_TABLE_BASES = ("Model", "Document", "DeclarativeBase", "declarative_base")
_ERROR_BASES = ("Exception", "Error", "Warning")
_DATA_DECORATORS = ("dataclass", "define", "frozen", "mutable", "s", "attrs")
_DATA_NOUNS = ("config", "configuration", "settings", "options", "dto")
_ADAPTER_NOUNS = ("adapter", "client", "gateway", "repository")
_CONTAINER_BASES = ("dependency_injector.containers.", "dishka.", "injector.Module", "lagom.")
_DI_LIBRARIES = ("dependency_injector", "dishka", "injector", "lagom")
_COLLECTION_NOUNS = ("list", "sequence", "set", "iterable")
_CONVERSIONS = ("to_dict", "from_dict", "as_dict", "to_entity", "from_entity", "to_domain", "from_domain")
_CREATING_VERBS = ("create", "build", "make", "new")


def is_abstract(method: FunctionFacts) -> bool:
    return any(decorator.rpartition(".")[2].startswith("abstract") for decorator in method.decorators)


@per_class
def is_interface(subject: Class) -> bool:
    if is_protocol(subject):
        return True
    offered = [method.facts for name, method in methods(subject).items() if name != "__init__"]
    if any(map(is_abstract, offered)):
        return True
    if extends(subject, "ABC"):
        has_only_stubs = all(method.body in ("raises", "empty") for method in offered)
    else:
        has_only_stubs = bool(offered) and all(method.body == "raises" for method in offered)
    return has_only_stubs and not _is_unfinished_adapter(subject) and not _is_unfinished_service(subject)


def _is_unfinished_adapter(subject: Class) -> bool:
    """It raises NotImplementedError as an interface does, but in overriding a port's methods."""
    overrides = any(subject.facts.methods.keys() & ancestor.facts.methods.keys() for ancestor in ancestors(subject))
    return subject.module.role == Role.INFRASTRUCTURE and bool(overrides or matching_protocols(subject))


def _is_unfinished_service(subject: Class) -> bool:
    """It raises NotImplementedError as an interface does, but stores its dependencies already."""
    constructor = subject.facts.methods.get("__init__")
    if constructor is None or not subject.module.is_inner:
        return False
    return bool(constructor.parameters) and constructor.body == "code"


def is_exception(subject: Class) -> bool:
    return any(base.endswith(_ERROR_BASES) for base in external_bases(subject))


@per_class
def is_data(subject: Class) -> bool:
    """A value, a setting, an ORM row or an exception, whatever methods it has."""
    if is_exception(subject) or last_word(subject.name) in _DATA_NOUNS:
        return True
    if is_table(subject):
        return True
    if any(is_interface(ancestor) and has_behaviour(ancestor) for ancestor in ancestors(subject)):
        return False
    if _has_value_base(subject):
        return True
    # A data class that holds a client or an interface, or is named like an adapter, is a collaborator written briefly.
    is_data_class = _has_data_decorator(subject) and not is_named_like_adapter(subject)
    return (is_data_class or _only_converts(subject)) and not _takes_collaborator(subject)


def is_table(subject: Class) -> bool:
    """An ORM's model."""
    is_mapped = any(io_kind(base, ()) == "database" and base.endswith(_TABLE_BASES) for base in external_bases(subject))
    return is_mapped or not members(subject).isdisjoint(("__tablename__", "__table__"))


def _has_value_base(subject: Class) -> bool:
    if any(base.endswith(_VALUE_BASES) for base in external_bases(subject)):
        return True
    # Flask's `db.Model` is an attribute of an instance, so only its spelling tells.
    return any(head_of(base) == "db.Model" for ancestor in lineage(subject) for base in ancestor.facts.bases)


def _has_data_decorator(subject: Class) -> bool:
    return any(decorator.rpartition(".")[2] in _DATA_DECORATORS for decorator in subject.facts.decorators)


def _takes_collaborator(subject: Class) -> bool:
    for _, types in parameters(subject):
        for kind in types:
            if (isinstance(kind, Class) and is_interface(kind)) or is_client(subject.module, kind):
                return True
    return False


def is_named_like_adapter(subject: Class) -> bool:
    """A bare `Client` is more often a customer."""
    return len(words(subject.name)) > 1 and last_word(subject.name) in _ADAPTER_NOUNS


def _only_converts(subject: Class) -> bool:
    public = [name for name in methods(subject) if not name.startswith("_") or name == "__call__"]
    return bool(public) and not external_bases(subject) and all(name.startswith(_CONVERSIONS) for name in public)


def is_client(module: Module, kind: Type) -> bool:
    return isinstance(kind, External) and is_io_client(kind, module.project.policy.io_packages)


def is_container(subject: Class) -> bool:
    return any(base.startswith(_CONTAINER_BASES) for base in external_bases(subject))


def is_adapter(kind: object) -> bool:
    """A concrete collaborator in the infrastructure layer; or one that does I/O, in code that has no role."""
    if not isinstance(kind, Class) or kind.module.role not in (Role.INFRASTRUCTURE, None):
        return False
    if kind.module.role == Role.INFRASTRUCTURE:
        return _is_concrete_collaborator(kind)
    return kind.module.is_production and _is_concrete_collaborator(kind) and effect_of_class(kind) is not None


@per_class
def _is_concrete_collaborator(subject: Class) -> bool:
    if is_interface(subject) or is_container(subject):
        return False
    if not has_behaviour(subject) and not any(is_client(subject.module, base) for base in external_bases(subject)):
        return False
    return not is_data(subject) or _is_data_class_with_port(subject)


def _is_data_class_with_port(subject: Class) -> bool:
    is_plain = not external_bases(subject) and not _only_converts(subject)
    return is_plain and bool(subject.facts.decorators) and bool(ports_of(subject))


def adapters_among(types: list[Type]) -> list[Class]:
    return [kind for kind in types if isinstance(kind, Class) and is_adapter(kind)]


def adapters_with_ports(types: list[Type]) -> list[Class]:
    return [adapter for adapter in adapters_among(types) if ports_of(adapter)]


def is_service(subject: Class) -> bool:
    if not subject.module.is_inner or is_protocol(subject):
        return False
    has_code = has_behaviour(subject) or "__init__" in subject.facts.methods
    return has_code and not is_exception(subject) and not is_container(subject)


@per_class
def ports_of(subject: Class) -> list[Class]:
    """The interfaces that a class implements, the best one to depend on first."""
    inherited = [ancestor for ancestor in ancestors(subject) if is_interface(ancestor)]
    matching = sorted(matching_protocols(subject), key=lambda protocol: (-len(methods(protocol)), protocol.key))
    return sorted(inherited + matching, key=lambda port: not port.module.is_inner)


def implements(subject: Class, interface: Class) -> bool:
    return interface in lineage(subject) or (is_protocol(interface) and satisfies(subject, interface))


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


def inner_interfaces_taken_by(subject: Class) -> list[Class]:
    taken = [kind for _, types in parameters(subject) for kind in types if isinstance(kind, Class)]
    return [kind for kind in taken if kind.module.is_inner and is_interface(kind)]


def is_factory(subject: Class) -> bool:
    if not subject.name.removesuffix("Impl").endswith("Factory") or subject.module.is_test:
        return False
    # factory_boy and polyfactory make test data.
    return not any(base.startswith(("factory.", "polyfactory.")) for base in external_bases(subject))


def is_creating(name: str) -> bool:
    """Whether a method or function is named like one that creates something."""
    if name.startswith("_"):
        return name == "__call__"
    parts = words(name)
    return bool(parts) and parts[0] in _CREATING_VERBS


def factories_for(port: Class) -> list[Class]:
    """The project's factories that are declared to create a port, interfaces first."""
    project = port.module.project

    def build() -> dict[Class, list[Class]]:
        index: dict[Class, list[Class]] = {}
        for factory in sorted(_factories(project), key=lambda factory: not is_interface(factory)):
            for product in _declared_products(factory):
                index.setdefault(product, []).append(factory)
        return index

    return project.tracker.memoised("@factories", build).get(port, [])


def _factories(project: Project) -> list[Class]:
    factories: list[Class] = []
    for module in project.mentioning(b"Factory"):
        factories += filter(is_factory, classes_of(module))
    return factories


def _declared_products(factory: Class) -> list[Class]:
    products = []
    for name, method in factory.facts.methods.items():
        # A method that lists several of a port does not choose among them.
        if is_creating(name) and last_word(head_of(method.returns)) not in _COLLECTION_NOUNS:
            products += classes_in(factory.module, method.returns)
    return products


def collaborators_offering(project: Project, method: str) -> list[Class]:
    """The factories, and the interfaces of the inner layers, that have a method of this name."""

    def build() -> list[Class]:
        interfaces: list[Class] = []
        for role in INNER_ROLES:
            for module in project.modules(role):
                interfaces += filter(is_interface, classes_of(module))
        return interfaces + _factories(project)

    return [found for found in project.tracker.memoised("@collaborators", build) if method in methods(found)]


def is_wiring(module: Module) -> bool:
    return module.role == Role.COMPOSITION or is_container_module(module)


def is_container_module(module: Module) -> bool:
    """A module that holds a container and no service is wiring, in whichever layer it lies."""
    uses_library = any(imported.module.partition(".")[0] in _DI_LIBRARIES for imported in module.imports)
    has_wiring_name = module.role != Role.DOMAIN and module.stem.rpartition("/")[2] in WIRING_NAMES
    if not uses_library and not has_wiring_name:
        return False
    has_container = False
    for subject in classes_of(module):
        if is_container(subject) or (has_wiring_name and subject.name.endswith("Container")):
            has_container = True
        elif has_behaviour(subject):
            return False
    return has_wiring_name or has_container
