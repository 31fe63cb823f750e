"""Settings that were meant for goalgate, in a file or a place that it does not read."""

import os
import re

from goalgate.config.policy import BASELINE_FILE, CONFIG_FILE
from goalgate.core.errors import CannotJudge
from goalgate.core.files import STATE_FOLDER, read_bytes

_EXTENSION = r"(\.(ya?ml|toml|json|ini|cfg|conf))"
_LIKE_CONFIG = rf"(?i)[._]?goal[-_]?gates?(rc{_EXTENSION}?|([-_.]config)?{_EXTENSION}+(\.txt)?)"
_LIKE_BASELINE = rf"(?i)\.?goal[-_]?gate[-_.]baseline{_EXTENSION}"
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini")
_SECTION = rb"(?im)^[ \t]*\[+ *(tool[.:])?[\"']?goal[-_]?gate[\"']? *[].]"
_GATES_CONTENT = rb"(?m)^goalgate *:|^(gates|rules) *:(?s:.*)\b(forbid|confine|checks) *:"
_LIKELY_FOLDERS = (".config", ".github", STATE_FOLDER)


def refuse_stray_config(root: str, config_file: str) -> None:
    """Passing while the user's settings go unread would be a wrong pass."""
    names = _names_in(root)
    _refuse_sections_in_shared_files(root)
    _refuse_stray_gates(root, names)
    if BASELINE_FILE not in names:
        _refuse_alike(names, _LIKE_BASELINE, BASELINE_FILE)
    if config_file == CONFIG_FILE and CONFIG_FILE not in names:
        _refuse_alike(names, _LIKE_CONFIG, CONFIG_FILE)
        for folder in _LIKELY_FOLDERS:
            inside = _names_in(os.path.join(root, folder))
            if folder == STATE_FOLDER:
                _refuse_alike(inside, r"config\.(ya?ml|toml)", CONFIG_FILE, folder)
            _refuse_alike(inside, _LIKE_CONFIG, CONFIG_FILE, folder)


def _names_in(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []


def _refuse_sections_in_shared_files(root: str) -> None:
    for name in _SHARED_FILES:
        content = read_bytes(os.path.join(root, name)) or b""
        if b"goal" in content.lower() and (section := re.search(_SECTION, content)):
            line = content.count(b"\n", 0, section.start()) + 1
            raise CannotJudge(f"goalgate does not read this section; move its settings to {CONFIG_FILE}", name, line)


def _refuse_stray_gates(root: str, names: list[str]) -> None:
    for path in sorted(_misplaced_yaml_files(root, names)):
        if re.search(_GATES_CONTENT, read_bytes(f"{root}/{path}") or b""):
            raise CannotJudge("goalgate does not read it; move this file directly into gates/", path)


def _misplaced_yaml_files(root: str, names: list[str]) -> list[str]:
    """Files such as `gates.yaml` at the root, and the YAML in `gate/` or in a subfolder of `gates/`."""
    paths = [name for name in names if re.fullmatch(r"(gates?|rules?)\.ya?ml", name)]
    for top in {"gates", "gate"}.intersection(names):
        for inner, _, files in os.walk(os.path.join(root, top)):
            folder = os.path.relpath(inner, root).replace(os.sep, "/")
            if folder != "gates":
                paths += [f"{folder}/{name}" for name in files if name.endswith((".yaml", ".yml"))]
    return paths


def _refuse_alike(names: list[str], pattern: str, wanted: str, folder: str = "") -> None:
    for name in sorted(names):
        lowered = name.lower()
        # Most projects have no such name, and so never pay for compiling the pattern.
        may_match = "goal" in lowered or lowered.startswith("config.")
        if may_match and re.fullmatch(pattern, name):
            advice = f"rename this file to {wanted}, at the project's root"
            raise CannotJudge(f"goalgate does not read it; {advice}", f"{folder}/{name}".lstrip("/"))
