"""The JSON Schemas of goalgate's YAML. The reader validates with them, and editors complete from them."""

from collections.abc import Mapping
from typing import Any

from goalgate.config.layers import LAYER_NAMES

Schema = Mapping[str, Any]

ANYTHING: Schema = {}
MORE_IS_STRICTER = "Taking from this loosens the policy."
_TEXT: Schema = {"type": "string"}


def text(description: str = "") -> Schema:
    return {"type": "string", "description": description}


def texts(description: str = "", item: Schema = _TEXT) -> Schema:
    """A list, or a single item without brackets."""
    return {"anyOf": [{"type": "array", "items": item}, item], "description": description}


def targets(description: str) -> Schema:
    """A check's list of what to judge, where most name what to let through."""
    return {**texts(description), "$comment": MORE_IS_STRICTER}


def switch(description: str) -> Schema:
    """A check's flag that makes it judge more."""
    return {**flag(description), "$comment": MORE_IS_STRICTER}


def number(description: str) -> Schema:
    return {"type": "integer", "minimum": 1, "description": description}


def flag(description: str) -> Schema:
    return {"type": "boolean", "description": description}


def choice(description: str, *values: str) -> Schema:
    return {"type": "string", "enum": list(values), "description": description}


def record(description: str = "", required: tuple[str, ...] = (), /, **properties: Schema) -> Schema:
    """A mapping with fixed keys."""
    return {
        "type": "object",
        "description": description,
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def table(description: str, value: Schema) -> Schema:
    """A mapping whose keys the user chooses."""
    return {"type": "object", "description": description, "additionalProperties": value}


SEVERITY = choice("Errors block, warnings do not, and a check that is off does not run.", "error", "warning", "off")
_VERSION = {"type": "integer", "enum": [1], "description": "The version of this file's format."}


_PATTERNS = texts("Dotted patterns. `*` matches one part of a name; the most specific pattern wins.")
_MAY_USE = texts("The only libraries that the layer may import, by import name. `stdlib` is Python's own.")


def _layer(**keys: Schema) -> Schema:
    return {"anyOf": [*_PATTERNS["anyOf"], record("", ("modules",), modules=_PATTERNS, may_use=_MAY_USE, **keys)]}


_ROLE = choice("Turns on the checks for a layer of this kind.", *LAYER_NAMES)
_LAYERS = {
    "description": "The five standard layers by name; or the project's own, as a list from the outermost.",
    "anyOf": [
        {
            **record(**dict.fromkeys(LAYER_NAMES, _layer())),
            "$comment": "For layers with names of your own, write a list, outermost first: `- api: [shop.api]`",
        },
        {"type": "array", "items": table("One layer, by its name. It may import those below it.", _layer(role=_ROLE))},
    ],
}
_MODULES = table(
    "Modules with boundaries, by dotted pattern. Each match is one module.",
    {
        **record(
            public=texts("All that other code may import of the module: its submodules, or names in its __init__.py."),
            may_import=texts("The only other modules that it may import. [] makes it independent."),
        ),
        "default": {},
    },
)


def type_checking(default: str) -> Schema:
    return {
        **choice(f"Imports under TYPE_CHECKING; {default} by default.", "forbid", "warn", "allow"),
        "default": default,
    }


def check_options(options: Mapping[str, Schema]) -> Schema:
    return record(severity=SEVERITY, **options)


def config(checks: Schema) -> Schema:
    return record(
        "goalgate.yaml",
        goalgate=_VERSION,
        source_roots=texts("Folders that hold top-level packages."),
        layers=_LAYERS,
        require_layer=flag("Every production module must be in some layer."),
        modules=_MODULES,
        detect_layers=flag("For a package that `layers` does not cover, work out its layer from its name."),
        exclude=texts("Paths that no check reads, written as in .gitignore."),
        io_packages=texts("Packages to treat as I/O libraries, besides the built-in list."),
        docs=texts("The Markdown files that docs-match-code reads, written as in .gitignore."),
        workflow=text("The name of a built-in workflow or of one in workflows/, or the path of a workflow file."),
        python=text("The interpreter that runs pytest, mypy, ruff and black."),
        timeout=number("Seconds that one run of a tool may take."),
        pytest_args=texts("Arguments for every run of pytest, one to an item, such as the folders and markers to run."),
        checks=checks,
    )


_PLACE = record(layers=texts("Names of layers, or `tests`."), paths=texts("Written as in .gitignore."))
_USES = record(
    imports=texts("Module names. A package's name covers its submodules too."),
    calls=texts("Qualified names of functions or classes, with * as a wildcard."),
    literals=texts("Regular expressions, searched for in string literals."),
)
RULE = record(
    "A check of your own.",
    reason=text("Why the rule exists; shown with each violation."),
    remediation=texts("The steps that fix a violation."),
    severity=SEVERITY,
    type_checking=type_checking("forbid"),
    forbid=_USES,
    confine=_USES,
    require=record(
        classes=text("Which classes must comply, by name, with * as a wildcard."),
        extending=text("Only classes that extend this one must comply."),
        name=text("The pattern that their names must match, with * as a wildcard."),
        base=text("The qualified name of a class that they must extend."),
    ),
    to=_PLACE,
    run=text("A shell command. Its exit status, or the JSON that it prints, says whether the rule passes."),
    reads=texts("The files that the command's result depends on. By default, all files."),
    timeout=number("Seconds that the command may take."),
    plugin=text("The name of an entry point in the group goalgate.checks."),
    options=table("Options to pass to the plugin.", ANYTHING),
    all=texts("Checks that must all pass."),
    any=texts("Checks of which at least one must pass."),
    **{"in": _PLACE, "not": text("A check that must fail.")},
)
GATES = record(
    "A file in gates/",
    goalgate=_VERSION,
    gates=table(
        "Gates by id. Using the id of a built-in gate adds to that gate.",
        record(title=text(), checks=texts("Checks that must pass."), gates=texts("Other gates that must pass.")),
    ),
    rules=table("Checks of your own, by id.", RULE),
)

_GOAL_KEYS = record(
    about=text("What is true once the goal is reached. Coding agents are shown this."),
    net=text("The name of an entry in `nets`, whose goals are the steps of this one."),
    opaque=flag("When reporting progress, show only this goal, and not the goals inside it."),
    gate=text("A gate that must also pass before the goal is reached."),
    run=text("A shell command that must also succeed before the goal is reached."),
    approval=flag("A person must approve the goal."),
    reads=texts("The files that `run` or the approval depends on."),
    terminal=choice(
        "Makes this a final goal of its net, which then ends in success or in failure.", "success", "failure"
    ),
    budget=number("How many retries are allowed before a person must step in."),
    edit=texts("What may be edited while this goal is worked on: spec, docs, tests, structure, source, or paths."),
    checks=table("Check options that apply while this goal is worked on.", table("", ANYTHING)),
)
# The default lets a goal be written with no value, as `NAME:`.
_GOAL = {**_GOAL_KEYS, "default": {}}
_CONDITION = {
    "anyOf": [
        text("A built-in condition: no-behaviour-change, refactor, fix or nothing-to-wire."),
        record(
            changed=texts("The change touches one of these paths."),
            unchanged=texts("The change touches none of these paths."),
        ),
    ]
}
_TRANSITION = record(
    "",
    ("to",),
    to={
        "anyOf": [
            *texts()["anyOf"],
            table("Goals to work on side by side, each with the gate that must pass to reach it.", text()),
        ]
    },
    gate=text("The gate that must pass for the change to move on."),
    when=_CONDITION,
    **{"from": texts("The goals that must all be reached first. Leave it out for the first step of the net.")},
)
WORKFLOW = record(
    "A file in workflows/",
    goalgate=_VERSION,
    extends=text("A workflow to start from."),
    goal=text("The name of the overall goal."),
    about=text(),
    net=text("The entry in `nets` that leads to the overall goal. By default, `main`."),
    budget=number("How many retries are allowed for a goal that has no `budget` of its own."),
    new_behaviour=flag("Whether a change begun with `goalgate start` is expected to add behaviour."),
    spec=table("The sections of the spec, each with its prompt.", text()),
    goals=table("Changes to the goals of the workflow that this one extends.", _GOAL),
    nets=table(
        "Nets by name. A net is a set of goals, with the transitions that lead from one to the next.",
        record(
            goals=table("Goals by name.", _GOAL),
            without=texts("Goals to leave out of the net that this one extends."),
            transitions={"type": "array", "items": _TRANSITION},
        ),
    ),
)

BASELINE = record(
    "goalgate-baseline.yaml",
    ("version",),
    version=_VERSION,
    violations=table(
        "Known violations, by path, check and symbol.", table("", table("", number("How many there are.")))
    ),
)
