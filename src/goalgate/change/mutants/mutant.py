"""A mutant: one small fault at one place in the changed code."""

import ast
from enum import Enum, auto
from typing import NamedTuple

from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.logic.incidental import incidental_nodes
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import walk


class Fault(Enum):
    EMPTIED = auto()
    # Every value that the function returns is altered.
    WRONG_RESULTS = auto()
    ALWAYS_TRUE = auto()
    ALWAYS_FALSE = auto()
    CASE_SKIPPED = auto()
    HANDLER_DROPPED = auto()
    RAISE_DROPPED = auto()
    EFFECT_DROPPED = auto()
    OPERATOR_SWAPPED = auto()
    EDIT_UNDONE = auto()
    # A boundary or a constant is moved by one.
    NUDGED = auto()
    # These two show whether a test looks at how a branch ends.
    OTHER_ERROR = auto()
    OTHER_RESULT = auto()
    # Never tried. It is reached if this machine leaves a condition to its other operands.
    PLATFORM_LETS_THROUGH = auto()


FORCED = (Fault.ALWAYS_TRUE, Fault.ALWAYS_FALSE)
ENDINGS = (Fault.OTHER_ERROR, Fault.OTHER_RESULT)


class Mutant(NamedTuple):
    # Its place in the change's list of mutants, by which it is switched on.
    number: int
    fault: Fault
    module: Module
    # Of the function, class or variable that it is in.
    name: str
    node: ast.AST
    # None for a mutant outside any function's body.
    function: ChangedFunction | None = None
    # What stands in the node's place, for the faults that replace it.
    replacement: ast.expr | ast.stmt | None = None
    # For a forced condition: the `if`, loop or conditional expression that it helps to decide, if any.
    owner: ast.AST | None = None

    @property
    def line(self) -> int:
        node = self.node.pattern if isinstance(self.node, ast.match_case) else self.node
        return getattr(node, "lineno", 1)

    @property
    def code_skipped(self) -> list[ast.AST]:
        """The nodes that it keeps from running, apart from incidental statements."""
        owner = self.owner
        roots: list[ast.AST] = []
        if isinstance(self.node, ast.ExceptHandler | ast.match_case):
            roots += self.node.body
        elif isinstance(owner, ast.If | ast.While | ast.IfExp) and self.node is owner.test:
            branch = owner.body if self.fault is Fault.ALWAYS_FALSE else owner.orelse
            roots += branch if isinstance(branch, list) else [branch]
        incidental = incidental_nodes(self.module)
        return [node for root in roots if root not in incidental for node in walk(root)]
