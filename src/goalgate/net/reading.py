"""Finds a workflow by name or path, and reads it with whatever it extends."""

import os
import re
from collections.abc import Iterable
from itertools import chain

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
    # The workflow's file, then the one that it extends, and so on.
    files = [_find(root, name, [], tried, named_at)]
    while "extends" in files[-1]:
        child = files[-1]
        files.append(_find(root, child["extends"], files, tried, child.places["extends"]))
    merged = files.pop()
    for child in reversed(files):
        merged = _extend(merged, child)
    _change_goals(merged)
    return flatten(name, merged, policy, tuple(tried))


def workflow_names(root: str) -> list[str]:
    paths = [*yaml_files(shipped(""), "workflows"), *yaml_files(root, "workflows")]
    return list(dict.fromkeys(os.path.splitext(os.path.basename(path))[0] for path in paths))


def _find(root: str, name: str, used: Iterable[Located], tried: list[str], named_at: tuple[str, int]) -> Located:
    """Adds the project's paths for this name to `tried`.

    The files in `used` are skipped, so that a project's workflow can extend the shipped one of the same name.
    """
    if not name.isprintable() or len(name.encode()) > _LONGEST_NAME:
        raise CannotJudge(f"{name[:60]!a} cannot be the name of a workflow", *named_at)
    if name.endswith((".yaml", ".yml")):
        own_paths = [name]
        shipped_paths = []
    else:
        own_paths = [f"workflows/{name}.yaml", f"workflows/{name}.yml"]
        shipped_paths = [os.path.join(shipped("workflows"), f"{name}.yaml")]
    tried += own_paths
    candidates = own_paths + shipped_paths
    used_paths = {file.path for file in used}
    for path in candidates:
        content = None if path in used_paths else read_text(root, path, MAX_BYTES)
        if content is None:
            continue
        # Another tool's file may share the name of a shipped workflow.
        if re.search(_OUR_KEYS, content) or not any(map(os.path.exists, shipped_paths)):
            return parse_yaml(content, path, schemas.WORKFLOW)
    if used_paths.intersection(candidates):
        raise CannotJudge(f"workflow '{name}' extends itself", *named_at)
    raise CannotJudge(unknown("workflow", name, workflow_names(root)), *named_at)


def _extend(parent: Located, child: Located) -> Located:
    """The parent, changed in place by what the child says."""
    _change_goals(parent)
    nets = parent.setdefault("nets", Located())
    child_nets = child.pop("nets", Located())
    for name, net in child_nets.items():
        if name in nets:
            _extend_net(nets[name], net)
        elif "without" in net:
            raise net.error("without", unknown("net", name, nets))
        else:
            nets[name] = net
            nets.places[name] = child_nets.places[name]
    parent.merge(child)
    parent.place = child.place
    return parent


def _extend_net(parent: Located, child: Located) -> None:
    """Goals are merged one by one; any other key of the child replaces the parent's."""
    goals = parent.setdefault("goals", Located())
    for name, settings in child.pop("goals", {}).items():
        goals.setdefault(name, settings).merge(settings)
        goals.places.setdefault(name, settings.place)
    for name in child.get("without", ()):
        if name not in goals:
            raise child.error("without", unknown("goal", name, goals))
        del goals[name]
    parent.merge(child)


def _change_goals(file: Located) -> None:
    """Apply the top-level `goals` key, which alters goals wherever their nets are."""
    goals_of_nets = [net.get("goals", {}) for net in file.get("nets", {}).values()]
    changes = file.pop("goals", Located())
    for name, settings in changes.items():
        matching = [goals[name] for goals in goals_of_nets if name in goals]
        if not matching:
            raise changes.error(name, unknown("goal", name, list(chain.from_iterable(goals_of_nets))))
        for goal in matching:
            goal.merge(settings)
