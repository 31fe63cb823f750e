"""Finds a workflow by name or path, and reads it with whatever it extends."""

import os
import re
from collections.abc import Iterable

from goalgate.config import schemas
from goalgate.config.policy import Policy, shipped, yaml_files
from goalgate.config.yaml_reader import MAX_BYTES, Located, parse_yaml
from goalgate.core.errors import CannotJudge, unknown
from goalgate.core.files import read_text
from goalgate.net.flattening import flatten
from goalgate.net.model import Workflow

_LONGEST_NAME = 240
_OUR_KEYS = r"""(?m)^(\s*\{\s*)?["']?(goalgate|extends|nets|goals?)["']?\s*:"""


def read_workflow(root: str, name: str, policy: Policy, named_at: tuple[str, int] = ("", 0)) -> Workflow:
    """`named_at` is where the name was written, for the error if there is no such workflow."""
    tried: list[str] = []
    layers = [_find(root, name, [], tried, named_at)]
    while "extends" in layers[-1]:
        child = layers[-1]
        layers.append(_find(root, child["extends"], layers, tried, child.places["extends"]))
    merged = layers.pop()
    while layers:
        merged = _extend(merged, layers.pop())
    _change_goals(merged)
    return flatten(name, merged, policy, tuple(tried))


def workflow_names(root: str) -> list[str]:
    paths = [*yaml_files(shipped(""), "workflows"), *yaml_files(root, "workflows")]
    return list(dict.fromkeys(os.path.splitext(os.path.basename(path))[0] for path in paths))


def _find(root: str, name: str, used: Iterable[Located], tried: list[str], named_at: tuple[str, int]) -> Located:
    if not name.isprintable() or len(name.encode()) > _LONGEST_NAME:
        raise CannotJudge(f"{name[:60]!a} cannot be the name of a workflow", *named_at)
    is_path = name.endswith((".yaml", ".yml"))
    own = [name] if is_path else [f"workflows/{name}.yaml", f"workflows/{name}.yml"]
    tried += own
    taken = {layer.place[0] for layer in used}
    candidates = own if is_path else [*own, os.path.join(shipped("workflows"), f"{name}.yaml")]
    for path in candidates:
        content = None if path in taken else read_text(root, path, MAX_BYTES)
        # Another tool's file may share the name of a shipped workflow.
        if content is not None and (is_path or re.search(_OUR_KEYS, content) or not os.path.exists(candidates[-1])):
            return parse_yaml(content, path, schemas.WORKFLOW)
    if taken.intersection(candidates):
        raise CannotJudge(f"workflow '{name}' extends itself", *named_at)
    raise CannotJudge(unknown("workflow", name, workflow_names(root)), *named_at)


def _extend(parent: Located, child: Located) -> Located:
    _change_goals(parent)
    nets = parent.setdefault("nets", Located())
    for name, net in child.get("nets", {}).items():
        if name in nets:
            goals = nets[name].setdefault("goals", Located())
            for goal, settings in net.pop("goals", {}).items():
                goals.setdefault(goal, settings).merge(settings)
                goals.places.setdefault(goal, settings.place)
            for goal in net.get("without", ()):
                if goals.pop(goal, None) is None:
                    raise net.error("without", unknown("goal", goal, goals))
            nets[name].merge(net)
        elif "without" in net:
            raise net.error("without", unknown("net", name, nets))
        else:
            nets[name], nets.places[name] = net, child["nets"].places[name]
    child.pop("nets", None)
    parent.merge(child)
    parent.place = child.place
    return parent


def _change_goals(file: Located) -> None:
    """Apply the top-level `goals` key, which alters goals wherever their nets are."""
    nets = [net.get("goals", {}) for net in file.get("nets", {}).values()]
    changed = file.pop("goals", Located())
    for name, settings in changed.items():
        if not any(name in goals for goals in nets):
            raise changed.error(name, unknown("goal", name, [goal for goals in nets for goal in goals]))
        for goals in nets:
            if name in goals:
                goals[name].merge(settings)
