"""goalgate behaves like any other Python program."""

import pstats
import sys

from coverage import CoverageData
from support.sample import SHOP


def test_it_can_be_profiled(repo):
    repo.write(SHOP).call(sys.executable, "-m", "cProfile", "-o", "../profile", "-m", "goalgate", "check")
    profile = pstats.Stats(str(repo.root.parent / "profile")).get_stats_profile()
    assert "run_static" in profile.func_profiles


def test_only_its_own_bytecode_is_written_where_the_user_forbids_that(repo, tmp_path):
    env = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONPYCACHEPREFIX": str(tmp_path / "bytecode")}
    assert repo.write(SHOP).run("check", env=env).code == 0
    written = list((tmp_path / "bytecode").rglob("*.pyc"))
    assert written and all("goalgate" in path.parts for path in written)


def test_coverage_can_measure_it(repo):
    repo.write(SHOP).call(sys.executable, "-m", "coverage", "run", "--source=goalgate", "-m", "goalgate", "check")
    measured = CoverageData(repo.root / ".coverage")
    measured.read()
    (engine,) = [path for path in measured.measured_files() if path.endswith("engine/static.py")]
    assert measured.lines(engine)
