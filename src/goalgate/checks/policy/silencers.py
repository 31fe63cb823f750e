"""Comments that silence goalgate, mypy, ruff or the formatter."""

import io
import re
import tokenize
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from goalgate.config import suppression_syntax
from goalgate.core.violation import Severity, Violation
from goalgate.source.module import Module

ASK_A_PERSON = "If the rules themselves should change, leave that to a person, in a change of its own."


class _Kind(NamedTuple):
    pattern: str
    description: str
    severity: Severity


_SUPPRESSION = _Kind(suppression_syntax.DIRECTIVE, "a goalgate suppression", Severity.ERROR)
_FORMATTING_OFF = _Kind(r"fmt:\s*off\b", "an exemption from formatting", Severity.WARNING)
_NO_TYPE_CHECK = _Kind("no_type_check", "a blanket exemption from mypy", Severity.ERROR)
# The first that matches decides. One that names its codes on one line is narrow enough to be only a warning.
_COMMENT_KINDS = (
    _SUPPRESSION,
    _Kind(
        r"(ruff|flake8)\s*:\s*(?i:noqa)\b[^#]*|ruff\s*:\s*(disable|file-ignore)\[[^#]*",
        "a lint exemption for a whole file or range",
        Severity.ERROR,
    ),
    _Kind(
        r"mypy:[^#]*\b(ignore|disable|allow|no)[-_][^#]*|mypy:[^#]*=\s*(?i:false)",
        "a looser mypy setting",
        Severity.ERROR,
    ),
    _Kind(r"type:\s*ignore(?!\s*\[\s*\w)", "a blanket type: ignore", Severity.ERROR),
    _Kind(r"(?i:noqa)\b(?!\s*:\s*[A-Z]+\d)", "a blanket noqa", Severity.ERROR),
    _Kind(r"type:\s*ignore\s*\[[^\]]*\]|(?i:noqa)\s*:[\sA-Z\d,]+", "an exemption", Severity.WARNING),
    _FORMATTING_OFF,
)
# A file that holds none of these need not be tokenized.
_MARKERS = (suppression_syntax.MARKER, b"noqa", b"ignore", b"mypy:", b"ruff", b"fmt:", b"no_type_check")
_MIN_SIMILARITY = 0.7


class Silencer(NamedTuple):
    module: Module
    line: int
    text: str
    # The code that it stands beside or above.
    code: str
    kind: _Kind
    # Whether its file had others like it, so that it only follows the file's custom.
    is_customary: bool = False

    @property
    def is_suppression(self) -> bool:
        return self.kind is _SUPPRESSION

    @property
    def severity(self) -> Severity:
        if self.is_customary:
            return Severity.WARNING
        is_never_turned_on = self.kind is _FORMATTING_OFF and not re.search(rb"fmt:\s*on", self.module.source)
        return Severity.ERROR if is_never_turned_on else self.kind.severity


def may_hold_silencer(content: bytes) -> bool:
    lowered = content.lower()
    return any(marker in lowered for marker in _MARKERS)


def added_silencers(old_modules: list[Module], new_modules: list[Module], moves: Mapping[str, str]) -> list[Silencer]:
    """A comment is old if it stands by the same code in any of the files, or by much the same code in its own."""
    old, new = _silencers(old_modules), _silencers(new_modules)
    customs = {
        (moves.get(was.module.path, was.module.path), was.text) for was in old if was.code and not was.is_suppression
    }
    for is_same in (_is_by_same_code, _is_by_similar_code):
        for now in list(new):
            for was in old:
                is_same_file = moves.get(was.module.path, was.module.path) == now.module.path
                if was.text == now.text and is_same(was, now, is_same_file):
                    old.remove(was)
                    new.remove(now)
                    break
    return [now._replace(is_customary=bool(now.code) and (now.module.path, now.text) in customs) for now in new]


def violation_for(added: Silencer) -> Violation:
    steps = ["Remove it, and fix what it hides."]
    if added.severity == Severity.ERROR:
        steps.append(ASK_A_PERSON)
    message = f"the change adds {added.kind.description}: `{added.text}`"
    return added.module.violation(added.line, added.text, message, steps, added.severity)


def _is_by_same_code(was: Silencer, now: Silencer, is_same_file: bool) -> bool:
    return was.code == now.code and (is_same_file or bool(now.code))


def _is_by_similar_code(was: Silencer, now: Silencer, is_same_file: bool) -> bool:
    from difflib import SequenceMatcher

    return is_same_file and SequenceMatcher(None, was.code, now.code).ratio() >= _MIN_SIMILARITY


def _silencers(modules: list[Module]) -> list[Silencer]:
    found: list[Silencer] = []
    for module in modules:
        if may_hold_silencer(module.source):
            found += _silencers_in(module)
    return found


def _silencers_in(module: Module) -> Iterator[Silencer]:
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO("\n".join(module.lines)).readline):
            if token.type == tokenize.COMMENT:
                yield from _in_comment(module, token)
            elif token.string == _NO_TYPE_CHECK.pattern and token.line.lstrip().startswith("@"):
                line, _ = token.start
                next_line = module.lines[line]
                yield Silencer(module, line, "@no_type_check", next_line.strip(), _NO_TYPE_CHECK)


def _in_comment(module: Module, comment: tokenize.TokenInfo) -> Iterator[Silencer]:
    """One comment may hold several, each after its own `#`."""
    line, column = comment.start
    for part in comment.string.removeprefix("#").split("#"):
        for kind in _COMMENT_KINDS:
            if match := re.match(kind.pattern, part.strip()):
                code = comment.line[:column].strip()
                if kind is _SUPPRESSION and not code:
                    code = _code_after(module, line)
                yield Silencer(module, line, f"# {match[0].strip()}", code, kind)
                break


def _code_after(module: Module, line: int) -> str:
    for text in module.lines[line:]:
        if text.partition("#")[0].strip():
            return text.strip()
    return ""
