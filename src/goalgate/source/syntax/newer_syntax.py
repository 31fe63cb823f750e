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
# Past this many functions with newer syntax, libcst is given the whole file.
_MAX_FUNCTIONS = 8
_MAY_BE_NEWER = re.compile(r"""^\s*(lazy |except\b)|\b[fFtT][rR]?["']""")

# The text before the first field of each rewritten string, by its line and byte column.
Openings = dict[tuple[int, int], str]


def parse_newer_syntax(text: str, original_error: SyntaxError) -> ast.Module | SyntaxError:
    """The tree of a text that Python's own parser refused, or the error that best says what is wrong with it."""
    longest_line = max(map(len, text.split("\n")))
    if "too many" in original_error.msg or "\0" in text or longest_line > _MAX_LINE:
        return original_error
    try:
        # libcst leaves form feeds out of its positions.
        text = re.sub(r"(?m)^\f+", "", text)
        tree, openings = _parse_by_functions(text, original_error.lineno or 1) or _parse_whole(text)
        return _restore_strings(tree, openings) if openings else tree
    except cst.ParserSyntaxError as error:
        if _stopped_at_newer_syntax(original_error, error):
            return SyntaxError("invalid syntax", ("", error.raw_line, error.raw_column + 1, ""))
        return original_error
    except SyntaxError as error:
        return error
    except (cst.CSTValidationError, cst.CSTLogicError, RecursionError):
        return original_error


def _stopped_at_newer_syntax(python_error: SyntaxError, libcst_error: cst.ParserSyntaxError) -> bool:
    """Python stopped at syntax that it does not know, if libcst got well past that line or reads it alone."""
    line = python_error.text or ""
    if not _MAY_BE_NEWER.search(line):
        return False
    lines_past = libcst_error.raw_line - (python_error.lineno or 0)
    return lines_past > 2 or (lines_past > 0 and _is_statement(line))


def _parse_whole(text: str) -> tuple[ast.Module, Openings]:
    rewritten, openings = _rewrite(text)
    return ast.parse(rewritten), openings


def _parse_by_functions(text: str, line: int) -> tuple[ast.Module, Openings] | None:
    """libcst is slow, so first it is shown only the functions at which Python stops."""
    lines = text.split("\n")
    openings = Openings()
    for _ in range(_MAX_FUNCTIONS):
        start, end = _function_around(lines, min(line, len(lines)) - 1)
        # An indented function parses only inside a block.
        header = ["if 1:"] if lines[start][:1].isspace() else []
        try:
            rewritten, found = _rewrite("\n".join(header + lines[start:end]) + "\n")
        except (cst.ParserSyntaxError, cst.CSTValidationError):
            break
        replacement = rewritten.split("\n")[len(header) : -1]
        if replacement == lines[start:end]:
            break
        lines[start:end] = replacement
        for (number, column), opening in found.items():
            openings[number + start - len(header), column] = opening
        try:
            return ast.parse("\n".join(lines)), openings
        except SyntaxError as error:
            line = error.lineno or 1
    return None


def _function_around(lines: list[str], index: int) -> tuple[int, int]:
    """By indentation alone; a wrong guess fails to parse, and costs only time."""
    start = next((at for at in range(index, 0, -1) if re.match(r"\s*(async )?def ", lines[at])), 0)
    indent = len(lines[start]) - len(lines[start].lstrip())
    outside = re.compile(rf"[ \t]{{0,{indent}}}[^\s)#]")
    end = next((at for at in range(index + 1, len(lines)) if outside.match(lines[at])), len(lines))
    return start, end


def _rewrite(text: str) -> tuple[str, Openings]:
    rewriter = _Rewriter(text)
    # libcst cannot join t-strings, so it is shown f-strings. Only its positions are used, not its text.
    shown = re.sub(r"""(?i)\b(r?)t(?=r?["'])""", r"\1f", text)
    MetadataWrapper(cst.parse_module(shown), unsafe_skip_copy=True).visit(rewriter)
    return "".join(rewriter.characters), rewriter.openings


def _is_statement(line: str) -> bool:
    statement = line.strip()
    if statement.endswith(":"):
        statement += " pass"
    try:
        cst.parse_statement(statement)
    except (cst.ParserSyntaxError, cst.CSTValidationError):
        return False
    return True


def _restore_strings(tree: ast.Module, openings: Openings) -> ast.Module:
    """Turn the calls that stood in for interpolated strings back into strings."""

    def restored(node: object) -> object:
        if not isinstance(node, ast.Call) or (node.lineno, node.col_offset) not in openings or dotted(node.func) != "_":
            return node
        opening = ast.Constant(openings[node.lineno, node.col_offset])
        fields = [ast.FormattedValue(argument, conversion=-1) for argument in node.args]
        return ast.fix_missing_locations(ast.copy_location(ast.JoinedStr([opening, *fields]), node))

    for parent in reversed(walk(tree)):
        for field, child in ast.iter_fields(parent):
            setattr(parent, field, list(map(restored, child)) if isinstance(child, list) else restored(child))
    return tree


class _Rewriter(cst.CSTVisitor):
    """`characters` has one item for each character of the text, so offsets hold whatever an item is replaced by."""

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
        match node:
            case cst.LazyImport() | cst.LazyImportFrom():
                # `lazy import a` becomes `import a`.
                start, _ = self.span(node)
                keyword = "import" if isinstance(node, cst.LazyImport) else "from"
                self.blank(start, self.text.index(keyword, start) + len(keyword), keyword, newline="\\\n")
            case (
                cst.ExceptHandler(type=cst.Tuple(lpar=[]) as kinds)
                | cst.ExceptStarHandler(type=cst.Tuple(lpar=[]) as kinds)
            ):
                # `except A, B:` becomes `except(A, B):`.
                first, last = self.span(kinds)
                self.characters[first - 1] = self.characters[first - 1].strip() + "("
                self.characters[self.text.index(":", last)] = "):"
            case cst.ListComp(elt=elt) | cst.SetComp(elt=elt) | cst.GeneratorExp(elt=elt):
                if isinstance(elt, cst.StarredElement):
                    # `[*a for a in b]` loses its star.
                    star, _ = self.span(elt)
                    self.characters[star] = " "
            case cst.StarredDictComp():
                # `{**a for a in b}` loses its stars.
                start, _ = self.span(node)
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
            after_quote = self.text[start:end].lstrip("fFtTrRuU").lstrip("\"'")
            self.openings[line, column] = re.split("[\"'{]", after_quote)[0]
            for expression in _interpolated(node):
                self.restore_as_argument(expression)
                expression.visit(self)

    def restore_as_argument(self, expression: cst.BaseExpression) -> None:
        """Put a blanked expression back, with its parentheses, and a comma in place of the next character."""
        start, end = self.span(expression)
        if expression.lpar:
            start, _ = self.span(expression.lpar[0])
        if expression.rpar:
            _, end = self.span(expression.rpar[-1])
        comma = ",\n" if self.text[end] == "\n" else ","
        self.characters[start : end + 1] = [*self.text[start:end], comma]


def _interpolated(node: cst.CSTNode) -> list[cst.BaseExpression]:
    """The expressions in a string's fields, with those in their format specs."""
    found = []
    parts = node.children
    if isinstance(node, cst.FormattedStringExpression):
        found.append(node.expression)
        parts = node.format_spec or ()
    for part in parts:
        found += _interpolated(part)
    return found
