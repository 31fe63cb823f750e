"""The quick parser and typer read every command line that both understand in the same way."""

import inspect
import random

import pytest

from goalgate.cli import app, everyday, quick

WORDS = ["a.py", "b c.py", "--", "-x.py", "json", "10A", "", "--help", "--nope", "--format=", "--staged=yes"]


def arguments_given(monkeypatch, command, run):
    """What the command's function is called with, defaults included."""
    name = command.replace("-", "_")
    signature, calls = inspect.signature(getattr(everyday, name)), []
    with monkeypatch.context() as patches:
        patches.setattr(everyday, name, lambda *values, **named: calls.append(signature.bind(*values, **named)))
        run()
    [call] = calls
    call.apply_defaults()
    return {key: list(value) if isinstance(value, tuple) else value for key, value in call.arguments.items()}


@pytest.mark.parametrize("command", quick.OPTIONS)
def test_the_two_parsers_agree(monkeypatch, command):
    chance, options = random.Random(command), list(quick.OPTIONS[command])
    vocabulary = [*WORDS, *options, *options, *(f"{option}=x=y" for option in options)]
    lines = [[command, *chance.choices(vocabulary, k=chance.randint(0, 5))] for _ in range(300)]
    understood = [(line, call) for line in lines if (call := quick.parse(line))]
    assert len(understood) > 50
    for line, call in understood:
        by_typer = arguments_given(monkeypatch, command, lambda line=line: app.app(line, standalone_mode=False))
        assert arguments_given(monkeypatch, command, lambda call=call: quick.run(call)) == by_typer, line
