"""Something that a doc says of the code, and that is not so."""

from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    # A dotted name, a path or a member that is plainly this project's, and does not exist.
    MISSING = auto()
    # A name with nothing to say whose it is. It counts only if the change removes it.
    BARE_NAME = auto()
    SIGNATURE = auto()


class Mismatch(NamedTuple):
    kind: Kind
    line: int
    name: str
    problem: str
    # The real thing that the doc may mean.
    nearest: str | None = None
    # The doc may not be describing the code as it is, so this is only a warning.
    is_doubtful: bool = False
