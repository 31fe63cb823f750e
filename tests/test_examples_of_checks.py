"""Each check's own examples are its first tests."""

import pytest

from goalgate.checks.registry import CHANGE, CHECKS, load

STATIC = [check for check, entry in CHECKS.items() if entry.scope != CHANGE]


@pytest.mark.parametrize("check", STATIC)
def test_the_failing_example_fails(repo, check):
    result = repo.write(load(check).FAILS).json("check", "--check", check)
    assert (result.code, result.blocked_by) == (1, {check}), result
    assert all(violation["remediation"] and violation["excerpt"] for violation in result.errors)


@pytest.mark.parametrize("check", STATIC)
def test_the_passing_example_passes(repo, check):
    result = repo.write(load(check).PASSES).json("check", "--check", check)
    assert (result.code, result.data["violations"]) == (0, []), result
