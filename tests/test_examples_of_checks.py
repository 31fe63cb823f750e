"""Each check's own examples are its first tests."""

import pytest

from goalgate.checks.check import traits_from
from goalgate.checks.registry import CHECKS, load

STATIC = [check for check in CHECKS if traits_from(load(check)).is_static]
ONE_GATE = """
extends: sdlc
goal: DONE
net: only
nets:
  only:
    goals: {JUDGED: {terminal: success}}
    transitions: [{to: JUDGED, gate: only}]
"""


def judge(repo, check, listing):
    if check in STATIC:
        return repo.write(listing).json("check", "--check", check)
    policy = {"workflows/only.yaml": ONE_GATE, "gates/only.yaml": f"gates: {{only: {{checks: [{check}]}}}}"}
    repo.write({**policy, "goalgate.yaml": "workflow: only"}).write(load(check).examples.base).commit()
    repo.git("switch", "-qc", "change")
    return repo.write(listing).commit().json("ci", "--base", "main", env={"PYTEST_PLUGINS": "pytest_bdd.plugin"})


@pytest.mark.parametrize("check", CHECKS)
def test_the_failing_example_fails(repo, check):
    result = judge(repo, check, load(check).examples.fails)
    assert (result.code, result.blocked_by) == (1, {check}), result
    assert all(violation["remediation"] and violation["excerpt"] for violation in result.errors)


@pytest.mark.parametrize("check", CHECKS)
def test_the_passing_example_passes(repo, check):
    result = judge(repo, check, load(check).examples.passes)
    assert (result.code, result.data["violations"]) == (0, []), result
    assert "not applicable" not in result.stdout
