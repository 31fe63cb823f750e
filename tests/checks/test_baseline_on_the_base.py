"""A baseline entry excuses only a violation that the base really has."""

import shlex

import pytest
from support.branches import ci, merge_into_main, with_checks
from support.hook_payloads import refusal, write
from support.sample import PRICES, TOTAL

FAILS = (
    'import pytest\n@pytest.mark.parametrize("name", ["pilot\'s $boat"])\ndef test_name(name):\n    assert not name\n'
)


@pytest.mark.parametrize(
    ("check", "path", "fault"),
    [
        ("domain-is-pure", PRICES, "import requests\n" + TOTAL),
        ("mypy", PRICES, TOTAL.replace("-> int", "-> str")),
        ("ruff", PRICES, "import os\n" + TOTAL),
        ("pytest", "tests/test_name.py", FAILS),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_fault_that_was_fixed_may_not_come_back(repo, check, path, fault):
    with_checks(repo, check, base={path: fault})
    assert repo.run("baseline").code == 0
    merge_into_main(repo)
    result = ci(repo, {path: "# An edit.\n" + fault})
    assert result.code == 0 and result.data["held_back"] == {"baseline": 1}, result
    merge_into_main(repo.write({path: TOTAL}))
    repo.run("start", "again")
    repo.write({path: fault})
    assert repo.json("advance").blocked_by == {check}
    result = ci(repo)
    assert result.blocked_by == {check} and "fixed before this change" in result.stdout


def test_check_and_the_hooks_compare_with_the_last_commit(repo):
    fault = "import requests\n" + TOTAL
    with_checks(repo, "parses", base={PRICES: fault}).run("baseline", "--static")
    assert repo.json("check").code == repo.commit().json("check").code == 0
    assert repo.write({PRICES: TOTAL}).json("check").code == repo.write({PRICES: fault}).json("check").code == 0
    repo.write({PRICES: TOTAL}).commit()
    assert "domain-is-pure" in refusal("claude", repo, write("claude", repo, PRICES, fault))
    assert repo.write({PRICES: fault}).json("check").blocked_by == {"domain-is-pure"}


def test_a_test_that_fails_on_the_base_is_said_to_and_can_be_recorded(repo):
    with_checks(repo, "tests-passing", "pytest", base={"tests/test_name.py": FAILS})
    [error] = ci(repo, {"README.md": "A shop.\n"}).errors
    assert "also fails on the base" in error["message"]
    command = shlex.split(error["remediation"][0].split("`")[1])
    assert "1 failed" in repo.call(*command).stdout
    repo.run("baseline")
    merge_into_main(repo)
    assert ci(repo, {"README.md": "A small shop.\n"}).code == 0
    [error] = ci(repo, {PRICES: TOTAL.replace("sum", "max")}).errors
    assert error["symbol"] == "test_total" and "on the base" not in error["message"]


def test_an_entry_does_not_pass_on_to_another_finding_with_the_same_code(repo):
    with_checks(repo, "ruff", base={PRICES: "import json\n" + TOTAL}).run("baseline")
    merge_into_main(repo)
    assert ci(repo.replace(PRICES, "json", "math")).blocked_by == {"ruff"}
