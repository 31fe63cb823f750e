"""Rewrites a scratch copy of a test file so that a project name that is missing fails only the tests that use it.

Otherwise one import of a new name would make every test in the file look red, the hollow ones too.
"""

import ast
from collections.abc import Collection
from io import BytesIO
from tokenize import detect_encoding

from goalgate.source.syntax.parsing import parse, source_lines


def with_optional_imports(content: bytes, packages: Collection[str]) -> bytes:
    tree = parse(content)
    if not isinstance(tree, ast.Module):
        return content
    edits = []
    for statement in tree.body:
        if imports := _imports_of_project(statement, packages):
            # Every line keeps its number, so that a failure points into the real file.
            end = statement.end_lineno or statement.lineno
            call = f"__import__('goalgate_probe').import_what_exists(globals(), {imports!a}"
            text = call + "\n" * (end - statement.lineno) + ")"
            edits.append(((statement.lineno, statement.col_offset), (end, statement.end_col_offset or 0), text))
    return spliced(content, edits) if edits else content


def _imports_of_project(statement: ast.stmt, packages: Collection[str]) -> dict[str, str]:
    """One import statement for each name, with the name that it binds."""
    if isinstance(statement, ast.ImportFrom):
        if statement.level or (statement.module or "").partition(".")[0] in packages:
            origin = "." * statement.level + (statement.module or "")
            return {f"from {origin} import {ast.unparse(name)}": name.asname or name.name for name in statement.names}
    elif isinstance(statement, ast.Import):
        tops = [name.name.partition(".")[0] for name in statement.names]
        if any(top in packages for top in tops):
            pairs = zip(statement.names, tops, strict=True)
            return {f"import {ast.unparse(name)}": name.asname or top for name, top in pairs}
    return {}


Position = tuple[int, int]


def spliced(content: bytes, edits: list[tuple[Position, Position, str]]) -> bytes:
    """Replace spans, given as `ast` gives positions: lines from 1, and columns in bytes of UTF-8."""
    lines = [line.encode() + b"\n" for line in source_lines(content)]
    for (first, start), (last, end), text in sorted(edits, reverse=True):
        lines[first - 1 : last] = [lines[first - 1][:start] + text.encode() + lines[last - 1][end:]]
    return b"".join(lines).decode().encode(detect_encoding(BytesIO(content).readline)[0])
