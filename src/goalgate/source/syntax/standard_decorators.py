"""The standard decorators that neither register what they decorate nor fill in its body or its arguments."""

# Only type checkers read these.
FOR_TYPE_CHECKERS = ("override", "final")
# These change how a function is called, and leave what it does to its body.
OF_FUNCTIONS = (
    "staticmethod",
    "classmethod",
    "abstractmethod",
    "property",
    "cached_property",
    "cache",
    "lru_cache",
    *FOR_TYPE_CHECKERS,
)
# Any other decorator may register what it decorates, which then needs no mention to be in use.
PASSIVE = (
    *OF_FUNCTIONS,
    *("setter", "deleter", "contextmanager", "asynccontextmanager", "deprecated"),
    *("dataclass", "define", "frozen", "runtime_checkable", "total_ordering", "unique"),
)
# For a decorator whose origin is known: how the qualified names of passive ones begin.
PASSIVE_ORIGINS = ("dataclasses.", "typing", "attr", "functools.", "abc.", "builtins.", "contextlib.", "pydantic.")
