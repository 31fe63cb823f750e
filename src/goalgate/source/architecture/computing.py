"""Code that only computes, so that a test needs nothing to run it."""

from goalgate.source.architecture.effects import effect_of_class, names_called_by
from goalgate.source.semantics.hierarchy import external_bases, methods, parameters, per_class
from goalgate.source.semantics.symbols import Class, External, resolve

_COMPUTING = frozenset(
    (
        *("builtins", "base64", "bisect", "calendar", "collections", "copy", "csv", "dataclasses", "datetime"),
        *("decimal", "difflib", "enum", "fnmatch", "fractions", "functools", "hashlib", "heapq", "html", "io"),
        *("itertools", "json", "math", "operator", "re", "shlex", "statistics", "string", "struct", "textwrap"),
        *("tomllib", "typing", "unicodedata", "zoneinfo"),
    )
)
_BUILT_IN_IO = ("builtins.open", "builtins.print", "builtins.input")
_ALSO_HARMLESS = ("abc.", "logging.", "urllib.parse.")
_CLOCKS = (".now", ".utcnow", ".today")


def is_computing(name: str) -> bool:
    """Of a dotted name from outside the project."""
    return name not in _BUILT_IN_IO and name.partition(".")[0] in _COMPUTING


@per_class
def only_computes(subject: Class) -> bool:
    """Whether it is plain that it needs nothing from outside: it is given only values, and calls no library."""
    constructor = methods(subject).get("__init__")
    if effect_of_class(subject) or (constructor and not all(each.annotation for each in constructor.facts.parameters)):
        return False
    taken = [kind for _, types in parameters(subject) for kind in types]
    callees = [resolve(each.module, name) for each in methods(subject).values() for name in names_called_by(each)]
    outside = [kind for kind in (*external_bases(subject), *taken, *callees) if isinstance(kind, External)]
    return not any(isinstance(kind, Class) for kind in taken) and all(map(_is_harmless, outside))


def _is_harmless(name: str) -> bool:
    return name.startswith(_ALSO_HARMLESS) or (is_computing(name) and not name.endswith(_CLOCKS))
