"""The name by which a project imports one of its modules. Its folders alone often allow several."""

from collections import Counter
from collections.abc import Iterable

from goalgate.source.module import Module


def spelling_of(home: Module, importer: Module) -> str:
    """As the importer's own imports spell their modules; else as production code's do; else as the tests' do."""
    modules = importer.project.modules()
    production = [module for module in modules if module.is_production]
    for witnesses in ([importer], production, modules):
        roots = Counter(root for root in _roots_used_by(witnesses) if home.stem.startswith(root) and home.stem != root)
        for root, _ in roots.most_common():
            name = home.stem.removeprefix(root).replace("/", ".")
            if importer.project.locate(name, importer) and all(part.isidentifier() for part in name.split(".")):
                return name
    return home.name


def _roots_used_by(modules: Iterable[Module]) -> Iterable[str]:
    """For each absolute import of the project's own code, the folder that must be on the path for it to work."""
    for module in modules:
        for known in module.imports:
            located = None if known.level else module.project.target_of(module, known)
            if located and not located[0].is_test:
                target, rest = located
                written = ".".join(filter(None, (known.module, known.name)))
                spelt = written.removesuffix(rest).rstrip(".")
                yield target.stem.removesuffix(spelt.replace(".", "/"))
