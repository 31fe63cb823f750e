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
SUPPRESSION = "a goalgate suppression"
# The first that matches decides. One that names its codes on one line is narrow enough to be only a warning.
_KINDS = (
    (suppression_syntax.DIRECTIVE, SUPPRESSION, Severity.ERROR),
    (
        r"(ruff|flake8)\s*:\s*(?i:noqa)\b[^#]*|ruff\s*:\s*(disable|file-ignore)\[[^#]*",
        "a lint exemption for a whole file or range",
        Severity.ERROR,
    ),
    (
        r"mypy:[^#]*\b(ignore|disable|allow|no)[-_][^#]*|mypy:[^#]*=\s*(?i:false)",
        "a looser mypy setting",
        Severity.ERROR,
    ),
    (r"type:\s*ignore(?!\s*\[\s*\w)", "a blanket type: ignore", Severity.ERROR),
    (r"(?i:noqa)\b(?!\s*:\s*[A-Z]+\d)", "a blanket noqa", Severity.ERROR),
    (r"type:\s*ignore\s*\[[^\]]*\]|(?i:noqa)\s*:[\sA-Z\d,]+", "an exemption", Severity.WARNING),
    (r"fmt:\s*off\b", "an exemption from formatting", Severity.WARNING),
)
_SIGNS = (suppression_syntax.MARKER, b"noqa", b"ignore", b"mypy:", b"ruff", b"fmt:", b"no_type_check")
_ALIKE = 0.7


class Silencer(NamedTuple):
    module: Module
    line: int
    text: str
    # The code that it stands beside or above.
    code: str
    kind: str
    severity: Severity


def may_hold_one(content: bytes) -> bool:
    lowered = content.lower()
    return any(sign in lowered for sign in _SIGNS)


def added_silencers(old_modules: list[Module], new_modules: list[Module], moves: Mapping[str, str]) -> list[Silencer]:
    """A comment is old if it stands by the same code in any of the files, or by much the same code in its own."""
    old, new = _silencers(old_modules), _silencers(new_modules)
    for is_exact in (True, False):
        for now in new[:]:
            if was := next((was for was in old if _is_same(moves, was, now, is_exact)), None):
                old.remove(was)
                new.remove(now)
    return new


def violation_for(added: Silencer) -> Violation:
    steps = ["Remove it, and fix what it hides."]
    if added.severity == Severity.ERROR:
        steps.append(ASK_A_PERSON)
    message = f"the change adds {added.kind}: `{added.text}`"
    return added.module.violation(added.line, added.text, message, steps, added.severity)


def _is_same(moves: Mapping[str, str], was: Silencer, now: Silencer, is_exact: bool) -> bool:
    if was.text != now.text:
        return False
    is_same_file = moves.get(was.module.path, was.module.path) == now.module.path
    if is_exact:
        return was.code == now.code and (is_same_file or bool(now.code))
    from difflib import SequenceMatcher

    return is_same_file and SequenceMatcher(None, was.code, now.code).ratio() >= _ALIKE


def _silencers(modules: list[Module]) -> list[Silencer]:
    return [found for module in modules if may_hold_one(module.source) for found in _in(module)]


def _in(module: Module) -> Iterator[Silencer]:
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO("\n".join(module.lines)).readline):
            line, column = token.start
            if token.string == "no_type_check" and token.line.lstrip().startswith("@"):
                yield Silencer(
                    module,
                    line,
                    "@no_type_check",
                    module.lines[line].strip(),
                    "a blanket exemption from mypy",
                    Severity.ERROR,
                )
            for part in token.string.split("#")[1:] if token.type == tokenize.COMMENT else ():
                for pattern, kind, severity in _KINDS:
                    if match := re.match(pattern, part.strip()):
                        code = token.line[:column].strip()
                        if kind == SUPPRESSION and not code:
                            code = next(
                                (text.strip() for text in module.lines[line:] if text.split("#")[0].strip()), ""
                            )
                        is_unbounded = match[0].startswith("fmt") and not re.search(rb"fmt:\s*on", module.source)
                        yield Silencer(
                            module,
                            line,
                            f"# {match[0].strip()}",
                            code,
                            kind,
                            Severity.ERROR if is_unbounded else severity,
                        )
                        break
