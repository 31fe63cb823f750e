import random
import re

import pytest
from support.sample import FLAT_SHOP

from goalgate.change.spec.sections import read_spec, workflow_named
from goalgate.change.spec.typed_scenarios import typed_scenarios
from goalgate.checks.policy_cache import load_policy
from goalgate.config import schemas
from goalgate.config.yaml_reader import parse_yaml
from goalgate.core.errors import CannotJudge
from goalgate.source.cache.store import Store

CONFIG, GATES = "goalgate.yaml", "gates/own.yaml"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
DOUBLING = "".join(f"  r{n + 1}: {{all: [r{n}, r{n}]}}\n" for n in range(40))


def policy(repo, files):
    return load_policy(str(repo.write(files).root), Store())


@pytest.mark.parametrize(
    ("path", "content", "said"),
    [
        (CONFIG, "workflow: tdd\nlayer: {}", ":2: unknown key 'layer'; did you mean 'layers'?"),
        (CONFIG, "layers:\n  domian: [a]", ":2: unknown key 'domian'; did you mean 'domain'?"),
        (CONFIG, "layers:\n\tdomain: [a]", "spaces, not tabs"),
        (CONFIG, "layers:\n  domain:", ":2: 'domain' has no value"),
        (CONFIG, "layers:\n  domain: [*.domain]", "in quotes"),
        (CONFIG, "workflow: a\nworkflow: b", ":2: duplicate key"),
        (CONFIG, "workflow: a\n---\nworkflow: b", ":2: not valid YAML"),
        (CONFIG, "- a", "must be a mapping"),
        (CONFIG, "timeout: 0", "whole number"),
        (CONFIG, "goalgate: 2", ":1:"),
        (CONFIG, "exclude: a/, b/", "for a list"),
        (CONFIG, "exclude: [./old]", "/old"),
        (CONFIG, "exclude: !keep.py", "in quotes"),
        (CONFIG, "checks: {ruff: off}", "{severity: off}"),
        (CONFIG, "checks:\n  dependency-direction:\n    type_checking: alow", ":3: unknown value"),
        (CONFIG, "workflow: tdd".encode("utf-16"), "UTF-8"),
        (CONFIG, "exclude: " + "[" * 5000, "nested deeper"),
        (CONFIG, "checks: &a {ruff: *a}", "nested deeper"),
        (CONFIG, "checks:\n  " + BOMB, "aliases expand"),
        (CONFIG, "#" * 1_000_001, "larger than the limit"),
        ("goalgate.yml", "layers: {}", "rename"),
        (GATES, "gates:\n  a: {checks: [parse]}", ":2: unknown check 'parse'; did you mean 'parses'?"),
        (GATES, "gates:\n  a: {gates: b}\n  b: {gates: a}", "contains itself"),
        (GATES, "gates:\n  a: {title: Empty}", "would pass everything"),
        (GATES, "goalgate: 1\ngaets: {}", "did you mean 'gates'"),
        (GATES, "rules:\n  ruff: {run: x}", "already a check"),
        (GATES, "rules:\n  a: {run: x}", ":2: rule 'a' is in no gate"),
        (GATES, "rules:\n  a: {not: mypy}", "is in no gate"),
        (GATES, "rules:\n  a: {not: a}", "contains itself"),
        (GATES, "rules:\n  a: {reason: x}", "exactly one of"),
        (GATES, "rules:\n  a: {confine: {calls: x}}", "needs 'to'"),
        (GATES, "rules:\n  a: {forbid: {literals: '('}}", "not a regular expression"),
        (GATES, "rules:\n  a: {forbid: {calls: x}, in: {}}", "needs 'layers' or 'paths'"),
        (GATES, "rules:\n  r0: {not: parses}\n" + DOUBLING, "limit of 100"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_yaml_is_refused_with_its_place_and_cause(repo, path, content, said):
    with pytest.raises(CannotJudge, match=f"^{re.escape(path)}") as refusal:
        policy(repo, {path: content})
    assert said in str(refusal.value)


def test_scalars_mean_what_their_author_meant(repo):
    config = "workflow: no\r\npython: 3.10\r\nchecks:\r\n  ruff: &o {severity: off}\r\n  mypy: {<<: *o}\r\n"
    found = policy(
        repo, {CONFIG: config.encode("utf-8-sig"), GATES: "gates:\n  010: {gates: 10}\n  9: {checks: parses}"}
    )
    assert (found.workflow, found.python, found.checks["mypy"]) == ("no", "3.10", {"severity": "off"})
    assert found.gates["010"].gates == ("10",) and {"parses", "mypy"} < set(found.gates["9"].checks)


def test_other_tools_files_in_gates_are_left_alone(repo):
    assert policy(repo, {GATES: "kind: Gateway\nrules: [1]\n", "gates/b.yaml": "{{ template"}).rules == {}


def test_bad_config_is_exit_2_on_the_command_line(repo):
    result = repo.write(FLAT_SHOP).write({CONFIG: "layer: {}"}).json("check")
    assert (result.code, result.data["verdict"]) == (2, "error")


PIECES = [
    *"\n\n:-#[]{}*&!|>'\"`\\,\t\0\ud7ff\x85é",
    "<<: ",
    "*a",
    "&a ",
    "---\n",
    "```\n",
    "<!--",
    "**",
    "? ",
    "!!set ",
]
PIECES += ["Given ", "Then ", "\nExamples:\n", "\nScenario:", "\nBackground:\n", "\n| a |\n", '"""', "@", "\nRule:\n"]
SAMPLES = {
    CONFIG: "layers:\n  domain: [a.b]\nexclude: &a [x/]\ntimeout: 5\nchecks: {ruff: {severity: off}}\n",
    GATES: "goalgate: 1\nrules:\n  a:\n    forbid: {literals: ['a+']}\n    in: {paths: [x/]}\n  b: {any: [a]}\n",
    "spec.md": "---\nworkflow: tdd\n---\n## Intent\nA `B`.\n## Behaviours\nScenario Outline: s\nGiven a\n"
    "When b, then c\nExamples:\n| a |\n| 1 |\n",
}


def mutations(sample, count):
    chance = random.Random(1)
    for _ in range(count):
        text = sample
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(PIECES) + text[at + chance.choice((0, 0, 1, 4)) :]
        yield text


def read_whole_spec(root):
    sections = read_spec(root, "spec.md").sections.values()
    return [typed_scenarios(section.lines) for section in sections], workflow_named(root, "spec.md")


@pytest.mark.parametrize(("path", "count"), [(CONFIG, 1000), (GATES, 150), ("spec.md", 500)])
def test_damaged_files_are_read_or_refused_and_never_crash(repo, path, count):
    root, refused = str(repo.root), 0
    readers = {
        CONFIG: lambda text: parse_yaml(text, path, schemas.config(schemas.table("", schemas.ANYTHING))),
        GATES: lambda text: load_policy(root, Store()),
        "spec.md": lambda text: read_whole_spec(root),
    }
    for text in mutations(SAMPLES[path], count):
        repo.write({path: text.encode()})
        try:
            readers[path](text)
        except CannotJudge as error:
            assert error.path == path
            refused += 1
    assert 0 < refused < count
