"""A declared module is imported only through its public parts, and imports only the modules that it may.

`modules` in the config declares them: each package or file that a pattern matches is one module. With `public`, other
code may import only the submodules or names listed there, and whatever those re-export. Tests and the composition root
may import anything. With `may_import`, the module may import no other module but those listed, directly, by a
re-export, or through code that is in no module; `[]` makes it independent.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from goalgate.checks.check import Examples, ModuleCheck
from goalgate.checks.type_checking import counted_imports, setting_of
from goalgate.config import schemas
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.names import matches_name
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.chains import Grouping, Search, forbidden_chain
from goalgate.source.architecture.implied_imports import spelt_out
from goalgate.source.architecture.layout import Layout
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import lookup, route
from goalgate.source.syntax.facts import Import

_OPTIONS = {"type_checking": schemas.type_checking("forbid")}
_PROJECT = """
# goalgate.yaml
modules:
  shop.*: {public: [api]}
# shop/billing/ledger.py
def charge(): ...
# shop/billing/api.py
from shop.billing.ledger import charge
# shop/orders/checkout.py
"""
_FAILS = _PROJECT + "from shop.billing.ledger import charge\n"
_PASSES = _PROJECT + "from shop.billing.api import charge\n"


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    layout = module.project.layout
    if not layout.boundaries or not (module.is_production or module.declared_module):
        return
    setting = setting_of(options)
    search = Search(Grouping.DECLARED_MODULE, forbidden_to(layout, module.declared_module), setting != "forbid")
    reported = set()
    for imported, severity in counted_imports(spelt_out(module), setting):
        chain = forbidden_chain(module, imported, search) if search.forbidden else []
        found = [_not_allowed(module, imported, chain, severity)] if chain else _private(module, imported, severity)
        for violation in found:
            if (imported.position, violation.symbol) not in reported:
                reported.add((imported.position, violation.symbol))
                yield violation


def forbidden_to(layout: Layout, place: str | None) -> tuple[str, ...]:
    """The declared modules that one may not import."""
    allowed = layout.boundaries[place].may_import if place else None
    if allowed is None:
        return ()
    others = [other for other in layout.boundaries if other != place]
    return tuple(other for other in others if not any(matches_name(layout.name_of(other), each) for each in allowed))


def _not_allowed(module: Module, imported: Import, chain: list[Module], severity: Severity) -> Violation:
    layout = module.project.layout
    own, other = (layout.name_of(each.declared_module or "") for each in (module, chain[-1]))
    message = f"{own} may not import {other}"
    if len(chain) > 1:
        message += f": {' -> '.join(link.name for link in (module, *chain))}"
    steps = [
        f"Have the code that uses both modules pass in what {own} needs from {other}.",
        f"Or, if it belongs to neither, move it out of {other} to code that {own} may import.",
    ]
    return module.violation(imported, chain[-1].name, message, steps, severity, chain[:-1])


def _private(module: Module, imported: Import, severity: Severity) -> list[Violation]:
    located = module.project.target_of(module, imported)
    if located is None or module.role == Role.COMPOSITION:
        return []
    target, name = located
    found = []
    for place in _modules_entered(module, target):
        public = module.project.layout.boundaries[place].public or ()
        for part in _parts_taken(imported, target, name, place):
            if not _is_public(part, public) and not _comes_through_public_part(target, part, place, public):
                found.append(_not_public(module, imported, target, place, part, severity))
    return found[:1]


def _modules_entered(importer: Module, target: Module) -> list[str]:
    """The declared modules with a `public` that hold the target and not the importer."""
    boundaries = importer.project.layout.boundaries
    parts = target.stem.split("/") if target.declared_module else []
    around = ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
    entered = [place for place in around if place in boundaries and not f"{importer.stem}/".startswith(f"{place}/")]
    return [place for place in entered if boundaries[place].public is not None]


def _parts_taken(imported: Import, target: Module, name: str, place: str) -> list[str]:
    """Its dotted name inside the declared module. What a whole import goes on to take is judged name by name."""
    inside = target.stem.removeprefix(place).strip("/").replace("/", ".")
    if name and imported.name != "*":
        return [f"{inside}.{name}".strip(".")]
    public = target.project.layout.boundaries[place].public or ()
    holds_public_part = any(entry.startswith(f"{inside}.") for entry in public)
    return [inside] if inside and not holds_public_part else []


def _is_public(part: str, public: tuple[str, ...]) -> bool:
    return any(fnmatchcase(part, entry) or fnmatchcase(part, f"{entry}.*") for entry in public)


def _comes_through_public_part(target: Module, part: str, place: str, public: tuple[str, ...]) -> bool:
    """For a name in the module's own `__init__.py`."""
    if target.stem != place or isinstance(lookup(target, part), Module):
        return False
    stems = [each.stem.removeprefix(f"{place}/").replace("/", ".") for each in route(target, part)[1:]]
    return "__init__" in public or any(_is_public(stem, public) for stem in stems)


def _not_public(
    module: Module, imported: Import, target: Module, place: str, part: str, severity: Severity
) -> Violation:
    project = module.project
    owner, public = project.layout.name_of(place), project.layout.boundaries[place].public or ()
    leaf = part.rpartition(".")[2]
    doors = [
        door for entry in public if (door := project.at(f"{place}/{entry.replace('.', '/')}".removesuffix("/__init__")))
    ]
    if offering := [door for door in doors if door.definition(leaf)]:
        step = f"Import `{leaf}` from {offering[0].name}, which offers it."
    elif doors:
        step = f"Have {doors[0].name} offer what {module.name} needs, and import it from there."
    elif unknown := [entry for entry in public if not _is_a_name_of(project.at(place), entry)]:
        step = f"Correct `public` in the config: {owner} has no part `{unknown[0]}`. Leave `{owner}.` out of a name."
    else:
        step = f"Use only what is public in {owner}: {', '.join(public) or 'nothing'}."
    message = f"{module.name} imports {owner}.{part}, which is not public in {owner}"
    return module.violation(imported, f"{owner}.{part}", message, [step], severity, [target])


def _is_a_name_of(package: Module | None, entry: str) -> bool:
    return "*" in entry or bool(package and package.definition(entry))


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), _OPTIONS)
