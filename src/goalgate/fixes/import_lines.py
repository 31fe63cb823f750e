"""Adds and removes import statements, keeping their order and the blank lines and comments around them."""

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

import libcst as cst
import libcst.matchers as m
from libcst.helpers import get_full_name_for_node

Body = list[cst.BaseStatement]
TYPE_CHECKING_BLOCK = m.If(test=m.Name("TYPE_CHECKING") | m.Attribute(attr=m.Name("TYPE_CHECKING")), orelse=None)
DOCSTRING = m.SimpleStatementLine([m.Expr(m.SimpleString() | m.ConcatenatedString())])
_LINE_WIDTH = 88


class Wanted(NamedTuple):
    # With its leading dots.
    module: str
    name: str = ""
    alias: str = ""

    @property
    def code(self) -> str:
        start = f"from {self.module} import {self.name}" if self.name else f"import {self.module}"
        return f"{start} as {self.alias}" if self.alias else start


def with_import(body: Sequence[cst.BaseStatement], wanted: Wanted, is_ours: Callable[[str], bool]) -> Body:
    """The import goes where isort would put it."""

    def order(known: Wanted) -> tuple[int, bool, int, str]:
        top = known.module.partition(".")[0]
        sections = [top == "__future__", top in sys.stdlib_module_names, top and not is_ours(top), top, True]
        name = known.module.lstrip(".")
        section = next(index for index, holds in enumerate(sections) if holds)
        return section, bool(known.name), len(name) - len(known.module), name.lower()

    lines = list(body)
    end = next((i for i, line in enumerate(lines) if isinstance(line, cst.ClassDef | cst.FunctionDef)), len(lines))
    present = {index: known for index, line in enumerate(lines[:end]) if (known := _first_import(line))}
    for index, known in present.items():
        if wanted.name and known.module == wanted.module and known.name not in ("", "*"):
            return [
                *lines[:index],
                _joined(cst.ensure_type(lines[index], cst.SimpleStatementLine), wanted),
                *lines[index + 1 :],
            ]
    key = order(wanted)
    peers = {index: order(known) for index, known in present.items() if order(known)[0] == key[0]}
    earlier = [index for index in peers or present if order(present[index]) <= key]
    first_line = int(bool(lines) and m.matches(lines[0], DOCSTRING))
    at = earlier[-1] + 1 if earlier else min(peers or present, default=first_line)
    new: cst.BaseStatement = cst.parse_statement(wanted.code)
    if not peers:
        new = spaced(new, int(at > 0))
        lines[at : at + 1] = [spaced(line, 2 if at == end else 1) for line in lines[at : at + 1]]
    elif not earlier:
        new = spaced(new, len(_leading(lines[at])) - len(_unspaced(lines[at])))
        lines[at] = lines[at].with_changes(leading_lines=_unspaced(lines[at]))
    return [*lines[:at], new, *lines[at:]]


def without_import(body: Sequence[cst.BaseStatement], binds: Callable[[cst.ImportAlias], bool]) -> Body:
    kept: Body = []
    left_over: list[cst.EmptyLine] | None = None
    for original in body:
        line = _pruned(original, binds)
        if line is None:
            left_over = [*(left_over or ()), *_leading(original)]
            continue
        if left_over is not None:
            own = _leading(line)
            inherited = left_over if not own or any(empty.comment for empty in left_over) else []
            line = line.with_changes(leading_lines=[*inherited, *own])
            line = line if kept else line.with_changes(leading_lines=_unspaced(line))
        kept.append(line)
        left_over = None
    return kept


def spaced(line: cst.BaseStatement, blanks: int) -> cst.BaseStatement:
    """With at least this many blank lines above it."""
    missing = blanks - (len(_leading(line)) - len(_unspaced(line)))
    return line.with_changes(leading_lines=[*[cst.EmptyLine(indent=False)] * missing, *_leading(line)])


def _pruned(line: cst.BaseStatement, binds: Callable[[cst.ImportAlias], bool]) -> cst.BaseStatement | None:
    if isinstance(line, cst.If) and m.matches(line, TYPE_CHECKING_BLOCK) and isinstance(line.body, cst.IndentedBlock):
        inner = without_import(line.body.body, binds)
        return line.with_deep_changes(line.body, body=inner) if inner else None
    statement = _import_in(line)
    if statement is None or isinstance(statement.names, cst.ImportStar):
        return line
    names = [alias for alias in statement.names if not binds(alias)]
    if not names:
        return None
    if names[-1] is not statement.names[-1] and not m.findall(names[-1], m.Comment()):
        names[-1] = names[-1].with_changes(comma=statement.names[-1].comma)
    return line.with_deep_changes(statement, names=names)


def _joined(line: cst.SimpleStatementLine, wanted: Wanted) -> cst.BaseStatement:
    statement = cst.ensure_type(line.body[0], cst.ImportFrom)
    assert not isinstance(statement.names, cst.ImportStar)
    names = list(statement.names)
    new = cst.ImportAlias(cst.Name(wanted.name), cst.AsName(cst.Name(wanted.alias)) if wanted.alias else None)
    at = sum(_by_kind(alias.evaluated_name) < _by_kind(wanted.name) for alias in names)
    opening = statement.lpar.whitespace_after if statement.lpar else None
    comma = cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))
    if isinstance(opening, cst.ParenthesizedWhitespace):
        comma = cst.Comma(whitespace_after=cst.ParenthesizedWhitespace(indent=True, last_line=opening.last_line))
    if at == len(names):
        # The last comma leads to the closing bracket; a comment on it stays with its name.
        last = names[-1].comma
        ending = last.whitespace_after if isinstance(last, cst.Comma) else None
        if isinstance(ending, cst.ParenthesizedWhitespace) and isinstance(opening, cst.ParenthesizedWhitespace):
            comma = comma.with_deep_changes(comma.whitespace_after, first_line=ending.first_line)
            last = cst.Comma(whitespace_after=ending.with_changes(first_line=cst.TrailingWhitespace()))
        names[-1], new = names[-1].with_changes(comma=comma), new.with_changes(comma=last)
    else:
        new = new.with_changes(comma=comma)
    names.insert(at, new)
    joined = statement.with_changes(names=names)
    if not statement.lpar and len(cst.Module([]).code_for_node(joined)) > _LINE_WIDTH:
        listed = "".join(f"    {a.evaluated_name}{f' as {a.evaluated_alias}' if a.asname else ''},\n" for a in names)
        return line.with_changes(body=cst.parse_statement(f"from {wanted.module} import (\n{listed})").children[:1])
    return line.with_changes(body=[joined])


def _by_kind(name: str) -> tuple[bool, bool, str]:
    """Constants, then classes, then functions."""
    return not (name.isupper() and len(name) > 1), not name[0].isupper(), name.lower()


def _import_in(line: cst.BaseStatement) -> cst.Import | cst.ImportFrom | None:
    only = line.body[0] if isinstance(line, cst.SimpleStatementLine) and len(line.body) == 1 else None
    return only if isinstance(only, cst.Import | cst.ImportFrom) else None


def _first_import(line: cst.BaseStatement) -> Wanted | None:
    statement = _import_in(line)
    if isinstance(statement, cst.ImportFrom):
        name = "*" if isinstance(statement.names, cst.ImportStar) else statement.names[0].evaluated_name
        return Wanted(source_of(statement), name)
    return Wanted(statement.names[0].evaluated_name) if statement else None


def source_of(statement: cst.ImportFrom) -> str:
    return "." * len(statement.relative) + (get_full_name_for_node(statement.module or "") or "")


def _leading(line: cst.BaseStatement) -> list[cst.EmptyLine]:
    return list(getattr(line, "leading_lines", ()))


def _unspaced(line: cst.BaseStatement) -> list[cst.EmptyLine]:
    leading = _leading(line)
    return leading[next((index for index, empty in enumerate(leading) if empty.comment), len(leading)) :]
