"""Adds goalgate's hook to a pre-commit config."""

import os
import re
import shlex
from typing import Any

from goalgate.config.yaml_editing import extended, loaded
from goalgate.core.files import read_text
from goalgate.install.origin import find_origin
from goalgate.install.plan import Plan, Site
from goalgate.install.search_path import notes_on_search, search_path

_FILE = ".pre-commit-config.yaml"
_COMMAND = "goalgate check --staged --gate commit"


def plan(site: Site) -> Plan:
    path, text = os.path.join(site.top, _FILE), read_text(site.top, _FILE) or ""
    # Each project of a monorepo has a hook of its own, told apart by name.
    name = "goalgate" if site.subfolder == "." else f"goalgate ({site.subfolder})"
    if name in _installed(loaded(text, _FILE).get("repos")):
        return Plan(path, text, text)
    enter = "" if site.subfolder == "." else f"cd {shlex.quote(site.subfolder)} && "
    hook: dict[str, object] = {"id": "goalgate"}
    if origin := find_origin(site.source):
        hook |= {"name": name, "entry": shlex.join(["sh", "-c", enter + _COMMAND])} if enter else {}
        repository = {"repo": origin.url, "rev": origin.commit, "hooks": [hook]}
        notes = [f"Only this machine has {origin.url}; --from URL names another."] * origin.is_on_this_machine
    else:
        script = f'{enter}PATH="{search_path(site.root, "$PWD")}" && {_COMMAND}'
        hook |= {"name": name, "entry": shlex.join(["sh", "-c", script]), "language": "system"}
        hook |= {"pass_filenames": False, "always_run": True}
        repository = {"repo": "local", "hooks": [hook]}
        notes = ["The hook runs the goalgate in .venv or on PATH; with --from URL, pre-commit installs its own."]
        notes += notes_on_search(site.root)
    return Plan(path, extended(text, _FILE, "repos", [repository]), text, [*notes, "Next: run `pre-commit install`."])


def _installed(repositories: Any) -> list[str]:
    names = []
    for repository in _mappings(repositories):
        for hook in _mappings(repository.get("hooks")):
            if hook.get("id") == "goalgate":
                name = str(hook.get("name"))
                names.append(name if re.fullmatch(r"goalgate \(.+\)", name) else "goalgate")
    return names


def _mappings(items: Any) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
