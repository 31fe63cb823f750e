"""Lets an older Python read the strings, imports, handlers and comprehensions of Python up to 3.15.

libcst finds the newer constructs, and each is overwritten in place with an older one of the same length. The
result goes to `ast`, so one piece of code extracts the facts, at the same lines and columns.
"""

import ast
import re
from bisect import bisect_right

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from goalgate.source.syntax.nodes import dotted, walk

# libcst's native parser recurses without a bound, so it is given only lines that Python's own parser could take.
_MAX_LINE = 20_000
_MOST_FUNCTIONS = 8

# The text before the first field of each rewritten string, by its line and byte column.
Openings = dict[tuple[int, int], str]


def parse_newer_syntax(text: str, refusal: SyntaxError) -> ast.Module | SyntaxError:
    if "too many" in refusal.msg or "\0" in text or max(map(len, text.split("\n"))) > _MAX_LINE:
        return refusal
    try:
        # libcst leaves form feeds out of its positions.
        text = re.sub(r"(?m)^\f+", "", text)
        tree, openings = _parse_by_functions(text, refusal.lineno or 1) or _parse_whole(text)
        return _restore_strings(tree, openings) if openings else tree
    except cst.ParserSyntaxError as error:
        # Python stopped at syntax that it does not know, if libcst got well past that line or reads it alone.
        line, past = refusal.text or "", error.raw_line - (refusal.lineno or 0)
        if _NEWER.search(line) and (past > 2 or (past > 0 and _is_statement(line))):
            return SyntaxError("invalid syntax", ("", error.raw_line, error.raw_column + 1, ""))
        return refusal
    except SyntaxError as error:
        return error
    except (cst.CSTValidationError, cst.CSTLogicError, RecursionError):
        return refusal


def _parse_whole(text: str) -> tuple[ast.Module, Openings]:
    rewritten, openings = _rewrite(text)
    return ast.parse(rewritten), openings


def _parse_by_functions(text: str, line: int) -> tuple[ast.Module, Openings] | None:
    """libcst is slow, so first it is shown only the functions at which Python stops."""
    lines, openings = text.split("\n"), Openings()
    for _ in range(_MOST_FUNCTIONS):
        start, end = _function_around(lines, min(line, len(lines)) - 1)
        is_indented = lines[start][:1].isspace()
        try:
            rewritten, found = _rewrite("if 1:\n" * is_indented + "\n".join(lines[start:end]) + "\n")
        except (cst.ParserSyntaxError, cst.CSTValidationError):
            break
        if lines[start:end] == (replacement := rewritten.split("\n")[is_indented:-1]):
            break
        lines[start:end] = replacement
        openings |= {(number + start - is_indented, column): words for (number, column), words in found.items()}
        try:
            return ast.parse("\n".join(lines)), openings
        except SyntaxError as error:
            line = error.lineno or 1
    return None


def _function_around(lines: list[str], index: int) -> tuple[int, int]:
    """By indentation alone; a wrong guess fails to parse, and costs only time."""
    start = next((at for at in range(index, 0, -1) if re.match(r"\s*(async )?def ", lines[at])), 0)
    outside = re.compile(rf"[ \t]{{0,{len(lines[start]) - len(lines[start].lstrip())}}}[^\s)#]")
    return start, next((at for at in range(index + 1, len(lines)) if outside.match(lines[at])), len(lines))


def _rewrite(text: str) -> tuple[str, Openings]:
    rewriter = _Rewriter(text)
    # libcst cannot join t-strings, so it is shown f-strings. Only its positions are used, not its text.
    shown = re.sub(r"""(?i)\b(r?)t(?=r?["'])""", r"\1f", text)
    MetadataWrapper(cst.parse_module(shown), unsafe_skip_copy=True).visit(rewriter)
    return "".join(rewriter.characters), rewriter.openings


def _is_statement(line: str) -> bool:
    try:
        cst.parse_statement(line.strip() + " pass" * line.rstrip().endswith(":"))
    except (cst.ParserSyntaxError, cst.CSTValidationError):
        return False
    return True


def _restore_strings(tree: ast.Module, openings: Openings) -> ast.Module:
    """Turn the calls that stood in for interpolated strings back into strings."""

    def restored(node: object) -> object:
        if not isinstance(node, ast.Call) or (node.lineno, node.col_offset) not in openings or dotted(node.func) != "_":
            return node
        parts = [ast.Constant(openings[node.lineno, node.col_offset]), *(ast.FormattedValue(a, -1) for a in node.args)]
        return ast.fix_missing_locations(ast.copy_location(ast.JoinedStr(parts), node))

    for parent in reversed(walk(tree)):
        for field, child in ast.iter_fields(parent):
            setattr(parent, field, list(map(restored, child)) if isinstance(child, list) else restored(child))
    return tree


_NEWER = re.compile(r"""^\s*(lazy |except\b)|\b[fFtT][rR]?["']""")


class _Rewriter(cst.CSTVisitor):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, text: str) -> None:
        self.text = text
        self.characters = list(text)
        self.openings = Openings()
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def span(self, node: cst.CSTNode) -> tuple[int, int]:
        place = self.get_metadata(PositionProvider, node)
        start, end = (self.line_starts[at.line - 1] + at.column for at in (place.start, place.end))
        return start, end

    def blank(self, start: int, end: int, opening: str = "", newline: str = "\n") -> None:
        # `ast` counts columns in bytes, so a wide character becomes as many spaces as it had bytes.
        self.characters[start:end] = [newline if c == "\n" else " " * len(c.encode()) for c in self.text[start:end]]
        for offset, character in enumerate(opening):
            self.characters[start + offset] = character

    def on_visit(self, node: cst.CSTNode) -> bool:
        start = self.span(node)[0] if isinstance(node, _REWRITTEN) else 0
        match node:
            case cst.LazyImport() | cst.LazyImportFrom():
                keyword = "import" if isinstance(node, cst.LazyImport) else "from"
                self.blank(start, self.text.index(keyword, start) + len(keyword), keyword, newline="\\\n")
            case (
                cst.ExceptHandler(type=cst.Tuple(lpar=[]) as kinds)
                | cst.ExceptStarHandler(type=cst.Tuple(lpar=[]) as kinds)
            ):
                first, last = self.span(kinds)
                self.characters[first - 1] = self.characters[first - 1].strip() + "("
                self.characters[self.text.index(":", last)] = "):"
            case cst.ListComp(elt=elt) | cst.SetComp(elt=elt) | cst.GeneratorExp(elt=elt):
                if isinstance(elt, cst.StarredElement):
                    self.characters[self.span(elt)[0]] = " "
            case cst.StarredDictComp():
                stars = self.text.index("**", start)
                self.blank(stars, stars + 2)
            case cst.ConcatenatedString() | cst.FormattedString():
                self.rewrite_string(node)
                return False
        return True

    def rewrite_string(self, node: cst.BaseExpression) -> None:
        """An interpolated string that this Python cannot read is read as the call `_(a, b)` of its expressions."""
        start, end = self.span(node)
        try:
            ast.parse(f"({self.text[start:end]})")
        except SyntaxError:
            self.blank(start, end, "_(")
            self.characters[end - 1] = ")"
            line = bisect_right(self.line_starts, start)
            column = len(self.text[self.line_starts[line - 1] : start].encode())
            self.openings[line, column] = re.split("[\"'{]", self.text[start:end].lstrip("fFtTrRuU").lstrip("\"'"))[0]
            for expression in _interpolated(node):
                first, last = self.span(expression)
                first = self.span(expression.lpar[0])[0] if expression.lpar else first
                last = self.span(expression.rpar[-1])[1] if expression.rpar else last
                self.characters[first : last + 1] = [*self.text[first:last], "," + "\n" * (self.text[last] == "\n")]
                expression.visit(self)


_REWRITTEN = (cst.LazyImport, cst.LazyImportFrom, cst.StarredDictComp)


def _interpolated(node: cst.CSTNode) -> list[cst.BaseExpression]:
    if isinstance(node, cst.FormattedStringExpression):
        return [node.expression, *(found for part in node.format_spec or () for found in _interpolated(part))]
    return [found for child in node.children for found in _interpolated(child)]
