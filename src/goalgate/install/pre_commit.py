"""Adds goalgate's hook to a pre-commit config."""

import os
import re
import shlex
from typing import Any

from goalgate.config.yaml_editing import extended, loaded
from goalgate.core.files import read_text
from goalgate.install.origin import Origin, find_origin
from goalgate.install.plan import Plan, Site
from goalgate.install.search_path import notes_on_search, search_path

_FILE = ".pre-commit-config.yaml"
_COMMAND = "goalgate check --staged --gate commit"


def plan(site: Site) -> Plan:
    path = os.path.join(site.top, _FILE)
    text = read_text(site.top, _FILE) or ""
    # Each project of a monorepo has a hook of its own, told apart by name.
    name = "goalgate" if site.subfolder == "." else f"goalgate ({site.subfolder})"
    if name in _installed(loaded(text, _FILE).get("repos")):
        return Plan(path, text, text)
    notes = []
    if origin := find_origin(site.source):
        repository = _remote_repository(site, name, origin)
        if origin.is_on_this_machine:
            notes.append(f"Only this machine has {origin.url}; --from URL names another.")
    else:
        repository = _local_repository(site, name)
        notes.append("The hook runs the goalgate in .venv or on PATH; with --from URL, pre-commit installs its own.")
        notes += notes_on_search(site.root)
    notes.append("Next: run `pre-commit install`.")
    return Plan(path, extended(text, _FILE, "repos", [repository]), text, notes)


def _remote_repository(site: Site, name: str, origin: Origin) -> dict[str, object]:
    hook = {"id": "goalgate"}
    if site.subfolder != ".":
        hook |= {"name": name, "entry": _entry(site, _COMMAND)}
    return {"repo": origin.url, "rev": origin.commit, "hooks": [hook]}


def _local_repository(site: Site, name: str) -> dict[str, object]:
    path = search_path(site.root, "$PWD")
    hook = {
        "id": "goalgate",
        "name": name,
        "entry": _entry(site, f'PATH="{path}" && {_COMMAND}'),
        "language": "system",
        "pass_filenames": False,
        "always_run": True,
    }
    return {"repo": "local", "hooks": [hook]}


def _entry(site: Site, script: str) -> str:
    """pre-commit runs every hook from the top of the repository."""
    if site.subfolder != ".":
        script = f"cd {shlex.quote(site.subfolder)} && {script}"
    return shlex.join(["sh", "-c", script])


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
