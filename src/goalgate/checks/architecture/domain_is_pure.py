"""The domain does no I/O, imports no I/O package, and names no adapter in a signature.

Business rules that touch a database, HTTP, web, queue, cloud or LLM library cannot be run or tested without it.
Nor can those that open a file or a socket, or start a program.
Function-local, TYPE_CHECKING and literal `import_module` imports count, as do names re-exported by another module.
pydantic, attrs and the standard library's value types are fine. `io_packages` in the config extends the list.
"""

import ast
from collections.abc import Iterator

from goalgate.checks.architecture.remedies import defining_modules, retype_to_port
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.violation import Violation
from goalgate.source.architecture.io_packages import io_kind, io_package
from goalgate.source.architecture.reach import reaches_outside
from goalgate.source.architecture.roles import adapters_among
from goalgate.source.module import Module
from goalgate.source.semantics.inference import scopes_of
from goalgate.source.semantics.symbols import External, resolve, resolve_import, route, types_in
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import FunctionNode, definitions_in, last_name, shown, walk

_IO_CALLS = ("builtins.open", "io.open", "os.system", "socket.socket", "socket.create_connection")
_PATH_METHODS = ("read_text", "read_bytes", "write_text", "write_bytes", "open")
_SIGNS_OF_IO = (b"open", b"pathlib", b"subprocess", b"socket", b"system")
_FAILS = "# shop/domain/order.py\nfrom sqlalchemy.orm import Session\n"
_PASSES = "# shop/domain/order.py\nfrom decimal import Decimal\nfrom pydantic import BaseModel\n"


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if module.role != Role.DOMAIN:
        return
    yield from _direct_io(module)
    if reaches_outside(module):
        yield from _io_imports(module)
        yield from _adapters_in_signatures(module)


def _direct_io(module: Module) -> Iterator[Violation]:
    if not any(sign in module.source for sign in _SIGNS_OF_IO):
        return
    for name, definition in definitions_in(module.tree.body):
        calls = [node for node in walk(definition) if isinstance(node, ast.Call) and _does_io(module, node)]
        if calls and isinstance(definition, FunctionNode):
            steps = [
                f"Have the caller of {name} do that, and pass in the result. Or do it in an adapter, behind a port."
            ]
            yield module.violation(calls[0], name, f"{name} in the domain does I/O: `{shown(calls[0])}`", steps)


def _does_io(module: Module, call: ast.Call) -> bool:
    callee = resolve(module, call.func)
    if isinstance(callee, External):
        return callee in _IO_CALLS or callee.startswith("subprocess.")
    return (
        callee is None and last_name(call) in _PATH_METHODS and any(each.module == "pathlib" for each in module.imports)
    )


def _io_imports(module: Module) -> Iterator[Violation]:
    reported = set()
    for imported in module.imports:
        symbol = resolve_import(module, imported)
        if not isinstance(symbol, External):
            continue
        package = io_package(symbol, module.project.policy.io_packages)
        if package and (imported.position, package) not in reported:
            reported.add((imported.position, package))
            yield _io_import(module, imported, package)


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
    return module.violation(imported, package, message, steps, causes=re_exporters)


def _adapters_in_signatures(module: Module) -> Iterator[Violation]:
    for scope in scopes_of(module):
        for node, name, annotation in scope.signature():
            adapters = adapters_among(types_in(module, annotation))
            if not adapters:
                continue
            adapter = adapters[0]
            what = f"the result of `{scope.name}`" if name == "return" else f"`{name}`"
            message = f"the signature of {scope.name} in the domain names the adapter {adapter.name}"
            step = retype_to_port(module, what, adapter)
            yield module.violation(node, f"{scope.name}.{name}", message, [step], causes=defining_modules([adapter]))


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
