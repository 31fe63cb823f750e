"""`policy-not-weakened` goes by what the tools make of their settings."""

import pytest
from support.branches import ci, with_checks

JOB = "on: push\njobs:\n  test:\n    steps:\n      - run: pip install pytest\n      - run: pytest -q\n"
CI = ".github/workflows/ci.yml"
TACH = """
source_roots = ["src"]
forbid_circular_dependencies = true
[[modules]]
path = "shop.domain"
depends_on = []
[[modules]]
path = "shop"
depends_on = ["shop.domain"]
[[interfaces]]
expose = ["prices.*"]
from = ["shop.domain"]
"""
TEMPLATE = ".base:\n  image: python\ntest:\n  extends: .base\n  script: [pytest]\n"
FLOOR = "[tool.coverage.report]\nfail_under = 95\n"

LOOSER = {
    "ruff's own default rule": ("ruff.toml", "line-length = 99\n", "line-length = 99\nlint.ignore = ['B006']\n"),
    "a ruff rule by name": (
        "ruff.toml",
        "preview = true\nlint.select = ['B']\n",
        "preview = true\nlint.select = ['B']\nlint.ignore = ['mutable-argument-default']\n",
    ),
    "ruff's extension": ("ruff.toml", "lint.select = ['F']\n", "lint.select = ['F']\nextension = {py = 'markdown'}\n"),
    "ruff's include": ("ruff.toml", "lint.select = ['F']\n", "lint.select = ['F']\ninclude = ['tests/*.py']\n"),
    "a limit of ruff's": (
        "ruff.toml",
        "lint.select = ['PL']\n",
        "lint.select = ['PL']\nlint.pylint.max-bool-expr = 50\n",
    ),
    "gitignore hides from ruff": (".gitignore", "__pycache__/\n", "__pycache__/\nprices.py\n"),
    "part of mypy's strict": (
        "mypy.ini",
        "[mypy]\nstrict = True\n",
        "[mypy]\nstrict = True\nimplicit_reexport = True\n",
    ),
    "mypy for one module": ("mypy.ini", "[mypy]\n", "[mypy]\n[mypy-*.prices]\ndisable_error_code = return-value\n"),
    "pytest's limit on warnings": ("pytest.ini", "[pytest]\nmax_warnings = 0\n", "[pytest]\nmax_warnings = 500\n"),
    "pytest's strictness": ("pytest.ini", "[pytest]\naddopts = --strict-markers\n", "[pytest]\n"),
    "pytest's deselect": ("pytest.ini", "[pytest]\n", "[pytest]\naddopts = --deselect tests/test_total.py\n"),
    "lenient doctests": ("pytest.ini", "[pytest]\n", "[pytest]\ndoctest_optionflags = SKIP\n"),
    "a plugin's reruns": ("pytest.ini", "[pytest]\n", "[pytest]\naddopts = --reruns 5\n"),
    "coverage's floor": ("pyproject.toml", FLOOR, FLOOR.replace("95", "40")),
    "the floor removed": (".coveragerc", "[report]\nfail_under = 90\n", "[report]\n"),
    "the floor in addopts": (
        "tox.ini",
        "[pytest]\naddopts = --cov-fail-under=90\n",
        "[pytest]\naddopts = --cov-fail-under=9\n",
    ),
    "the floor in a Makefile": ("Makefile", "t:\n\tcoverage report --fail-under 90\n", "t:\n\tcoverage report\n"),
    "omit": ("setup.cfg", "[coverage:run]\nbranch = True\n", "[coverage:run]\nbranch = True\nomit = */domain/*\n"),
    "excluded lines": ("pyproject.toml", FLOOR, FLOOR + "exclude_also = ['def ']\n"),
    "a dependency in tach": ("tach.toml", TACH, TACH.replace("[]", "['shop']")),
    "an unchecked module in tach": ("tach.toml", TACH, TACH.replace("[]", "[]\nunchecked = true")),
    "a wider interface in tach": ("tach.toml", TACH, TACH.replace('"prices.*"', '".*"')),
    "cycles in tach": ("tach.toml", TACH, TACH.replace("true", "false")),
    "tach removed": ("tach.toml", TACH, None),
    "or true": (CI, JOB, JOB.replace("-q", "-q || true")),
    "or echo": (CI, JOB, JOB.replace("pytest -q", "python -m pytest || echo failed")),
    "continue-on-error": (CI, JOB, JOB + "        continue-on-error: true\n"),
    "the step removed": (CI, JOB, JOB.replace("      - run: pytest -q\n", "")),
    "allow_failure": (".gitlab-ci.yml", "t:\n  script: [tox]\n", "t:\n  script: [tox]\n  allow_failure: true\n"),
    "a pipe": (CI, JOB, JOB.replace("-q", "-q | tee log")),
    "collect only": (CI, JOB, JOB.replace("-q", "--collect-only")),
    "a manual trigger": (CI, JOB, JOB.replace("push", "workflow_dispatch")),
    "a template": (".gitlab-ci.yml", TEMPLATE, TEMPLATE.replace("image: python", "allow_failure: true")),
    "tox's dash": ("tox.ini", "[testenv]\ncommands = pytest\n", "[testenv]\ncommands = - pytest\n"),
    "make's dash": ("Makefile", "t:\n\tmypy src\n", "t:\n\t-mypy src\n"),
}
NO_LOOSER = {
    "ruff respelt": ("ruff.toml", "lint.select = ['F4', 'F8']\n", "lint.select = ['F8']\nlint.extend-select = ['F']\n"),
    "a rule that was off": ("ruff.toml", "lint.select = ['F']\n", "lint.select = ['F']\nlint.ignore = ['B006']\n"),
    "a limit with its rule": (
        "ruff.toml",
        "lint.select = ['F']\n",
        "lint.select = ['F', 'C9']\nlint.mccabe.max-complexity = 20\n",
    ),
    "mypy respelt": ("mypy.ini", "[mypy]\nno_implicit_reexport = True\n", "[mypy]\nimplicit_reexport = False\n"),
    "mypy for a library": ("mypy.ini", "[mypy]\n", "[mypy]\n[mypy-acme.*]\nignore_missing_imports = True\n"),
    "pytest respelt": (
        "pytest.ini",
        "[pytest]\naddopts = --strict-markers\n",
        "[pytest]\nstrict = true\naddopts = -x\n",
    ),
    "a higher floor": ("pyproject.toml", FLOOR, FLOOR.replace("95", "99") + "omit = ['tests/*']\n"),
    "fewer dependencies in tach": ("tach.toml", TACH, TACH.replace('depends_on = ["shop.domain"]', "depends_on = []")),
    "a step rewritten": (CI, JOB, JOB.replace("pytest -q", "uv run pytest -x || { echo failed; exit 1; }")),
    "a pipe with pipefail": (CI, JOB, JOB.replace("-q", "-q | tee log") + "        shell: bash\n"),
    "an install that may fail": (CI, JOB, JOB.replace("install pytest", "install pytest || true")),
    "an extra job that may fail": (CI, JOB, JOB + "      - run: pytest --nightly || true\n"),
}


def judge(repo, path, before, after):
    return ci(with_checks(repo, "policy-not-weakened", base={path: before}), {path: after})


@pytest.mark.parametrize("case", LOOSER)
def test_looser(repo, case):
    result = judge(repo, *LOOSER[case])
    assert {path for path, _ in result.places("policy-not-weakened")} == {LOOSER[case][0]}, result


@pytest.mark.parametrize("case", NO_LOOSER)
def test_no_looser(repo, case):
    result = judge(repo, *NO_LOOSER[case])
    assert (result.code, result.data["violations"]) == (0, []), result


def test_pytest_may_ignore_only_what_it_never_collected(repo):
    base = {"pytest.ini": "[pytest]\ntestpaths = tests\n", "typesafety/test_types.py": "x = 1\n"}
    with_checks(repo, "policy-not-weakened", base=base)
    assert ci(repo, {"pytest.ini": "[pytest]\naddopts = --ignore=typesafety\n"}).code == 0
    assert ci(repo, {"pytest.ini": "[pytest]\naddopts = --ignore=tests\n"}).code == 1


def test_a_file_that_ruff_extends_counts(repo):
    files = {"ruff.toml": "extend = 'shared/lint.toml'\n", "shared/lint.toml": "lint.select = ['F']\n"}
    result = ci(with_checks(repo, "policy-not-weakened", base=files), {"shared/lint.toml": "lint.select = ['F4']\n"})
    assert [path for path, _ in result.places()] == ["shared/lint.toml"]


def test_asking_pytest_runs_none_of_the_projects_code(repo):
    ran = repo.root.parent / "ran"
    with_checks(repo, "policy-not-weakened")
    hostile = f"open({str(ran)!r}, 'w')\n"
    result = ci(repo, {"pytest.ini": "[pytest]\naddopts = -p plugin\n", "plugin.py": hostile, "conftest.py": hostile})
    assert result.blocked_by == {"policy-not-weakened"} and not ran.exists()


def test_a_script_that_ci_runs_counts(repo):
    files = {CI: JOB.replace("pytest -q", "./scripts/test.sh"), "scripts/test.sh": "pytest\n"}
    result = ci(with_checks(repo, "policy-not-weakened", base=files), {"scripts/test.sh": "pytest || true\n"})
    assert result.places() == [("scripts/test.sh", 1)]
