"""The JSON Schemas of goalgate's YAML. The reader validates with them, and editors complete from them."""

from collections.abc import Mapping
from typing import Any

from goalgate.config.layers import LAYER_NAMES

Schema = Mapping[str, Any]

ANYTHING: Schema = {}
_TEXT: Schema = {"type": "string"}


def text(description: str = "") -> Schema:
    return {"type": "string", "description": description}


def texts(description: str = "", item: Schema = _TEXT) -> Schema:
    """A list, for which one bare item may stand."""
    return {"anyOf": [{"type": "array", "items": item}, item], "description": description}


def number(description: str) -> Schema:
    return {"type": "integer", "minimum": 1, "description": description}


def flag(description: str) -> Schema:
    return {"type": "boolean", "description": description}


def choice(description: str, *values: str) -> Schema:
    return {"type": "string", "enum": list(values), "description": description}


def record(description: str = "", required: tuple[str, ...] = (), /, **properties: Schema) -> Schema:
    return {
        "type": "object",
        "description": description,
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def table(description: str, value: Schema) -> Schema:
    return {"type": "object", "description": description, "additionalProperties": value}


SEVERITY = choice("Errors block, warnings do not, and a check that is off does not run.", "error", "warning", "off")
_VERSION = {"type": "integer", "enum": [1], "description": "The version of this file's format."}


def check_options(options: Mapping[str, Schema]) -> Schema:
    return record(severity=SEVERITY, **options)


def config(checks: Schema) -> Schema:
    return record(
        "goalgate.yaml",
        goalgate=_VERSION,
        source_roots=texts("Folders that hold top-level packages."),
        layers=record(
            "Dotted patterns by layer. `*` is one segment; the most specific pattern wins.",
            **dict.fromkeys(LAYER_NAMES, texts()),
        ),
        detect_layers=flag("Give a layer, by its name, to any package that `layers` does not cover."),
        exclude=texts("Paths that no check reads, written as in .gitignore."),
        io_packages=texts("Packages to treat as I/O libraries, besides the built-in list."),
        docs=texts("The Markdown files that docs-match-code reads, written as in .gitignore."),
        workflow=text("A shipped workflow, one in workflows/, or a path."),
        python=text("The interpreter that runs pytest, mypy, ruff and black."),
        timeout=number("Seconds that one run of a tool may take."),
        checks=checks,
    )


_PLACE = record(layers=texts(item=choice("", *LAYER_NAMES, "tests")), paths=texts("Written as in .gitignore."))
_USES = record(
    imports=texts("Modules; a name covers everything below it."),
    calls=texts("Qualified names of functions or classes, with * as a wildcard."),
    literals=texts("Regular expressions, searched for in string literals."),
)
RULE = record(
    "A check of your own.",
    reason=text("Why the rule exists; shown with each violation."),
    remediation=texts("The steps that fix a violation."),
    severity=SEVERITY,
    forbid=_USES,
    confine=_USES,
    require=record(
        classes=text("Which classes must comply, by name, with * as a wildcard."),
        extending=text("Only classes that extend this one must comply."),
        name=text("The pattern that their names must match, with * as a wildcard."),
        base=text("The qualified name of a class that they must extend."),
    ),
    to=_PLACE,
    run=text("A shell command. Its exit status, or the JSON that it prints, is the verdict."),
    reads=texts("The files on which a command's verdict or an approval depends; all, by default."),
    timeout=number("Seconds that the command may take."),
    plugin=text("The name of an entry point in the group goalgate.checks."),
    options=table("What the plugin is given as its options.", ANYTHING),
    all=texts("Checks that must all hold."),
    any=texts("Checks of which one must hold."),
    **{"in": _PLACE, "not": text("A check that must not hold.")},
)
GATES = record(
    "A file in gates/",
    goalgate=_VERSION,
    gates=table(
        "Gates by id. The id of a shipped gate adds to that gate.",
        record(title=text(), checks=texts("Checks that must hold."), gates=texts("Gates that must hold.")),
    ),
    rules=table("Checks of your own, by id.", RULE),
)

_GOAL_KEYS = record(
    about=text("What holds when the goal is met; agents are told this."),
    net=text("The sub-net that makes this a composite goal."),
    opaque=flag("Report the sub-net's tokens as one state."),
    gate=text("A gate that must hold as well, before the goal is met."),
    run=text("A shell command that must pass as well."),
    approval=flag("A person must approve the goal."),
    reads=texts("The files on which `run` or the approval depends."),
    terminal=choice("The goal ends its net.", "success", "failure"),
    budget=number("Retries before a person must step in."),
    edit=texts("What may be edited while this goal is worked on: spec, docs, tests, structure, source, or paths."),
    checks=table("Check options that apply while this goal is worked on.", table("", ANYTHING)),
)
_GOAL = {**_GOAL_KEYS, "default": {}}
_CONDITION = {
    "anyOf": [
        text("A built-in condition."),
        record(changed=texts("The change touches one of these paths."), unchanged=texts("It touches none of these.")),
    ]
}
_TRANSITION = record(
    "",
    ("to",),
    to={"anyOf": [*texts()["anyOf"], table("A fork: the gate into each goal.", text())]},
    gate=text("The gate that must hold."),
    when=_CONDITION,
    **{"from": texts("Goals that must all hold a token; the start of the net, if left out.")},
)
WORKFLOW = record(
    "A file in workflows/",
    goalgate=_VERSION,
    extends=text("A workflow to start from."),
    goal=text("The name of the root goal."),
    about=text(),
    net=text("The net of the root goal; `main`, by default."),
    budget=number("Retries for each goal that sets none."),
    new_behaviour=flag("Whether a change begun with `start` is taken to intend new behaviour."),
    spec=table("The sections of the spec, each with its prompt.", text()),
    goals=table("Changes to goals of the extended workflow.", _GOAL),
    nets=table(
        "Nets by name.",
        record(
            goals=table("Goals by name.", _GOAL),
            without=texts("Goals of the extended net to leave out."),
            transitions={"type": "array", "items": _TRANSITION},
        ),
    ),
)

BASELINE = record(
    "goalgate-baseline.yaml",
    ("version",),
    version=_VERSION,
    violations=table("By path, check and symbol.", table("", table("", number("How many there are.")))),
)
