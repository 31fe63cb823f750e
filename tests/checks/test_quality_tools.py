import sys

import pytest
from support.branches import ci, with_checks
from support.results import messages_by_symbol
from support.sample import PRICES, TOTAL

FAULTY = 'import os\nimport some_library\n\n\ndef name() -> int:\n    some_library.go()\n    return  "é"\n'


def test_findings_are_located_and_no_file_stands_in_for_a_tool(repo):
    shadows = {f"{tool}.py": "raise SystemExit(0)\n" for tool in ("mypy", "ruff")}
    result = ci(with_checks(repo, "mypy, ruff, formatter"), {"src/shop/odd name.py": FAULTY, **shadows})
    assert {(v["check"], v["path"], v["line"], v["symbol"]) for v in result.errors} == {
        ("mypy", "src/shop/odd name.py", 7, "name:return-value"),
        ("ruff", "src/shop/odd name.py", 1, "shop.odd name:F401"),
        ("formatter", "src/shop/odd name.py", 7, "unformatted"),
    }
    assert repo.git("status", "--porcelain", "--ignored").replace("!! .goalgate/", "") == ""


def test_the_projects_settings_choose_the_formatter_and_the_rules(repo):
    settings = "[tool.black]\nline-length = 30\n[tool.ruff]\nfix = true\nlint.select = ['I']\n"
    with_checks(repo, "ruff, formatter", base={"pyproject.toml": settings})
    text = f"import sys\nimport os\n\n\n{TOTAL}"
    result = ci(repo, {PRICES: text, "src/shop/broken.py": "def (:\n"})
    found = {(v["path"], v["message"]) for v in result.errors if v["check"] == "formatter"}
    assert {(PRICES, "black would reformat this file"), ("src/shop/broken.py", "black cannot parse this file")} <= found
    assert "shop.domain.prices:I001" in messages_by_symbol(result)
    assert repo.read(PRICES) == text


@pytest.mark.parametrize(
    ("settings", "code"), [("", 0), ("[tool.mypy]\n", 2), ("[tool.ruff]\n", 2), ("[tool.black]\n", 2)]
)
def test_a_missing_tool_matters_only_where_it_is_configured(repo, settings, code):
    with_checks(repo, "mypy, ruff, formatter", base={"pyproject.toml": settings, ".gitignore": ".venv/\n"})
    repo.call(sys.executable, "-m", "venv", "--without-pip", ".venv")
    result = ci(repo, {PRICES: FAULTY})
    assert result.code == code, result
    assert ("is not installed" if code else "neither has nor configures mypy") in result.stdout


def test_ruff_is_held_only_to_what_the_projects_own_commands_ask(repo):
    untidy = "import os\nX=1\n"
    base = {"Makefile": "lint:\n\truff check src/\n"}
    with_checks(repo, "ruff, formatter", base=base)
    result = ci(repo, {"benchmarks/speed.py": untidy, "src/shop/new.py": untidy})
    assert [(found["check"], found["path"]) for found in result.errors] == [("ruff", "src/shop/new.py")], result


def test_pytest_args_choose_the_tests_and_may_not_be_narrowed(repo):
    broken = {"other/test_manual.py": "def test_by_hand():\n    assert open('/no/such/file')\n"}
    with_checks(repo, "pytest, policy-not-weakened", base=broken, config="pytest_args: [tests]\n")
    assert ci(repo, {PRICES: TOTAL + "# tidy\n"}).code == 0
    result = ci(repo.replace("goalgate.yaml", "[tests]", "[tests, -k, nothing]"))
    assert "`pytest_args` gains -k nothing" in messages_by_symbol(result)["pytest_args"]
