"""Workflows of one's own, with commands for guards."""

import os
import shutil
import sqlite3
import subprocess

import pytest
from support.branches import with_workflow
from support.harness import ENV, GOALGATE
from support.results import statuses
from support.workflows import END, net

LINE = """
nets:
  main:
    goals:
      FIRST: {run: "echo ran >> first.log; test -f a.txt", reads: [a.txt], budget: 2}
      LAST: {run: "echo ran >> last.log; test -f b.txt", reads: [b.txt], terminal: success}
      GAVE_UP: {terminal: failure}
    transitions:
      - {to: FIRST}
      - {from: FIRST, to: LAST}
"""


def test_only_what_read_a_changed_file_runs_again(repo):
    with_workflow(repo, LINE).write({"a.txt": "1", "b.txt": "1"})
    assert repo.json("advance").data["state"] == ["LAST"]
    repo.write({"notes.md": "words"}).json("advance")
    repo.write({"b.txt": "2"})
    assert statuses(repo.json("status").data["goals"]) == {"DONE": "stale", "FIRST": "met", "LAST": "stale"}
    repo.json("advance")
    assert (repo.read("first.log").count("ran"), repo.read("last.log").count("ran")) == (1, 2)

    fallen = repo.write({"a.txt": None}).json("advance")
    assert (fallen.code, fallen.data["state"]) == (1, [])
    assert repo.write({"a.txt": "1"}).json("advance").data["state"] == ["LAST"]
    assert repo.read("last.log").count("ran") == 2


def test_to_stops_early_and_skips_no_guard(repo):
    with_workflow(repo, LINE).write({"b.txt": "1"})
    assert repo.json("advance", "--to", "LAST").code == 1
    reached = repo.write({"a.txt": "1"}).json("advance", "--to", "first")
    assert (reached.code, reached.data["state"]) == (0, ["FIRST"])
    assert "did you mean 'LAST'" in repo.run("advance", "--to", "LASTT").text


def test_a_spent_budget_escalates_until_a_person_resumes(repo):
    with_workflow(repo, LINE)
    assert [repo.json("advance").code for _ in range(3)] == [1, 1, 1]
    assert repo.write({"x": "1"}).json("advance").code == 1
    fatal = repo.write({"x": "2"}).json("advance")
    assert (fatal.code, fatal.data["verdict"], fatal.data["state"]) == (3, "fatal", ["GAVE_UP"])
    assert any("kept failing, 3 of 3" in note for note in fatal.data["notes"])
    assert repo.write({"a.txt": "1", "b.txt": "1"}).json("advance").code == 3
    assert repo.run("start", "work").code == 3
    assert repo.run("resume", "--reason", "added the files").code == 0
    assert repo.json("advance").data["state"] == ["LAST"]
    assert "added the files" in repo.run("log").text


def test_the_lanes_of_a_fork_run_at_once_and_the_join_waits(repo):
    # Each lane can finish only while the other is running.
    meet = "touch {0}.log; for i in $(seq 200); do test -f {1}.log && exit {2}; sleep 0.05; done; exit 9"
    workflow = f"""
    nets:
      main:
        goals:
          LEFT: {{run: "{meet.format("l", "r", 0)}"}}
          RIGHT: {{run: "{meet.format("r", "l", "$(cat status)")}"}}
          JOINED: {{terminal: success}}
        transitions:
          - {{to: [LEFT, RIGHT]}}
          - {{from: [LEFT, RIGHT], to: JOINED}}
    """
    half = with_workflow(repo, workflow).write({"status": "1"}).json("advance")
    assert (half.code, half.data["state"]) == (1, ["LEFT"])
    assert repo.write({"status": "0"}).json("advance").data["state"] == ["JOINED"]


def test_a_sub_net_is_reused_and_a_branch_follows_the_change(repo):
    workflow = """
    nets:
      main:
        goals:
          MIGRATED: {net: review}
          FINISHED: {net: review, terminal: success}
        transitions:
          - {to: MIGRATED, when: {changed: [db/]}, gate: default}
          - {to: FINISHED}
          - {from: MIGRATED, to: FINISHED}
      review:
        goals: {SIGNED: {approval: true, reads: [db/], terminal: success}}
        transitions: [{to: SIGNED}]
    """
    with_workflow(repo, workflow)
    waiting = repo.json("advance")
    assert [violation["symbol"] for violation in waiting.errors] == ["FINISHED/SIGNED"]
    assert statuses(waiting.data["goals"])["MIGRATED"] == "not applicable"
    repo.run("approve", "FINISHED/SIGNED", "--reason", "fine")
    assert repo.write({"other.txt": "1"}).json("advance").code == 0

    repo.write({"db/001.sql": "drop table"})
    assert [violation["symbol"] for violation in repo.json("advance").errors] == ["MIGRATED/SIGNED"]
    repo.run("approve", "MIGRATED/SIGNED", "--reason", "fine")
    assert "lapsed" in repo.json("advance").errors[0]["message"]

    repo.commit()
    assert repo.run("ci", "--base", "main", "--approved", "MIGRATED/SIGNED").code == 1
    assert repo.run("ci", "--base", "main", "--approved", "MIGRATED/SIGNED", "--approved", "FINISHED/SIGNED").code == 0


def test_extends_changes_one_goal_of_a_shipped_workflow(repo):
    with_workflow(repo, "extends: sdlc\ngoals:\n  INTENT_DEFINED: {budget: 9, approval: true}\n")
    text = repo.run("explain", "INTENT_DEFINED").text
    assert "a person approves" in text
    assert "intent-stated" in text
    assert "step in: 9" in text
    peas = repo.run("explain", "--peas").text
    assert all(part in peas for part in ("Performance measure", "Environment", "Actuators", "Sensors", "(budget 9)"))


EITHER = ["to: A, when: {changed: [x]}", "to: B"]


@pytest.mark.parametrize(
    ("workflow", "line", "words"),
    [
        (net(["A:", END], ["to: Z"]), 4, "A is unreachable"),
        (net(["A:", END], ["to: [A, Z]"]), 4, "A is a dead end"),
        (net(["A:", "B:", END], [*EITHER, "from: [A, B], to: Z"]), 10, "can never be taken"),
        (
            net(["A:", "B:", END], ["to: [A, B]", "from: A, to: Z", "from: B, to: Z"]),
            9,
            "Z is reached by two branches at once",
        ),
        (net(["A:", END], ["to: A", "from: A, to: A, when: {changed: [x]}", "from: A, to: Z"]), 8, "loops"),
        (net([END], ["to: Z, when: {changed: [x]}"]), 6, "no condition holds"),
        (net(["Z: {terminal: success, net: main}"], ["to: Z"]), 4, "contains itself"),
        (net([END], ["to: Z, gate: 10Z"]), 6, "unknown gate '10Z'; did you mean"),
        (net(["Z: {terminal: success, approval: true, reads: [./db]}"], ["to: Z"]), 4, "would match nothing"),
        (net([END], ["to: Z, when: {changed: ['db\\new']}", "to: Z"]), 6, "would match nothing"),
        (net([END], ["to: ZZ"]), 6, "did you mean 'Z'"),
        (net(["Z: {termnal: success}"], ["to: Z"]), 4, "did you mean 'terminal'"),
        (f"extends: {'x' * 300}\n", 1, "cannot be the name of a workflow"),
        ("extends: own\n", 1, "extends itself"),
        ("extends: sdlc\ngoals:\n  TESTS_FAILNG: {budget: 2}\n", 3, "did you mean 'TESTS_FAILING'"),
        (net([f"G{n}:" for n in range(2001)], ["to: G0"]), 1, "limit of 2000 goals"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_an_unsound_net_is_refused_with_its_line(repo, workflow, line, words):
    result = with_workflow(repo, workflow, start=False).json("start", "work")
    assert (result.code, result.data["verdict"]) == (2, "error")
    assert result.data["error"].startswith(f"workflows/own.yaml:{line}: "), result
    assert words in result.data["error"]


def test_a_verdict_on_files_that_moved_is_not_committed(repo):
    with_workflow(repo, net(['Z: {terminal: success, run: "echo more >> data.txt"}'], ["to: Z"]))
    result = repo.json("advance")
    assert (result.code, result.data["state"]) == (2, [])
    assert "data.txt" in result.data["error"]


def test_a_change_follows_its_branch_through_a_rename_and_a_rebase(repo):
    with_workflow(repo, LINE.replace("test -f b.txt", "! grep upstream").replace("reads: [b.txt], ", ""))
    repo.write({"a.txt": "1"}).commit().git("switch", "-q", "main")
    assert repo.json("advance").code == 2
    repo.write({"upstream.txt": "upstream"}).commit().git("switch", "-q", "work")
    repo.git("branch", "-m", "renamed")
    repo.git("rebase", "-q", "main")
    # The guard reads the change's diff, in which the main line's work has no place.
    assert repo.json("advance").data["state"] == ["LAST"]
    repo.git("branch", "-m", "again")
    assert repo.json("status").data["state"] == ["LAST"]


@pytest.mark.parametrize("kind", ["no commits", "detached", "worktree", "subfolder", "merging", "submodule"])
def test_ordinary_git(repo, kind):
    folder = "services/my shop" if kind == "subfolder" else "."
    files = {"goalgate.yaml": "layers: {}\nworkflow: own\n", "workflows/own.yaml": LINE, ".gitignore": "*.log\n"}
    repo.write({f"{folder}/{path}": content for path, content in files.items()})
    if kind == "no commits":
        repo.git("init", "-q", "-b", "main")
    else:
        repo.commit()
    if kind == "detached":
        repo.git("switch", "-q", "--detach")
    elif kind == "worktree":
        folder = "../second"
        repo.git("worktree", "add", "-q", folder)
    elif kind == "submodule":
        repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(repo.root), "vendor")
        repo.write({"vendor/broken.py": "def ("})
        assert repo.run("check").code == 0
    elif kind == "merging":
        repo.git("switch", "-qc", "side")
        repo.write({"clash": "side"}).commit().git("switch", "-q", "main")
        repo.write({"clash": "main"}).commit().call("git", "-c", "user.name=T", "-c", "user.email=t@t", "merge", "side")
    index = repo.git("ls-files", "--stage")
    assert repo.run("start", "work", cwd=folder).code == 0
    assert repo.json("advance", cwd=f"{folder}/workflows").code == 1
    result = repo.write({f"{folder}/a.txt": "1", f"{folder}/b.txt": "1"}).json("advance", cwd=folder)
    assert (result.code, result.data["state"]) == (0, ["LAST"]), result
    assert repo.git("ls-files", "--stage") == index


def test_without_a_repository_the_workflow_says_what_it_needs(repo):
    result = repo.write({"goalgate.yaml": "layers: {}\n"}).run("start", "work")
    assert result.code == 2
    assert "git init" in result.text


def test_sixteen_processes_fire_each_transition_once(repo):
    with_workflow(repo, LINE).write({"a.txt": "1", "b.txt": "1"})
    quiet = {"cwd": repo.root, "env": ENV, "stdout": subprocess.DEVNULL}
    processes = [subprocess.Popen([GOALGATE, "advance"], **quiet) for _ in range(16)]
    assert [process.wait() for process in processes] == [0] * 16
    assert repo.read("first.log") == repo.read("last.log") == "ran\n"
    with sqlite3.connect(repo.root / ".goalgate/trace.sqlite") as trace:
        assert trace.execute("SELECT count(*) FROM records WHERE kind = 'attempt'").fetchone() == (2,)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("PRAGMA user_version = 2", "newer goalgate"),
        ("DELETE FROM records WHERE id = (SELECT max(id) FROM records)", "missing"),
        ("UPDATE records SET body = replace(body, 'retry', 'pass')", "altered"),
        (None, "damaged"),
    ],
)
def test_a_damaged_or_newer_trace_is_reported_and_left_alone(repo, statement, words):
    with_workflow(repo, LINE).run("advance")
    path = repo.root / ".goalgate/trace.sqlite"
    if statement:
        with sqlite3.connect(path) as trace:
            trace.execute(statement)
    else:
        path.write_bytes(os.urandom(5000))
    content = path.read_bytes()
    for command in (["advance"], ["status"], ["start", "other"]):
        result = repo.run(*command)
        assert result.code == 2
        assert words in result.text
    assert path.read_bytes() == content


def test_a_trace_moves_with_its_snapshots_and_says_how_to_go_on_without(repo):
    with_workflow(repo, LINE).write({"a.txt": "1"}).run("advance")
    repo.git("clone", "-q", repo.root.as_uri(), "../copy")
    shutil.copytree(repo.root / ".goalgate", repo.root / "../copy/.goalgate")
    assert repo.run("log", "2", cwd="../copy").stdout == repo.run("log", "2").stdout
    shutil.rmtree(repo.root / "../copy/.goalgate/snapshots")
    assert "start NAME --again" in repo.run("status", cwd="../copy").text
    assert [repo.run(*words.split(), cwd="../copy").code for words in ("start work --again", "status")] == [0, 0]
