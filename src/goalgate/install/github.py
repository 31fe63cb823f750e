"""Adds a GitHub Actions job that runs goalgate's action on every pull request."""

import os
import posixpath
import re
import shlex
import tomllib
from typing import Any

from goalgate.config.yaml_editing import dumped, extended, loaded
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_text
from goalgate.install.origin import Origin, find_origin
from goalgate.install.plan import Plan, Site

_FOLDER, _ACTION = ".github/workflows", ".github/actions/goalgate"
_TOOL_GROUPS = ("dev", "test", "tests", "testing", "lint", "typing")
_HEADER = """\
name: goalgate
on:
  pull_request:
    # A maintainer's label grants a waiver or an approval, for the run that it starts.
    types: [opened, reopened, synchronize, labeled]
permissions:
  contents: read
"""
_PROTECT = "Make the goalgate job a required check, and put .github/ under CODEOWNERS; until then it does not bind."

Step = dict[str, Any]


def plan(site: Site) -> Plan:
    name = f"{_FOLDER}/goalgate.{'yaml' if os.path.exists(f'{site.top}/{_FOLDER}/goalgate.yaml') else 'yml'}"
    path, text = os.path.join(site.top, name), read_text(site.top, name) or ""
    job_id = re.sub(r"[^A-Za-z0-9]+", "-", f"goalgate {site.subfolder}").strip("-")
    workflow = loaded(text, name)
    jobs = workflow.get("jobs")
    if isinstance(jobs, dict) and job_id in jobs:
        if _ACTION not in dumped(jobs[job_id]):
            raise CannotJudge(f"a job named '{job_id}' is there already; rename it, and run this again", name)
        return Plan(path, text, text)
    origin = find_origin(site.source)
    origin = None if origin and origin.is_on_this_machine else origin
    notes = ["Check that the job's install step gives the project all that its tests need.", _PROTECT]
    if origin is None:
        notes.insert(
            0, "Set the repository variables GOALGATE_URL and GOALGATE_COMMIT to goalgate's git URL and commit."
        )
    if workflow and "labeled" not in text:
        notes.insert(0, "Have the workflow run on pull_request, with types [opened, reopened, synchronize, labeled].")
    job = {"runs-on": "ubuntu-latest", "steps": _steps(site, origin)}
    start = text if workflow else text + "\n" * bool(text) + _HEADER
    return Plan(path, extended(start, name, "jobs", {job_id: job}), text, notes)


def _steps(site: Site, origin: Origin | None) -> list[Step]:
    hosted = origin and re.fullmatch(r"(?:\w+://)?(?:git@)?github\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?", origin.url)
    checkout: Step = {"fetch-depth": 0, "persist-credentials": False}
    if origin and hosted:
        folder, fetching, action = site.subfolder, [], f"{hosted[1]}/{_ACTION}@{origin.commit}"
    else:
        # An action from elsewhere must lie in the workspace, so the project goes beside it, not around it.
        checkout["path"] = "project"
        folder = posixpath.normpath(f"project/{site.subfolder}")
        fetching, action = [_fetching(origin)], f"./goalgate/{_ACTION}"
    place = {} if folder == "." else {"working-directory": folder}
    return [
        {"uses": "actions/checkout@v5", "with": checkout},
        {"uses": "actions/setup-python@v6", "with": {"python-version": _python_version(site.root)}},
        {"name": "Install the project and its tools", **place, "run": _install_script(site.root)},
        *fetching,
        {"uses": action, **({"with": dict(place)} if place else {})},
    ]


def _fetching(origin: Origin | None) -> Step:
    url, commit = origin or ("${{ vars.GOALGATE_URL }}", "${{ vars.GOALGATE_COMMIT }}")
    return {
        "name": "Fetch goalgate",
        "env": {"GOALGATE_URL": url, "GOALGATE_COMMIT": commit},
        "run": 'git clone -- "${GOALGATE_URL:?}" goalgate\ngit -C goalgate switch --detach "${GOALGATE_COMMIT:?}"\n',
    }


def _python_version(root: str) -> str:
    pinned = re.match(r"3\.\d+", read_text(root, ".python-version") or "")
    return pinned[0] if pinned else "3.13"


def _install_script(root: str) -> str:
    """Fills .venv, where goalgate looks for the project's tools."""
    if os.path.exists(os.path.join(root, "uv.lock")):
        return "pipx run uv sync --locked --all-extras --all-groups\n"
    if os.path.exists(os.path.join(root, "poetry.lock")):
        return "POETRY_VIRTUALENVS_IN_PROJECT=true pipx run poetry install --all-extras\n"
    try:
        settings = tomllib.loads(read_text(root, "pyproject.toml") or "")
    except tomllib.TOMLDecodeError as error:
        raise CannotJudge(f"not valid TOML: {error}", "pyproject.toml") from None
    wanted = ["pytest"]
    for name in sorted(os.listdir(root)):
        wanted += ["-r", name] if re.fullmatch(r"[\w-]*requirements[\w.-]*\.txt", name) else []
    if "project" in settings or os.path.exists(os.path.join(root, "setup.py")):
        extras = [name for name in _TOOL_GROUPS if name in settings.get("project", {}).get("optional-dependencies", ())]
        wanted += ["-e", f".[{','.join(extras)}]" if extras else "."]
    groups = [f"--group={name}" for name in _TOOL_GROUPS if name in settings.get("dependency-groups", ())]
    return f"python -m venv --upgrade-deps .venv\n.venv/bin/pip install {shlex.join([*wanted, *groups])}\n"
