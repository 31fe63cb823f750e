"""Adds goalgate's recipes to a justfile."""

import json
import os
import re

from goalgate.core.files import read_text
from goalgate.core.git import ancestors
from goalgate.install.plan import Plan, Site
from goalgate.install.search_path import notes_on_search, search_path

_VARIABLE = "goalgate_program"
# Arguments reach the shell as "$@", never as part of its script, so any file name is safe.
_RECIPES = (
    ("check", "*ARGUMENTS", "Run the static checks", 'check "$@"'),
    ("validate-edit", "FILE *OPTIONS", "Judge an edited file", 'validate-edit "$@" -- "$file"'),
    ("status", "*OPTIONS", "Show where the change stands", 'status "$@"'),
    ("advance", "*OPTIONS", "Pass every gate that holds", 'advance "$@"'),
    ("ci", "*ARGUMENTS", "Judge the branch as CI would: just ci [BASE] [OPTIONS]", 'ci --base "$base" "$@"'),
)
_FALLING_BACK = """\
set fallback

# A bare `just` does what it does in the folder above
[no-exit-message]
_goalgate-default:
    @{{{{ quote(just_executable()) }}}} --justfile {{{{ quote({parent}) }}}}
"""


def plan(site: Site) -> Plan:
    name = _justfile_in(site.root) or "justfile"
    path, text = os.path.join(site.root, name), read_text(site.root, name) or ""
    taken = _names(path, set())
    if _VARIABLE in taken:
        return Plan(path, text, text)
    # just reads only the nearest justfile, unless that one falls back.
    is_new = not os.path.exists(path)
    above = _justfiles_above(site.root) if is_new or re.search(r"(?m)^set +fallback\b(?! *:= *false)", text) else []
    for other in above:
        taken |= _names(other, set())
    search = search_path(site.root, "$1")
    lookup = json.dumps(f'PATH="{search}"; command -v goalgate || echo goalgate', ensure_ascii=False)
    parts = [
        "# goalgate, from .venv or else from PATH\n"
        f"{_VARIABLE} := quote(shell({lookup}, justfile_directory()))\n"
        f"goalgate_base := {json.dumps(site.main_branch, ensure_ascii=False)}\n"
    ]
    notes = notes_on_search(site.root)
    if is_new and above:
        parent = os.path.relpath(above[0], site.root).replace(os.sep, "/")
        parts.insert(0, _FALLING_BACK.format(parent=json.dumps(parent, ensure_ascii=False)))
        notes.append(f"The recipes of {parent} still run from this folder, though `just --list` here omits them.")
    for recipe, parameters, purpose, arguments in _RECIPES:
        title = f"goalgate-{recipe}" if recipe in taken else recipe
        if title != recipe:
            notes.append(f"The name `{recipe}` is taken, so goalgate's recipe is `{title}`.")
        # A file is named from the folder that the user is in.
        stay = "[no-cd]\n" if "FILE" in parameters else ""
        parts.append(
            f"# {purpose}\n{stay}[no-exit-message]\n[positional-arguments]\n{title} {parameters}:\n"
            f"    @{_preamble(recipe)}{{{{ {_VARIABLE} }}}} {arguments}\n"
        )
    gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    return Plan(path, text + gap + "\n".join(parts), text, notes)


def _justfile_in(folder: str) -> str | None:
    try:
        return min((name for name in os.listdir(folder) if name.lower() in ("justfile", ".justfile")), default=None)
    except PermissionError:
        return None


def _justfiles_above(root: str) -> list[str]:
    return [os.path.join(folder, name) for folder in ancestors(root)[1:] if (name := _justfile_in(folder))]


def _preamble(recipe: str) -> str:
    if recipe == "ci":
        return 'base={{ quote(goalgate_base) }}; case "${1:--}" in -*) ;; *) base="$1"; shift ;; esac; '
    return 'file="$1"; shift; ' if recipe == "validate-edit" else ""


def _names(path: str, seen: set[str]) -> set[str]:
    """The recipes, aliases and modules of a justfile and of those that it imports; and our variable, if it is there."""
    if (path := os.path.realpath(path)) in seen:
        return set()
    seen.add(path)
    text = read_text("", path) or ""
    names = set(re.findall(r"(?m)^@?([\w-]+)(?![\w-])(?![ \t]*:=).*:", text))
    names |= set(re.findall(rf"(?m)^(?:alias +|mod\?? +|(?={_VARIABLE} ))([\w-]+)", text))
    for imported in re.findall(r"""(?m)^import\?? +["'](.+?)["']""", text):
        names |= _names(os.path.join(os.path.dirname(path), os.path.expanduser(imported)), seen)
    return names
