import pytest
from support.harness import BIN

PACKAGE = {
    **{f"src/app/{folder}__init__.py": "" for folder in ("", "high/", "low/", "left/", "right/")},
    **{f"src/app/{name}.py": "" for name in ("high/view", "low/core", "low/_inner", "left/a", "right/b", "util")},
    "goalgate.yaml": "layers: {}\n",
}
HEAD = '[tool.importlinter]\nroot_package = "app"\ninclude_external_packages = true\n'
LAYERS = 'type = "layers"\nlayers = ["app.high", "app.low"]\n'
UPWARD = {"src/app/low/core.py": "\nfrom ..high import view\n"}
BREACHES = {
    "layers": (LAYERS, UPWARD, "src/app/low/core.py"),
    "external": (
        'type = "forbidden"\nsource_modules = ["app.low"]\nforbidden_modules = ["requests"]',
        {"src/app/low/core.py": "def f():\n    from requests.auth import X\n"},
        "src/app/low/core.py",
    ),
    "independence": (
        'type = "independence"\nmodules = ["app.left", "app.right"]',
        {"src/app/left/a.py": "import app.util\n", "src/app/util.py": "from app.right.b import *\n"},
        "src/app/left/a.py",
    ),
    "protected": (
        'type = "protected"\nprotected_modules = ["app.low"]\nallowed_importers = ["app.high"]',
        {"src/app/util.py": "from app.low.core import x\n"},
        "src/app/util.py",
    ),
    "private": (
        'type = "private_modules"',
        {"src/app/high/view.py": "from app.low import _inner\n"},
        "src/app/high/view.py",
    ),
    "acyclic": (
        'type = "acyclic_siblings"\nancestors = ["app"]',
        {
            "src/app/left/a.py": "import app.right.b\nimport app.right\n",
            "src/app/right/b.py": "import app.left.a\n",
        },
        "src/app/right/b.py",
    ),
    "exhaustive": (
        'type = "layers"\ncontainers = ["app"]\nexhaustive = true\nlayers = ["high", "left | right", "util", "low"]',
        {"src/app/stray.py": "x = 1\n"},
        "src/app/stray.py",
    ),
}


def configured(repo, contract, head=HEAD):
    return repo.write({**PACKAGE, "pyproject.toml": f'{head}[[tool.importlinter.contracts]]\nname = "C"\n{contract}\n'})


def check(repo, **options):
    return repo.json("check", "--check", "import-contracts", **options)


@pytest.mark.parametrize("kind", BREACHES)
def test_each_contract_type_agrees_with_lint_imports(repo, kind):
    contract, breach, offender = BREACHES[kind]
    assert check(configured(repo, contract)).code == 0
    result = check(repo.write(breach))
    assert [path for path, _ in result.places()] == [offender], result
    assert "1 broken" in repo.call(BIN / "lint-imports", "--no-cache", env={"PYTHONPATH": "src"}).text


def test_a_chain_is_reported_for_an_edit_to_its_middle(repo):
    contract, breach, offender = BREACHES["independence"]
    result = configured(repo, contract).write(breach).json("validate-edit", "src/app/util.py")
    assert result.places() == [(offender, 1)]
    assert "app.left.a -> app.util -> app.right.b" in result.errors[0]["message"]


def test_moved_lines_are_followed_without_loading_import_linter(repo):
    check(configured(repo, LAYERS).write(UPWARD))
    repo.write({"src/app/low/core.py": b"\n\n\nfrom ..high.view import one, two\n"})
    result = check(repo, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.places() == [("src/app/low/core.py", 4)]
    assert "goalgate.source.architecture.import_graph" in result.stderr and "importlinter" not in result.stderr


@pytest.mark.parametrize("name", [".importlinter", "setup.cfg"])
def test_ini_config_with_a_stale_ignore_still_shows_the_breach(repo, name):
    config = "[importlinter]\nroot_packages =\n  app\n[importlinter:contract:1]\nname = C\ntype = layers\n"
    config += "layers =\n  app.high\n  app.low\nignore_imports =\n  app.util -> app.high\n"
    result = check(repo.write({**PACKAGE, **UPWARD, name: config.replace("\n", "\r\n").encode("utf-8-sig")}))
    assert result.places() == [(name, 11), ("src/app/low/core.py", 1)]


def test_type_checking_imports_count_unless_excluded(repo):
    guarded = {"src/app/low/core.py": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import app.high\n"}
    assert check(configured(repo, LAYERS).write(guarded)).code == 1
    assert check(configured(repo, LAYERS, HEAD + "exclude_type_checking_imports = true\n").write(guarded)).code == 0


def test_a_custom_type_is_neither_run_nor_passed(repo):
    configured(repo, 'type = "own"', HEAD + 'contract_types = ["own: app.util.Own"]\n')
    result = check(repo.write({"src/app/util.py": "open('ran', 'w')\n"}))
    assert result.code == 2 and "custom type 'own'" in result.text
    assert not (repo.root / "ran").exists()
    repo.write({"goalgate.yaml": "layers: {}\nchecks: {import-contracts: {left_to_lint_imports: [C]}}\n"})
    assert check(repo).code == 0


@pytest.mark.parametrize(
    ("contract", "said"),
    [
        ('type = "layer"', "did you mean 'layers'"),
        ('type = "layers"\nlayer = ["app.high"]', "required"),
    ],
)
def test_a_bad_contract_cannot_be_judged(repo, contract, said):
    result = check(configured(repo, contract))
    assert result.code == 2 and said in result.text


def test_a_contract_that_names_a_missing_module_blocks(repo):
    [found] = check(configured(repo, 'type = "layers"\nlayers = ["app.high", "app.gone"]')).errors
    assert (found["path"], "app.gone does not exist" in found["message"]) == ("pyproject.toml", True)
