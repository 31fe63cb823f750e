"""The files that a rule's `in` or `to` selects."""

from goalgate.config.policy import Options
from goalgate.core.digests import digest
from goalgate.core.errors import CannotJudge
from goalgate.core.names import matches_path
from goalgate.source.architecture.layout import Layout
from goalgate.source.project import Project


def selects(place: Options, layout: Layout, path: str) -> bool:
    layer = "tests" if layout.is_test(path) else layout.layer_of(path)
    return layer in place.get("layers", ()) or matches_path(path, place.get("paths", ()))


def describe_place(place: Options) -> str:
    layers = [layer if layer == "tests" else f"the {layer} layer" for layer in place.get("layers", ())]
    return " or ".join([*layers, *place.get("paths", ())])


def require_selection(project: Project, name: str, place: Options) -> None:
    """A rule that looks at no file would pass everything."""
    stamp = place, digest(project.layout, list(project.files))

    def search() -> bool:
        return any(selects(place, project.layout, path) for path in project.files)

    if not project.store.remember(f"selection {digest(name)}", stamp, search):
        raise CannotJudge(f"rule '{name}' applies in {describe_place(place)}, where there is no Python file")
