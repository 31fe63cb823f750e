"""Each check's own examples are its first tests."""

import pytest
import yaml
from support.branches import ci, with_checks
from support.harness import CHECKOUT
from support.sample import SHOP

from goalgate.checks.check import traits_from
from goalgate.checks.registry import CHECKS, load

STATIC = [check for check in CHECKS if traits_from(load(check)).is_static]
# The spec has the sections that the sdlc workflow asks for.
SDLC = yaml.safe_load((CHECKOUT / "workflows/sdlc.yaml").read_text(encoding="utf-8"))
SDLC_SPEC = yaml.safe_dump({"spec": SDLC["spec"]}, sort_keys=False)


def judge(repo, check, listing):
    if check in STATIC:
        return repo.write(listing).json("check", "--check", check)
    # An example is a whole project, as the manual prints it, so the sample project is left out.
    with_checks(repo, check, base=load(check).examples.base, workflow_keys=SDLC_SPEC, project={})
    return ci(repo, listing, env={"PYTEST_PLUGINS": "pytest_bdd.plugin"})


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


def test_explain_shows_only_the_files_that_mend_an_example(repo):
    failing, mended = repo.write(SHOP).run("explain", "container-injects-abstractions").stdout.split("Passes after")
    assert "class SqlOrders" in failing and "class SqlOrders" not in mended
    assert "orders: Orders" in mended
