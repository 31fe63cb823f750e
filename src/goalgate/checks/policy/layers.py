"""Code that escapes its layer's rules: by a change of config, or by a move."""

from collections.abc import Iterator

from goalgate.change.diff.pairing import pairing_of
from goalgate.change.diff.units import Unit
from goalgate.checks.policy.sides import Sides
from goalgate.checks.policy.silencers import ASK_A_PERSON
from goalgate.config.layers import INNER_ROLES, LAYER_NAMES, Role
from goalgate.core.names import counted, matches_path
from goalgate.core.violation import Violation
from goalgate.source.architecture.io_packages import io_package
from goalgate.source.architecture.roles import is_adapter
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import classes_of
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import FunctionNode, is_stub, real_body

_OUTERMOST = (Role.PRESENTATION, Role.COMPOSITION)


def reassigned(sides: Sides) -> Iterator[Violation]:
    """Files that stay where they are, and are judged less strictly all the same."""
    old, new = sides.old.project, sides.new.project
    if old is None or (sides.new.policy.layers == {} and not sides.new.policy.detect_layers):
        return
    config = sides.new.policy.config_file
    if new is None:
        yield sides.loosened(config, "layers", "goalgate can no longer find the project's layers", ("layers",))
        return
    lost: dict[str, list[str]] = {}
    for path in old.files:
        if sides.now_at(path) == path and not matches_path(path, new.policy.exclude):
            was, now = _standing(old, path), _standing(new, path)
            is_guess_dropped = (was, now) == (Role.COMPOSITION, "no layer") and old.policy.layers is None
            if was != now and not is_guess_dropped and _is_looser(was, now) and real_body(old.module(path).tree):
                lost.setdefault(f"from {was} to {now}", []).append(path)
    for shift, paths in lost.items():
        message = f"{counted(len(paths), 'file')} would go {shift}, such as {paths[0]}"
        step = "Undo the change to the config, the folders or the ignore files that does this."
        yield sides.loosened(config if config in sides.edited else paths[0], shift, message, ("layers",), step)


def _standing(project: Project, path: str) -> str:
    layout = project.layout
    if path not in project.files:
        return "unchecked"
    return layout.layer_of(path) or ("test code" if layout.is_test(path) else "no layer")


def _is_looser(was: str, now: str) -> bool:
    if was not in LAYER_NAMES:
        return now in ("unchecked", "test code")
    # Calling an outer module inner is loosening too: the inner layers may then import it.
    return (was, now) != (Role.APPLICATION, Role.DOMAIN) and (
        was not in _OUTERMOST or now not in (*_OUTERMOST, Role.INFRASTRUCTURE)
    )


def moved(sides: Sides) -> Iterator[Violation]:
    pairing = pairing_of(sides.change)
    before, after = pairing.before, pairing.after
    moves = {(was.module.path, now.module.path) for was, now in pairing.pairs if _is_carried_over(was, now)}
    moves |= {(old, new) for old, new in pairing.moved.items() if old in before.files and new in after.files}
    for old_path, new_path in sorted(moves):
        was, now = before.module(old_path), after.module(new_path)
        layer = sides.old.project.layout.layer_of(old_path) if sides.old.project else None
        new_layer = sides.new.project.layout.layer_of(new_path) if sides.new.project else now.layer
        if not layer or old_path == new_path or new_layer == layer or now.is_test or not real_body(was.tree):
            continue
        steps = [f"Keep this code in the {layer} layer, as in {old_path}; reach what is outside it through a port."]
        had = {_taken(was, known) for known in was.imports}
        if new_path in before.files:
            had |= {_taken(before.module(new_path), known) for known in before.module(new_path).imports}
        gained = [known for known in now.imports if _taken(now, known) not in had and _is_barred(layer, now, known)]
        is_judged_by_layer = layer in INNER_ROLES or any(map(is_adapter, classes_of(was)))
        if gained:
            message = f"code moves out of the {layer} layer, and then imports what that layer may not"
            yield now.violation(gained[0], old_path, message, [*steps, ASK_A_PERSON])
        elif new_layer is None and is_judged_by_layer and pairing.moved.get(old_path) == new_path:
            message = f"{old_path} moves out of the {layer} layer into none, where no layer's rules apply"
            yield now.violation(1, old_path, message, [*steps, ASK_A_PERSON])


def _is_carried_over(was: Unit, now: Unit) -> bool:
    """Variables and bare classes look alike by chance; functions that do were moved."""
    is_code = any(isinstance(unit.node, FunctionNode) and not is_stub(unit.node) for unit in now.family)
    return is_code and not now.owner and (was.leaf == now.leaf or len(now.family) > 1)


def _taken(module: Module, known: Import) -> str:
    """What an import brings in, in a form that moves leave alone."""
    return known.name or known.module.rpartition(".")[2]


def _is_barred(layer: str, module: Module, known: Import) -> bool:
    forbidden = module.project.layout.forbidden_to(layer)
    if not forbidden:
        return False
    if located := module.project.target_of(module, known):
        # What moved out along with it is no new dependency.
        is_outward = located[0].layer in forbidden
        return is_outward and (located[0].role == Role.INFRASTRUCTURE or located[0].layer != module.layer)
    return layer == Role.DOMAIN and bool(io_package(known.module, module.project.policy.io_packages))
