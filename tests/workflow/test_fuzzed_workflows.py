"""Seeded damage to workflow files: each is read or refused with a place, and what is read can reach its end."""

import random

import pytest
import yaml
from support.harness import CHECKOUT

from goalgate.checks.policy_cache import load_policy
from goalgate.core.errors import CannotJudge
from goalgate.net.marking import frontier, open_places
from goalgate.net.reading import read_workflow
from goalgate.source.cache.store import Store

KEYS = "goal goals net nets extends without transitions from to when changed gate terminal edit reads checks opaque"
WORDS = ["start", "main", "design", "sdlc", "tdd", "DONE", "TESTS_FAILING", "DESIGN_PHASE", "success", "failure", "10A"]
ODD = ["", " ", "a/b", "[", "\\", "!", "../x.yaml", "x" * 300, "\ud800", None, True, 0, [], {}]


def value(rng, depth=2):
    shape = rng.random() if depth else 1
    if shape < 0.2:
        return [value(rng, depth - 1) for _ in range(rng.randrange(3))]
    return {key(rng): value(rng, depth - 1)} if shape < 0.4 else rng.choice(rng.choice([WORDS, ODD]))


def key(rng):
    return rng.choice(rng.choice([KEYS.split(), KEYS.split(), [*WORDS, ""]]))


def containers(node):
    if isinstance(node, dict | list):
        yield node
        for child in node.values() if isinstance(node, dict) else node:
            yield from containers(child)


def damage(rng, file):
    node = rng.choice([node for node in containers(file) if node])
    place = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
    action = rng.randrange(3)
    if action == 0:
        del node[place]
    else:
        node[key(rng) if action == 1 and isinstance(node, dict) else place] = value(rng)


@pytest.mark.parametrize(("name", "rounds"), [("sdlc", 150), ("tdd", 100)])
def test_a_damaged_workflow_gives_no_traceback(repo, name, rounds):
    rng, root = random.Random(name), str(repo.root)
    policy, text = load_policy(root, Store()), (CHECKOUT / f"workflows/{name}.yaml").read_text()
    places = []
    for _ in range(rounds):
        file = yaml.safe_load(text)
        damage(rng, file)
        repo.write({"w.yaml": yaml.safe_dump(file, default_flow_style=None, sort_keys=False).encode()})
        try:
            workflow = read_workflow(root, "w.yaml", policy)
        except CannotJudge as error:
            places.append(error.path)
        else:
            assert workflow.root in open_places(workflow, ())
            assert frontier(workflow, (), {})
    assert 0 < len(places) < rounds
    assert all(places)
