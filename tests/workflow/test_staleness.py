"""`advance` keeps a verdict only while all that it depended on stands."""

import pytest
from support.branches import with_checks, with_workflow
from support.hook_payloads import refusal, stop
from support.sample import DISCOUNT, PRICES, TOTAL
from support.workflows import net

IGNORES = {".gitignore": "__pycache__/\n/samples/\n"}


def reading(expression):
    return f"from pathlib import Path\ndef test_it():\n    assert {expression}.read_text() == 'good'\n"


@pytest.mark.parametrize(
    ("path", "expression"),
    [
        ("README.md", "Path('README.md')"),
        ("docs/usage.md", "next(Path('docs').iterdir())"),
        ("guide/usage.rst", "next(Path().rglob('*.rst'))"),
        ("samples/one.csv", "Path('samples/one.csv')"),
        (".env.local", "Path('.env.local')"),
    ],
)
def test_a_pass_goes_stale_when_a_file_that_the_tests_read_changes(repo, path, expression):
    with_checks(repo, "pytest", base={**IGNORES, "tests/test_it.py": reading(expression)}).write({path: "good"})
    repo.run("start", "work")
    assert repo.run("advance").code == 0
    assert "stale" not in repo.run("status").stdout
    assert "stale" in repo.write({path: "bad"}).run("status").stdout
    assert repo.json("advance").blocked_by == {"pytest"}


def test_so_does_an_edit_that_git_is_told_not_to_look_at(repo):
    with_checks(repo, "pytest").run("start", "work")
    repo.git("update-index", "--assume-unchanged", PRICES)
    assert repo.run("advance").code == 0
    assert repo.write({PRICES: TOTAL.replace("sum", "max")}).json("advance").blocked_by == {"pytest"}


def test_a_failing_test_is_run_again_and_a_passing_one_on_request(repo):
    needs_service = "import os\ndef test_it():\n    assert os.environ.get('SERVICE') == 'up'\n"
    with_checks(repo, "pytest", base={"tests/test_it.py": needs_service}).run("start", "work")
    assert repo.run("advance").code == 1
    assert repo.run("advance", env={"SERVICE": "up"}).code == 0
    assert repo.run("advance").code == 0
    assert repo.run("advance", "--again").code == 1


def test_an_old_failure_of_a_command_is_said_to_be_old(repo):
    with_workflow(repo, net(["Z: {terminal: success, run: test -f ../ready}"], ["to: Z"]))
    assert "--again" not in repo.run("advance").stdout
    assert "--again" in repo.write({"../ready": ""}).run("advance").stdout
    assert repo.run("advance", "--again").code == 0


def test_what_a_guard_writes_neither_stops_its_verdict_nor_makes_it_stale(repo):
    goals = ["BUILT: {run: date +%N > build.bin}", "Z: {terminal: success, run: date +%N > junit.xml, reads: [a]}"]
    with_workflow(repo, net(goals, ["to: BUILT", "from: BUILT, to: Z"])).write({".gitignore": "*.bin\n"})
    assert repo.run("advance", "--to", "BUILT").code == 0
    assert "stale" not in repo.run("status").stdout
    assert repo.run("advance").code == 0


def test_passing_an_earlier_goal_forgives_no_edit_that_is_still_refused(repo):
    with_checks(repo, "parses").write({"goalgate.yaml": "workflow: sdlc\n"}).commit().run("start", "work")
    repo.write({PRICES: TOTAL + DISCOUNT})
    repo.replace("specs/work.md", "## Intent\n", "## Intent\n\nTotals come out too high for customers.\n")
    assert repo.json("advance").data["state"] == ["INTENT_DEFINED"]
    assert "edit-allowed" in refusal("claude", repo, stop("claude", repo))
