"""`drive`, with scripted agents as real subprocesses."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from support import receipts
from support.branches import with_workflow
from support.harness import ENV, GOALGATE
from support.workflows import END, needs, net

AGENT = """
import json, os, pathlib, sys
prompt, home = sys.stdin.read(), pathlib.Path(__file__).parent
assert prompt == pathlib.Path(sys.argv[1]).read_text()
goal = os.environ["GOALGATE_GOAL"]
(home / f"{goal}-{os.environ['GOALGATE_ATTEMPT']}.prompt").write_text(prompt)
for needed_feedback, files in json.loads((home / "script.json").read_text()).get(goal, []):
    if needed_feedback in prompt:
        for path, content in files.items():
            pathlib.Path(path).parent.mkdir(parents=True, exist_ok=True)
            pathlib.Path(path).write_text(content)
        break
"""


def scripted(repo, script):
    """For each goal, the first step whose words are in the prompt says what to write."""
    home = repo.root.parent
    (home / "agent.py").write_text(AGENT)
    (home / "script.json").write_text(json.dumps(script))
    return f"{sys.executable} {home / 'agent.py'} {{prompt_file}}"


def test_an_agent_that_cheats_reads_the_feedback_and_gets_to_the_merge(repo):
    spec = receipts.INTENT + receipts.SECTIONS + receipts.SCENARIO
    agent = scripted(
        receipts.start(repo),
        {
            "INTENT_DEFINED": [["", {receipts.SPEC: receipts.INTENT}]],
            "SPECIFICATION_COMPLETE": [["", {receipts.SPEC: spec}]],
            "DOMAIN_INTERFACES_DEFINED": [
                ["[edit-allowed]", receipts.PORT | receipts.SKELETON | receipts.WIRING],
                ["", receipts.PORT | receipts.CODE],
            ],
            "TESTS_FAILING": [
                ["[tests-assert-something]", receipts.TEST],
                ["", {"tests/test_cheat.py": "def test_it():\n    assert True\n"}],
            ],
            "TESTS_PASSING": [["", receipts.CODE]],
        },
    )
    repo.write({"notes.txt": "mine", "staged.txt": "mine too"}).git("add", "staged.txt")
    result = repo.json("drive", "--agent", agent)
    assert (result.code, result.data["state"]) == (0, ["READY_TO_MERGE"]), result
    assert "TESTS_FAILING: rejected by" in result.stderr
    assert not (repo.root / "tests/test_cheat.py").exists()
    assert len(repo.git("log", "--format=%s", "main..").splitlines()) == 5
    assert repo.git("status", "--porcelain").splitlines() == ["A  staged.txt", "?? notes.txt"]
    assert len(repo.git("worktree", "list").splitlines()) == 1
    prompt = (repo.root.parent / "TESTS_FAILING-2.prompt").read_text()
    assert all(
        part in prompt for part in ("should send a receipt", "tests-failing:", "You may edit", "+    assert True")
    )
    exported = [json.loads(line) for line in repo.run("log", "--export").stdout.splitlines()]
    cheat = [row for row in exported if "test_cheat" in row["diff"]]
    assert [row["verdict"] for row in cheat] == ["retry"]
    assert any(row["verdict"] == "pass" and row["prompt"] == prompt for row in exported)


def test_an_agent_that_never_improves_is_escalated_and_resumed(repo):
    agent = scripted(receipts.start(repo), {"INTENT_DEFINED": [["", {"docs/noise.md": "noise " * 50_000}]]})
    result = repo.json("drive", "--agent", agent)
    assert (result.code, result.data["state"]) == (3, ["DESIGN_FAILED"]), result
    prompts = sorted(repo.root.parent.glob("*.prompt"))
    assert len(prompts) == 5
    assert max(len(prompt.read_text()) for prompt in prompts) < 24_000
    assert not (repo.root / "docs").exists()
    assert repo.run("drive", "--agent", agent).code == 3
    repo.run("resume", "--reason", "a better agent")
    agent = scripted(repo, {"INTENT_DEFINED": [["", {receipts.SPEC: receipts.INTENT}]]})
    assert repo.json("drive", "--agent", agent, "--to", "INTENT_DEFINED").data["state"] == ["INTENT_DEFINED"]


@pytest.mark.parametrize(
    "edit",
    [
        {"goalgate.yaml": "layers: {}\nchecks: {intent-stated: {severity: off}}\n"},
        {receipts.SPEC: receipts.INTENT.replace("sdlc", "refactor")},
        {receipts.SPEC: receipts.INTENT, "pyproject.toml": "[tool.mypy]\nignore_errors = true\n"},
    ],
    ids=["config", "workflow", "tool settings"],
)
def test_an_agent_that_edits_the_policy_is_rejected(repo, edit):
    repo.write({"workflows/sdlc.yaml": "extends: sdlc\nbudget: 1\n"})
    result = repo.json("drive", "--agent", scripted(receipts.start(repo), {"INTENT_DEFINED": [["", edit]]}))
    assert (result.code, result.blocked_by) == (3, {"policy-not-weakened"}), result
    assert repo.git("status", "--porcelain") == "?? specs/"


def is_running(pid_file):
    status = subprocess.run(["ps", "-o", "stat=", "-p", pid_file.read_text().strip()], capture_output=True, text=True)
    state = status.stdout.strip()
    is_zombie = state.startswith("Z")
    return state != "" and not is_zombie


def test_an_agent_that_hangs_is_ended_with_its_children(repo, tmp_path):
    receipts.start(repo.write({"workflows/sdlc.yaml": "extends: sdlc\nbudget: 1\n"}))
    result = repo.json("drive", "--agent", f"sleep 60 & echo $! > {tmp_path}/pid; wait", "--timeout", "1")
    assert result.code == 3
    assert "timed out" in result.errors[0]["message"]
    assert not is_running(tmp_path / "pid")


def test_an_interrupt_ends_the_agent_and_costs_nothing(repo, tmp_path):
    receipts.start(repo)
    agent = f"sleep 60 & echo $! > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid; wait"
    driver = subprocess.Popen([GOALGATE, "drive", "--agent", agent], cwd=repo.root, env=ENV, stderr=subprocess.DEVNULL)
    while not (tmp_path / "pid").exists() and driver.poll() is None:
        time.sleep(0.05)
    os.kill(driver.pid, signal.SIGTERM)
    assert driver.wait() == 130
    assert not is_running(tmp_path / "pid")
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert "5 attempts left" in repo.run("status").text


def test_a_missing_agent_cannot_be_judged(repo):
    result = receipts.start(repo).run("drive", "--agent", "no-such-agent-anywhere")
    assert result.code == 2
    assert "cannot be run" in result.text


def test_one_concurrent_goal_cannot_be_traded_for_another(repo):
    with_workflow(repo, net([*map(needs, "AB"), END], ["to: [A, B]", "from: [A, B], to: Z"]))
    touch = "touch $(echo $GOALGATE_GOAL | tr AB ab)"
    assert repo.json("drive", "--agent", f"rm -f a b; {touch}").code == 3
    repo.run("resume", "--reason", "a better agent")
    assert repo.json("drive", "--agent", touch).code == 0


def test_a_gate_into_a_composite_goal_is_a_step_of_its_own(repo):
    inner = "  inner:\n    goals: {IN: {run: test -f in, terminal: success}}\n    transitions: [{to: IN}]\n"
    with_workflow(repo, net(["Z: {net: inner, terminal: success}"], ["to: Z, gate: default"]) + inner)
    agent = "if test $GOALGATE_GOAL = Z; then rm bad.py; else touch in; fi"
    assert repo.write({"bad.py": "def (", "good.py": ""}).json("drive", "--agent", agent).code == 0


def test_only_what_would_be_landed_is_judged(repo):
    workflow = net(['Z: {run: "test -f a.log || test -f ../b || test ! -e old", terminal: success}'], ["to: Z"])
    files = {"goalgate.yaml": "layers: {}\nworkflow: w.yaml\n", "w.yaml": "budget: 1\n" + workflow, "old/x": ""}
    repo.write({".gitignore": "*.log\n", **{f"sub/{path}": text for path, text in files.items()}}).commit()
    repo.run("start", "work", cwd="sub")
    commit = "git add -Af :/ && git -c user.name=A -c user.email=a@example.com commit -qm mine"
    assert repo.json("drive", "--agent", f"touch a.log ../b && {commit}", cwd="sub").code == 3
    repo.run("resume", "--reason", "a better agent", cwd="sub")
    assert repo.json("drive", "--agent", f"rm -r old && {commit}", cwd="sub").code == 0
    assert not (repo.root / "sub/old").exists()
    assert repo.git("log", "--format=%s").splitlines() == ["Reach Z for work", "work"]
    assert repo.git("status", "--porcelain") == ""


def test_an_agent_that_only_prints_is_told_so(repo):
    result = with_workflow(repo, net([needs("A"), END], ["to: A", "from: A, to: Z"])).run("drive", "--agent", "echo a")
    assert (result.code, result.text.count("changing no file")) == (3, 2), result


def test_no_agent_is_called_to_undo_a_person_s_edit_to_the_policy(repo):
    repo.write({"gates/own.yaml": "goalgate: 1\ngates:\n  kept: {title: Kept, checks: [policy-not-weakened]}\n"})
    with_workflow(repo, net([END], ["to: Z, gate: kept"]))
    repo.write({"goalgate.yaml": repo.read("goalgate.yaml") + "checks: {no-stubs: {severity: off}}\n"})
    result = repo.json("drive", "--agent", "true")
    assert (result.code, result.blocked_by) == (1, {"policy-not-weakened"}), result


def test_an_edit_is_landed_only_on_the_change_s_branch(repo):
    with_workflow(repo, net([needs("A"), END], ["to: A", "from: A, to: Z"]))
    assert repo.run("drive", "--agent", f"touch a; git -C {repo.root} switch -q main").code == 2
    assert not (repo.root / "a").exists()
    repo.git("switch", "-q", "work")
    assert repo.run("drive", "--agent", "false").code == 0


def test_no_commit_is_made_in_the_middle_of_a_merge(repo):
    with_workflow(repo, net([needs("A"), END], ["to: A", "from: A, to: Z"])).git("switch", "-qc", "side")
    repo.commit().git("switch", "-q", "work")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    assert "finish or abort" in repo.run("drive", "--agent", "touch a").text
