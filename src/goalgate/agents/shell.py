"""Splits a shell script into its simple commands, without running any of it.

shlex knows nothing of here-documents or `$(…)`, and agents put most commit messages in both.
"""

import re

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


def commands_in(script: str) -> list[Command]:
    scanner = _Scanner(script)
    scanner.commands_until("")
    return scanner.found


class _Scanner:
    def __init__(self, script: str) -> None:
        self.script, self.position = script, 0
        self.found: list[Command] = []
        self.variables: dict[str, str] = {}
        # The here-documents that begin on the next line: their command, their last line, whether `$(…)` runs in them.
        self.awaited: list[tuple[Command, str, bool]] = []

    def take(self, pattern: str) -> re.Match[str] | None:
        if match := re.compile(pattern).match(self.script, self.position):
            self.position = match.end()
        return match

    def commands_until(self, closer: str) -> None:
        command, depth = Command(), 0
        while self.take(r"(?:[^\S\n]|\\\r?\n)*(?:#.*)?") and self.position < len(self.script):
            match = self.take(_OPERATOR)
            operator = match[0].lstrip("0123456789") if match else ""
            if not operator:
                command.words.append(self.word())
            elif "<" in operator or ">" in operator:
                self.redirect(command, operator)
            elif operator == closer and not depth:
                break
            else:
                depth += (operator == "(") - (operator == ")")
                self.finish(command)
                previous, command = command, Command()
                command.piped_from = previous if operator in ("|", "|&") else None
                if operator == "\n":
                    self.here_documents()
        self.finish(command)

    def finish(self, command: Command) -> None:
        self.found.append(command)
        assignments = [word.partition("=") for word in command.words if word != "export"]
        if all(name.isidentifier() and equals for name, equals, _ in assignments):
            # The cap keeps `a=$a$a`, repeated, from filling the memory.
            self.variables.update((name, value[:1000]) for name, _, value in assignments)

    def redirect(self, command: Command, operator: str) -> None:
        self.take(r"[ \t]*")
        start, target = self.position, self.word()
        if operator == "<<<":
            command.here_text = target
        elif operator.startswith("<<"):
            self.awaited.append((command, target, self.script[start : self.position] == target))
        elif ">" in operator and not (operator == ">&" and target.isdigit()):
            command.outputs.append(target)

    def here_documents(self) -> None:
        awaited, self.awaited = self.awaited, []
        for command, last_line, expands in awaited:
            lines = []
            while (line := self.take(r".*\n|.+")) and line[0].strip() != last_line:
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
            match = self.take(plain)
            parts.append(match[0] if match else self.expansion() or "")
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
