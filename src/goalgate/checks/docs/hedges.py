"""Signs that a doc shows an example, a plan or the past, and not the code as it is.

They only turn an error into a warning. What is reported never depends on them.
"""

import re

from goalgate.change.spec.markdown import Block, Document, Span
from goalgate.core.names import words

_IN_TEXT = re.compile(
    r"(?i)\b(e\.g|eg|examples?|for instance|such as|like|say|imagine|suppose|hypothetical|your|avoid|bad|wrong|don't"
    r"|anti-pattern|would|could|might|future|planned|later|someday|todo|to add|former(ly)?|previously|used to|old|was"
    r"|gone|removed|deleted|dropped|renamed|replace[sd]|no|not|without|instead of|rather than)\b|\(optional|\[ \]|❌"
)
_IN_HEADING = re.compile(
    r"(?i)\b(examples?|future|planned|roadmap|proposed|proposal|ideas?|to-?do|anti-?patterns?|alternatives?|rejected"
    r"|before|bad|wrong|history|changelog|deprecated|out of scope|non-goals?|next steps|how to|adding|extending"
    r"|extension|writing|creating|your own|custom|migration|naming)\b|❌"
)
_IN_NAME = frozenset(("my", "your", "foo", "bar", "baz", "example", "sample", "some", "dummy", "xxx", "xyz", "custom"))
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?]\s")


def in_text(text: str) -> bool:
    return _IN_TEXT.search(text) is not None


def in_name(name: str) -> bool:
    return not _IN_NAME.isdisjoint(words(name))


def in_headings_over(document: Document, line: int) -> bool:
    """The document's own title does not count."""
    return any(heading.level > 1 and _IN_HEADING.search(heading.text) for heading in document.headings_over(line))


def around_span(span: Span) -> bool:
    sentences = [sentence for sentence in _SENTENCE_END.split(span.context) if f"`{span.text}`" in sentence]
    return in_text(" ".join(sentences) or span.context)


def before_block(document: Document, block: Block) -> bool:
    """In the two lines above the block's fence, or in the comments that open it."""
    above = document.visible[max(block.line - 4, 0) : block.line - 2]
    introduction = [line for line in above if not line.startswith("#")]
    comments = re.match(r"(?:\s*#.*\n)*", block.text)
    return in_text(" ".join(introduction)) or bool(comments and in_text(comments[0]))
