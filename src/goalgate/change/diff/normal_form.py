"""Syntax trees without the parts that do not matter, so that two versions of some code can be compared."""

import ast
from functools import lru_cache

# Annotations, and what only records how the code is written.
_IGNORED_FIELDS = frozenset(("annotation", "returns", "type_comment", "kind", "ctx"))


def fields_that_matter(node: ast.AST, without: str = "") -> list[tuple[str, object]]:
    """The names and values of a node's fields, leaving out the ignored ones and the one named by `without`."""
    return [
        (field, getattr(node, field, None))
        for field in node._fields
        if field not in _IGNORED_FIELDS and field != without
    ]


@lru_cache(4096)
def normalised_text(node: ast.AST, constants: bool = True) -> str:
    """A tree as text, without its layout, docstrings, annotations and own name; optionally without its constants."""
    parts = []
    waiting: list[object] = [node]
    while waiting:
        current = waiting.pop()
        match current:
            case ast.Expr(value=ast.Constant()):
                pass
            case ast.Constant() if not constants:
                parts.append("constant")
            case ast.AST():
                parts.append(type(current).__name__)
                fields = fields_that_matter(current, without="name" if current is node else "")
                waiting.append(")")
                waiting += [value for _, value in reversed(fields)]
            case list():
                waiting.append("]")
                waiting += reversed(current)
            case _:
                parts.append(ascii(current))
    return " ".join(parts)
