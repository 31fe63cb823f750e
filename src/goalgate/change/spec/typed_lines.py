"""Finds the titles, steps and table rows of scenarios among lines of Markdown."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gherkin.dialect import DIALECTS

from goalgate.change.spec.sections import without_markup

STEPS = ("given", "when", "then", "and", "but")
TABLE_ROW = "|"
_TITLES = ("scenarioOutline", "scenario", "background", "examples", "feature", "rule")


class Line(NamedTuple):
    number: int
    # The name that Gherkin's dialects give to its keyword, or TABLE_ROW.
    kind: str
    # What follows the keyword.
    text: str


def recognised_lines(lines: Mapping[int, str], language: str) -> Iterator[Line]:
    reader = _Reader(DIALECTS[language])  # type: ignore[arg-type]
    for number, line in lines.items():
        yield from reader.read(number, line)


class _Reader:
    def __init__(self, dialect: Mapping[str, list[str]]) -> None:
        # The kind of each keyword, in lower case. A word of two kinds takes the earlier.
        self._steps: dict[str, str] = {}
        self._titles: dict[str, str] = {}
        # Some languages put no space after a keyword.
        spaced: set[str] = set()
        for kind in reversed(STEPS):
            self._steps.update({word.strip().lower(): kind for word in dialect[kind] if word != "* "})
            spaced.update(word.strip().lower() for word in dialect[kind] if word.endswith(" "))
        for kind in reversed(_TITLES):
            self._titles.update({word.lower(): kind for word in dialect[kind]})
        longest_first = sorted(self._steps, key=len, reverse=True)
        self._any_step = "|".join(re.escape(word) + (r"\b" if word in spaced else "") for word in longest_first)
        # The kind of step in each column, within a table whose header is Given, When and Then.
        self._columns: list[str] = []
        # Whether the line above began a scenario in a sentence that it did not end.
        self._is_mid_sentence = False
        # A keyword alone on its line, which takes the next line as its text.
        self._lone_keyword = ""

    def read(self, number: int, line: str) -> Iterator[Line]:
        text = self._plain(line)
        title, colon, name = text.partition(":")
        title_kind = self._titles.get(title.strip(" 0123456789").lower())
        if self._lone_keyword and text:
            if line.lstrip().startswith(("#", "|")) or title_kind or self._begins_with_step(text):
                yield Line(number, self._steps[self._lone_keyword], "...")
            else:
                text = f"{self._lone_keyword} {text}"
            self._lone_keyword = ""
        word = text.rstrip(":").lower()
        if word in self._steps:
            self._lone_keyword = word
        elif text.startswith("|"):
            yield from self._table_row(number, text)
        else:
            self._columns = []
            if colon and title_kind:
                yield Line(number, title_kind, self._title_text(name))
            yield from self._prose(number, text)

    def _plain(self, line: str) -> str:
        text = without_markup(line.lstrip(" #"))
        text = re.sub(rf"(?i)(?<!\w)[*_`]({self._any_step}):?[*_`]", r"\1", text)
        return re.sub(r"(?i)<br ?/?>", " ", text)

    def _begins_with_step(self, text: str) -> bool:
        return re.match(f"(?i){self._any_step}", text) is not None

    def _title_text(self, name: str) -> str:
        if self._begins_with_step(name.lstrip()):
            return ""
        return name.strip() or "untitled"

    def _table_row(self, number: int, text: str) -> Iterator[Line]:
        cells = [cell.strip() for cell in text.strip("|").split("|")]
        kinds = [self._steps.get(cell.lower(), "") for cell in cells]
        is_rule = not text.strip("|:- ")
        if "then" in kinds:
            self._columns = kinds
        elif is_rule:
            return
        elif self._columns:
            yield from (Line(number, kind, cell) for kind, cell in zip(self._columns, cells, strict=False) if kind)
        else:
            yield Line(number, TABLE_ROW, text)

    def _prose(self, number: int, text: str) -> Iterator[Line]:
        if clauses := self._clauses(number, text):
            yield from _steps_among(clauses)
            is_before_outcome = all(clause.kind in ("given", "when") for clause in clauses)
            self._is_mid_sentence = is_before_outcome and not text.endswith(".")
        elif self._is_mid_sentence:
            for word, rest in _split_at_keywords(r"(?i)\b(when|then) ", text):
                yield Line(number, word.lower(), rest)
            if not text or re.search(r"(?i)\bthen |\.$", text):
                self._is_mid_sentence = False

    def _clauses(self, number: int, text: str) -> list[Line]:
        """The line cut at each keyword. After a label, it counts only if it goes as far as a Then."""
        first = re.search(rf"(?i)(?:^|[:\u2013\u2014] +| - )({self._any_step})", text)
        if not first:
            return []
        pieces = _split_at_keywords(rf"(?i)(?:^|(?<=[\s,;.]))({self._any_step})", text[first.start(1) :])
        clauses = [Line(number, self._steps.get(word.lower(), "and"), rest) for word, rest in pieces]
        has_label = first.start() > 0
        if has_label and not any(clause.kind == "then" for clause in clauses):
            return []
        return clauses


def _split_at_keywords(pattern: str, text: str) -> Iterator[tuple[str, str]]:
    """Each keyword that the pattern's one group matches, with the text from there to the next."""
    parts = re.split(pattern, text)
    return zip(parts[1::2], parts[2::2], strict=True)


def _steps_among(clauses: list[Line]) -> list[Line]:
    """Within a line, only a keyword of a later kind begins a step: "Then it says when it ships" is one."""
    steps = clauses[:1]
    for clause in clauses[1:]:
        last = steps[-1]
        if clause.kind == "then" or (clause.kind == "when" and last.kind not in ("when", "then")):
            steps.append(clause)
        else:
            steps[-1] = last._replace(text=f"{last.text}{clause.kind}{clause.text}")
    return [step._replace(text=step.text.strip(" :,;") or "...") for step in steps]
