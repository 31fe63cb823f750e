"""Doctests as the proof of a change. They live in the source, so they cannot be run on the base's."""

from goalgate.change.change import Change
from goalgate.change.diff.before import project_before
from goalgate.change.diff.behaviour import behaviour_changed
from goalgate.change.test_diff.proof import failing_on_base
from goalgate.change.test_runs.full_run import full_run
from goalgate.change.test_runs.suite import has_tests
from goalgate.runners.tools.pytest_run import PASSED

LEFT_TO_MUTANTS = "its new tests are doctests, so the mutants show whether they guard it"


def rests_on_doctests(change: Change) -> bool:
    """Whether the edited source has a new example that runs and passes, and no other test fails on the base."""
    project, before = change.project, project_before(change)
    edited = {edit.new_path: edit.old_path for edit in change.edits if b">>>" in project.read(edit.new_path)}
    if not any(map(project.layout.is_production, edited)) or not behaviour_changed(change):
        return False
    if not has_tests(change) or failing_on_base(change).tests:
        return False
    for result in full_run(change).results:
        if result.path in edited and result.status == PASSED:
            old_text = " ".join(before.read(edited[result.path]).decode(errors="replace").split())
            shown = [
                " ".join(f"{example.source} {example.expected}".split())
                for example in result.examples
                if example.expected
            ]
            if any(text not in old_text.replace(" ... ", " ") for text in shown):
                return True
    return False
