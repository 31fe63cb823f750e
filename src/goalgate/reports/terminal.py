"""What a terminal can show. Plain ANSI, because importing rich takes longer than a check does."""

import os
from typing import NamedTuple, TextIO

BOLD, DIM, RED, GREEN, YELLOW, BLUE, CYAN = "1", "2", "1;31", "32", "1;33", "34", "1;36"
_NARROWEST, _USUAL_WIDTH = 20, 80


class Terminal(NamedTuple):
    """The default stands for a pipe or a file: no colour, no wrapping and no drawing characters."""

    width: int = 0
    colour: bool = False
    encoding: str = "utf-8"

    @property
    def draws(self) -> bool:
        return bool(self.width) and self.encoding.lower().startswith("utf")

    def paint(self, style: str, text: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style and text else text

    def encodable(self, text: str) -> str:
        return text if text.isascii() else text.encode(self.encoding, "backslashreplace").decode(self.encoding)

    def wrap(self, text: str, first: str = "", rest: str = "") -> list[str]:
        """Break at spaces only, so that a name or a path can still be copied whole."""
        text = self.encodable(text)
        if not self.width or columns(first + text) <= self.width:
            return [first + text]
        start, *words = text.split(" ")
        lines = [first + start]
        for word in words:
            if columns(f"{lines[-1]} {word}") <= self.width:
                lines[-1] += f" {word}"
            elif word:
                lines.append(rest + word)
        return lines

    def painted(self, style: str, text: str, first: str = "", rest: str = "") -> list[str]:
        return [self.paint(style, line) for line in self.wrap(text, first, rest)]


PIPE = Terminal()


def terminal_of(stream: TextIO) -> Terminal:
    on_screen = stream.isatty()
    capable = on_screen and os.environ.get("TERM") != "dumb"
    forced = os.environ.get("FORCE_COLOR", "0") not in ("", "0")
    colour = (capable or forced) and not os.environ.get("NO_COLOR")
    if not on_screen:
        return Terminal(0, colour, stream.encoding)
    asked = os.environ.get("COLUMNS", "")
    width = int(asked) if asked.isdecimal() else os.get_terminal_size(stream.fileno()).columns
    # In the C locale Python writes UTF-8 all the same, which such a terminal may not show.
    encoding = "ascii" if os.environ.get("LC_ALL") in ("C", "POSIX") else stream.encoding
    return Terminal(max(width or _USUAL_WIDTH, _NARROWEST), colour, encoding)


def columns(text: str) -> int:
    """How many cells printable text takes."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    cells = 0
    for character in text:
        is_combining = category(character) in ("Mn", "Me")
        if not is_combining:
            cells += 2 if east_asian_width(character) in "WF" else 1
    return cells


def clipped(text: str, room: int, keep_end: bool = False) -> str:
    if columns(text) <= room:
        return text
    if keep_end:
        return "..." + _start_that_fits(text[::-1], room - 3)[::-1]
    return _start_that_fits(text, room - 3) + "..."


def _start_that_fits(text: str, room: int) -> str:
    kept = ""
    for character in text:
        if columns(kept + character) > room:
            break
        kept += character
    return kept
