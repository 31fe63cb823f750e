"""The domain does no I/O, imports no I/O package, and names no adapter in a signature.

Business rules that touch a database, HTTP, web, queue, cloud or LLM library cannot be run or tested without it. Nor can
those that open a file or a socket, start a program or read an environment variable, themselves or through a helper in
no layer; or that ask the system for the time, where the project has a port for that. Helpers for logging, metrics and
settings are fine.

Function-local, TYPE_CHECKING and literal `import_module` imports count, as do names re-exported by another module.
pydantic, attrs and the standard library's value types are fine. `io_packages` in the config extends the list, and
a library that the layer's `may_use` names is allowed. Where the layers were only detected, and the project keeps all
its ORM models in the domain, the imports that declare them are not reported by default.
"""

from collections.abc import Iterator

from goalgate.checks.architecture.allowed_libraries import is_listed
from goalgate.checks.architecture.remedies import defining_modules, inner_package, retype_to_port
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.checks.type_checking import counted_imports, setting_of
from goalgate.config import schemas
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.io_packages import io_kind, io_package, is_io_client
from goalgate.source.architecture.io_sites import Site, clock_reads, io_sites
from goalgate.source.architecture.reach import reaches_outside
from goalgate.source.architecture.roles import adapters_among, is_table
from goalgate.source.module import Module
from goalgate.source.semantics.inference import Scope, scopes_of
from goalgate.source.semantics.symbols import External, classes_of, resolve_import, route, types_in
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import FunctionNode, dotted, shown, walk

_OPTIONS = {"type_checking": schemas.type_checking("forbid")}
_ENVIRONMENT = ("os.environ", "os.getenv")
_FAILS = "# shop/domain/order.py\nfrom sqlalchemy.orm import Session\n"
_PASSES = "# shop/domain/order.py\nfrom decimal import Decimal\nfrom pydantic import BaseModel\n"


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if module.role != Role.DOMAIN:
        return
    scopes = scopes_of(module)
    through_helpers: dict[str, Site] = {}
    for scope in scopes:
        sites = list(io_sites(scope))
        yield from _direct_io(scope, sites)
        yield from _hidden_inputs(scope)
        for site in sites:
            if site.helper:
                through_helpers.setdefault(site.helper.qualified, site)
    yield from (_io_through_helper(module, name, site) for name, site in through_helpers.items())
    if reaches_outside(module):
        yield from _io_imports(module, setting_of(options))
        yield from _adapters_in_signatures(module, scopes)


def _direct_io(scope: Scope, sites: list[Site]) -> Iterator[Violation]:
    """A call of an I/O package is reported where that is imported."""
    extra = scope.module.project.policy.io_packages
    calls = [site.call for site in sites if site.helper is None and not io_package(site.effect.call, extra)]
    if calls:
        name = scope.name
        caller = f"the caller of {name}" if isinstance(scope.node, FunctionNode) else "the code that starts the program"
        steps = [f"Have {caller} do that, and pass in the result. Or do it in an adapter, behind a port."]
        yield scope.module.violation(calls[0], name, f"{name} in the domain does I/O: `{shown(calls[0])}`", steps)


def _hidden_inputs(scope: Scope) -> Iterator[Violation]:
    module, name = scope.module, scope.name
    for call, port in clock_reads(scope):
        message = f"{name} in the domain reads the clock itself, though {port.name} is there to tell the time"
        steps = [f"Give {name} the time as a parameter, and have its caller take that from `{port.qualified}`."]
        yield module.violation(call, f"{name} clock", message, steps, causes=[port.module])
    if b"env" not in module.source:
        return
    reads = [node for node in scope.nodes_with_lambdas if dotted(node) and scope.external(node) in _ENVIRONMENT]
    if reads:
        steps = [f"Read the variable where the program starts, and pass its value to {name}."]
        message = f"{name} in the domain reads an environment variable"
        yield module.violation(reads[0], f"{name} environment", message, steps)


def _io_through_helper(module: Module, helper: str, site: Site) -> Violation:
    local_name = dotted(site.call.func).partition(".")[0]
    imports = [each for each in module.imports if local_name in (each.alias, each.name, each.module.partition(".")[0])]
    message = f"the domain uses {helper}, which does I/O ({site.effect.kind}): {site.effect}"
    steps = [
        f"Have the caller use `{helper}`, and pass in the result.",
        f"Or declare a port for it in {inner_package(module)}, and take that as a parameter.",
    ]
    return module.violation(imports[0] if imports else site.call, helper, message, steps, causes=site.effect.modules)


def _io_imports(module: Module, type_checking: str) -> Iterator[Violation]:
    reported = set()
    layer = module.project.layout.layer_named(module.layer)
    for imported, severity in counted_imports(module.imports, type_checking):
        symbol = resolve_import(module, imported)
        if not isinstance(symbol, External) or is_listed(symbol, layer.may_use if layer else None):
            continue
        package = io_package(symbol, module.project.policy.io_packages)
        if package and (imported.position, package) not in reported:
            reported.add((imported.position, package))
            is_by_design = io_kind(package, ()) == "database" and _keeps_tables_in_domain(module, symbol)
            yield _io_import(module, imported, package)._replace(severity=Severity.MINOR if is_by_design else severity)


def _keeps_tables_in_domain(module: Module, imported: External) -> bool:
    """Whether a folder that is only named like a domain holds the project's ORM models, and this declares one."""
    if not module.project.layout.is_guessed(module.path) or is_io_client(imported, ()):
        return False
    if not any(map(is_table, classes_of(module))):
        return False
    outer = module.project.modules(Role.INFRASTRUCTURE)
    return not any(is_table(subject) for each in outer for subject in classes_of(each))


def _io_import(module: Module, imported: Import, package: str) -> Violation:
    project = module.project
    located = project.target_of(module, imported)
    re_exporters = route(*located) if located else []
    message = f"the domain imports {package}, an I/O package ({io_kind(package, project.policy.io_packages)})"
    if re_exporters:
        message += f", through {re_exporters[0].name}"
    local_name = imported.alias or imported.name or imported.module
    infrastructure = project.layout.nearest(project.layout.places_of(Role.INFRASTRUCTURE), module.stem)
    steps = [
        f"Move the code that uses `{local_name}` into an adapter in {infrastructure or 'the infrastructure layer'}.",
        f"Leave in {module.name} only plain types, and a port that says what the domain needs of that adapter.",
    ]
    if _only_annotates(module, local_name):
        steps = [
            f"Take `{local_name}` out of the annotations in {module.name}: use a type of the domain, or a Protocol.",
            "If only an adapter needs that object, give it to the adapter's constructor instead.",
        ]
    return module.violation(imported, package, message, steps, causes=re_exporters)


def _only_annotates(module: Module, name: str) -> bool:
    annotations = [getattr(node, field, None) for node in module.nodes for field in ("annotation", "returns")]
    in_annotations = {node for annotation in filter(None, annotations) for node in walk(annotation)}
    uses = [node for node in module.nodes if dotted(node) == name]
    return bool(uses) and in_annotations.issuperset(uses)


def _adapters_in_signatures(module: Module, scopes: list[Scope]) -> Iterator[Violation]:
    for scope in scopes:
        for node, name, annotation in scope.signature():
            adapters = adapters_among(types_in(module, annotation))
            if not adapters:
                continue
            adapter = adapters[0]
            what = f"the result of `{scope.name}`" if name == "return" else f"`{name}`"
            message = f"the signature of {scope.name} in the domain names the adapter {adapter.name}"
            step = retype_to_port(module, what, adapter)
            yield module.violation(node, f"{scope.name}.{name}", message, [step], causes=defining_modules([adapter]))


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), _OPTIONS, needs_layers=True)
