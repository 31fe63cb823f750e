"""A Markdown file as its headings, code spans and code blocks, each with its line."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.core.files import read_bytes, read_text

MAX_BYTES = 2_000_000
_FRONT_MATTER = (
    # Without a key to begin it, the first `---` is a horizontal rule.
    r"(?s)\A\s*---[ \t]*\n(?=(?:\s|#[^\n]*\n)*+(?:---|[{\"']*[\w -]+[\"']?[:=]))(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
_CODE_OR_COMMENT = r"(?ms)^[ \t]*(`{3,}|~{3,})[^`\n]*$.*?(?:^[ \t]*\1|\Z)|`[^`\n]+`|(?P<comment><!--.*?(?:-->|\Z))"


class Heading(NamedTuple):
    line: int
    # The line after it; an underlined heading takes two.
    end: int
    level: int
    text: str


class Span(NamedTuple):
    line: int
    text: str
    # The paragraph, list item or table row that holds it.
    context: str


class Block(NamedTuple):
    # The line of its first line of code.
    line: int
    language: str
    text: str


class Document(NamedTuple):
    path: str
    lines: list[str]
    # The same lines with front matter and comments blanked.
    visible: list[str]
    headings: list[Heading]
    spans: list[Span]
    blocks: list[Block]

    def headings_over(self, line: int) -> list[Heading]:
        """The headings of the sections that hold a line, outermost first."""
        found: list[Heading] = []
        for heading in self.headings:
            if heading.line <= line:
                found = [outer for outer in found if outer.level < heading.level] + [heading]
        return found


def front_matter(text: str) -> str:
    """The YAML between the opening `---` lines, padded so that its line numbers are the file's."""
    match = re.match(_FRONT_MATTER, text)
    if not match or not match[1]:
        return ""
    padding = "\n" * text.count("\n", 0, match.start(1))
    return padding + match[1]


def read_document(root: str, path: str) -> Document | None:
    text = read_text(root, path, MAX_BYTES)
    return None if text is None else parse_document(text, path)


def read_any_document(root: str, path: str) -> Document | None:
    """As far as it can be read: names in code are nearly always ASCII, whatever the encoding of the prose."""
    content = read_bytes(os.path.join(root, path), MAX_BYTES)
    if content is None:
        return None
    return parse_document("\n".join(content.decode("utf-8-sig", errors="replace").splitlines()), path)


def parse_document(text: str, path: str) -> Document:
    from markdown_it import MarkdownIt

    shown = re.sub(_FRONT_MATTER, _blanked, text)
    shown = re.sub(_CODE_OR_COMMENT, _blanked_if_comment, shown)
    document = Document(path, text.split("\n"), shown.split("\n"), [], [], [])
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(shown)
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open":
            level = int(token.tag.removeprefix("h"))
            document.headings.append(Heading(start + 1, end + 1, level, tokens[index + 1].content))
        elif token.type in ("fence", "code_block"):
            first_line = start + 2 if token.type == "fence" else start + 1
            document.blocks.append(Block(first_line, _language(token.info), token.content))
        elif token.type == "inline":
            codes = [child.content for child in token.children or () if child.type == "code_inline"]
            document.spans.extend(_spans(document.visible[start:end], start + 1, codes))
    return document


def _language(fence_info: str) -> str:
    words = fence_info.strip("{}. ").lower().split()
    return words[0] if words else ""


def _blanked_if_comment(match: re.Match[str]) -> str:
    """Code is matched too, so that a `<!--` inside it opens no comment."""
    return _blanked(match) if match["comment"] else match[0]


def _blanked(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _spans(lines: list[str], first: int, codes: list[str]) -> Iterator[Span]:
    """markdown-it gives lines for blocks only, so each span is looked for after the one before it."""
    context, position, line = "\n".join(lines), 0, first
    for code in codes:
        quoted = f"`{code}`"
        found = context.find(quoted, position)
        if found >= 0:
            line += context.count("\n", position, found)
            position = found + len(quoted)
        yield Span(line, code, context)
