"""A change's spec: the workflow that it names, and what its sections really say."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from goalgate.change.spec.markdown import MAX_BYTES, Document, Heading, Span, front_matter, read_document
from goalgate.core.files import read_text
from goalgate.core.names import singular

INTENT, DOMAIN_MODEL, LANGUAGE, BEHAVIOURS = "Intent", "Domain model", "Ubiquitous language", "Behaviours"
# A line in bold that stands for a heading ranks below all six real levels.
_BOLD_LEVEL = 7
_BOLD_LINE = r"\s*(?:[-*+] +|\d+[.)] +)?(\*\*|__)(?P<title>.+?)\1:?(?P<rest>.*)"
_PLAIN_LINE = r"#*(?P<title>[^\W\d_][\w ]*)(?::(?P<rest>.*))?"
_MARKUP = r"^(?:\s|>|[-*+•] |\d+[.)] |[a-z]\) |\[[ xX]\] )+|\*\*|__"
_PLACEHOLDER = (
    r"[\W_]*(?:(?:TODO|TBD|TBC|FIXME|XXX)\b(?! (?:item|list|app))|todo:|(?i:lorem ipsum)).*|.*[:|-]\s*(?:TODO|TBD)\W*"
    r"|(?i:[\W_]*(?:todo|tbd|tbc|fixme|wip|x+|later|placeholder|coming soon|fill (?:this |me )?in(?: later| here)?"
    r"|to be (?:done|written|defined|determined|decided|filled in))[\W_]*)|<[^<>]*>|\[[^][]*\]|[\W_]*"
)
_UNCHANGED = (
    r"(?i)[\W_]*(?:unchanged(?![^\W_])|no (?:domain )?changes?\s*(?:[^\w\s]|$)"
    r"|(?:none|n/a|not applicable|nothing|no new (?:domain )?types|(?:the )?(?:domain|model| )+is unchanged)[\W_]*$)"
)


class Section(NamedTuple):
    name: str
    line: int
    # Every line under the heading by its number, without comments.
    lines: Mapping[int, str]
    # What the author wrote: no markup, subheadings, prompt or placeholders.
    text: str
    spans: list[Span]

    @property
    def says_unchanged(self) -> bool:
        return re.match(_UNCHANGED, self.text.partition("\n")[0]) is not None


class Spec(NamedTuple):
    document: Document
    sections: Mapping[str, Section]

    def section(self, name: str) -> Section | None:
        return self.sections.get(section_key(name))


class _Boundary(NamedTuple):
    """A heading, or a line that stands for one."""

    heading: Heading
    # The key of the section that it opens; empty if it opens none.
    key: str
    # The text after the section's name, as in `## Domain model: unchanged`.
    rest: str


def workflow_named(root: str, spec_path: str) -> str | None:
    matter = front_matter(read_text(root, spec_path, MAX_BYTES) or "") if spec_path else ""
    if "workflow" not in matter:
        return None
    from goalgate.config.yaml_reader import text_at_key

    return text_at_key(matter, spec_path, "workflow")


def read_spec(root: str, path: str, prompts: Mapping[str, str] = {}) -> Spec | None:
    """`prompts` holds the workflow's sections, each with the prompt of its template."""
    document = read_document(root, path) if path else None
    if document is None:
        return None
    names = {section_key(name): name for name in (INTENT, DOMAIN_MODEL, LANGUAGE, BEHAVIOURS, *prompts)}
    document = document._replace(headings=_meant_headings(document, names))
    sections = {}
    for key, lines in _section_lines(document, _boundaries(document, names)).items():
        spans = [span for span in document.spans if span.line in lines]
        sections[key] = Section(names[key], min(lines), lines, _authors_text(document, lines, prompts), spans)
    return Spec(document, sections)


def section_key(title: str) -> str:
    return " ".join(map(singular, re.findall(r"[^\W\d_]+", title.lower().replace("behavior", "behaviour"))))


def without_markup(line: str) -> str:
    return re.sub(_MARKUP, "", line).strip()


def is_placeholder(text: str) -> bool:
    return re.fullmatch(_PLACEHOLDER, text.strip()[:500]) is not None


def _meant_headings(document: Document, names: Mapping[str, str]) -> list[Heading]:
    """Where the sections begin with `#`, a `---` under a paragraph is meant as a rule, and not as its underline."""
    with_hashes = {heading for heading in document.headings if heading.end == heading.line + 1}
    if not any(_boundary(heading, names).key for heading in with_hashes):
        return document.headings
    return [heading for heading in document.headings if heading in with_hashes or _boundary(heading, names).key]


def _section_lines(document: Document, boundaries: Sequence[_Boundary]) -> dict[str, dict[int, str]]:
    """Each section's lines by their numbers. A section that is opened twice has the lines of both places."""
    sections: dict[str, dict[int, str]] = {}
    for index, (heading, key, rest) in enumerate(boundaries):
        if not key:
            continue
        following = (boundaries[position] for position in range(index + 1, len(boundaries)))
        ends = (later.heading.line for later in following if later.key or _closes(later.heading, heading))
        end = next(ends, len(document.lines) + 1)
        lines = sections.setdefault(key, {})
        lines[heading.line] = rest
        for number in range(heading.end, end):
            lines[number] = document.visible[number - 1]
    return sections


def _closes(later: Heading, heading: Heading) -> bool:
    if heading.level == _BOLD_LEVEL:
        return later.level <= 2 or (later.level == _BOLD_LEVEL and section_key(heading.text) != "behaviour")
    # Scenarios are often given headings of the section's own level.
    return later.level <= heading.level and not re.match(r"(?i)\W*(scenario|feature)\b", later.text)


def _boundaries(document: Document, names: Mapping[str, str]) -> list[_Boundary]:
    boundaries = [_boundary(heading, names) for heading in document.headings]
    unopened = names.keys() - {boundary.key for boundary in boundaries}
    for heading, rest in _informal_headings(document, unopened):
        key = section_key(heading.text)
        if key in unopened:
            boundaries.append(_Boundary(heading, key, rest))
        elif not rest.strip():
            boundaries.append(_Boundary(heading, "", rest))
    return sorted(boundaries)


def _boundary(heading: Heading, names: Mapping[str, str]) -> _Boundary:
    title, _, rest = heading.text.partition(":")
    key = section_key(title)
    if key in names:
        return _Boundary(heading, key, rest)
    # A heading may go on after a section's name, unless it is the document's title.
    if heading.level > 1:
        for name in names:
            if key.startswith(f"{name} "):
                return _Boundary(heading, name, "")
    return _Boundary(heading, "", "")


def _informal_headings(document: Document, unopened: set[str]) -> Iterator[tuple[Heading, str]]:
    """Lines that begin in bold, or with the bare name of a section that has no heading."""
    code_lines: set[int] = set()
    for block in document.blocks:
        code_lines.update(range(block.line, block.line + block.text.count("\n")))
    for number, line in enumerate(document.visible, 1):
        if number in code_lines:
            continue
        if bold := re.match(_BOLD_LINE, line):
            yield Heading(number, number + 1, _BOLD_LEVEL, bold["title"]), bold["rest"]
            continue
        plain = re.fullmatch(_PLAIN_LINE, line)
        if plain and section_key(plain["title"]) in unopened:
            yield Heading(number, number + 1, _BOLD_LEVEL, plain["title"]), plain["rest"] or ""


def _authors_text(document: Document, lines: Mapping[int, str], prompts: Mapping[str, str]) -> str:
    structure = _structural_lines(document, lines)
    kept = [without_markup(line) for number, line in lines.items() if number not in structure]
    text = "\n".join(line for line in kept if not is_placeholder(line))
    for prompt in prompts.values():
        text = _without_prompt(text, prompt)
    return "\n".join(line.strip() for line in text.split("\n") if not is_placeholder(line))


def _structural_lines(document: Document, lines: Mapping[int, str]) -> set[int]:
    """The numbers of subheadings, of tables' header rows, and of code fences."""
    numbers: set[int] = set()
    for heading in document.headings:
        numbers.update(range(heading.line, heading.end))
    # The section's own heading may have text after the name.
    numbers.discard(min(lines))
    for number, line in lines.items():
        is_under_table_header = "|" in line and re.fullmatch(r"[\s|:-]+", line)
        if is_under_table_header:
            numbers.add(number - 1)
        if line.lstrip().startswith(("```", "~~~")):
            numbers.add(number)
    return numbers


def _without_prompt(text: str, prompt: str) -> str:
    """The prompt is found whatever its case, punctuation and line breaks."""
    words = re.findall(r"\w+", prompt)
    if not words:
        return text
    return re.sub(r"(?i)(?<![^\W_])" + r"\W+".join(words) + r"(?![^\W_])[^\w\s]*", "", text)
