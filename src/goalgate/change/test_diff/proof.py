"""Which of a change's tests show that behaviour differs, by failing on the base."""

from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.test_diff.inventory import WrittenTest
from goalgate.change.test_diff.suite_diff import SuiteDiff
from goalgate.change.test_diff.vocabulary import words_in
from goalgate.change.test_runs.red_run import JudgedTest, Status, judge_changed_tests
from goalgate.runners.tools.pytest_run import Result

READS_SOURCE = "reading the source as text"


class FailingOnBase(NamedTuple):
    tests: list[JudgedTest]
    # How the other tests that fail there do so without showing anything.
    objections: list[str]

    def includes(self, result: Result) -> bool:
        return any(judged.test.key in result.aliases for judged in self.tests)


def failing_on_base(change: Change) -> FailingOnBase:
    def find() -> FailingOnBase:
        diff = SuiteDiff(change)
        found = FailingOnBase([], [])
        for judged in judge_changed_tests(change, change.base):
            if judged.status is not Status.FAILS:
                continue
            if objection := _why_no_proof(diff, judged.test):
                found.objections.append(objection)
            else:
                found.tests.append(judged)
        return found

    return change.once("failing on base", find)


def _why_no_proof(diff: SuiteDiff, test: WrittenTest) -> str:
    used = words_in(test.own_code)
    reads_source = "getsource" in used or ("__file__" in used and not used.isdisjoint(("read", "read_text")))
    # With `parent`, what it reads is another file than the module's own.
    if reads_source and not diff.subjects(test) and "parent" not in used:
        return READS_SOURCE
    if not diff.contradicts_base(test) and diff.only_follows_renames(test):
        return "following a rename or a move"
    return ""
