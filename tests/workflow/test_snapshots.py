"""Snapshots stay out of the user's repository, and last as long as their trace."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from support.branches import with_workflow
from support.harness import ENV
from support.workflows import END, needs, net

# A repository and its trace, as version 0.1.0 left them, with that version's `log --export`.
FORMAT_1 = Path(__file__).parent / "format_1"
LINE = net([needs("FIRST"), END], ["to: FIRST", "from: FIRST, to: Z"])


def objects_and_refs(repo):
    return repo.git("cat-file", "--batch-all-objects", "--batch-check"), repo.git("for-each-ref")


def drop_all_that_is_unreachable(repo):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")


def test_no_command_adds_to_the_users_objects_or_refs(repo):
    with_workflow(repo, LINE, start=False).write({"notes.txt": "private", ".env.local": "KEY=secret"})
    before = objects_and_refs(repo)
    for command in ("start work", "status", "advance", "validate-edit .", "report", "ci --base main", "check --staged"):
        assert repo.run(*command.split()).code in (0, 1)
    assert repo.run("drive", "--agent", "echo rejected > other").code == 3
    assert objects_and_refs(repo) == before


def test_secrets_and_large_files_are_in_no_snapshot(repo):
    with_workflow(repo, LINE)
    repo.write({".env.local": "KEY=secret", ".env.example": "KEY=", "dump.sql": bytes(10_000_001), "first": ""})
    assert repo.run("advance").code == 0
    assert repo.run("log", "2", "--restore", "../restored").code == 0
    restored = {path.name for path in (repo.root.parent / "restored").iterdir()}
    assert {".env.example", "first"} <= restored and not {".env.local", "dump.sql"} & restored
    assert (repo.root / ".goalgate/snapshots").stat().st_mode & 0o077 == 0


def test_a_snapshot_outlives_the_commit_that_it_shared_files_with(repo):
    with_workflow(repo, LINE).write({"draft.txt": "only in a dropped commit"}).commit()
    repo.run("advance")
    repo.git("reset", "--hard", "main")
    drop_all_that_is_unreachable(repo)
    assert repo.run("log", "2", "--restore", "../restored").code == 0
    assert repo.read("../restored/draft.txt") == "only in a dropped commit"


def released_repository(repo):
    repo.git("init", "--quiet", "--initial-branch=work")
    pack = (FORMAT_1 / "objects.pack").read_bytes()
    subprocess.run(["git", "unpack-objects", "-q"], cwd=repo.root, env=ENV, input=pack, check=True)
    assert repo.call("git", "update-ref", "--stdin", stdin=(FORMAT_1 / "refs.txt").read_text()).code == 0
    repo.git("reset", "--hard")
    repo.write({".goalgate/.gitignore": "*\n", "notes.txt": "ready\n"})
    with closing(sqlite3.connect(repo.root / ".goalgate/trace.sqlite")) as database:
        database.executescript((FORMAT_1 / "trace.sql").read_text())
    return repo


def test_a_released_trace_opens_whole_and_its_snapshots_leave_the_users_refs(repo):
    export = (FORMAT_1 / "export.jsonl").read_text()
    assert released_repository(repo).run("log", "--export").stdout == export
    assert repo.run("advance").code == 1
    assert "goalgate" not in repo.git("for-each-ref")
    drop_all_that_is_unreachable(repo)
    assert "first draft" not in repo.git("cat-file", "--batch-all-objects", "--batch")
    assert repo.run("log", "--export").stdout.startswith(export)
    assert repo.run("log", "--verify").code == 0
    assert repo.run("log", "2", "--restore", "../restored").code == 0
    assert repo.read("../restored/notes.txt") == "first draft\n"
