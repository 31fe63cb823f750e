import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from support import hostile_text
from support.harness import Repo
from support.traces import ORDER, traced_change

from goalgate.core.files import TRACE_FILE


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return traced_change(Repo(tmp_path_factory.mktemp("traced")))


@pytest.fixture
def traced(original, tmp_path):
    return Repo(shutil.copytree(original.root, tmp_path / "copy"))


def test_retries_are_siblings_in_the_tree(original):
    assert original.run("log").stdout.splitlines() == [
        "#1 started 'tidy' on main, with the workflow short",
        "|- CLEAN (gate 10A), after #1",
        "|  |- #2 retry, 1 error (dependency-direction)",
        "|  |- #3 retry, 1 error (dependency-direction)",
        "|  `- #4 pass",
        "`- CONFIGURED (gate 10E), after #4",
        "   `- #5 retry, 1 error (no-hard-coded-providers)",
    ]
    assert [attempt["parents"] for attempt in original.json("log").data["attempts"]] == [[1], [1], [1], [4]]


def test_an_attempt_is_shown_with_its_diff_and_feedback(original):
    shown = original.run("log", "3").stdout
    assert "+import shop.infrastructure.db as db" in shown
    assert "error[10A dependency-direction]" in shown
    assert original.json("log", "3").data["violations"][0]["path"] == ORDER


def test_files_are_restored_after_git_gc_without_the_ignored_ones(traced, tmp_path):
    traced.git("gc", "--quiet", "--prune=now")
    assert traced.run("log", "2", "--restore", "../old files").code == 0
    assert (tmp_path / "old files" / ORDER).read_text() == "import shop.infrastructure.db\n"
    assert not (tmp_path / "old files/secret.txt").exists()
    assert traced.run("log", "2", "--restore", ".").code == 2
    assert "gpt-4o" in traced.read(ORDER)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        ("UPDATE records SET body = replace(body, 'retry', 'pass') WHERE id = 2", "record 2 was altered"),
        ("UPDATE records SET detail = '{}' WHERE id = 3", "record 3 was altered"),
        ("DELETE FROM records WHERE id = 3", "record 3 is missing"),
        ("DELETE FROM records WHERE id = 5", "record 5 is missing"),
    ],
)
def test_verify_finds_damage(traced, damage, said):
    assert traced.run("log", "--verify").code == 0
    with closing(sqlite3.connect(traced.root / TRACE_FILE)) as database, database:
        database.execute(damage)
    result = traced.json("log", "--verify")
    assert result.code == 1
    assert said in result.errors[0]["message"]


def test_a_goal_that_still_held_is_no_attempt_and_does_not_part_siblings(traced):
    assert traced.write({ORDER: "TOTAL = 1\n"}).run("advance").code == 0
    assert "still held at #6" in traced.run("log").stdout
    clean, configured = traced.json("log", "--stats").data["gates"]
    assert (clean["gate"], clean["attempts"], clean["pass_rate"], clean["first_try_rate"]) == ("10A", 3, 0.333, 0)
    assert (configured["attempts"], configured["attempts_per_pass"]) == (2, 2)
    assert traced.run("log", "--stats").stdout.splitlines()[2].split()[:4] == ["10E", "2", "1", "1"]
    examples = list(map(json.loads, traced.run("log", "--export").stdout.splitlines()))
    assert [(example["group"], example["reward"]) for example in examples] == [(2, 0), (2, 0), (2, 1), (5, 0), (5, 1)]
    rejected, _, chosen, *_ = examples
    assert rejected["task"] == chosen["task"] == chosen["prompt"]
    assert "+import shop.infrastructure.db" in rejected["diff"]
    assert "imports shop.infrastructure.db" in rejected["feedback"]
    assert (rejected["verdict"], chosen["verdict"], chosen["feedback"]) == ("retry", "pass", "")


def test_another_branch_sees_the_change_only_with_all(traced):
    traced.git("switch", "-qc", "other")
    assert "no change is in progress" in traced.run("log").stdout
    assert "#5 retry" in traced.run("log", "--all").stdout


def test_bad_requests_are_refused(original):
    for arguments in (["99"], ["--restore", "x"], ["2", "--stats"], ["--verify", "--export"]):
        result = original.json("log", *arguments)
        assert (result.code, result.data["verdict"]) == (2, "error")


def test_a_hostile_diff_stays_text(traced):
    traced.write({ORDER: f"import shop.infrastructure.db  # {hostile_text.TEXT}\n"}).run("advance")
    shown = traced.run("log", "6").stdout
    assert "\\x1b[31m" in shown
    assert shown.replace("\n", "").isprintable()
    assert "##[" not in shown


def test_an_agents_attempts_are_exported_as_a_preference_pair(traced):
    agent = f'[ "$GOALGATE_ATTEMPT" = 1 ] && echo "ask(model=\'gpt-4\')" > {ORDER} || echo "TOTAL = 1" > {ORDER}'
    traced.git("config", "user.name", "Test")
    traced.git("config", "user.email", "test@example.com")
    driven = traced.commit().run("drive", "--agent", agent)
    assert driven.code == 0, driven
    examples = map(json.loads, traced.run("log", "--export").stdout.splitlines())
    rejected, chosen = [example for example in examples if example["generated"]]
    assert (rejected["group"], rejected["reward"], chosen["reward"]) == (chosen["group"], 0, 1)
    assert rejected["prompt"] == chosen["task"] != chosen["prompt"]
    assert "+TOTAL = 1" in chosen["diff"]
    assert "Prompt:" in traced.run("log", str(chosen["id"])).stdout
