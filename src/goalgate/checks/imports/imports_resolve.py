"""What the layers import from the domain and the application layer exists.

A port that was deleted or renamed would otherwise turn every check that depends on it into "cannot tell". Only a
certain absence counts: not an import guarded by `try`, nor a module that is generated, compiled, ignored by git or
excluded, nor a name that a stub declares, nor one in a module that fills its namespace at run time.
"""

import ast
import os
import re
from collections.abc import Iterator
from glob import glob

from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.policy import Options
from goalgate.core.errors import nearest
from goalgate.core.files import read_bytes
from goalgate.core.git import try_git
from goalgate.core.violation import Violation
from goalgate.source.cache.tracking import UNTRACKED
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Missing, resolve_import
from goalgate.source.syntax.facts import Import

_PORT = "# shop/domain/ports.py\nclass Mailer: ...\n# shop/infrastructure/mail.py\n"
_FAILS = _PORT + "from shop.domain.ports import MailSender\n"
_PASSES = _PORT + "from shop.domain.ports import Mailer\n"

_GENERATED = ("_pb2", "_pb2_grpc", "_version", "_generated")
_BUILT_FROM = (".py", ".pyi", ".pyx", ".so", ".pyd", ".c", ".cpp", ".rs")


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    reported = set()
    for known in module.imports if module.layer else ():
        missing = None if "guarded" in known.context else resolve_import(module, known)
        if not isinstance(missing, Missing) or not missing.module.is_inner or may_exist(missing):
            continue
        home, name = missing.module, missing.name
        if (known.position, name) not in reported:
            reported.add((known.position, name))
            causes = [home, module.project.module(f"{home.stem}/{name}.py")]
            message = f"{home.name} has no `{name}`"
            yield module.violation(known, f"{home.name}.{name}", message, _remedy(missing), causes=causes)


def may_exist(missing: Missing) -> bool:
    home, name = missing.module, missing.name
    if home.derived("open namespace", lambda: _is_open(home)) or home.derived("globals", lambda: _globals(home)).count(
        name
    ):
        return True
    home.project.tracker.reading.add(UNTRACKED)
    stub = read_bytes(os.path.join(home.project.root, home.path + "i")) or b""
    if re.search(rb"\b%b\b" % name.encode(), stub):
        return True
    if not home.is_package:
        return False
    folder = os.path.join(home.project.root, home.stem)
    entries = os.listdir(folder) if os.path.isdir(folder) else []
    path = f"{home.stem}/{name}.py"
    if path in home.project.proposed:
        return False
    is_present = any(entry.partition(".")[0] == name and entry.endswith(_BUILT_FROM) for entry in entries)
    is_present = is_present or bool(glob("**/*.py", root_dir=os.path.join(folder, name), recursive=True))
    if path in home.project.left_out or any(p.startswith(f"{home.stem}/{name}/") for p in home.project.left_out):
        is_present = False
    return is_present or name.endswith(_GENERATED) or bool(try_git(home.project.root, "check-ignore", "--", path))


def _is_open(home: Module) -> bool:
    """A file that does not parse hides its names too, and `parses` reports it."""
    return bool(home.syntax_problem or re.search(rb"\b(globals\(\)|sys\.modules|exec\(|__path__)", home.source))


def _globals(home: Module) -> list[str]:
    """The names that are bound in ways which the definitions leave out."""
    declared = [name for node in home.nodes if isinstance(node, ast.Global) for name in node.names]
    return declared + [node.target.id for node in home.nodes if isinstance(node, ast.NamedExpr)]


def _remedy(missing: Missing) -> list[str]:
    home = missing.module
    names = [name for name, facts in home.definitions.items() if home.is_package or not isinstance(facts, Import)]
    match = nearest(missing.name, names)
    return [
        f"If it was renamed, import `{match}` instead." if match else "If it was renamed or moved, update this import.",
        f"Otherwise define `{missing.name}` in {home.name}, or remove what uses it here.",
    ]


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
