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


def selected(paths: Sequence[str], policy: Policy, has_layers: bool) -> list[str]:
    markdown = markdown_among(paths, policy)
    if policy.docs is None:
        return [path for path in markdown if _is_architecture_doc(path, has_layers)]
    for pattern in policy.docs:
        if not pattern.startswith("!") and not any(matches_path(path, [pattern]) for path in markdown):
            raise CannotJudge(f"the `docs` pattern '{pattern}' matches no Markdown file", policy.config_file)
    return [path for path in markdown if matches_path(path, policy.docs)]


def markdown_among(paths: Sequence[str], policy: Policy) -> list[str]:
    return [p for p in paths if p.lower().endswith((".md", ".markdown")) and not matches_path(p, policy.exclude)]


def _is_architecture_doc(path: str, has_layers: bool) -> bool:
    stem = path.rpartition(".")[0]
    # `docs/release-notes.md` gives "doc / release note".
    in_singular = " / ".join(" ".join(map(singular, words(part))) for part in stem.split("/"))
    if is_spec(path) or re.search(_NOT_THE_PRESENT, in_singular):
        return False
    if path.partition("/")[0].lower() in _FOLDERS:
        # The docs of a library with no layers are mostly about its users' code.
        return has_layers or "architecture" in words(stem)
    return "/" not in path and re.search(_ARCHITECTURE, " ".join(words(stem))) is not None


def is_about_architecture(document: Document, line: int) -> bool:
    return any(re.search(_ARCHITECTURE, heading.text.lower()) for heading in document.headings_over(line)[1:])
