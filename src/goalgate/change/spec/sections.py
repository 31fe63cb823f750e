"""A change's spec: the workflow that it names, and what its sections really say."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from goalgate.change.spec.markdown import MAX_BYTES, Document, Heading, Span, front_matter, read_document
from goalgate.core.files import read_text
from goalgate.core.names import singular

INTENT, DOMAIN_MODEL, LANGUAGE, BEHAVIOURS = "Intent", "Domain model", "Ubiquitous language", "Behaviours"
_BOLD_LEVEL = 7
_BOLD_LINE = r"\s*(?:[-*+] +|\d+[.)] +)?(\*\*|__)(.+?)\1:?(.*)"
_PLAIN_LINE = r"#*([^\W\d_][\w ]*)(?::(.*))?"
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
    marks = _marks(document, names)
    bodies: dict[str, dict[int, str]] = {}
    for index, (heading, key, rest) in enumerate(marks):
        if key:
            following = (marks[later] for later in range(index + 1, len(marks)))
            ends = (later.line for later, other, _ in following if other or _closes(later, heading))
            body = {n: document.visible[n - 1] for n in range(heading.end, next(ends, len(document.lines) + 1))}
            bodies.setdefault(key, {}).update({heading.line: rest, **body})
    sections = {}
    for key, lines in bodies.items():
        spans = [span for span in document.spans if span.line in lines]
        sections[key] = Section(names[key], min(lines), lines, _written(document, lines, prompts), spans)
    return Spec(document, sections)


def section_key(title: str) -> str:
    return " ".join(map(singular, re.findall(r"[^\W\d_]+", title.lower().replace("behavior", "behaviour"))))


def without_markup(line: str) -> str:
    return re.sub(_MARKUP, "", line).strip()


def is_placeholder(text: str) -> bool:
    return re.fullmatch(_PLACEHOLDER, text.strip()[:500]) is not None


def _meant_headings(document: Document, names: Mapping[str, str]) -> list[Heading]:
    """Where the sections begin with `#`, a `---` under a paragraph is meant as a rule, and not as its underline."""
    marked = {heading for heading in document.headings if heading.end == heading.line + 1}
    if not any(_opened(heading, names)[0] for heading in marked):
        return document.headings
    return [heading for heading in document.headings if heading in marked or _opened(heading, names)[0]]


def _closes(later: Heading, heading: Heading) -> bool:
    if heading.level == _BOLD_LEVEL:
        return later.level <= 2 or (later.level == _BOLD_LEVEL and section_key(heading.text) != "behaviour")
    # Scenarios are often given headings of the section's own level.
    return later.level <= heading.level and not re.match(r"(?i)\W*(scenario|feature)\b", later.text)


def _marks(document: Document, names: Mapping[str, str]) -> list[tuple[Heading, str, str]]:
    """Each heading, the section that it opens if any, and the text after the section's name."""
    marks = [(heading, *_opened(heading, names)) for heading in document.headings]
    unopened = names.keys() - {key for _, key, _ in marks}
    for heading, rest in _informal_headings(document, unopened):
        key = section_key(heading.text)
        if key in unopened or not rest.strip():
            marks.append((heading, key if key in unopened else "", rest))
    return sorted(marks)


def _opened(heading: Heading, names: Mapping[str, str]) -> tuple[str, str]:
    title, _, rest = heading.text.partition(":")
    key = section_key(title)
    # A document's title may well begin with a section's name.
    longer = (name for name in names if heading.level > 1 and key.startswith(f"{name} "))
    return (key, rest) if key in names else (next(longer, ""), "")


def _informal_headings(document: Document, unopened: set[str]) -> Iterator[tuple[Heading, str]]:
    """Lines that begin in bold, or with the bare name of a section that has no heading."""
    code = {block.line + offset for block in document.blocks for offset in range(block.text.count("\n"))}
    for number, line in enumerate(document.visible, 1):
        if number in code:
            continue
        if match := re.match(_BOLD_LINE, line):
            yield Heading(number, number + 1, _BOLD_LEVEL, match[2]), match[3]
        elif (match := re.fullmatch(_PLAIN_LINE, line)) and section_key(match[1]) in unopened:
            yield Heading(number, number + 1, _BOLD_LEVEL, match[1]), match[2] or ""


def _written(document: Document, lines: Mapping[int, str], prompts: Mapping[str, str]) -> str:
    structure = {number for heading in document.headings for number in range(heading.line, heading.end)}
    structure -= {min(lines)}
    structure |= {number - 1 for number, line in lines.items() if "|" in line and re.fullmatch(r"[\s|:-]+", line)}
    structure |= {number for number, line in lines.items() if line.lstrip().startswith(("```", "~~~"))}
    kept = [without_markup(line) for number, line in lines.items() if number not in structure]
    text = "\n".join(line for line in kept if not is_placeholder(line))
    for prompt in prompts.values():
        if words := re.findall(r"\w+", prompt):
            text = re.sub(r"(?i)(?<![^\W_])" + r"\W+".join(words) + r"(?![^\W_])[^\w\s]*", "", text)
    return "\n".join(line.strip() for line in text.split("\n") if not is_placeholder(line))
