"""What a layer and a declared module are: their names, and what each may import."""

from enum import StrEnum
from typing import NamedTuple


class Role(StrEnum):
    """Checks ask for a layer's role, never for its name."""

    DOMAIN = "domain"
    APPLICATION = "application"
    INFRASTRUCTURE = "infrastructure"
    PRESENTATION = "presentation"
    COMPOSITION = "composition"


# The business logic, which must not depend on the outside world.
INNER_ROLES = (Role.DOMAIN, Role.APPLICATION)

# In `may_use`, this stands for the whole standard library.
STDLIB = "stdlib"


class Layer(NamedTuple):
    name: str
    # None for a layer of the project's own that only has a place in the stack.
    role: Role | None
    # The names of the other layers that it may import; None for any.
    may_import: tuple[str, ...] | None
    # The libraries that it may import; None for any.
    may_use: tuple[str, ...] | None = None


class Boundary(NamedTuple):
    """One entry under `modules`. Each package or file that its pattern matches is a module."""

    pattern: str
    # The parts of such a module that other code may import; None for any.
    public: tuple[str, ...] | None
    # Patterns for the other modules that it may import; None for any.
    may_import: tuple[str, ...] | None


# From the innermost.
STANDARD_LAYERS = (
    Layer("domain", Role.DOMAIN, may_import=()),
    Layer("application", Role.APPLICATION, may_import=("domain",)),
    Layer("infrastructure", Role.INFRASTRUCTURE, may_import=None),
    Layer("presentation", Role.PRESENTATION, may_import=None),
    Layer("composition", Role.COMPOSITION, may_import=None),
)
LAYER_NAMES = tuple(layer.name for layer in STANDARD_LAYERS)


def is_own_stack(layers: tuple[Layer, ...]) -> bool:
    """Whether the config lists them in order, where the standard outer layers may import anything."""
    return all(layer.may_import is not None for layer in layers)
