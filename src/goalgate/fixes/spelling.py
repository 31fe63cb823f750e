"""The name by which a project imports one of its modules. Its folders alone often allow several."""

from collections import Counter
from collections.abc import Iterable

from goalgate.source.module import Module


def spelling_of(home: Module, importer: Module) -> str:
    """As the importer's own imports spell their modules; else as production code's do; else as the tests' do."""
    modules = importer.project.modules()
    production = [module for module in modules if module.is_production]
    for examples in ([importer], production, modules):
        for root, _ in Counter(_roots_used_by(examples)).most_common():
            if name := _name_under(root, home, importer):
                return name
    return home.name


def _name_under(root: str, home: Module, importer: Module) -> str | None:
    """The name of `home` when `root` is on the path, if the importer can import it so."""
    if not home.stem.startswith(root) or home.stem == root:
        return None
    name = home.stem.removeprefix(root).replace("/", ".")
    if importer.project.locate(name, importer) and all(part.isidentifier() for part in name.split(".")):
        return name
    return None


def _roots_used_by(modules: Iterable[Module]) -> Iterable[str]:
    """For each absolute import of the project's own code, the folder that must be on the path for it to work."""
    for module in modules:
        for imported in module.imports:
            located = None if imported.level else module.project.target_of(module, imported)
            if not located:
                continue
            target, member = located
            if not target.is_test:
                written = ".".join(filter(None, (imported.module, imported.name)))
                module_name = written.removesuffix(member).rstrip(".")
                yield target.stem.removesuffix(module_name.replace(".", "/"))
