"""What a remedy comes to: new content for some files, or a reason to leave them alone."""

import ast
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import libcst as cst

from goalgate.source.module import Module


class Declined(Exception):
    """The remedy is not mechanical here; the message says why."""


class Edit(NamedTuple):
    summary: str
    files: Mapping[str, bytes]
    notes: Sequence[str] = ()
    # What each file that is not one of the project's modules held when it was read.
    read: Mapping[str, bytes] = {}


def place(module: Module, node: ast.AST) -> str:
    return f"{module.path}:{getattr(node, 'lineno', 1)}"


def concrete_tree(module: Module) -> cst.Module:
    """A tree that gives back the file byte for byte: its BOM, coding, line endings and spacing."""
    try:
        tree = None if module.syntax_problem else cst.parse_module(module.source)
    except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError):
        tree = None
    if tree is None:
        raise Declined(f"{module.path} does not parse")
    if tree.bytes != module.source:
        raise Declined(f"{module.path} cannot be rewritten without changing its formatting")
    return tree
