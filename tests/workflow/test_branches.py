"""Conditional branches and concurrent goals: what they skip, what they cost, and what `status` says of them."""

from support.branches import with_workflow
from support.results import statuses
from support.workflows import END, needs, net

DETOUR = ["to: REVIEW, when: {changed: [db/]}", "to: Z", "from: REVIEW, to: Z"]


def test_a_branch_to_a_goal_of_its_own_meets_that_goal_s_guards(repo):
    with_workflow(repo, net(["REVIEW: {approval: true}", END], DETOUR))
    assert repo.json("advance").code == 0
    status = repo.write({"db/1.sql": "drop"}).json("status").data
    assert statuses(status["goals"])["Z"] == "stale"
    assert repo.json("advance").blocked_by == {"approval"}
    assert "goalgate approve REVIEW" in repo.run("status").text
    assert repo.commit().run("ci", "--base", "main").code == 1
    repo.run("approve", "REVIEW", "--reason", "fine")
    assert "goalgate approve" not in repo.run("status").text
    assert repo.json("advance").code == 0


def test_the_edit_rules_are_those_of_the_branch_that_was_taken(repo):
    with_workflow(repo, net(["REVIEW: {approval: true, edit: [db/]}", END], DETOUR))
    repo.write({"db/1.sql": "drop"}).run("advance")
    assert repo.json("validate-edit", "--stdin", "other.txt", stdin="x").blocked_by == {"edit-allowed"}


def test_a_branch_into_a_composite_goal_enters_its_net(repo):
    inner = "  inner:\n    goals: {IN: {run: exit 1, terminal: success}}\n    transitions: [{to: IN}]\n"
    with_workflow(repo, net(["REVIEW: {net: inner}", END], DETOUR) + inner).write({"db/1.sql": "drop"})
    assert repo.json("advance").blocked_by == {"command"}


def test_a_branch_into_a_failure_state_says_why(repo):
    with_workflow(repo, net(["REVIEW: {terminal: failure}", END], DETOUR[:2])).write({"db/1.sql": "drop"})
    result = repo.json("advance")
    assert (result.code, result.data["state"]) == (3, ["REVIEW"])
    assert "since the change touches db/" in result.stdout
    assert "Undo what leads to REVIEW" in repo.run("resume", "--reason", "seen").text
    assert repo.write({"db/1.sql": None}).json("advance").code == 0


def test_a_skip_is_taken_back_when_the_files_return_to_a_blocked_state(repo):
    with_workflow(repo, net([needs("A"), END], ["to: A, when: {changed: [skip]}", "to: A", "from: A, to: Z"]))
    assert repo.json("advance").code == 1
    assert repo.write({"skip": ""}).json("advance").code == 0
    result = repo.write({"skip": None}).json("advance")
    assert (result.code, result.data["state"]) == (1, [])


def test_one_approval_serves_every_way_into_a_goal(repo):
    ways = ["to: Z, when: {changed: [db/]}, gate: 10E", "to: Z"]
    with_workflow(repo, net(["Z: {approval: true, terminal: success}"], ways)).write({"db/1.sql": "drop"})
    repo.run("approve", "Z", "--reason", "fine")
    assert repo.json("advance").code == 0


def test_fixing_concurrent_goals_one_by_one_costs_nothing(repo):
    with_workflow(repo, net([*map(needs, "ABCD"), END], ["to: [A, B, C, D]", "from: [A, B, C, D], to: Z"]))
    assert [repo.write({name: ""}).json("advance").code for name in "xabcd"] == [1, 1, 1, 1, 0]


def test_stopping_early_does_not_vouch_for_later_goals(repo):
    with_workflow(repo, net([*map(needs, "AB"), END], ["to: A", "from: A, to: B", "from: B, to: Z"]))
    assert repo.write({"a": "", "b": ""}).json("advance").code == 0
    assert statuses(repo.write({"b": None}).json("advance", "--to", "A").data["goals"])["B"] == "stale"
    assert "B was met, and has stopped holding" in repo.run("advance").text


def test_a_workflow_that_comes_to_intend_behaviour_takes_back_its_skips(repo):
    workflow = net([needs("A"), END], ["to: A, when: no-behaviour-change", "to: A", "from: A, to: Z"])
    assert with_workflow(repo, "new_behaviour: false\n" + workflow).json("advance").code == 0
    assert repo.write({"workflows/own.yaml": workflow}).json("advance").code == 1
