"""Splits a shell script into its simple commands, without running any of it.

shlex knows nothing of here-documents or `$(…)`, and agents put most commit messages in both.
"""

import re
from typing import NamedTuple

_SPACE_AND_COMMENT = r"(?:[^\S\n]|\\\r?\n)*(?:#.*)?"
_OPERATOR = r"&>>?|\d*(?:<<<|<<-?|>>|>\||>&|<&|<>|[<>](?!\())|&&|\|[|&]?|[;&()\n]"
_PLAIN = r"""[^\s;&|()<>'"`$\\]+"""
_VARIABLE = r"\$(?:\{(\w+)\}|(\w+))"


class Command:
    def __init__(self) -> None:
        self.words: list[str] = []
        # The files that its output is redirected to.
        self.outputs: list[str] = []
        self.here_text = ""
        self.piped_from: Command | None = None


class _HereDocument(NamedTuple):
    command: Command
    delimiter: str
    # Whether `$(…)` runs in it, as it does unless the delimiter is quoted.
    expands: bool


def commands_in(script: str) -> list[Command]:
    scanner = _Scanner(script)
    scanner.commands_until("")
    return scanner.found


class _Scanner:
    def __init__(self, script: str) -> None:
        self.script = script
        self.position = 0
        self.found: list[Command] = []
        self.variables: dict[str, str] = {}
        # The here-documents that begin on the next line.
        self.pending: list[_HereDocument] = []

    def take(self, pattern: str) -> re.Match[str] | None:
        if match := re.compile(pattern).match(self.script, self.position):
            self.position = match.end()
        return match

    def commands_until(self, closer: str) -> None:
        command = Command()
        open_brackets = 0
        while True:
            self.take(_SPACE_AND_COMMENT)
            if self.position >= len(self.script):
                break
            match = self.take(_OPERATOR)
            if not match:
                command.words.append(self.word())
                continue
            operator = match[0].lstrip("0123456789")
            if "<" in operator or ">" in operator:
                self.redirect(command, operator)
                continue
            if operator == closer and not open_brackets:
                break
            if operator == "(":
                open_brackets += 1
            elif operator == ")":
                open_brackets -= 1
            command = self.next_command(command, operator)
        self.finish(command)

    def next_command(self, previous: Command, separator: str) -> Command:
        self.finish(previous)
        command = Command()
        if separator in ("|", "|&"):
            command.piped_from = previous
        elif separator == "\n":
            self.here_documents()
        return command

    def finish(self, command: Command) -> None:
        self.found.append(command)
        assignments = [word.partition("=") for word in command.words if word != "export"]
        if all(name.isidentifier() and equals for name, equals, _ in assignments):
            # The cap keeps `a=$a$a`, repeated, from filling the memory.
            self.variables.update((name, value[:1000]) for name, _, value in assignments)

    def redirect(self, command: Command, operator: str) -> None:
        self.take(r"[ \t]*")
        start = self.position
        target = self.word()
        if operator == "<<<":
            command.here_text = target
        elif operator.startswith("<<"):
            is_unquoted = self.script[start : self.position] == target
            self.pending.append(_HereDocument(command, target, expands=is_unquoted))
        elif ">" in operator and not (operator == ">&" and target.isdigit()):
            command.outputs.append(target)

    def here_documents(self) -> None:
        pending, self.pending = self.pending, []
        for command, delimiter, expands in pending:
            lines = []
            while (line := self.take(r".*\n|.+")) and line[0].strip() != delimiter:
                lines.append(line[0])
            command.here_text = "".join(lines)
            if expands:
                inner = _Scanner(command.here_text)
                inner.quoted(r"[^`$\\]+", r"\Z")
                self.found += inner.found

    def word(self) -> str:
        parts = []
        while True:
            if match := self.take(_PLAIN):
                parts.append(match[0])
            elif match := self.take(r"\$'((?:[^'\\]|\\.)*)'|'([^']*)'?"):
                parts.append(match[1] or match[2] or "")
            elif self.take(r'\$?"'):
                parts.append(self.quoted(r'[^"`$\\]+', r'"|\Z'))
            elif self.take(r"[<>]\("):
                self.commands_until(")")
            elif (expanded := self.expansion()) is not None:
                parts.append(expanded)
            else:
                return "".join(parts)

    def quoted(self, plain: str, end: str) -> str:
        parts = []
        while not self.take(end):
            if match := self.take(plain):
                parts.append(match[0])
            else:
                parts.append(self.expansion() or "")
        return "".join(parts)

    def expansion(self) -> str | None:
        """An escape, a variable or a command substitution, if one comes next."""
        if match := self.take(r"\\(?:\r?\n|(.?))"):
            return match[1] or ""
        if match := self.take(r"`([^`]*)`?"):
            self.found += commands_in(match[1])
            return self.substituted()
        if self.take(r"\$\("):
            self.commands_until(")")
            return self.substituted()
        if match := self.take(_VARIABLE):
            return self.variables.get(match[1] or match[2], match[0])
        return "$" if self.take(r"\$") else None

    def substituted(self) -> str:
        """`$(which name)` stands for the name; what any other command prints is unknown."""
        words = self.found[-1].words
        return words[-1] if words[:1] == ["which"] or words[:2] == ["command", "-v"] else "$(…)"
