"""Adds and removes import statements, keeping their order and the blank lines and comments around them."""

import sys
from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

import libcst as cst
import libcst.matchers as m
from libcst.helpers import get_full_name_for_node

Body = list[cst.BaseStatement]
TYPE_CHECKING_BLOCK = m.If(test=m.Name("TYPE_CHECKING") | m.Attribute(attr=m.Name("TYPE_CHECKING")), orelse=None)
_DOCSTRING = m.SimpleStatementLine([m.Expr(m.SimpleString() | m.ConcatenatedString())])
_LINE_WIDTH = 88


class ImportLine(NamedTuple):
    # With its leading dots.
    module: str
    name: str = ""
    alias: str = ""

    @property
    def code(self) -> str:
        start = f"from {self.module} import {self.name}" if self.name else f"import {self.module}"
        return f"{start} as {self.alias}" if self.alias else start


class _Section(IntEnum):
    FUTURE = auto()
    STANDARD_LIBRARY = auto()
    THIRD_PARTY = auto()
    FIRST_PARTY = auto()
    RELATIVE = auto()


class _SortKey(NamedTuple):
    section: _Section
    is_from_import: bool
    # Negative, since more dots sort first.
    level: int
    module: str


def with_import(body: Sequence[cst.BaseStatement], new: ImportLine, is_first_party: Callable[[str], bool]) -> Body:
    """The import goes where isort would put it."""
    lines = list(body)
    existing = _imports_by_position(lines)
    for position, line in existing.items():
        if new.name and line.module == new.module and line.name not in ("", "*"):
            lines[position] = _with_name(cst.ensure_type(lines[position], cst.SimpleStatementLine), new)
            return lines
    keys = {position: _sort_key(line, is_first_party) for position, line in existing.items()}
    new_key = _sort_key(new, is_first_party)
    section = {position: key for position, key in keys.items() if key.section == new_key.section}
    statement = cst.parse_statement(new.code)
    if section:
        _insert_in_section(lines, statement, new_key, section)
    else:
        _insert_as_new_section(lines, statement, new_key, keys)
    return lines


def without_import(body: Sequence[cst.BaseStatement], should_drop: Callable[[cst.ImportAlias], bool]) -> Body:
    kept: Body = []
    # The blank lines and comments above the statements that were just removed; None if none was.
    orphaned: list[cst.EmptyLine] | None = None
    for original in body:
        line = _without_names(original, should_drop)
        if line is None:
            orphaned = [*(orphaned or ()), *_lines_above(original)]
            continue
        if orphaned is not None:
            line = _with_orphaned_lines(line, orphaned)
            if not kept:
                line = _without_blanks_above(line)
        kept.append(line)
        orphaned = None
    return kept


def with_blanks_above(line: cst.BaseStatement, at_least: int) -> cst.BaseStatement:
    missing = [cst.EmptyLine(indent=False) for _ in range(at_least - _count_blanks_above(line))]
    return line.with_changes(leading_lines=[*missing, *_lines_above(line)])


def source_of(statement: cst.ImportFrom) -> str:
    return "." * len(statement.relative) + (get_full_name_for_node(statement.module or "") or "")


def _first_definition(lines: Body) -> int:
    """The position of the first class or function; the end if there is none."""
    for position, line in enumerate(lines):
        if isinstance(line, cst.ClassDef | cst.FunctionDef):
            return position
    return len(lines)


def _imports_by_position(lines: Body) -> dict[int, ImportLine]:
    """The imports above the first definition, each with its first name only."""
    imports = {}
    for position, line in enumerate(lines[: _first_definition(lines)]):
        statement = _import_in(line)
        if isinstance(statement, cst.ImportFrom):
            name = "*" if isinstance(statement.names, cst.ImportStar) else statement.names[0].evaluated_name
            imports[position] = ImportLine(source_of(statement), name)
        elif statement:
            imports[position] = ImportLine(statement.names[0].evaluated_name)
    return imports


def _sort_key(line: ImportLine, is_first_party: Callable[[str], bool]) -> _SortKey:
    package = line.module.partition(".")[0]
    if not package:
        section = _Section.RELATIVE
    elif package == "__future__":
        section = _Section.FUTURE
    elif package in sys.stdlib_module_names:
        section = _Section.STANDARD_LIBRARY
    elif is_first_party(package):
        section = _Section.FIRST_PARTY
    else:
        section = _Section.THIRD_PARTY
    module = line.module.lstrip(".")
    dots = len(line.module) - len(module)
    return _SortKey(section, bool(line.name), -dots, module.lower())


def _insert_in_section(lines: Body, new: cst.BaseStatement, new_key: _SortKey, section: dict[int, _SortKey]) -> None:
    earlier = [position for position, key in section.items() if key <= new_key]
    if earlier:
        lines.insert(earlier[-1] + 1, new)
        return
    # It opens the section, so the blank lines above the section move to it.
    position = min(section)
    new = with_blanks_above(new, _count_blanks_above(lines[position]))
    lines[position] = _without_blanks_above(lines[position])
    lines.insert(position, new)


def _insert_as_new_section(lines: Body, new: cst.BaseStatement, new_key: _SortKey, keys: dict[int, _SortKey]) -> None:
    earlier = [position for position, key in keys.items() if key <= new_key]
    if earlier:
        position = earlier[-1] + 1
    elif keys:
        position = min(keys)
    elif lines and m.matches(lines[0], _DOCSTRING):
        position = 1
    else:
        position = 0
    if position < len(lines):
        blanks = 2 if position == _first_definition(lines) else 1
        lines[position] = with_blanks_above(lines[position], blanks)
    if position > 0:
        new = with_blanks_above(new, 1)
    lines.insert(position, new)


def _with_name(line: cst.SimpleStatementLine, new: ImportLine) -> cst.BaseStatement:
    """A `from` import with one more name, in sorted order."""
    statement = cst.ensure_type(line.body[0], cst.ImportFrom)
    assert not isinstance(statement.names, cst.ImportStar)
    names = list(statement.names)
    alias = cst.ImportAlias(cst.Name(new.name), cst.AsName(cst.Name(new.alias)) if new.alias else None)
    position = sum(_name_order(other.evaluated_name) < _name_order(new.name) for other in names)
    separator = _separator(statement)
    if position < len(names):
        names.insert(position, alias.with_changes(comma=separator))
    else:
        _append_name(names, alias, separator)
    extended = statement.with_changes(names=names)
    if not statement.lpar and len(cst.Module([]).code_for_node(extended)) > _LINE_WIDTH:
        return line.with_changes(body=[_one_name_per_line(new.module, names)])
    return line.with_changes(body=[extended])


def _separator(statement: cst.ImportFrom) -> cst.Comma:
    """A comma and a line break if the names start on a line of their own; else a comma and a space."""
    after_bracket = statement.lpar.whitespace_after if statement.lpar else None
    if isinstance(after_bracket, cst.ParenthesizedWhitespace):
        return cst.Comma(whitespace_after=cst.ParenthesizedWhitespace(indent=True, last_line=after_bracket.last_line))
    return cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))


def _append_name(names: list[cst.ImportAlias], new: cst.ImportAlias, separator: cst.Comma) -> None:
    """The last comma leads to the closing bracket, so it moves to the new name. Its comment stays behind."""
    last_comma = names[-1].comma
    ending = last_comma.whitespace_after if isinstance(last_comma, cst.Comma) else None
    breaks_line = isinstance(separator.whitespace_after, cst.ParenthesizedWhitespace)
    if breaks_line and isinstance(ending, cst.ParenthesizedWhitespace):
        separator = separator.with_deep_changes(separator.whitespace_after, first_line=ending.first_line)
        last_comma = cst.Comma(whitespace_after=ending.with_changes(first_line=cst.TrailingWhitespace()))
    names[-1] = names[-1].with_changes(comma=separator)
    names.append(new.with_changes(comma=last_comma))


def _one_name_per_line(module: str, names: Sequence[cst.ImportAlias]) -> cst.BaseSmallStatement:
    code = f"from {module} import (\n"
    for alias in names:
        renaming = f" as {alias.evaluated_alias}" if alias.asname else ""
        code += f"    {alias.evaluated_name}{renaming},\n"
    return cst.ensure_type(cst.parse_statement(code + ")"), cst.SimpleStatementLine).body[0]


def _name_order(name: str) -> tuple[bool, bool, str]:
    """Constants, then classes, then functions."""
    is_constant = name.isupper() and len(name) > 1
    is_class = name[0].isupper()
    return not is_constant, not is_class, name.lower()


def _without_names(line: cst.BaseStatement, should_drop: Callable[[cst.ImportAlias], bool]) -> cst.BaseStatement | None:
    """None if nothing is left of the statement."""
    if isinstance(line, cst.If) and m.matches(line, TYPE_CHECKING_BLOCK) and isinstance(line.body, cst.IndentedBlock):
        inner = without_import(line.body.body, should_drop)
        return line.with_deep_changes(line.body, body=inner) if inner else None
    statement = _import_in(line)
    if statement is None or isinstance(statement.names, cst.ImportStar):
        return line
    names = [alias for alias in statement.names if not should_drop(alias)]
    if not names:
        return None
    dropped_last = names[-1] is not statement.names[-1]
    if dropped_last and not m.findall(names[-1], m.Comment()):
        names[-1] = names[-1].with_changes(comma=statement.names[-1].comma)
    return line.with_deep_changes(statement, names=names)


def _import_in(line: cst.BaseStatement) -> cst.Import | cst.ImportFrom | None:
    match line:
        case cst.SimpleStatementLine(body=[cst.Import() | cst.ImportFrom() as statement]):
            return statement
    return None


def _with_orphaned_lines(line: cst.BaseStatement, orphaned: list[cst.EmptyLine]) -> cst.BaseStatement:
    """Comments are always kept; blank lines only if the statement has none of its own."""
    own = _lines_above(line)
    if own and not any(empty.comment for empty in orphaned):
        return line
    return line.with_changes(leading_lines=[*orphaned, *own])


def _lines_above(line: cst.BaseStatement) -> list[cst.EmptyLine]:
    """Blank lines and comment lines."""
    return list(getattr(line, "leading_lines", ()))


def _count_blanks_above(line: cst.BaseStatement) -> int:
    """The blank lines before the first comment, if there is one."""
    above = _lines_above(line)
    return next((position for position, empty in enumerate(above) if empty.comment), len(above))


def _without_blanks_above(line: cst.BaseStatement) -> cst.BaseStatement:
    return line.with_changes(leading_lines=_lines_above(line)[_count_blanks_above(line) :])
