import shutil
import sys
import sysconfig

import pytest
from support.branches import ci, with_checks
from support.results import assert_says
from support.sample import DISCOUNT, NEW_TEST, OLD_TEST, PRICES, TOTAL

TAX = {
    "src/shop/domain/tax.py": "def tax(amount):\n    return amount // 5\n",
    "tests/test_tax.py": "from shop.domain.tax import tax\ndef test_tax():\n    assert tax(10) == 2\n",
}
# What setuptools installs for an editable project, in short.
FINDER = """
import sys
from importlib.machinery import PathFinder
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return PathFinder.find_spec(name, [{!r}]) if name in ("shop", "billing") else None
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("install", ["path", "finder", "plain"])
def test_an_installed_copy_cannot_stand_in_for_the_base(repo, tmp_path, install):
    repo.call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    with_checks(repo, "tests-prove-change", config=f"python: {tmp_path / 'env'}\n")
    repo.write({"src/billing/__init__.py": TAX["src/shop/domain/tax.py"]})
    repo.write({"tests/test_tax.py": TAX["tests/test_tax.py"].replace("shop.domain.tax", "billing")})
    lines = [sysconfig.get_path("purelib")]
    if install == "plain":
        shutil.copytree(repo.root / "src", packages, dirs_exist_ok=True)
    else:
        (packages / "finder.py").write_text(FINDER.format(str(repo.root / "src")))
        lines.append("import finder" if install == "finder" else str(repo.root / "src"))
    (packages / "project.pth").write_text("\n".join(lines))
    result = ci(repo)
    assert result.code == 0, result
    assert "proved by tests/test_tax.py::test_tax" in result.stdout


def test_the_users_files_index_and_stash_stay_as_they_are(repo):
    with_checks(repo, "tests-prove-change, tests-catch-gutting", base={".gitignore": "_rate.py\n"})
    repo.write({PRICES: "# stashed\n"}).git("stash")
    repo.run("start", "discount")
    repo.write({"src/shop/_rate.py": "RATE = 10\n", "src/shop/__init__.py": "from shop._rate import RATE\n"})
    repo.write({PRICES: TOTAL + DISCOUNT}).git("add", PRICES)
    repo.write({"tests/test_discount.py": NEW_TEST})

    def state():
        commands = ("status --porcelain", "stash list", "diff --cached", "diff", "branch -a")
        return [repo.git(*command.split()) for command in commands]

    before = state()
    assert repo.run("advance").code == 0
    assert state() == before


def test_tests_that_say_nothing_of_the_change_prove_nothing(repo):
    with_checks(repo, "tests-prove-change")
    assert ci(repo, {PRICES: '"""Prices."""\n' + TOTAL}).code == 0
    assert_says(ci(repo, {PRICES: TOTAL + DISCOUNT}), unproved="no test is new or changed")
    unused_import = OLD_TEST.replace("import total", "import discount, total").replace("[1, 2]", "[3]")
    assert_says(ci(repo, {"tests/test_new.py": unused_import}), unproved="none of the change's tests fails")
    never_passes = "import os\ndef test_here():\n    assert os.path.exists('nowhere')\n"
    assert_says(ci(repo, {"tests/test_new.py": never_passes}), test_here="does not pass by itself")


def test_new_test_data_makes_its_test_the_changes_own(repo):
    test = """
        from pathlib import Path
        from shop.domain.prices import total
        def test_golden():
            assert total([200]) == int((Path(__file__).parent / "expected.txt").read_text())
    """
    with_checks(repo, "tests-prove-change", base={"tests/test_golden.py": test, "tests/expected.txt": "200"})
    assert (
        ci(repo, {PRICES: TOTAL.replace("sum(amounts)", "min(sum(amounts), 99)"), "tests/expected.txt": "99"}).code == 0
    )
