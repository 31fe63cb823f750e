"""Writes a planned file, leaving the bytes of every line that it keeps as they were."""

from codecs import BOM_UTF8
from difflib import SequenceMatcher

from goalgate.core.errors import CannotJudge
from goalgate.core.files import decoded, read_bytes, write_atomically
from goalgate.install.plan import Plan


def save(plan: Plan) -> bool:
    """Whether the file changed."""
    original = read_bytes(plan.path) or b""
    if decoded(original, plan.path) != plan.read:
        raise CannotJudge("it changed while goalgate worked out what to add; nothing was written", plan.path)
    content = _in_style_of(original, plan.text)
    if content == original:
        return False
    write_atomically(plan.path, content)
    return True


def _in_style_of(original: bytes, text: str) -> bytes:
    """Lines that were there keep their own endings, and new ones get the ending that most lines have."""
    is_mostly_crlf = 2 * original.count(b"\r\n") > original.count(b"\n")
    ending = b"\r\n" if is_mostly_crlf else b"\n"
    old = original.removeprefix(BOM_UTF8).splitlines(keepends=True)
    new = [line.replace(b"\n", ending) for line in text.encode().splitlines(keepends=True)]
    matcher = SequenceMatcher(None, [_comparable(line) for line in old], [_comparable(line) for line in new])
    for old_start, new_start, size in matcher.get_matching_blocks():
        new[new_start : new_start + size] = old[old_start : old_start + size]
    bom = BOM_UTF8 if original.startswith(BOM_UTF8) else b""
    return bom + b"".join(new)


def _comparable(line: bytes) -> tuple[bytes, bool]:
    return line.rstrip(b"\r\n"), line.endswith((b"\r", b"\n"))
