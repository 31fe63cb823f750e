"""Code that escapes its layer's rules: by a change of config, or by a move."""

from collections.abc import Iterator
from typing import NamedTuple

from goalgate.change.diff.pairing import Pairing, pairing_of
from goalgate.change.diff.units import Unit
from goalgate.checks.policy.sides import Sides
from goalgate.checks.policy.silencers import ASK_A_PERSON
from goalgate.config.layers import INNER_ROLES, Layer, Role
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


class _Placement(NamedTuple):
    """How the checks see a file."""

    # Its layer's name, or why it has none.
    label: str
    role: Role | None = None


_UNCHECKED = _Placement("unchecked")
_TEST_CODE = _Placement("test code")
_NO_LAYER = _Placement("no layer")


def reassigned_files(sides: Sides) -> Iterator[Violation]:
    """Files that stay where they are, and are judged less strictly all the same."""
    old, new = sides.old.project, sides.new.project
    if old is None or (sides.new.policy.layers == {} and not sides.new.policy.detect_layers):
        return
    config = sides.new.policy.config_file
    if new is None:
        yield sides.violation(config, "layers", "goalgate can no longer find the project's layers", ("layers",))
        return
    for shift, paths in _loosened_placements(sides, old, new).items():
        message = f"{counted(len(paths), 'file')} would go {shift}, such as {paths[0]}"
        step = "Undo the change to the config, the folders or the ignore files that does this."
        yield sides.violation(config if config in sides.edited else paths[0], shift, message, ("layers",), step)


def _loosened_placements(sides: Sides, old: Project, new: Project) -> dict[str, list[str]]:
    """The files, grouped by where they go from and to."""
    found: dict[str, list[str]] = {}
    for path in old.files:
        if sides.moves.now_at(path) != path or matches_path(path, new.policy.exclude):
            continue
        was, now = _placement(old, path), _placement(new, path)
        # Without `layers` in the config, the composition root was only a guess.
        is_guess_dropped = old.policy.layers is None and was.role == Role.COMPOSITION and now == _NO_LAYER
        if _is_looser(was, now) and not is_guess_dropped and real_body(old.module(path).tree):
            found.setdefault(f"from {was.label} to {now.label}", []).append(path)
    return found


def _placement(project: Project, path: str) -> _Placement:
    if path not in project.files:
        return _UNCHECKED
    if layer := _layer_of(project, path):
        return _Placement(layer.name, layer.role)
    return _TEST_CODE if project.layout.is_test(path) else _NO_LAYER


def _layer_of(project: Project, path: str) -> Layer | None:
    return project.layout.layer_named(project.layout.layer_of(path))


def _is_looser(was: _Placement, now: _Placement) -> bool:
    if was == now:
        return False
    if was.role is None:
        return now in (_UNCHECKED, _TEST_CODE) or (now == _NO_LAYER and was != _TEST_CODE)
    if was.role == now.role:
        return False
    if was.role == Role.APPLICATION and now.role == Role.DOMAIN:
        return False
    if (was.role, now.role) == (Role.PRESENTATION, Role.COMPOSITION):
        return True
    if was.role in _OUTERMOST:
        # Calling an outer module inner is loosening too: the inner layers may then import it.
        return now.role not in (*_OUTERMOST, Role.INFRASTRUCTURE)
    return True


def code_moved_out_of_layer(sides: Sides) -> Iterator[Violation]:
    pairing = pairing_of(sides.change)
    for old_path, new_path in sorted(_code_moves(pairing)):
        was, now = pairing.before.module(old_path), pairing.after.module(new_path)
        layer = _layer_of(sides.old.project, old_path) if sides.old.project else None
        new_layer = _layer_of(sides.new.project or pairing.after, new_path)
        if layer is None or now.is_test or not real_body(was.tree):
            continue
        if new_layer is None or new_layer.name != layer.name:
            yield from _judge_move(pairing, was, now, layer, new_layer)


def _code_moves(pairing: Pairing) -> set[tuple[str, str]]:
    """The old and new path wherever a whole file, a function or a class goes from one file to another."""
    found = {(was.module.path, now.module.path) for was, now in pairing.pairs if _is_moved_code(was, now)}
    for old_path, new_path in pairing.moves.moved.items():
        if old_path in pairing.before.files and new_path in pairing.after.files:
            found.add((old_path, new_path))
    return {(old_path, new_path) for old_path, new_path in found if old_path != new_path}


def _is_moved_code(was: Unit, now: Unit) -> bool:
    """Variables and bare classes look alike by chance; functions that do were moved."""
    has_code = any(isinstance(unit.node, FunctionNode) and not is_stub(unit.node) for unit in now.with_members)
    return has_code and not now.owner and (was.leaf == now.leaf or bool(now.members))


def _judge_move(
    pairing: Pairing, was: Module, now: Module, layer: Layer, new_layer: Layer | None
) -> Iterator[Violation]:
    step = f"Keep this code in the {layer.name} layer, as in {was.path}; reach what is outside it through a port."
    forbidden = [known for known in _added_imports(pairing, was, now) if _is_forbidden(layer, now, known)]
    is_whole_file = pairing.moves.now_at(was.path) == now.path
    has_layer_rules = (
        bool(pairing.after.layout.forbidden_to(layer.name))
        or layer.role in INNER_ROLES
        or any(map(is_adapter, classes_of(was)))
    )
    if forbidden:
        message = f"code moves out of the {layer.name} layer, and then imports what that layer may not"
        yield now.violation(forbidden[0], was.path, message, [step, ASK_A_PERSON])
    elif new_layer is None and is_whole_file and has_layer_rules:
        message = f"{was.path} moves out of the {layer.name} layer to a place where no layer's rules apply"
        yield now.violation(1, was.path, message, [step, ASK_A_PERSON])


def _added_imports(pairing: Pairing, was: Module, now: Module) -> list[Import]:
    """The imports of the code's new file that neither its old file nor the new one had on the base."""
    old_imports = list(was.imports)
    if now.path in pairing.before.files:
        old_imports += pairing.before.module(now.path).imports
    old_names = {_imported_name(known) for known in old_imports}
    return [known for known in now.imports if _imported_name(known) not in old_names]


def _imported_name(known: Import) -> str:
    """What an import brings in, in a form that moves leave alone."""
    return known.name or known.module.rpartition(".")[2]


def _is_forbidden(layer: Layer, module: Module, known: Import) -> bool:
    """Whether the import would break the rules of the layer that the code has left."""
    forbidden_layers = module.project.layout.forbidden_to(layer.name)
    if not forbidden_layers:
        return False
    located = module.project.target_of(module, known)
    if not located:
        return layer.role == Role.DOMAIN and bool(io_package(known.module, module.project.policy.io_packages))
    target, _ = located
    # What moved out along with it is no new dependency.
    may_have_moved_too = target.layer == module.layer and target.role != Role.INFRASTRUCTURE
    return target.layer in forbidden_layers and not may_have_moved_too
