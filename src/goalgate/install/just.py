"""Adds goalgate's recipes to a justfile."""

import json
import os
import re
from typing import NamedTuple

from goalgate.core.files import read_text
from goalgate.core.git import ancestors
from goalgate.install.plan import Plan, Site
from goalgate.install.search_path import notes_on_search, search_path


class _Recipe(NamedTuple):
    name: str
    parameters: str
    comment: str
    # What goalgate is called with, and the shell code that sets the variables in it.
    arguments: str
    setup: str = ""


_VARIABLE = "goalgate_program"
# Arguments reach the shell as "$@", never as part of its script, so any file name is safe.
_RECIPES = (
    _Recipe("check", "*ARGUMENTS", "Run the static checks", 'check "$@"'),
    _Recipe(
        "validate-edit",
        "FILE *OPTIONS",
        "Judge an edited file",
        'validate-edit "$@" -- "$file"',
        setup='file="$1"; shift; ',
    ),
    _Recipe("status", "*OPTIONS", "Show where the change stands", 'status "$@"'),
    _Recipe("advance", "*OPTIONS", "Move the change forward until a gate blocks it", 'advance "$@"'),
    _Recipe(
        "ci",
        "*ARGUMENTS",
        "Judge the branch as CI would: just ci [BASE] [OPTIONS]",
        'ci --base "$base" "$@"',
        setup='base={{ quote(goalgate_base) }}; case "${1:--}" in -*) ;; *) base="$1"; shift ;; esac; ',
    ),
)
_FALLBACK = """\
set fallback

# A bare `just` does what it does in the folder above
[no-exit-message]
_goalgate-default:
    @{{{{ quote(just_executable()) }}}} --justfile {{{{ quote({parent}) }}}}
"""


def plan(site: Site) -> Plan:
    name = _justfile_in(site.root) or "justfile"
    path = os.path.join(site.root, name)
    text = read_text(site.root, name) or ""
    taken = _names(path, set())
    if _VARIABLE in taken:
        return Plan(path, text, text)
    # just reads only the nearest justfile, unless that one falls back.
    is_new = not os.path.exists(path)
    falls_back = is_new or re.search(r"(?m)^set +fallback\b(?! *:= *false)", text)
    above = _justfiles_above(site.root) if falls_back else []
    for other in above:
        taken |= _names(other, set())
    parts = []
    notes = notes_on_search(site.root)
    if is_new and above:
        parent = os.path.relpath(above[0], site.root).replace(os.sep, "/")
        parts.append(_FALLBACK.format(parent=_quoted(parent)))
        notes.append(f"The recipes of {parent} still run from this folder, though `just --list` here omits them.")
    parts.append(_variables(site))
    for recipe in _RECIPES:
        title = recipe.name
        if title in taken:
            title = f"goalgate-{recipe.name}"
            notes.append(f"The name `{recipe.name}` is taken, so goalgate's recipe is `{title}`.")
        parts.append(_recipe_text(recipe, title))
    return Plan(path, _ending_in_blank_line(text) + "\n".join(parts), text, notes)


def _variables(site: Site) -> str:
    path = search_path(site.root, "$1")
    lookup = f'PATH="{path}"; command -v goalgate || echo goalgate'
    return (
        "# goalgate, from .venv or else from PATH\n"
        f"{_VARIABLE} := quote(shell({_quoted(lookup)}, justfile_directory()))\n"
        f"goalgate_base := {_quoted(site.main_branch)}\n"
    )


def _recipe_text(recipe: _Recipe, title: str) -> str:
    lines = [f"# {recipe.comment}"]
    if "FILE" in recipe.parameters:
        # A file is named from the folder that the user is in.
        lines.append("[no-cd]")
    lines += [
        "[no-exit-message]",
        "[positional-arguments]",
        f"{title} {recipe.parameters}:",
        f"    @{recipe.setup}{{{{ {_VARIABLE} }}}} {recipe.arguments}",
    ]
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _ending_in_blank_line(text: str) -> str:
    while text and not text.endswith("\n\n"):
        text += "\n"
    return text


def _justfile_in(folder: str) -> str | None:
    try:
        return min((name for name in os.listdir(folder) if name.lower() in ("justfile", ".justfile")), default=None)
    except PermissionError:
        return None


def _justfiles_above(root: str) -> list[str]:
    return [os.path.join(folder, name) for folder in ancestors(root)[1:] if (name := _justfile_in(folder))]


def _names(path: str, seen: set[str]) -> set[str]:
    """The recipes, aliases and modules of a justfile and of those that it imports; and our variable, if it is there."""
    path = os.path.realpath(path)
    if path in seen:
        return set()
    seen.add(path)
    text = read_text("", path) or ""
    names = set(re.findall(r"(?m)^@?([\w-]+)(?![\w-])(?![ \t]*:=).*:", text))
    names |= set(re.findall(rf"(?m)^(?:alias +|mod\?? +|(?={_VARIABLE} ))([\w-]+)", text))
    for imported in re.findall(r"""(?m)^import\?? +["'](.+?)["']""", text):
        names |= _names(os.path.join(os.path.dirname(path), os.path.expanduser(imported)), seen)
    return names
