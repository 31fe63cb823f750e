"""Compares the doctest examples that run with those that used to."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from goalgate.change.change import Change
from goalgate.change.diff.normal_form import normalised_text
from goalgate.change.test_diff.inventory import changed_tests
from goalgate.change.test_diff.suite_diff import with_renames
from goalgate.change.test_diff.vocabulary import deleted_words, renamed_words
from goalgate.change.test_runs.full_run import full_run
from goalgate.change.test_runs.suite import has_tests
from goalgate.checks.proof.run_findings import why_not_run
from goalgate.checks.tools.tool_findings import located
from goalgate.core.violation import Violation
from goalgate.runners.tools.pytest_run import PASSED, Example, Result

_SAYS_LITTLE = ("True", "False", "...")


def files_with_edited_doctests(change: Change) -> set[str]:
    edited = [edit for edit in change.edits if edit.old_path]
    if not edited:
        return set()
    holding = change.repository.files_holding(change.base, [">>>"])
    return {edit.old_path for edit in edited}.intersection(holding)


def since_base(change: Change, on_base: Sequence[Result]) -> Iterator[Violation]:
    doctests = [result for result in on_base if result.examples and result.status == PASSED]
    if not doctests:
        return
    # The base ran only some files, and the examples in the others are not new.
    paths = {result.path for result in on_base} | {edit.new_path for edit in change.edits}
    results = full_run(change).results if has_tests(change) else []
    now = [result for result in results if result.examples and result.path in paths]
    yield from _compared(change, doctests, now)


def run_by_tests(change: Change) -> Iterator[Violation]:
    """For files that a test hands to the doctest module, so that pytest knows nothing of their examples."""
    paths = _edited_files_that_tests_name(change)
    edits = [edit for edit in change.edits if edit.old_path in paths]
    before = [_as_written(change, edit.old_path, edit.old_blob) for edit in edits]
    now = [_as_written(change, edit.new_path, edit.new_blob) for edit in edits if edit.new_path]
    yield from _compared(change, before, now)


def _edited_files_that_tests_name(change: Change) -> set[str]:
    runners = [module.source for module in change.project.modules() if module.is_test and b"doctest" in module.source]
    if not runners:
        return set()
    paths = files_with_edited_doctests(change)
    return {path for path in paths if any(PurePosixPath(path).stem.encode() in source for source in runners)}


def _as_written(change: Change, path: str, blob: str) -> Result:
    from doctest import SKIP, DocTestParser

    text = change.repository.read(blob).decode(errors="replace")
    if path.endswith(".py"):
        # The quotes that close a docstring are not part of what its last example expects.
        text = re.sub(r"\"\"\"|'''", "\n\n", text)
    try:
        written = [example for example in DocTestParser().get_examples(text) if not example.options.get(SKIP)]
    except ValueError:
        # doctest cannot read them either, so the test that runs them fails.
        written = []
    examples = []
    for example in written:
        code, _, _ = example.source.partition("# doctest:")
        examples.append(Example(" ".join(code.split()), example.want.strip()))
    return Result(path, path, "the doctests", status=PASSED, examples=tuple(examples))


def _compared(change: Change, before: list[Result], now: list[Result]) -> Iterator[Violation]:
    for result, example in _unreplaced_examples(change, before, now):
        if not _went_with_its_code(change, result, example) and not _is_restated(change, _renamed(change, example)):
            yield _violation(change, result, example, [each for each in now if each.key == result.key])


def _unreplaced_examples(change: Change, before: list[Result], now: list[Result]) -> Iterator[tuple[Result, Example]]:
    """The examples that expected something and no longer run. Each new example can replace one."""
    old = Counter(_renamed(change, example) for example in _running_examples(before))
    running = Counter(_running_examples(now))
    gone = old - running
    new = list((running - old).elements())
    for result in before:
        for example in result.examples:
            renamed = _renamed(change, example)
            if not gone[renamed] or not example.expected:
                continue
            gone[renamed] -= 1
            replacement = next((other for other in new if _replaces(change, other, renamed)), None)
            if replacement:
                new.remove(replacement)
            else:
                yield result, example


def _running_examples(results: list[Result]) -> Iterator[Example]:
    for result in results:
        if result.ran:
            yield from result.examples


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _calls(source: str) -> set[str]:
    """Without those that only spell a literal, or convert one."""
    return set(re.findall(r"(\w+)\(", source)) - {"dict", "list", "set", "tuple", "str", "bytes", "decode", "encode"}


def _renamed(change: Change, example: Example) -> Example:
    renames = renamed_words(change)
    return Example(with_renames(example.source, renames), with_renames(example.expected, renames))


def _replaces(change: Change, new: Example, old: Example) -> bool:
    """Whether a new example calls the same code, and expects something as exact."""
    if not new.expected or new.expected.count("...") > old.expected.count("..."):
        return False
    if new.expected == old.expected:
        return _calls(old.source) <= _calls(new.source)
    if new.source == old.source:
        return not change.intent.is_refactor
    is_vaguer = new.expected in _SAYS_LITTLE and old.expected not in _SAYS_LITTLE
    return _calls(old.source) == _calls(new.source) and not is_vaguer


def _went_with_its_code(change: Change, result: Result, example: Example) -> bool:
    is_deleted = any(edit.old_path == result.path and not edit.new_path for edit in change.edits)
    if is_deleted and result.path.endswith(".py"):
        return True
    names = {result.name.rpartition(".")[2], *re.findall(r"[^\W\d]\w*", example.source)}
    return not names.isdisjoint(deleted_words(change))


def _is_restated(change: Change, example: Example) -> bool:
    """Whether a new test has the example's names and values."""
    wanted = _words(example.source) | _words(example.expected)
    return any(wanted <= _words(" ".join(map(normalised_text, test.code))) for test in changed_tests(change))


def _violation(change: Change, old: Result, example: Example, now: list[Result]) -> Violation:
    shown = example.source.splitlines()[0][:100]
    problem = why_not_run(now) if now and not any(each.ran for each in now) else "is removed, skipped or vaguer"
    message = f"the doctest example `{shown}` ran on the base, and {problem} now"
    steps = ["Restore it, or write a test that makes the same call and expects the same value."]
    if now:
        return located(change.project, now[0].path, now[0].line, old.name, message, steps)
    return located(change.project_at(change.base), old.path, old.line, old.name, message, steps)
