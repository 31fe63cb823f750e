"""Which Markdown files, and which parts of them, claim to describe the code as it is."""

import re
from collections.abc import Sequence

from goalgate.change.change import is_spec
from goalgate.change.spec.markdown import Document
from goalgate.config.policy import Policy
from goalgate.core.errors import CannotJudge
from goalgate.core.names import matches_path, singular, words

_FOLDERS = ("docs", "doc", "documentation", "architecture", "design")
_ARCHITECTURE = r"architectur|\bdesign\b|(domain|data) model|structure|\blayers\b|\bports\b|ubiquitous"
# They tell of the past, of the future, or of the reader's own code.
_NOT_THE_PRESENT = (
    r"\b(adr|decision|rfc|proposal|plan|planning|roadmap|tracker|backlog|idea|changelog|release|migration|archived?"
    r"|draft|old|tutorial|example|demo|how ?to|cookbook|troubleshooting|faq|blog|quickstart|development|contributing)\b"
    r"|(^|/ )(todo|task|change|history|new|template|recipe)( /|$)"
)
_ASIDE_HEADING = (
    r"(?i)\b(examples?|future|planned|roadmap|proposed|proposal|ideas?|^to-?do$|anti-?patterns?|alternatives?|rejected"
    r"|before|bad|wrong|history|changelog|deprecated|out of scope|non-goals?|next steps|how to|adding|extending"
    r"|extension|writing|creating|your own|custom|migration|naming)\b|❌"
)
_ASIDE_BEFORE = (
    r"(?i)\b(e\.g|eg|for (example|instance)|such as|like|say|imagine|suppose|hypothetical|would|could|might|future"
    r"|planned|later|someday|formerly|previously|former|used to|no longer|avoid|your|examples?)\b|\[ \]|todo:"
    r"|\b(no|not|without|was|old|instead of|rather than|replace[sd]|removed|deleted|dropped)( an?| the)? +\W*$"
)
_ASIDE_AFTER = (
    r"(?i)^[^`]*?(\b(is|was|were|been|are) (now )?(removed|deleted|dropped|renamed|replaced|planned|gone)\b"
    r"|\bnot yet\b|\bno longer exists?\b|\((planned|future|removed|todo|optional)|\b(would|could|might) be\b"
    r"|\bfor (example|instance)\W*$|\bin (the )?future\b)"
)
_PLACEHOLDER_WORDS = ("my", "your", "foo", "bar", "baz", "example", "sample", "some", "dummy", "xxx", "xyz", "custom")


def selected(paths: Sequence[str], policy: Policy, has_layers: bool) -> list[str]:
    if policy.docs is None:
        return [path for path in markdown_among(paths, policy) if _is_architecture_doc(path, has_layers)]
    markdown = markdown_among(paths, policy)
    for pattern in policy.docs:
        if not pattern.startswith("!") and not any(matches_path(path, [pattern]) for path in markdown):
            raise CannotJudge(f"the `docs` pattern '{pattern}' matches no Markdown file", policy.config_file)
    return [path for path in markdown if matches_path(path, policy.docs)]


def markdown_among(paths: Sequence[str], policy: Policy) -> list[str]:
    return [p for p in paths if p.lower().endswith((".md", ".markdown")) and not matches_path(p, policy.exclude)]


def _is_architecture_doc(path: str, has_layers: bool) -> bool:
    named, top = words(path.rpartition(".")[0]), path.partition("/")[0].lower()
    spoken = " / ".join(" ".join(map(singular, words(part))) for part in path.rpartition(".")[0].split("/"))
    if is_spec(path) or re.search(_NOT_THE_PRESENT, spoken):
        return False
    if top in _FOLDERS:
        # The docs of a library with no layers are mostly about its users' code.
        return has_layers or "architecture" in named
    return "/" not in path and re.search(_ARCHITECTURE, " ".join(named)) is not None


def is_about_architecture(document: Document, line: int) -> bool:
    return any(re.search(_ARCHITECTURE, heading.text.lower()) for heading in document.headings_over(line)[1:])


def is_under_aside(document: Document, line: int) -> bool:
    """Whether a line is in a section of examples, plans or history. The document's own title does not decide that."""
    headings = [heading for heading in document.headings_over(line) if heading.level > 1]
    return any(re.search(_ASIDE_HEADING, re.sub(r"`.*?`", "", heading.text)) for heading in headings)


def is_business_term(document: Document, line: int, name: str) -> bool:
    """Where a doc tells of the business, a plain word in backticks need not be a class."""
    if len(words(name)) > 1 or not name.istitle():
        return False
    titles = (heading.text for heading in document.headings_over(line))
    return any(re.search(r"(?i)language|glossary|\bterm|\bintent|behaviou?r|scenario", title) for title in titles)


def is_said_in_passing(context: str, code: str) -> bool:
    """Whether the sentence around a code span offers it as an example, a plan or a thing of the past."""
    before, _, after = context.partition(f"`{code}`")
    before = re.split(r"(?<!e\.g)(?<!i\.e)[.!?;]\s", re.sub(r"`.*?`", "`", before[-400:]))[-1]
    return bool(re.search(_ASIDE_BEFORE, before) or re.match(_ASIDE_AFTER, re.split(r"[.!?]\s", after[:400])[0]))


def introduces_example(text: str) -> bool:
    return bool(re.search(_ASIDE_BEFORE, text) or re.search(r"(?i)\b(bad|wrong|don't|to add|anti-pattern)\b|❌", text))


def is_placeholder_name(name: str) -> bool:
    return any(word in _PLACEHOLDER_WORDS for word in words(name)[:1])
