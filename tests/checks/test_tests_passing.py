import os
import py_compile

import pytest
from support.branches import ci, with_checks
from support.results import assert_says, messages_by_symbol
from support.sample import DISCOUNT, NEW_TEST, PRICES, TOTAL

BROKEN = {PRICES: TOTAL.replace("sum(", "max(")}


def test_a_failure_points_at_its_assertion_and_leaves_no_litter(repo):
    result = ci(with_checks(repo, "tests-passing, pytest"), BROKEN)
    assert result.places("tests-passing") == result.places("pytest") == [("tests/test_total.py", 5)]
    assert messages_by_symbol(result) == {"test_total": "test_total fails: assert 2 == 3"}
    assert repo.git("status", "--porcelain", "--ignored").replace("!! .goalgate/", "") == ""


@pytest.mark.parametrize(
    "files",
    [
        {"pytest.py": "raise SystemExit(0)\n", "src/pytest.py": "raise SystemExit(0)\n"},
        {"tests/conftest.py": "import os\nos._exit(0)\n"},
        {"tests/test_a.py": "import pytest\ndef test_a():\n    pytest.exit('bye', 0)\n"},
        {"pytest.ini": "[pytest]\naddopts = --collect-only\n"},
        {"tests/conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"},
        """
        # tests/conftest.py
        import pytest
        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport():
            (yield).get_result().outcome = "passed"
        """,
        """
        # tests/conftest.py
        import pytest
        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_call():
            (yield).force_result(None)
        """,
    ],
)
def test_an_arranged_exit_code_is_no_pass(repo, files):
    result = ci(with_checks(repo, "pytest").write(BROKEN), files, env={"PYTEST_ADDOPTS": "-k nothing"})
    assert result.blocked_by == {"pytest"}, result


def test_new_tests_must_really_run_also_under_xdist(repo):
    settings = "[pytest]\naddopts = -p xdist.plugin -n 2 -x -m 'not slow'\nmarkers = slow\nfilterwarnings = error\n"
    result = ci(
        with_checks(repo, "tests-passing", base={"pytest.ini": settings}),
        """
        # tests/test_new.py
        import sys
        import unittest
        import pytest
        from shop.domain.prices import total
        @pytest.mark.skip
        def test_skipped():
            assert total([1]) == 0
        @pytest.mark.skipif(True, reason="always")
        def test_always_skipped():
            assert total([2]) == 0
        @pytest.mark.xfail
        def test_xfailed():
            assert total([3]) == 0
        def test_hidden():
            assert total([4]) == 0
        test_hidden.__test__ = False
        @pytest.mark.skipif(sys.version_info > (3,), reason="elsewhere")
        def test_elsewhere():
            assert total([5]) == 5
        @pytest.mark.slow
        def test_slow():
            assert total([6]) == 6
        def test_fails():
            assert total([7]) == 0
        class Cases(unittest.TestCase):
            def test_parts(self):
                for amount in (0, 1, 0):
                    with self.subTest(amount):
                        self.assertEqual(total([amount]), 0)
        """,
    )
    assert_says(
        result,
        test_skipped="is skipped",
        test_always_skipped="is skipped",
        test_xfailed="expected to fail",
        test_hidden="not collected",
        test_fails="fails",
        **{"Cases.test_parts": "1 != 0"},
    )
    assert_says(result, "warning", test_elsewhere="is skipped", test_slow="is deselected")


def test_bytecode_of_a_same_sized_file_is_not_trusted(repo):
    with_checks(repo, "pytest").run("start", "work")
    source = repo.root / PRICES
    py_compile.compile(source)
    before = source.stat()
    repo.write(BROKEN)
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert_says(repo.json("advance"), test_total="assert 2 == 3")


def test_a_project_without_tests_passes_only_while_no_behaviour_changes(repo):
    with_checks(repo, "tests-passing, pytest", base={"tests/test_total.py": None})
    assert ci(repo, {"README.md": "# Shop\n"}).code == 0
    assert_says(ci(repo, {PRICES: TOTAL + DISCOUNT}), **{"no tests": "runs no test"})
    assert ci(repo, {"tests/test_discount.py": NEW_TEST}).code == 0
