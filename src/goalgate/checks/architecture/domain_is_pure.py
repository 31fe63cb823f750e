"""The domain imports no I/O package, and names no adapter in a signature.

Business rules that touch a database, HTTP, web, queue, cloud or LLM library cannot be run or tested without it.
Function-local, TYPE_CHECKING and literal `import_module` imports count, as do names re-exported by another module.
pydantic, attrs and the standard library's value types are fine. `io_packages` in the config extends the list.
"""

from collections.abc import Iterator

from goalgate.checks.architecture.remedies import homes_of, retype_to_port
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.violation import Violation
from goalgate.source.architecture.io_packages import io_kind, io_package
from goalgate.source.architecture.reach import reaches_outside
from goalgate.source.architecture.roles import adapters_among
from goalgate.source.module import Module
from goalgate.source.semantics.inference import scopes_of
from goalgate.source.semantics.symbols import External, resolve_import, route, types_in

_FAILS = "# shop/domain/order.py\nfrom sqlalchemy.orm import Session\n"
_PASSES = "# shop/domain/order.py\nfrom decimal import Decimal\nfrom pydantic import BaseModel\n"


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if module.role == Role.DOMAIN and reaches_outside(module):
        yield from _io_imports(module)
        yield from _adapters_in_signatures(module)


def _io_imports(module: Module) -> Iterator[Violation]:
    extra = module.project.policy.io_packages
    outer = module.project.layout.places_of(Role.INFRASTRUCTURE)
    nearest = module.project.layout.nearest(outer, module.stem) or "the infrastructure layer"
    reported = set()
    for known in module.imports:
        name = resolve_import(module, known)
        package = io_package(name, extra) if isinstance(name, External) else None
        if package and (known.position, package) not in reported:
            reported.add((known.position, package))
            located = module.project.target_of(module, known)
            through = route(*located) if located else []
            message = f"the domain imports {package}, an I/O package ({io_kind(package, extra)})"
            message += f", through {through[0].name}" if through else ""
            steps = [
                f"Move the code that uses `{known.alias or known.name or known.module}` into an adapter in {nearest}.",
                f"Leave in {module.name} only plain types, and a port that says what the domain needs of that adapter.",
            ]
            yield module.violation(known, package, message, steps, causes=through)


def _adapters_in_signatures(module: Module) -> Iterator[Violation]:
    for scope in scopes_of(module):
        for node, name, annotation in scope.signature():
            for adapter in adapters_among(types_in(module, annotation))[:1]:
                what = f"`{name}`" if name != "return" else f"the result of `{scope.name}`"
                message = f"the signature of {scope.name} in the domain names the adapter {adapter.name}"
                step = retype_to_port(module, what, adapter)
                yield module.violation(node, f"{scope.name}.{name}", message, [step], causes=homes_of([adapter]))


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
