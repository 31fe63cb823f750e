"""For `no-import-cycles`: whether a cycle between files fails, whichever of them is imported first."""

import ast

from goalgate.source.architecture.links import Link, links_of
from goalgate.source.module import Module
from goalgate.source.project import Project


def is_sure_to_fail(project: Project, steps: list[list[Link]]) -> bool:
    """It is if each file imports the next before it has bound a name that the one before takes from it."""
    for arriving, leaving in zip([steps[-1], *steps], steps, strict=False):
        module = project.module(leaving[0].importer)
        line = _first_line(module, leaving)
        taken = [
            link.name for link in arriving if link.name != "*" and _first_line(project.module(link.importer), [link])
        ]
        if line is None or not any(_is_bound_only_after(module, name, line) for name in taken):
            return False
    return True


def _first_line(module: Module, links: list[Link]) -> int | None:
    """Of those imports that stand under no condition."""
    unconditional = {statement.lineno for statement in module.tree.body if isinstance(statement, ast.ImportFrom)}
    lines = [imported.position[0] for link, imported in links_of(module) if link in links]
    return min(unconditional.intersection(lines), default=None)


def _is_bound_only_after(module: Module, name: str, line: int) -> bool:
    if module.definition("__getattr__") or module.definition("*0"):
        return False
    lines = [getattr(node, "lineno", 0) for node in module.nodes if _binds(node, name)]
    return bool(lines) and min(lines) >= line


def _binds(node: ast.AST, name: str) -> bool:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name == name
        case ast.alias():
            return (node.asname or node.name.partition(".")[0]) == name
        case ast.Name(ctx=ast.Store()):
            return node.id == name
    return False
