"""`edit-allowed`: what may be edited while the present goals are worked on."""

from collections.abc import Mapping

from goalgate.change.change import is_prose, is_spec
from goalgate.config.policy import Options
from goalgate.core.files import STATE_FOLDER
from goalgate.core.git import GitFailed
from goalgate.core.names import matches_path, within
from goalgate.core.violation import EDIT_ALLOWED, Violation
from goalgate.net.marking import frontier, is_enabled, open_places
from goalgate.net.model import EDIT_KINDS, Goal, Workflow
from goalgate.runners.git.snapshots import Repository
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.trace.records import Attempt, Kind
from goalgate.trace.replay import History
from goalgate.workflow.goal_wording import editable


def open_goals(workflow: Workflow, history: History) -> list[Goal]:
    """The active goals and, after a fall back, the later ones that had been reached: fixing may need their files."""
    steps = frontier(workflow, history.fired, history.blocked)
    undone: set[str] = set()
    for record in history.records:
        if isinstance(record, Attempt):
            undone.update(record.undone)
    if undone:
        # What was undone on a branch that has since been left opens no files.
        ahead = open_places(workflow, history.fired)
        later = [step for step in workflow.transitions if step.id in undone and is_enabled(step, ahead)]
        steps += later + frontier(workflow, history.fired.keys() | {step.id for step in later}, history.blocked)
    return [workflow.goals[name] for name in dict.fromkeys(step.goal for step in steps)]


def restricted_since(goals: list[Goal], workflow: Workflow, history: History) -> str:
    """The last tree that was reached while more could be edited than these goals allow.

    Passing a goal forgives no edit that the goal did not allow either.
    """
    allowed = set(_allowed_edits(goals))
    for attempt in reversed(history.goal_switches):
        goal = workflow.goals.get(attempt.goal)
        allowed_more = goal is None or goal.edit is None or not allowed.issuperset(goal.edit)
        if attempt.undone or (attempt.kind == Kind.ATTEMPT and allowed_more):
            return attempt.tree
    return history.start.tree


def _allowed_edits(goals: list[Goal]) -> list[str]:
    """The kinds of file and the path patterns that these goals name, in their order."""
    allowed: list[str] = []
    for goal in goals:
        allowed += goal.edit or ()
    return list(dict.fromkeys(allowed))


def check_options_of(goals: list[Goal]) -> Mapping[str, Options]:
    return {check: options for goal in goals for check, options in goal.checks.items()}


def protect_state(path: str) -> list[Violation]:
    if not within(path.lower(), STATE_FOLDER, "/"):
        return []
    steps = ("Leave this folder alone; `goalgate status` says what to do next.",)
    return [Violation(path, 1, 1, path, f"{STATE_FOLDER}/ is goalgate's own record", steps, check=EDIT_ALLOWED)]


def refused_edits(
    goals: list[Goal], repository: Repository, since: str, project: Project, edits: Mapping[str, bytes | None]
) -> list[Violation]:
    """`edits` is each file's content now; `since` is the tree that they are compared with."""
    if not goals or any(goal.edit is None for goal in goals):
        return []
    allowed = _allowed_edits(goals)
    allowed_patterns = [pattern for pattern in allowed if pattern not in EDIT_KINDS]
    goal = goals[0]
    steps = (
        f"Undo this edit for now. While {goal.name} is the goal, you may edit: {editable(goals)}.",
        f"Reach {goal.aim}. Then run `goalgate advance`.",
    )
    found = []
    for path, content in edits.items():
        kind = _kind_of(path, project)
        if kind in allowed or matches_path(path, allowed_patterns):
            continue
        structure_only = kind == "source" and "structure" in allowed
        if structure_only and not path.endswith(".py"):
            continue
        old = _content_at(repository, since, path)
        if _same_text(old, content):
            continue
        if structure_only:
            found += _new_behaviour_in(project.module(path), old, goal, repository, since)
        elif not repository.ignores(path):
            message = f"this file may not be edited while the goal is {goal.name}"
            found.append(Violation(path, 1, 1, path, message, steps))
    return [violation._replace(check=EDIT_ALLOWED) for violation in found]


def _new_behaviour_in(
    module: Module, old: bytes | None, goal: Goal, repository: Repository, since: str
) -> list[Violation]:
    from goalgate.change.diff.structure import new_behaviour

    def was_anywhere(texts: list[str]) -> bool:
        paths = repository.files_holding(since, texts, "*.py") if texts else []
        return any(map(module.project.layout.is_production, paths))

    steps = (
        "Keep its body as it was, or as `raise NotImplementedError`, until a test of the new behaviour has failed.",
        "If it is part of a refactor, make the code that it comes from call it in the same edit.",
        f"Reach {goal.aim}. Then run `goalgate advance`.",
    )
    return [
        module.violation(node.lineno, name, f"`{name}` has new behaviour, but the goal is {goal.name}", steps)
        for name, node in new_behaviour(module, old or b"", was_anywhere)
    ]


def _kind_of(path: str, project: Project) -> str:
    if is_spec(path):
        return "spec"
    if path.endswith(".feature") or project.layout.is_test(path):
        return "tests"
    return "docs" if is_prose(path) else "source"


def _content_at(repository: Repository, tree: str, path: str) -> bytes | None:
    try:
        return repository.read(f"{tree}:{path}")
    except GitFailed:
        repository.require(tree)
        return None


def _same_text(old: bytes | None, new: bytes | None) -> bool:
    """git may store a file with other line endings than it has on disk."""
    return old == new or (old is not None and new is not None and old.splitlines() == new.splitlines())
