"""The outcome of one fix: new content for some files, or a reason to leave them alone."""

import ast
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import libcst as cst

from goalgate.source.module import Module


class Declined(Exception):
    """The fix cannot be made automatically here; the message says why."""


class Edit(NamedTuple):
    summary: str
    files: Mapping[str, bytes]
    notes: Sequence[str] = ()
    # What each file that is not one of the project's modules held when it was read.
    read: Mapping[str, bytes] = {}


def place(module: Module, node: ast.AST) -> str:
    return f"{module.path}:{getattr(node, 'lineno', 1)}"


def concrete_tree(module: Module) -> cst.Module:
    """A tree that gives back the file byte for byte: its BOM, encoding, line endings and spacing."""
    if module.syntax_problem:
        raise Declined(f"{module.path} does not parse")
    try:
        tree = cst.parse_module(module.source)
    except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError):
        raise Declined(f"{module.path} does not parse") from None
    if tree.bytes != module.source:
        raise Declined(f"{module.path} cannot be rewritten without changing its formatting")
    return tree
