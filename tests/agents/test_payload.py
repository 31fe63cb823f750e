"""Seeded fuzzing: whatever arrives is an event or a sentence, never a traceback."""

import json
import random

import pytest
from support.hook_payloads import AGENTS, patch, replace, send, shell, stop, write
from support.sample import BAD_IMPORT, ORDER, SHOP

from goalgate.agents import payload, registry
from goalgate.agents.reserved import why_reserved
from goalgate.core.errors import CannotJudge

ODD_VALUES = [
    None,
    True,
    -1,
    1e308,
    "",
    "\0",
    "\ud800",
    "/",
    "..",
    "a" * 5000,
    "*** Add File: ",
    [],
    [[]],
    {},
    {"a": 1},
]
SHELL_PIECES = [*"'\"`$(){}<>|&;#\\\n\r \t=[*\0\u2028", "<<", "$(", "2>", "-c ", "-m", "-n ", "E", ".", " sh ", " git "]
SHELL_PIECES += ["commit ", "goalgate ", "python ", "uv run ", "sed -i ", "rm ", "cd ", "just ", "env ", "\ud800"]


def samples(agent, repo):
    hunk = (
        f"*** Update File: {ORDER}\n*** Move to: a.py\n@@ class Order:\n-    total = 0\n+    x = 1\n*** End of File\n"
    )
    edit = patch(repo, hunk) if agent == "codex" else replace(repo, ORDER, "0", "1")
    return [write(agent, repo, ORDER, BAD_IMPORT), shell(agent, repo, "git commit -n"), stop(agent, repo), edit]


def mutated(value, chance):
    if chance.random() < 0.08:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: mutated(item, chance) for key, item in value.items() if chance.random() > 0.04}
    if isinstance(value, str) and chance.random() < 0.2:
        start = chance.randrange(len(value) + 1)
        return value[:start] + chance.choice(SHELL_PIECES) + value[start + chance.randrange(9) :]
    return value


@pytest.mark.parametrize("agent", AGENTS)
def test_damaged_events(repo, agent):
    repo.write(SHOP)
    chance, read, refused = random.Random(agent), [], 0
    for _ in range(2000):
        fields = mutated(chance.choice(samples(agent, repo)), chance)
        content = json.dumps(fields).encode()
        try:
            if registry.load(agent).read(payload.parse(content[: chance.choice([None] * 9 + [40])])).edits:
                read.append(fields)
        except CannotJudge:
            refused += 1
    assert refused > 100 and len(read) > 100
    for fields in read[:8]:
        result = send(agent, repo, fields)
        assert result.code in (0, 2) and "Traceback" not in result.text, result


def test_damaged_shell_commands():
    chance = random.Random(1)
    for _ in range(10_000):
        noise = "".join(chance.choices(SHELL_PIECES, k=chance.randrange(16)))
        assert why_reserved(f"true\n{noise}\ngit commit -n", "/") or set(noise) & set("'\"`\\<>(")


@pytest.mark.parametrize("command", ["$(" * 5000, "eval " * 5000, "x" * 1_000_001], ids=len)
def test_limits_are_refusals(command):
    with pytest.raises(CannotJudge):
        why_reserved(command, "/")
