import sys

import pytest
from support.harness import GOALGATE
from support.sample import FLAT_SHOP
from support.terminals import on_terminal

from goalgate.core.verdict import GoalView, Report, Verdict
from goalgate.core.violation import Violation
from goalgate.reports.terminal import Terminal
from goalgate.reports.text import render

IMPORT = "from shop.infrastructure.db import connect"
CHECK = ("check", "--gate", "10A")


@pytest.fixture
def shop(repo):
    return repo.write(FLAT_SHOP | {"shop/infrastructure/db.py": "def connect(): ...", "shop/domain/order.py": IMPORT})


def test_a_violation_has_a_headline_a_place_a_marked_line_and_steps(shop):
    lines = shop.run(*CHECK).stdout.splitlines()
    assert lines[0].startswith("error[10A dependency-direction]: the domain layer imports shop.infrastructure.db")
    assert lines[1:4] == ["  shop/domain/order.py:1:1", f"    1 | {IMPORT}", f"      | {'^' * len(IMPORT)}"]
    assert lines[4].startswith("  1. ")
    assert lines[-1] == f"Blocked: 1 error ({len(FLAT_SHOP)} files checked)."


@pytest.mark.parametrize(("encoding", "before"), [("utf-8", 4 + 13), ("ascii", 4 + 27)])
def test_carets_stay_under_the_span_after_tabs_and_wide_characters(shop, encoding, before):
    shop.write({"shop/domain/order.py": f"def f():\n\tx = '日本e\u0301'; {IMPORT}".encode()})
    lines = shop.run(*CHECK, env={"PYTHONIOENCODING": encoding}).stdout.splitlines()
    assert lines[3] == f"      | {' ' * before}{'^' * len(IMPORT)}"


def test_a_long_list_is_folded_until_its_check_is_named(shop):
    shop.write({f"shop/domain/m{number}.py": IMPORT for number in range(29)})
    folded = shop.run(*CHECK).stdout
    assert folded.count("error[") == 5
    assert "25 more of dependency-direction in 25 files; `goalgate check --check dependency-direction`" in folded
    assert "30 errors" in folded
    assert shop.run("check", "--check", "dependency-direction").stdout.count("error[") == 30


def test_colour_is_for_terminals_that_want_it(shop):
    assert "\x1b[1;31merror[" in on_terminal(shop, GOALGATE, *CHECK)
    assert "\x1b[1;31m" not in on_terminal(shop, GOALGATE, *CHECK, env={"NO_COLOR": "1"})
    assert "\x1b" not in on_terminal(shop, GOALGATE, *CHECK, env={"TERM": "dumb"})
    assert "\x1b" not in shop.run(*CHECK).text
    assert "\x1b[1;31m" in shop.run(*CHECK, env={"FORCE_COLOR": "1"}).text


def test_a_narrow_terminal_gets_wrapped_prose_and_the_span(shop):
    shop.write({"shop/domain/order.py": f"padding = {'1' * 300}; {IMPORT}"})
    lines = on_terminal(shop, GOALGATE, *CHECK, width=44, env={"NO_COLOR": "1", "TERM": "dumb"}).splitlines()
    assert max(map(len, lines)) <= 44
    carets = next(number for number, line in enumerate(lines) if "^" in line)
    assert lines[carets - 1][lines[carets].index("^") :].startswith("from shop")


def test_the_goal_tree_needs_neither_colour_nor_unicode():
    goals = [GoalView("A", "met"), GoalView("B", "active", gate="7", attempts_left=1), GoalView("C", "stale", "x.py")]
    report = Report(
        Verdict.PASS, state=["A"], goals=GoalView("ROOT", "active", children=goals), next_step="Write a test."
    )
    assert render(report, Terminal(80, encoding="latin-1")).splitlines() == [
        "[>] ROOT  active",
        "|- [x] A  met",
        "|- [>] B  active, gate 7, 1 attempt left",
        "`- [~] C  stale: x.py",
        "",
        "Next: Write a test.",
    ]
    assert "├─ ✓ A" in render(report, Terminal(80))


def test_tool_output_without_a_place_keeps_its_lines_and_what_was_held_back_is_counted():
    failure = Violation("", 0, 0, "", "pytest failed\r\nE  assert 1 == 2\n", ("Fix it.",), check="pytest")
    assert render(Report(Verdict.RETRY, [failure], held_back={"baseline": 3, "suppressed": 1})).splitlines() == [
        "error[pytest]: pytest failed",
        "      | E  assert 1 == 2",
        "  1. Fix it.",
        "",
        "Blocked: 1 error. Not shown: 3 in the baseline, 1 suppressed.",
    ]


def test_progress_shows_after_a_second_on_a_terminal_and_starts_no_thread(repo):
    script = """if True:
        import sys, threading, time
        from goalgate.reports.progress import announce, progress
        with progress("quick"):
            pass
        with progress("slow"):
            announce("pytest\\x1b[31m")
            time.sleep(1.3)
            threads = threading.active_count()
        print(threads)
    """
    shown = on_terminal(repo, sys.executable, "-c", script)
    assert "s pytest\\x1b[31m" in shown
    assert "quick" not in shown
    assert shown.endswith("\r\x1b[K1\n")
    assert repo.call(sys.executable, "-c", script).text == "1\n"
