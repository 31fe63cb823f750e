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
    old = original.removeprefix(BOM_UTF8).splitlines(keepends=True)
    ending = b"\r\n" if 2 * original.count(b"\r\n") > original.count(b"\n") else b"\n"
    new = [line.replace(b"\n", ending) for line in plan.text.encode().splitlines(keepends=True)]
    matcher = SequenceMatcher(None, [_comparable(line) for line in old], [_comparable(line) for line in new])
    for old_start, new_start, size in matcher.get_matching_blocks():
        new[new_start : new_start + size] = old[old_start : old_start + size]
    content = BOM_UTF8 * original.startswith(BOM_UTF8) + b"".join(new)
    if content != original:
        write_atomically(plan.path, content)
    return content != original


def _comparable(line: bytes) -> tuple[bytes, bool]:
    return line.rstrip(b"\r\n"), line.endswith((b"\r", b"\n"))
