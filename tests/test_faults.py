"""Kills, a full disk and unruly tools. GOALGATE_FULL_FAULTS=1 runs 200 kills instead of 12."""

import os
import random
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest
from support.harness import ENV, GOALGATE

KILLS = 50 if os.environ.get("GOALGATE_FULL_FAULTS") else 3
WORKFLOW = """
budget: 999
nets:
  main:
    goals:
      FIRST: {run: "grep -q yes a.txt", reads: [a.txt]}
      LAST: {run: "grep -q yes b.txt && grep -q yes c.txt", reads: [b.txt, c.txt], terminal: success}
    transitions: [{to: FIRST}, {from: FIRST, to: LAST}]
"""


class Killer:
    """Kills a command at a random moment of the time that it usually takes."""

    def __init__(self, repo, *arguments):
        self.repo, self.arguments, self.rng = repo, arguments, random.Random(arguments[0])
        self.temporary = repo.root.parent / "tmp"
        self.temporary.mkdir()
        self.seconds = 0.0

    def finish(self):
        started = time.monotonic()
        result = self.repo.json(*self.arguments, env={"TMPDIR": str(self.temporary)})
        self.seconds = max(self.seconds * 0.9, time.monotonic() - started)
        assert not list(self.temporary.glob("*/files")), "a scratch folder was left"
        assert not list(self.repo.root.glob(".goalgate/*/files"))
        assert not list(self.repo.root.rglob("*unfinished*"))
        return result

    def kill(self):
        """The exit status, if it finished first."""
        options = {"cwd": self.repo.root, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([GOALGATE, *self.arguments], env={**ENV, "TMPDIR": str(self.temporary)}, **options)
        with suppress(subprocess.TimeoutExpired):
            process.wait(self.rng.uniform(0.2, 1.0) * self.seconds)
        process.kill()
        status = process.wait()
        # A git command that it had started runs to its end.
        time.sleep(0.1)
        return status


def hashes(repo):
    with closing(sqlite3.connect(repo.root / ".goalgate/trace.sqlite")) as trace:
        return trace.execute("SELECT hash FROM records ORDER BY id").fetchall()


def started(repo, workflow=WORKFLOW, config=""):
    repo.write({"goalgate.yaml": f"layers: {{}}\nworkflow: w.yaml\n{config}", "w.yaml": workflow})
    repo.write({"a.txt": "", "b.txt": "", "c.txt": "", ".gitignore": "pid\n"}).commit().run("start", "work")
    return repo


def test_killed_advance_loses_no_record_and_skips_no_gate(repo):
    killer = Killer(started(repo), "advance")
    killer.finish()
    for number in range(KILLS):
        is_good = number % 2
        repo.write({"a.txt": f"yes {number}", "b.txt": f"{'yes' if is_good else 'no'} {number}", "c.txt": "yes"})
        acknowledged = hashes(repo)
        assert killer.kill() in (-signal.SIGKILL, 0 if is_good else 1)
        assert repo.run("log", "--verify").code == 0
        assert hashes(repo)[: len(acknowledged)] == acknowledged
        assert killer.finish().data["state"] == ["LAST" if is_good else "FIRST"]


def test_killed_drive_goes_on_with_one_commit_for_the_goal(repo):
    killer = Killer(started(repo), "drive", "--agent", "for f in b c; do echo yes > $f.txt; done")
    repo.write({"a.txt": "yes"}).commit()
    killer.finish()
    for number in range(KILLS):
        base = repo.write({"b.txt": f"no {number}", "c.txt": f"no {number}"}).commit().git("rev-parse", "HEAD")
        killer.kill()
        assert {repo.read("b.txt"), repo.read("c.txt")} <= {f"no {number}", "yes\n"}
        result = killer.finish()
        assert result.data["state"] == ["LAST"], result
        assert repo.git("rev-list", "--count", f"{base}..") == "1"
        assert repo.git("status", "--porcelain") == ""
        assert len(repo.git("worktree", "list").splitlines()) == 1
    assert repo.run("log", "--verify").code == 0


def test_killed_baseline_leaves_the_old_file_or_the_new(repo):
    repo.write({f"shop/domain/m{number}.py": "import requests\n" for number in range(30)})
    killer = Killer(repo, "baseline")
    killer.finish()
    for number in range(KILLS):
        old = repo.read("goalgate-baseline.yaml")
        repo.write({f"shop/domain/new{number}.py": "import httpx\n"})
        killer.kill()
        seen = repo.read("goalgate-baseline.yaml")
        killer.finish()
        assert seen in (old, repo.read("goalgate-baseline.yaml"))
        assert repo.run("check").code == 0


def test_killed_fix_is_completed_by_the_next(repo):
    factory = "class Order: ...\n\n\nclass ParserFactory:\n    def create(self) -> Order:\n        return Order()\n"
    user = "from shop.domain.making import ParserFactory\n\nfactory = ParserFactory()\n"
    files = {"shop/domain/making.py": factory, **{f"shop/application/m{number}.py": user for number in range(12)}}
    fixed = {path: content.replace("ParserFactory", "OrderFactory") for path, content in files.items()}
    killer = Killer(repo.write(files), "fix")
    killer.finish()
    for _ in range(KILLS):
        repo.write(files)
        killer.kill()
        assert all(repo.read(path) in (files[path], fixed[path]) for path in files)
        killer.finish()
        assert {path: repo.read(path) for path in files} == fixed


def test_a_full_disk_is_an_error_that_loses_nothing(repo):
    started(repo).run("advance")
    acknowledged = hashes(repo)
    repo.write({"a.txt": "yes", "b.txt": "yes", "c.txt": "yes", "bad.py": "def ("})

    def on_full_disk(command):
        return repo.call("sh", "-c", f'ulimit -f 1; exec "$0" {command}', GOALGATE)

    assert on_full_disk("check").code == 1
    refused = on_full_disk("advance")
    assert refused.code == 2
    assert "crashed" not in refused.text
    assert hashes(repo) == acknowledged
    assert repo.json("advance").data["state"] == ["LAST"]


def is_running(repo):
    status = repo.call("ps", "-o", "stat=", "-p", repo.read("pid").strip())
    return status.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [("wait", 2, "timed out after 2 s"), ("yes", 2, "printed more than"), ("true", 0, "")],
)
def test_a_tool_that_hangs_floods_or_leaves_children_is_ended(repo, command, code, words):
    goal = f'{{run: "sleep 60 & echo $! > pid; {command}", terminal: success}}'
    workflow = f"nets: {{main: {{goals: {{Z: {goal}}}, transitions: [{{to: Z}}]}}}}"
    result = started(repo, workflow, "timeout: 2" if command == "wait" else "").run("advance")
    assert result.code == code
    assert words in result.text
    assert not is_running(repo)


def test_a_tool_does_not_outlive_a_killed_goalgate(repo):
    goal = '{run: "sleep 60 & echo $! > pid; sleep 1; kill -9 $PPID; wait", terminal: success}'
    result = started(repo, f"nets: {{main: {{goals: {{Z: {goal}}}, transitions: [{{to: Z}}]}}}}").run("advance")
    assert result.code == -signal.SIGKILL
    time.sleep(0.5)
    assert not is_running(repo)


@pytest.mark.parametrize(
    "content",
    [b"x = 1\n" * 1_000_000, b"x = " + b"(" * 50_000 + b")" * 50_000, b"x = 1" + b" + 1" * 200_000, b"\0\1\2" * 100],
    ids=["too large", "too deep", "too long", "binary"],
)
def test_source_past_a_limit_is_refused_under_a_cap_on_memory_and_time(repo, content):
    repo.write({"shop/domain/odd.py": content})
    result = repo.call("sh", "-c", 'ulimit -v 1000000; ulimit -t 20; exec "$0" check --format json', GOALGATE)
    assert (result.code, result.blocked_by) == (1, {"parses"}), result
