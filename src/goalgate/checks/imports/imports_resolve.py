"""What the layers import from the domain and the application layer exists.

A port that was deleted or renamed would otherwise turn every check that depends on it into "cannot tell". Only a
certain absence counts: not an import inside a `try`, nor a module that is generated, compiled, ignored by git or
excluded, nor a name that a stub declares, nor one in a module that fills its namespace at run time.
"""

from collections.abc import Iterator

from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.policy import Options
from goalgate.core.errors import nearest
from goalgate.core.violation import Violation
from goalgate.source.module import Module
from goalgate.source.semantics.missing_names import may_exist
from goalgate.source.semantics.symbols import Missing, resolve_import
from goalgate.source.syntax.facts import Import

_PORT = "# shop/domain/ports.py\nclass Mailer: ...\n# shop/infrastructure/mail.py\n"
_FAILS = _PORT + "from shop.domain.ports import MailSender\n"
_PASSES = _PORT + "from shop.domain.ports import Mailer\n"


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if not module.layer:
        return
    reported = set()
    for known in module.imports:
        if "guarded" in known.context:
            continue
        missing = resolve_import(module, known)
        if not isinstance(missing, Missing) or not missing.module.is_inner or may_exist(missing):
            continue
        home, name = missing.module, missing.name
        if (known.position, name) not in reported:
            reported.add((known.position, name))
            causes = [home, module.project.module(f"{home.stem}/{name}.py")]
            message = f"{home.name} has no `{name}`"
            yield module.violation(known, f"{home.name}.{name}", message, _remedy(missing), causes=causes)


def _remedy(missing: Missing) -> list[str]:
    home = missing.module
    names = [name for name, facts in home.definitions.items() if home.is_package or not isinstance(facts, Import)]
    match = nearest(missing.name, names)
    return [
        f"If it was renamed, import `{match}` instead." if match else "If it was renamed or moved, update this import.",
        f"Otherwise define `{missing.name}` in {home.name}, or remove what uses it here.",
    ]


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), needs_layers=True)
