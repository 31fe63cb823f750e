"""Whether an imported name is still needed, by the file itself or by others that reach it through the file."""

import ast
import re

from goalgate.fixes.other_files import code_using
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import string_of, walk
from goalgate.source.syntax.parsing import parse


def is_used_in(source: bytes, name: str) -> bool:
    """Whether the code uses the name, or a string does that looks like a type."""
    tree = parse(source)
    if not isinstance(tree, ast.Module):
        return False
    nodes = walk(tree)
    if any(ast.unparse(node) == name for node in nodes if isinstance(node, ast.Name | ast.Attribute)):
        return True
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings = [string_of(node) for node in nodes if node not in docstrings]
    as_type = re.compile(rf"(^|[\[|,] *){re.escape(name)}($|[.\[\],]| \|)")
    return any(as_type.search(text) for text in strings if text)


def is_used_elsewhere(module: Module, name: str) -> bool:
    """Whether another file imports the name from this module, or patches it here."""
    if name == "TYPE_CHECKING":
        return False
    project = module.project
    short_name = module.name.rpartition(".")[2]
    if any(short_name.encode() in content for content in code_using(project, name).values()):
        return True
    # `module.name`, or `patch.object(module, "name")`.
    access = re.compile(rf"\b{re.escape(short_name)}(\.|, *['\"]){re.escape(name)}\b".encode())
    for other in project.modules():
        if other is module or name.encode() not in other.source:
            continue
        if access.search(other.source):
            return True
        if any(project.target_of(other, imported) in ((module, name), (module, "*")) for imported in other.imports):
            return True
    return False
