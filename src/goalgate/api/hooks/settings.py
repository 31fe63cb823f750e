"""Picks out an agent's edits to settings files, for `policy.py` to judge. Most edits are to none."""

import os
from collections.abc import Sequence

from goalgate.agents.edits import on_disk
from goalgate.agents.events import Edit
from goalgate.api.session import Session
from goalgate.config.policy import CONFIG_FILE, folders_above
from goalgate.config.policy_paths import is_caller, is_policy_file
from goalgate.config.tool_settings import leaves_tools_alone
from goalgate.core.violation import Violation


def loosened_settings(home: Session, edits: Sequence[Edit]) -> list[Violation]:
    found = []
    by_project: dict[str, tuple[Session, dict[str, bytes | None]]] = {}
    for edit in edits:
        old, new = _text(on_disk(edit.path)), _text(edit.content)
        if old == new or leaves_tools_alone(edit.path, old, new):
            continue
        # Through a link, any name may lead to a settings file.
        for place in dict.fromkeys((edit.path, os.path.realpath(edit.path))):
            session = _project_of(place, home)
            if session is None:
                found += _in_users_own_settings(place, old, new)
                continue
            path = _path_in(session, place)
            if is_policy_file(path, session.config_file):
                _, files = by_project.setdefault(session.root, (session, {}))
                files[path] = edit.content
    for session, files in by_project.values():
        from goalgate.api.hooks.policy import loosened_by_edit

        found += loosened_by_edit(session, files)
    return found


def _text(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", "replace")


def _project_of(path: str, home: Session) -> Session | None:
    """The nearest project with a config, else the agent's own if the file is in its repository."""
    nearest = home.around(path)
    if nearest.root != home.root and os.path.lexists(os.path.join(nearest.root, CONFIG_FILE)):
        return nearest
    above = folders_above(home.root)
    top = os.path.normpath(os.path.join(home.root, above[-1] if above else ""))
    return home if _is_under(top, path) else None


def _is_under(folder: str, path: str) -> bool:
    return (os.path.realpath(os.path.dirname(path)) + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def _path_in(session: Session, path: str) -> str:
    resolved = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    return os.path.relpath(resolved, session.root).replace(os.sep, "/")


def _in_users_own_settings(path: str, old: str, new: str) -> list[Violation]:
    """An agent's settings in the home folder can turn off a project's hooks too."""
    name = "/".join(path.split(os.sep)[-2:])
    if not name.startswith(".") or not is_caller(name):
        return []
    from goalgate.checks.policy.callers import loosened_calls

    steps = ("Leave the hooks as they are.",)
    problems = loosened_calls({name: (old, new)})
    return [Violation(path, 1, 1, line, message, steps, check="policy-not-weakened") for _, line, message in problems]
