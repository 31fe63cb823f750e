"""What a layer is: a name, the role that it plays, and the layers that it may import."""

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


class Layer(NamedTuple):
    name: str
    role: Role
    # The names of the other layers that it may import; None for any.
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
