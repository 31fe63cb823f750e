"""Rewrites a scratch copy of a test file so that a project name that is missing fails only the tests that use it.

Otherwise one import of a new name would make every test in the file fail, even those that check nothing.
"""

import ast
from collections.abc import Collection

from goalgate.change.test_runs.splicing import Splice, spliced
from goalgate.source.syntax.parsing import parse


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
            edits.append(Splice(statement.lineno, statement.col_offset, end, statement.end_col_offset or 0, text))
    return spliced(content, edits) if edits else content


def _imports_of_project(statement: ast.stmt, packages: Collection[str]) -> dict[str, str]:
    """One import statement for each name, with the name that it binds."""
    match statement:
        case ast.ImportFrom(level=level, module=module, names=names) if level or _top_level(module or "") in packages:
            origin = "." * level + (module or "")
            return {f"from {origin} import {ast.unparse(name)}": name.asname or name.name for name in names}
        case ast.Import(names=names) if any(_top_level(name.name) in packages for name in names):
            return {f"import {ast.unparse(name)}": name.asname or _top_level(name.name) for name in names}
    return {}


def _top_level(module: str) -> str:
    return module.partition(".")[0]
