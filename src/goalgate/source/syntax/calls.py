"""What each definition of a module calls, by the names as they are written."""

import ast

from goalgate.core.names import words
from goalgate.source.syntax.nodes import FunctionNode, assigned, definitions_in, dotted, last_name, statements, walk

# Stands for a method that reads or writes the file that a path names.
PATH_METHOD = "<path>"
_OF_PATHS_ALONE = ("read_text", "read_bytes", "write_text", "write_bytes", "iterdir", "rglob", "mkdir", "rmdir")
_OF_PATHS_TOO = ("open", "unlink", "touch", "glob")
_OF_TABLES = ("to_csv", "to_excel", "to_parquet", "read_csv", "read_excel", "read_parquet")
_NAMES_OF_FILES = frozenset(("path", "filename", "filepath", "target", "destination"))
_NAMES_OF_PATHS = frozenset(("path", "file", "dir", "folder", "directory"))


def extract_calls(tree: ast.Module) -> dict[str, tuple[str, ...]]:
    """For each function, method and variable. A method of a local or unnamed value is given as `.name`."""
    found = {name: calls_in(node) for name, node in definitions_in(tree.body) if isinstance(node, FunctionNode)}
    for statement in statements(tree.body):
        for target, value in assigned(statement):
            if isinstance(value, ast.Call):
                found[dotted(target)] = calls_in(value)
    return found


def calls_in(code: ast.AST) -> tuple[str, ...]:
    roots = code.body if isinstance(code, FunctionNode) else [code]
    nodes = [node for root in roots for node in walk(root)]
    local = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in walk(code) if isinstance(node, ast.arg)}
    local -= {"self", "cls", *(name for node in nodes if isinstance(node, ast.Global) for name in node.names)}
    found = []
    for node in nodes:
        if not isinstance(node, ast.Call):
            continue
        name = dotted(node.func)
        if is_path_method(node):
            found.append(f"{PATH_METHOD}.{last_name(node)}")
        elif name and name.partition(".")[0] not in local:
            found.append(name)
        if isinstance(node.func, ast.Attribute):
            found.append(f".{node.func.attr}")
    return tuple(dict.fromkeys(found))


def is_path_method(call: ast.Call) -> bool:
    """Such as `(folder / "prices.json").read_text()`, or pandas's `frame.to_csv(path)`."""
    if last_name(call) in _OF_TABLES:
        return bool(call.args) and _names_a_file(call.args[0])
    if not isinstance(call.func, ast.Attribute) or call.func.attr not in (*_OF_PATHS_ALONE, *_OF_PATHS_TOO):
        return False
    receiver = call.func.value
    if isinstance(receiver, ast.BinOp) or any(last_name(node) == "Path" for node in walk(receiver)):
        return True
    is_named_so = not _NAMES_OF_PATHS.isdisjoint(words(last_name(receiver))[-1:])
    # A port may have such a method too, but is then told which file.
    arguments_of_a_path = 1 if call.func.attr.startswith("write") else 0
    return is_named_so or (call.func.attr in _OF_PATHS_ALONE and len(call.args) == arguments_of_a_path)


def _names_a_file(given: ast.expr) -> bool:
    """And not a buffer, which such a method takes too."""
    is_written_out = isinstance(given, ast.Constant | ast.JoinedStr | ast.BinOp)
    return is_written_out or not _NAMES_OF_FILES.isdisjoint(words(last_name(given))[-1:])
