"""Modules do not import each other in a cycle.

Parts that import each other cannot be understood, tested or taken out one at a time. Each cycle is reported once, at
the import that is cheapest to cut: the one that takes the fewest names. It looks between the `modules` of the config,
and between the `packages` that it is pointed at. There, an import inside a function counts too, as does one through a
file that is in none of them.

Between single files, many projects have cycles that work. So by default one is reported only if it is sure to fail with
an ImportError. With `between_files`, a severity in the config, or `--check no-import-cycles`, every cycle of imports
that run at the top of a file is.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from goalgate.checks.check import IS_ASKED_FOR, Examples, ProjectCheck
from goalgate.config import schemas
from goalgate.config.policy import Options
from goalgate.core.digests import digest
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.layout import stem_of
from goalgate.source.architecture.links import Link, Links, links_of
from goalgate.source.project import Project

_OPTIONS = {
    "packages": schemas.targets("Dotted patterns, such as `shop.*`. Their matches may form no cycle."),
    "between_files": schemas.switch("Report every cycle between single files."),
    "type_checking": schemas.type_checking("allow"),
}
_VERDICTS_KEY = "failing cycles"
_ORDER = "# shop/order.py\nfrom shop.invoice import Invoice\nclass Order: ...\n# shop/invoice.py\n"
_FAILS = _ORDER + "from shop.order import Order\nclass Invoice: ...\n"
_PASSES = _ORDER + "class Invoice: ...\n"


class _Cycle(NamedTuple):
    # Paths without `.py`, back to the first. The step from the first to the second is the one to cut.
    places: list[str]
    # The links of each step.
    steps: list[list[Link]]
    severity: Severity = Severity.ERROR


def check_project(project: Project, options: Options) -> Iterator[Violation]:
    links = Links(project)
    cycles = project.store.remember("cycles", digest(links.version(), options), lambda: _find(project, links, options))
    failing = _sure_to_fail(project, [cycle for cycle, only_if_it_fails in cycles if only_if_it_fails])
    reported = set()
    for cycle, only_if_it_fails in cycles:
        if cycle.steps[0][0] in reported or (only_if_it_fails and cycle not in failing):
            continue
        reported.add(cycle.steps[0][0])
        yield _violation(project, cycle, only_if_it_fails)


def _find(project: Project, links: Links, options: Options) -> list[tuple[_Cycle, bool]]:
    """Each with whether it counts only if it fails, which depends on more than the imports."""
    every = links.all()
    setting = options.get("type_checking", "allow")
    groups = [list(project.layout.boundaries)]
    if options.get("packages"):
        groups.append(_packages(project, options["packages"]))
    found = [cycle for places in groups if places for cycle in _by_setting(every, _nearest_of(set(places)), setting)]
    at_the_top = [link for link in every if "local" not in link.context]
    if options.get("between_files") or (options.get(IS_ASKED_FOR) and not any(groups)):
        # A package has begun to run before any of its parts, so their importing it starts nothing.
        starting = [link for link in at_the_top if not link.importer.startswith(stem_of(link.target) + "/")]
        found += _by_setting(starting, stem_of, setting)
    taking_names = [link for link in at_the_top if link.name and not link.context]
    return [(cycle, False) for cycle in found] + [(cycle, True) for cycle in _cycles(taking_names, stem_of)]


def _packages(project: Project, patterns: list[str]) -> list[str]:
    from goalgate.source.architecture.configured_layers import places_named

    places = places_named(project.layout, list(project.files), patterns, "packages", project.policy)
    if len(places) == 1 and "*" not in patterns[0]:
        message = f"one package forms no cycle; to look between its parts, write '{patterns[0]}.*' under `packages`"
        raise CannotJudge(message, project.policy.config_file, project.policy.lines.get(patterns[0], 0))
    return places


def _nearest_of(places: set[str]) -> Callable[[str], str]:
    def place_of(path: str) -> str:
        place = stem_of(path)
        while place and place not in places:
            place = place.rpartition("/")[0]
        return place

    return place_of


def _by_setting(links: list[Link], place_of: Callable[[str], str], type_checking: str) -> list[_Cycle]:
    if type_checking == "forbid":
        return _cycles(links, place_of)
    at_run_time = _cycles([link for link in links if "type_checking" not in link.context], place_of)
    if type_checking == "allow":
        return at_run_time
    for_types = [cycle for cycle in _cycles(links, place_of) if any(map(_is_only_for_types, cycle.steps))]
    return at_run_time + [cycle._replace(severity=Severity.WARNING) for cycle in for_types]


def _is_only_for_types(step: list[Link]) -> bool:
    return all("type_checking" in link.context for link in step)


def _cycles(links: list[Link], place_of: Callable[[str], str]) -> list[_Cycle]:
    from goalgate.core.cycles import cheapest_cuts

    places = {path: place_of(path) for path in {*(link.importer for link in links), *(link.target for link in links)}}
    by_edge: dict[tuple[str, str], list[Link]] = {}
    from_outside: dict[str, list[Link]] = {}
    for link in links:
        if not places[link.importer]:
            from_outside.setdefault(link.importer, []).append(link)
    for link in links:
        source = places[link.importer]
        for target in sorted(_places_reached(link, places, from_outside) - {source}) if source else ():
            by_edge.setdefault((source, target), []).append(link)
    # An import that is already tucked into a function is the one that its author knew to be out of place.
    costs = {edge: sum(0.5 if link.context else 1 for link in alike) for edge, alike in by_edge.items()}
    return [_Cycle(cycle, [by_edge[edge] for edge in pairwise(cycle)]) for cycle in cheapest_cuts(costs)]


def _places_reached(first: Link, places: dict[str, str], from_outside: dict[str, list[Link]]) -> set[str]:
    """Through files that are in no place. A package above the importer passes on only the name that is taken."""
    followed = [first]
    # The list grows as the loop runs.
    for link in followed:
        is_above = link.importer.startswith(stem_of(link.target) + "/")
        onward = [each for each in from_outside.get(link.target, ()) if each not in followed]
        followed += [each for each in onward if not is_above or (link.name and each.name == link.name)]
    return {places[link.target] for link in followed} - {""}


def _sure_to_fail(project: Project, cycles: list[_Cycle]) -> list[_Cycle]:
    """Each verdict is kept until one of that cycle's own files changes."""
    keys = [digest(cycle.steps, [project.files[step[0].importer] for step in cycle.steps]) for cycle in cycles]
    known: dict[str, bool] = project.store.get(_VERDICTS_KEY) or {}
    verdicts = {
        key: known[key] if key in known else _is_sure_to_fail(project, cycle)
        for key, cycle in zip(keys, cycles, strict=True)
    }
    if verdicts != known:
        project.store.put(_VERDICTS_KEY, verdicts)
    return [cycle for key, cycle in zip(keys, cycles, strict=True) if verdicts[key]]


def _is_sure_to_fail(project: Project, cycle: _Cycle) -> bool:
    from goalgate.checks.imports.failing_cycles import is_sure_to_fail

    return is_sure_to_fail(project, cycle.steps)


def _violation(project: Project, cycle: _Cycle, fails: bool) -> Violation:
    names = list(map(project.layout.name_of, cycle.places))
    cut = cycle.steps[0]
    importer = project.module(cut[0].importer)
    statement = next(imported for link, imported in links_of(importer) if link == cut[0])
    message = f"{names[0]} imports {names[1]}, which closes a cycle: {' -> '.join(names)}"
    if fails:
        message += "; importing any of them raises ImportError"
    needed = ", ".join(dict.fromkeys(f"`{link.name or project.layout.name_of(link.target)}`" for link in cut))
    steps = [f"Move what {names[0]} needs from {names[1]} ({needed}) to a place that imports neither, or pass it in."]
    if others := [path for path in dict.fromkeys(link.importer for link in cut) if path != importer.path]:
        steps.append(f"Do the same in {', '.join(others)}.")
    causes = [project.module(link.importer) for step in cycle.steps for link in step]
    return importer.violation(statement, f"{names[0]} -> {names[1]}", message, steps, cycle.severity, causes)


CHECK = ProjectCheck(check_project, Examples(_FAILS, _PASSES), _OPTIONS)
