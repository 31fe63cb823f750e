"""Comments that silence goalgate, mypy, ruff or the formatter."""

import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from typing import NamedTuple

from goalgate.change.before import project_before
from goalgate.checks.loosening.sides import ASK_A_PERSON, Sides
from goalgate.core.violation import ERROR, WARNING, Violation
from goalgate.source.module import Module
from goalgate.source.project import Project

SUPPRESSION = "a goalgate suppression"
# The first that matches decides. One that names its codes on one line is narrow enough to be only a warning.
_KINDS = (
    (r"goalgate:\s*ignore\b(\[[^\]]*\])?", SUPPRESSION, ERROR),
    (
        r"(ruff|flake8)\s*:\s*(?i:noqa)\b[^#]*|ruff\s*:\s*(disable|file-ignore)\[[^#]*",
        "a lint exemption for a whole file or range",
        ERROR,
    ),
    (r"mypy:[^#]*\b(ignore|disable|allow|no)[-_][^#]*|mypy:[^#]*=\s*(?i:false)", "a looser mypy setting", ERROR),
    (r"type:\s*ignore(?!\s*\[\s*\w)", "a blanket type: ignore", ERROR),
    (r"(?i:noqa)\b(?!\s*:\s*[A-Z]+\d)", "a blanket noqa", ERROR),
    (r"type:\s*ignore\s*\[[^\]]*\]|(?i:noqa)\s*:[\sA-Z\d,]+", "an exemption", WARNING),
    (r"fmt:\s*off\b", "an exemption from formatting", WARNING),
)
_SIGNS = (b"goalgate:", b"noqa", b"ignore", b"mypy:", b"ruff", b"fmt:", b"no_type_check")
_ALIKE = 0.7


class _Silencer(NamedTuple):
    module: Module
    line: int
    text: str
    # The code that it stands beside or above.
    code: str
    kind: str
    severity: str


def comments(sides: Sides, adopting: bool = False) -> Iterator[Violation]:
    """A comment is old if it stands by the same code in any edited file, or by much the same code in its own."""
    edits = sides.change.edits
    old = _silencers(project_before(sides.change), [edit.old_path for edit in edits])
    new = _silencers(sides.change.project, [edit.new_path for edit in edits])
    for is_exact in (True, False):
        for now in new[:]:
            if was := next((was for was in old if _is_same(sides, was, now, is_exact)), None):
                old.remove(was)
                new.remove(now)
    for now in new:
        if not (adopting and now.kind == SUPPRESSION):
            steps = ["Remove it, and mend what it hides.", ASK_A_PERSON][: 1 + (now.severity == ERROR)]
            yield now.module.violation(
                now.line, now.text, f"the change adds {now.kind}: `{now.text}`", steps, now.severity
            )


def _is_same(sides: Sides, was: _Silencer, now: _Silencer, is_exact: bool) -> bool:
    if was.text != now.text:
        return False
    is_same_file = sides.now_at(was.module.path) == now.module.path
    if is_exact:
        return was.code == now.code and (is_same_file or bool(now.code))
    return is_same_file and SequenceMatcher(None, was.code, now.code).ratio() >= _ALIKE


def _silencers(project: Project, paths: list[str]) -> list[_Silencer]:
    modules = [project.module(path) for path in paths if path in project.files]
    return [
        found for module in modules if any(sign in module.source.lower() for sign in _SIGNS) for found in _in(module)
    ]


def _in(module: Module) -> Iterator[_Silencer]:
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO("\n".join(module.lines)).readline):
            line, column = token.start
            if token.string == "no_type_check" and token.line.lstrip().startswith("@"):
                yield _Silencer(
                    module, line, "@no_type_check", module.lines[line].strip(), "a blanket exemption from mypy", ERROR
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
                        yield _Silencer(
                            module, line, f"# {match[0].strip()}", code, kind, ERROR if is_unbounded else severity
                        )
                        break
