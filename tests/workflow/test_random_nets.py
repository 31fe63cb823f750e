"""Seeded random nets: nothing fires without its tokens and its guard, and replay gives the same marking."""

import json
import random

import pytest

from goalgate.checks.policy_cache import load_policy
from goalgate.net.marking import play, states_of
from goalgate.net.reading import read_workflow
from goalgate.source.cache.store import Store
from goalgate.trace.records import Attempt
from goalgate.trace.replay import History
from goalgate.trace.store import Trace


class RandomNets:
    """Nets built from sequences, forks, branches and sub-nets. Goal G holds while the file `G` exists."""

    def __init__(self, rng):
        self.rng, self.nets, self.guarded = rng, {}, []

    def net(self, name, depth):
        self.nets[name] = net = {"goals": {}, "transitions": []}
        net["goals"][self.block(net, "start", depth)]["terminal"] = "success"

    def goal(self, net, *sources, **transition):
        name = f"G{len(self.guarded)}"
        self.guarded.append(name)
        net["goals"][name] = {"run": f"test -f {name}", "reads": [f"/{name}"], "budget": 99}
        if sources:
            net["transitions"].append({"from": list(sources), "to": name, **transition})
        return name

    def block(self, net, source, depth):
        shape = self.rng.choice(["sequence", "fork", "branch", "sub-net"]) if depth else "goal"
        if shape == "sequence":
            return self.block(net, self.block(net, source, depth - 1), depth - 1)
        if shape == "fork":
            lanes = [self.goal(net) for _ in range(self.rng.randint(2, 3))]
            net["transitions"].append({"from": source, "to": lanes})
            return self.goal(net, *(self.block(net, lane, depth - 1) for lane in lanes))
        if shape == "branch":
            side = self.goal(net, source, when={"changed": ["/switch"]}, gate="default")
            end = self.goal(net, self.block(net, self.goal(net, source), depth - 1))
            net["transitions"].append({"from": side, "to": end})
            return end
        name = self.goal(net, source)
        if shape == "sub-net":
            net["goals"][name]["net"] = f"net{name}"
            self.net(f"net{name}", depth - 1)
        return name


def expected_marking(workflow, files):
    """An oracle that shares no code with the engine: fire whatever can fire, until nothing can."""
    marking = {"start"}
    while True:
        for step in workflow.transitions:
            rivals = [other for other in workflow.transitions if other.inputs == step.inputs]
            is_taken = len(rivals) == 1 or bool(step.when) == ("switch" in files)
            if is_taken and marking >= set(step.inputs) and (not step.command or step.command.split()[-1] in files):
                marking = marking - set(step.inputs) | set(step.outputs)
                break
        else:
            return marking


@pytest.mark.parametrize("seed", range(8))
def test_random_nets(repo, seed):
    rng = random.Random(seed)
    nets = RandomNets(rng)
    nets.net("main", 3)
    repo.write({"goalgate.yaml": "layers: {}\nworkflow: w.yaml\n", "w.yaml": json.dumps({"nets": nets.nets})}).commit()
    started = repo.run("start", "work")
    assert started.code == 0, started
    root = str(repo.root)
    workflow = read_workflow(root, "w.yaml", load_policy(root, Store()))
    files = set()
    for share in (0.5, 0.9, 1.0, 0.8, 0.95, 1.0):
        wanted = {name for name in nets.guarded if rng.random() < share} | ({"switch"} if rng.random() < 0.5 else set())
        repo.write(dict.fromkeys(wanted, "x") | dict.fromkeys(files - wanted))
        files = wanted
        result = repo.json("advance")
        trace = Trace(root)
        marking = play(workflow, History(trace, trace.records()).fired)[0]
        assert set(marking) == expected_marking(workflow, files)
        assert result.data["state"] == states_of(marking)
        assert (result.code == 0) == (set(marking) == {"DONE"})

    places = {step.id: step for step in workflow.transitions}
    records = Trace(root).records()
    for count, record in enumerate(records):
        if isinstance(record, Attempt) and record.verdict == "pass" and not record.recheck:
            still_fired = History(Trace(root), records[:count]).fired.keys() - set(record.undone)
            assert set(places[record.transition].inputs) <= set(play(workflow, still_fired)[0])
