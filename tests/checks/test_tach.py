import pytest
from support.results import messages_and_remedies

CHECK = "import-contracts"
RULES = """
source_roots = ["src"]
[[modules]]
path = "shop.api"
depends_on = ["shop.core"]
[[modules]]
path = "shop.core"
depends_on = []
[[interfaces]]
expose = ["total"]
from = ["shop.core"]
"""
PROJECT = {
    "tach.toml": RULES,
    "src/shop/__init__.py": "",
    "src/shop/api.py": "from shop.core import total\ndef route(): ...",
    "src/shop/core.py": "def total(): ...\ndef _round(): ...",
}
# Each is a file's new text, and the line at fault, if one is.
EDITS = [
    ("src/shop/core.py", "import os\nfrom shop.api import route", 2),
    ("src/shop/core.py", "import os\n\nfrom shop.api import route", 3),
    ("src/shop/core.py", "import os\n\nfrom shop.api import route  # tach-ignore", None),
    ("src/shop/api.py", "from shop.core import (\n    total,\n    total,\n)", None),
    ("src/shop/api.py", "from shop.core import (\n    total,\n    _round,\n)", 3),
    ("src/shop/api.py", "import typing\nif typing.TYPE_CHECKING:\n    from shop.core import _round", None),
]


def test_the_verdict_is_that_of_tach_after_each_edit(repo):
    assert repo.write(PROJECT).run("check").code == 0
    for path, text, line in EDITS:
        result = repo.write({path: text}).json("check")
        assert result.places(CHECK) == ([(path, line)] if line else [])
        assert result.code == repo.call("tach", "check").code


def test_an_edit_is_judged_before_it_is_written(repo):
    result = repo.write(PROJECT).json("validate-edit", "--stdin", "src/shop/core.py", stdin="import shop.api")
    assert result.places(CHECK) == [("src/shop/core.py", 1)]
    assert repo.run("check").code == 0


@pytest.mark.parametrize(
    ("before", "old", "new", "words"),
    [
        ("forbid_circular_dependencies = true", "depends_on = []", 'depends_on = ["shop.api"]', "makes a cycle"),
        ("exact = true", "depends_on = []", 'depends_on = ["shop.api"]', "does not import shop.api"),
        ("", "depends_on = []", "visibility = []", "not visible"),
    ],
)
def test_a_fault_in_the_rules_themselves_is_placed_in_them(repo, before, old, new, words):
    result = repo.write(PROJECT | {"tach.toml": before + RULES.replace(old, new)}).json("check")
    assert [path for path, _ in result.places(CHECK)] == ["tach.toml"]
    assert words in messages_and_remedies(result)
    assert repo.call("tach", "check").code == 1


def test_rules_that_tach_refuses_are_no_pass(repo):
    result = repo.write(PROJECT | {"tach.toml": RULES + "dependson = 3"}).run("check")
    assert (result.code, "tach cannot use this config" in result.text) == (2, True)


def test_a_domain_file_and_pyproject_are_read(repo):
    files = {"pyproject.toml": '[tool.tach]\nsource_roots = ["."]', "a/__init__.py": "import b", "b/__init__.py": ""}
    repo.write(files | {"a/tach.domain.toml": "[root]\ndepends_on = []", "b/tach.domain.toml": "[root]"})
    assert repo.json("check").places(CHECK) == [("a/__init__.py", 1)]
    assert repo.write({"a/tach.domain.toml": '[root]\ndepends_on = ["//b"]'}).run("check").code == 0


def test_the_verdict_is_always_the_same_where_one_source_root_holds_another(repo):
    repo.write(PROJECT | {"tach.toml": RULES.replace('["src"]', '["src", "."]')})
    for line in range(1, 9):
        repo.write({"src/shop/core.py": "pass\n" * (line - 1) + "import shop.api"})
        assert repo.json("check").places(CHECK) == [("src/shop/core.py", line)]
