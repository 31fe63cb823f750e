"""What `ci` reads from git, and what it says when git cannot tell."""

import pytest
from support.branches import new_branch
from support.harness import Repo
from support.sample import FLAT_SHOP

WORKFLOW = "nets: {main: {goals: {CHECKED: {terminal: success}}, transitions: [{to: CHECKED, gate: default}]}}"
FAULT = {"shop/domain/order.py": "import requests\n"}


@pytest.fixture
def branch(repo):
    return new_branch(repo, FLAT_SHOP, {"goalgate.yaml": "workflow: w.yaml\n", "w.yaml": WORKFLOW})


def test_only_commits_are_judged_and_nothing_is_left_behind(branch):
    assert branch.write(FAULT).json("ci", "--base", "main").code == 0
    branch.commit().write({"shop/domain/order.py": ""})
    assert branch.json("ci", "--base", "main").blocked_by == {"domain-is-pure"}
    assert not (branch.root / ".goalgate").exists()


def test_the_policy_is_the_bases_until_a_person_allows_another(branch):
    branch.write({**FAULT, "goalgate.yaml": "workflow: w.yaml\nchecks: {domain-is-pure: {severity: off}}\n"}).commit()
    assert branch.json("ci", "--base", "main").blocked_by == {"domain-is-pure"}
    assert branch.json("ci", "--base", "main", "--allow-policy-change").code == 0


def test_a_shallow_clone_and_a_missing_base_name_the_command_that_fixes_them(branch, tmp_path):
    branch.commit().git("clone", "-q", "--depth=1", branch.root.as_uri(), str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    for advice in ("git fetch --unshallow", "git fetch origin main:refs/remotes/origin/main"):
        result = clone.json("ci", "--base", "origin/main")
        assert (result.code, advice in result.data["error"]) == (2, True), result
        clone.git(*advice.split()[1:])
    assert clone.json("ci", "--base", "origin/main").code == 0


def test_a_mistyped_base_lists_the_branches(branch):
    result = branch.run("ci", "--base", "master")
    assert (result.code, "(main, work)" in result.text) == (2, True), result


def test_a_checkout_that_git_refuses_is_reported_in_its_words(branch):
    result = branch.run("ci", "--base", "main", env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"})
    assert (result.code, "safe.directory" in result.text) == (2, True), result
