"""Lets an older Python read syntax up to 3.15.

libcst finds the newer constructs, and each is overwritten in place with an older one of the same length. The
result goes to `ast`, so one piece of code extracts the facts, at the same lines and columns.
"""

import ast
import re

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

# libcst's native parser recurses without a bound, so it is given only lines that Python's own parser could take.
_MAX_LINE = 20_000


def parse_newer_syntax(text: str, refusal: SyntaxError) -> ast.Module | SyntaxError:
    if "too many" in refusal.msg or "\0" in text or max(map(len, text.split("\n"))) > _MAX_LINE:
        return refusal
    try:
        # libcst leaves form feeds out of its positions.
        text = re.sub(r"(?m)^\f+", "", text)
        rewriter = _Rewriter(text)
        MetadataWrapper(cst.parse_module(text), unsafe_skip_copy=True).visit(rewriter)
        return ast.parse("".join(rewriter.characters))
    except cst.ParserSyntaxError as error:
        # Python stopped at syntax that it does not know, if libcst got well past that line.
        if error.raw_line > (refusal.lineno or 0) + 2 and _NEWER.search(refusal.text or ""):
            return SyntaxError("invalid syntax", ("", error.raw_line, error.raw_column + 1, ""))
        return refusal
    except SyntaxError as error:
        return error
    except (cst.CSTValidationError, cst.CSTLogicError, RecursionError):
        return refusal


_NEWER = re.compile(r"""^\s*(type \w|lazy |(async )?def \w+\[|class \w+\[|except\b)|\b[fFtT][rR]?["']""")


class _Rewriter(cst.CSTVisitor):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, text: str) -> None:
        self.text = text
        self.characters = list(text)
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
            case cst.FunctionDef(type_parameters=cst.TypeParameters()):
                self.drop_type_parameters(node.type_parameters, "(")
            case cst.ClassDef(type_parameters=cst.TypeParameters()):
                self.drop_type_parameters(node.type_parameters, "(" if isinstance(node.lpar, cst.LeftParen) else "")
            case cst.TypeAlias():
                equals = self.text.index("=", self.span(node.type_parameters or node.name)[1])
                self.blank(start, equals, node.name.value, newline="\\\n")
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
            case cst.ConcatenatedString() | cst.FormattedString() | cst.TemplatedString():
                self.rewrite_string(node)
                return False
        return not isinstance(node, cst.TypeParameters)

    def drop_type_parameters(self, parameters: cst.TypeParameters | None, parenthesis: str) -> None:
        assert parameters is not None
        start, end = self.span(parameters.lbracket)[0], self.span(parameters.rbracket)[1]
        if parenthesis:
            self.blank(start, self.text.index("(", end) + 1, "(")
        else:
            self.blank(start, end, "(")
            self.characters[end - 1] = ")"

    def rewrite_string(self, node: cst.BaseExpression) -> None:
        """An interpolated string that this Python cannot read becomes the call `_(a, b)` of its expressions."""
        start, end = self.span(node)
        try:
            ast.parse(f"({self.text[start:end]})")
        except SyntaxError:
            self.blank(start, end, "_(")
            self.characters[end - 1] = ")"
            for expression in _interpolated(node):
                first, last = self.span(expression)
                first = self.span(expression.lpar[0])[0] if expression.lpar else first
                last = self.span(expression.rpar[-1])[1] if expression.rpar else last
                self.characters[first : last + 1] = [*self.text[first:last], "," + "\n" * (self.text[last] == "\n")]
                expression.visit(self)


_REWRITTEN = (cst.TypeAlias, cst.LazyImport, cst.LazyImportFrom, cst.StarredDictComp)


def _interpolated(node: cst.CSTNode) -> list[cst.BaseExpression]:
    if isinstance(node, cst.FormattedStringExpression | cst.TemplatedStringExpression):
        return [node.expression, *(found for part in node.format_spec or () for found in _interpolated(part))]
    return [found for child in node.children for found in _interpolated(child)]
