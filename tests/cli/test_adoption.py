"""`init`, `baseline` and `explain`."""

import pytest
from support.branches import ci, merge_into_main, with_checks
from support.sample import BAD_IMPORT, FLAT_SHOP, package_under

BAD = "shop/domain/bad.py"
BASELINE = "goalgate-baseline.yaml"


@pytest.mark.parametrize("top", ["", "src/", "packages/a/src/"])
def test_init_writes_down_what_was_detected_and_never_overwrites(repo, top):
    repo.write(package_under(top)).write({top + BAD: BAD_IMPORT})
    detected = repo.json("check").errors
    result = repo.run("init")
    assert result.code == 0 and "goalgate check" in result.stdout
    written = repo.read("goalgate.yaml")
    assert not top or f"source_roots: [{top[:-1]}]" in written
    assert "domain: [shop.domain]" in written and len(written.splitlines()) < 20
    assert repo.json("check").errors == detected != []
    assert (repo.run("init").code, repo.read("goalgate.yaml")) == (2, written)


def test_init_with_nothing_detected_says_so_and_leaves_a_working_config(repo):
    result = repo.write({"tool/main.py": "x = 1\n"}).run("init")
    assert "show no layers yet" in result.stdout
    assert "[tool.models]" in repo.read("goalgate.yaml") and repo.run("check").code == 0


def test_only_new_violations_block(repo):
    assert repo.write(FLAT_SHOP).write({BAD: BAD_IMPORT}).run("baseline").code == 0
    result = repo.write({BAD: f"x = 1\n\n{BAD_IMPORT}"}).json("check")
    assert (result.code, result.data["held_back"]) == (0, {"baseline": 1})
    assert repo.write({BAD: f"{BAD_IMPORT}def f():\n    {BAD_IMPORT}"}).json("check").places() == [(BAD, 3)]


def test_prune_drops_what_is_fixed_and_adds_nothing(repo):
    repo.write(FLAT_SHOP).write({BAD: BAD_IMPORT, "shop/domain/no: é.py": BAD_IMPORT}).run("baseline")
    recorded = repo.read(BASELINE)
    assert repo.write({BAD: "def (\n"}).run("baseline", "--prune").code == 1
    assert repo.read(BASELINE) == recorded
    assert "--prune" in repo.write({BAD: "", "shop/domain/new.py": BAD_IMPORT}).run("check").text
    assert repo.run("baseline", "--prune").code == 0
    assert "bad.py" not in repo.read(BASELINE)
    assert repo.json("check").places() == [("shop/domain/new.py", 1)]


def test_the_findings_of_tools_and_docs_are_recorded_too(repo):
    old = {"ruff.toml": "[lint]\nselect = ['F']\n", BAD: "import os\n", "docs/design.md": "`Orders.gone`\n"}
    with_checks(repo, "ruff, docs-match-code", base=old, config="checks: {mypy: {severity: off}}", project=FLAT_SHOP)
    assert repo.run("baseline").code == 0
    recorded = repo.read(BASELINE)
    assert repo.run("baseline", "--static").code == 0 and repo.read(BASELINE) == recorded
    merge_into_main(repo)
    result = ci(repo, {BAD: "import os\nimport sys\n"})
    assert result.places() == [(BAD, 2)], result
    assert "at line 1" in result.errors[0]["remediation"][-1]


def test_a_change_may_rename_a_file_that_has_entries(repo):
    with_checks(repo, "dependency-direction", base={BAD: BAD_IMPORT}, project=FLAT_SHOP).run("baseline", "--static")
    merge_into_main(repo)
    result = ci(repo, {BAD: None, "shop/domain/moved.py": BAD_IMPORT})
    assert (result.code, result.data["held_back"]) == (0, {"baseline": 1}), result


def test_a_baseline_from_a_newer_goalgate_is_refused(repo):
    result = repo.write(FLAT_SHOP).write({BASELINE: "version: 2\nentries: []\n"}).run("check")
    assert result.code == 2 and "upgrade goalgate" in result.text


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("dependency-direction", "type_checking"),
        ("10a", "Imports point inward"),
        ("10", "no-hard-coded-providers"),
        ("TESTS_FAILING", "tests-failing"),
        ("suppressions", "reason"),
    ],
)
def test_explain_needs_no_project(repo, name, said):
    result = repo.run("explain", name)
    assert result.code == 0 and said in result.stdout, result


def test_explain_offers_the_nearest_name(repo):
    result = repo.run("explain", "TEST_FAILING")
    assert result.code == 2 and "did you mean 'TESTS_FAILING'" in result.text


@pytest.mark.parametrize("command", [("init",), ("explain", "10A"), ("install", "just")])
def test_a_command_with_no_verdict_of_its_own_answers_in_json_too(repo, command):
    result = repo.write(FLAT_SHOP).json(*command)
    assert (result.code, result.data["verdict"], result.data["violations"]) == (0, "pass", [])
    assert result.data["notes"][0].startswith(("Wrote goalgate.yaml", "# Gate 10A", "Added goalgate"))
    assert repo.run(*command, "--format", "sarif").code == 2


def test_a_passing_ci_ends_by_saying_so(repo):
    with_checks(repo, "parses", project=FLAT_SHOP)
    assert repo.run("ci", "--base", "main").stdout.endswith("\nPassed.\n")


def test_a_file_that_cannot_be_written_is_named_with_the_reason(repo):
    result = repo.write(FLAT_SHOP).write({"specs": "a file where a folder belongs"}).commit().json("start", "coupons")
    assert result.code == 2
    assert "specs" in result.data["error"] and "Errno" not in result.data["error"]


def test_install_says_that_what_it_writes_reads_no_other_config(repo):
    result = (
        repo.write(FLAT_SHOP)
        .write({"strict.yaml": "workflow: tdd\n"})
        .run("install", "just", "--config", "strict.yaml")
    )
    assert result.code == 0 and "a link to strict.yaml" in result.stdout


def test_stubs_that_are_excluded_or_installed_are_not_the_projects_to_format(repo):
    config = "exclude: [generated/]\n"
    with_checks(
        repo,
        "formatter",
        base={"pyproject.toml": "[tool.black]\ninclude = '\\.pyi$'\n"},
        config=config,
        project=FLAT_SHOP,
    )
    stubs = ("generated/api.pyi", "env/lib/site-packages/other.pyi", "shop/own.pyi")
    assert ci(repo, dict.fromkeys(stubs, "x:int\n")).places() == [("shop/own.pyi", 1)]
