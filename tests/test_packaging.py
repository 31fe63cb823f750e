"""Installed away from the checkout, from a wheel and from a git URL, goalgate does its job."""

import shutil
import site
import sys

import pytest
from support import receipts
from support.harness import CHECKOUT, Repo
from support.published import publish


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_goalgate_gates_a_change(repo, tmp_path, source):
    copy = publish(tmp_path / "copy")
    wanted = f"git+{copy.root.as_uri()}"
    if source == "wheel":
        assert copy.call(sys.executable, "-m", "hatchling", "build", "-t", "wheel").code == 0
        [wanted] = (copy.root / "dist").glob("*.whl")
    target = tmp_path / "installed"
    options = ("--no-deps", "--no-build-isolation", "--no-compile", "--no-index", "--target", target)
    installed = copy.call(sys.executable, "-m", "pip", "install", *options, wanted)
    assert installed.code == 0, installed
    shutil.rmtree(copy.root)

    def goalgate(*arguments):
        # -S leaves out the editable install; its libraries are still on the path.
        env = {"PYTHONPATH": ":".join([str(target), *site.getsitepackages()])}
        return repo.call(sys.executable, "-S", str(target / "bin/goalgate"), *arguments, "--format", "json", env=env)

    repo.write(receipts.BASE).commit()
    assert goalgate("start", "receipts").code == 0
    assert goalgate("advance").blocked_by == {"intent-stated"}
    repo.write({"src/shop/domain/bad.py": "import shop.infrastructure\n"})
    assert goalgate("check").blocked_by == {"dependency-direction"}


def test_goalgate_passes_its_own_gates():
    result = Repo(CHECKOUT).json("check", "--gate", "commit")
    assert (result.code, result.errors) == (0, [])
