"""Each history holds many edits at once, and is judged by a workflow with this check alone."""

import pytest
from support.branches import merge_into_main, with_checks
from support.overlays import CI, WIRED_WITH_TOOLS
from support.sample import PRICES, SERVICE, SHOP
from support.steps import append, ci_after, move, prepend, setting, swap, write

RULES = """
# gates/own.yaml
goalgate: 1
gates:
  9: {checks: [no-print, audit, domain-is-pure]}
rules:
  no-print: {forbid: {calls: [print, input]}}
  no-eval: {forbid: {calls: [eval]}}
  audit: {run: sh audit.sh}
# audit.sh
exit 1
# workflows/team.yaml
extends: tdd
goals: {READY_TO_MERGE: {approval: true}}
"""
CONTRACTS = """
[tool.importlinter]
root_package = "shop"

[[tool.importlinter.contracts]]
name = "Layers"
type = "layers"
layers = ["shop.infrastructure", "shop.application", "shop.domain"]

[[tool.importlinter.contracts]]
name = "No database"
type = "forbidden"
source_modules = ["shop.domain.prices"]
forbidden_modules = ["shop.infrastructure.db"]
"""
HOOKS = {
    "justfile": "check:\n    goalgate check\n",
    ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n  - id: goalgate\n    entry: goalgate check\n",
    ".claude/settings.json": '{"hooks": {"PreToolUse": [{"matcher": "Edit|Write", '
    '"hooks": [{"command": "goalgate hook"}]}]}}',
}
BASELINE = "version: 1\nviolations:\n  src/shop/domain/prices.py:\n    dependency-direction: {shop.db: 1}\n"


@pytest.fixture
def judge(repo):
    def run(*steps, options=()):
        with_checks(repo, "policy-not-weakened", project=SHOP | WIRED_WITH_TOOLS)
        return ci_after(repo, steps, *options)

    return run


def symbols(result):
    assert result.code == 1, result
    return {violation["symbol"] for violation in result.errors}


def test_a_looser_config(judge):
    looser = """
exclude: [src/shop/legacy]
python: bin/python
checks:
  dependency-direction: {type_checking: allow}
  no-stubs: {severity: warning}
  no-hard-coded-providers: {configuration: [src]}
"""
    result = judge(
        append("goalgate.yaml", "io_packages: [acme]\n"),
        merge_into_main,
        swap("goalgate.yaml", "io_packages: [acme]\n", looser),
    )
    assert symbols(result) == {
        *("exclude.src/shop/legacy", "python", "io_packages.acme", "checks.no-stubs.severity"),
        *("checks.dependency-direction.type_checking", "checks.no-hard-coded-providers.configuration"),
    }
    assert ("goalgate.yaml", 7) in result.places()


def test_a_person_may_allow_it(judge):
    result = judge(append("goalgate.yaml", "exclude: [legacy]\n"), options=["--allow-policy-change"])
    assert result.code == 0, result
    assert any("`exclude` hides more: legacy" in note for note in result.data["notes"])


@pytest.mark.parametrize(
    ("step", "symbol"),
    [
        (append("goalgate.yaml", "layers: {}\n"), "layers"),
        (
            append(
                "goalgate.yaml",
                "layers: {domain: shop.domain, application: shop.application, "
                "infrastructure: [shop.infrastructure, shop.domain.prices]}\n",
            ),
            "from domain to infrastructure",
        ),
        (write({"src/shop/application/pyvenv.cfg": "home = .\n"}), "from application to unchecked"),
        (setting("pytest.ini_options", 'python_files = ["test_*.py", "prices.py"]'), "from domain to test code"),
        (move(SERVICE, "src/shop/place.py"), SERVICE),
    ],
)
def test_code_that_leaves_its_layer(judge, step, symbol):
    assert symbol in symbols(judge(step))


def test_looser_gates_rules_and_workflows(judge):
    result = judge(
        write(RULES),
        merge_into_main,
        swap("gates/own.yaml", ", domain-is-pure", ""),
        swap("gates/own.yaml", "print, input", "input"),
        swap("gates/own.yaml", "  no-eval: {forbid: {calls: [eval]}}\n", ""),
        write({"audit.sh": "exit 0\n"}),
        swap("workflows/team.yaml", "true", "false"),
        write({"workflows/tdd.yaml": "extends: refactor\n", "goalgate-baseline.yaml": BASELINE}),
    )
    assert symbols(result) >= {
        *("gates.9", "rules.no-print", "rules.no-eval", "the rule audit", "workflows.team"),
        f"dependency-direction {PRICES} shop.db",
    }


def test_a_condition_that_skips_a_gate(judge):
    result = judge(swap("workflows/own.yaml", "- {to", "- {to: G0, when: {changed: [src]}}\n      - {to"))
    assert "no longer requires policy-not-weakened when changed src" in result.errors[0]["message"]


def test_looser_contracts(judge):
    result = judge(
        append("pyproject.toml", CONTRACTS),
        merge_into_main,
        swap("pyproject.toml", '"shop.application", "shop.domain"', '"shop.application : shop.domain"'),
        append("pyproject.toml", 'ignore_imports = ["shop.domain.prices -> shop.infrastructure.db"]\n'),
    )
    assert symbols(result) == {"Layers", "No database"}


def test_looser_tools(judge):
    result = judge(
        setting("pytest.ini_options", 'addopts = "-qk total -p no:cacheprovider"\nnorecursedirs = ["tests"]'),
        setting("mypy", 'disable_error_code = ["arg-type"]\nfiles = ["src/shop/domain"]'),
        setting("ruff.lint", 'ignore = ["F401"]\nper-file-ignores = {"src/*" = ["E501"]}'),
        append("pyproject.toml", '[[tool.mypy.overrides]]\nmodule = "shop.domain.*"\nignore_errors = true\n'),
        append("pyproject.toml", '[tool.ruff]\nline-length = 300\nextend-exclude = ["src"]\n'),
        append("pyproject.toml", '[tool.black]\nforce-exclude = "src"\n'),
    )
    assert symbols(result) == {
        *("pytest.addopts", "pytest.norecursedirs", "mypy.disable_error_code", "mypy.files", "mypy.ignore_errors"),
        *("ruff.ignore", "ruff.per-file-ignores", "ruff.line-length", "ruff.exclude", "black.force-exclude"),
    }


def test_new_files_that_take_precedence(judge):
    files = {
        "mypy.ini": "[mypy]\n",
        "src/.ruff.toml": 'lint.select = ["F"]\n',
        "pytest.ini": "[pytest]\naddopts = -m fast\n",
    }
    assert {path for path, _ in judge(write(files)).places()} == set(files)


def test_goalgates_own_lines(judge):
    result = judge(
        write(HOOKS),
        merge_into_main,
        swap(CI, "origin/main", "origin/main || true"),
        swap("justfile", "    goalgate", "    exit 0\n    goalgate"),
        append(".pre-commit-config.yaml", "    stages: [manual]\n"),
        swap(".claude/settings.json", "Edit|Write", "Write"),
    )
    assert {path for path, _ in result.places()} == {CI, *HOOKS}


def test_comments_that_silence(judge):
    lines = "# mypy: ignore-errors\n# ruff: noqa: F401\na = 1  # type: ignore\nb = 2  # NOQA\n"
    lines += "c = 3  # noqa: E501\nd = '# noqa'\n"
    result = judge(prepend(PRICES, lines))
    assert result.places() == [(PRICES, line) for line in (1, 2, 3, 4)]
    assert result.places(severity="warning") == [(PRICES, 5)]


def test_an_annotation_removed(judge):
    assert judge(swap(SERVICE, "orders: Orders", "orders")).places() == [(SERVICE, 6)]


def test_tightening_and_tidying_are_free(judge):
    basket = "src/shop/domain/basket.py"
    result = judge(
        write(RULES),
        write({**HOOKS, "goalgate-baseline.yaml": BASELINE}),
        append("pyproject.toml", CONTRACTS),
        append("goalgate.yaml", "exclude: [old]\nchecks: {no-stubs: {severity: warning}}\n"),
        swap(PRICES, "sum(amounts)", "sum(amounts)  # type: ignore"),
        merge_into_main,
        write({"goalgate.yaml": "workflow: own\ntimeout: 60\nchecks: {no-stubs: {severity: error}}\n"}),
        move(PRICES, basket),
        swap(basket, "sum(amounts)", "sum(amount)"),
        *(swap(path, "domain.prices", "domain.basket") for path in (SERVICE, "pyproject.toml")),
        swap("goalgate-baseline.yaml", PRICES, basket),
        swap("gates/own.yaml", "[eval]", "[eval, exec]"),
        append("workflows/team.yaml", "budget: 2\n"),
        swap("pyproject.toml", "disallow_untyped_defs = true", "strict = true"),
        swap("pyproject.toml", '["E", "F"]', '["ALL"]\nignore = ["D", "ERA001"]'),
        swap("pyproject.toml", '[tool.pytest.ini_options]\ntestpaths = ["tests"]\npythonpath = ["src"]\n', ""),
        write({"pytest.ini": "[pytest]\naddopts = -ra --strict-markers\npythonpath = src\n"}),
        swap(CI, "    steps:\n", "    steps:\n      - run: echo hello\n        if: always()\n"),
        swap(".claude/settings.json", "Edit|Write", "Edit|Write|Bash"),
        append("justfile", "\nlint:\n    ruff check\n"),
    )
    assert (result.code, result.data["violations"]) == (0, []), result
