"""Text from the checked repository stays text, wherever it is shown."""

# CI runners obey these anywhere in a line of their log.
_LOG_COMMANDS = ("##[", "##vso[")


def printable(text: str) -> str:
    """One line, with controls, direction overrides and undecodable bytes spelt out as Python would."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else _spelt_out(c) for c in text)
    for command in _LOG_COMMANDS:
        text = text.replace(command, command[:-1] + "\\[")
    return text


def _spelt_out(character: str) -> str:
    return "    " if character == "\t" else ascii(character)[1:-1]


def lines_of(text: str) -> list[str]:
    """The printable lines of text that may hold several; always at least one."""
    return [printable(line) for line in text.replace("\r\n", "\n").rstrip("\n").split("\n")]


def log_lines(lines: list[str]) -> str:
    """Join printable lines so that GitHub Actions takes none of them for a workflow command."""
    text = []
    for line in lines:
        if line.lstrip().startswith("::"):
            line = line.replace("::", "\\::", 1)
        text.append(line + "\n")
    return "".join(text)


def markup(text: str) -> str:
    """For HTML and XML, in content or in a quoted attribute. It is ASCII, so no encoding can spoil it."""
    from html import escape

    escaped = escape("\n".join(lines_of(text))).replace("\n", "&#10;")
    return escaped.encode("ascii", "xmlcharrefreplace").decode()


def json_text(data: object) -> str:
    """One line of JSON. The spelling of `#` changes no value, and keeps a CI runner from obeying one."""
    import json

    text = json.dumps(data)
    for command in _LOG_COMMANDS:
        text = text.replace(command, "\\u0023" + command[1:])
    return text + "\n"
