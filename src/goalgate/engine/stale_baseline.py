"""Baseline entries whose violations were fixed, and never pruned. They must not excuse the same fault brought back."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from goalgate.checks.registry import CHECKS, traits_of
from goalgate.config.policy import BASELINE_FILE
from goalgate.core.digests import digest
from goalgate.core.files import read_bytes
from goalgate.core.git import common_folder, git, git_bytes, git_folder, split_paths, try_git
from goalgate.core.violation import Key, Violation
from goalgate.source.project import Project


def stale_entries(entries: Mapping[Key, int], recorded: Mapping[Key, int], real: Mapping[Key, int]) -> Counter[Key]:
    """Of the entries that the base has `recorded`, those beyond its `real` violations.

    An entry that the base lacks is new, and is for `policy-not-weakened` to judge.
    """
    return (Counter(entries) & Counter(recorded)) - Counter(real)


def stale_at_head(project: Project) -> Counter[Key]:
    """For the static checks, whose base is the last commit. It is worked out once for each commit."""
    folder = git_folder(project.root)
    if not folder:
        return Counter()
    stamp = _head_stamp(folder), digest(project.policy)
    return Counter(project.store.remember("stale baseline", stamp, lambda: dict(_stale_at_head(project))))


def _head_stamp(folder: str) -> str:
    """Changes whenever HEAD does, and is read without starting git."""
    head = read_bytes(os.path.join(folder, "HEAD")) or b""
    shared = common_folder(folder)
    commit = read_bytes(os.path.join(shared, os.fsdecode(head).removeprefix("ref:").strip()))
    tables = [read_bytes(os.path.join(place, "reftable", "tables.list")) for place in (folder, shared)]
    return digest(head, commit or read_bytes(os.path.join(shared, "packed-refs")), tables)


def _stale_at_head(project: Project) -> Counter[Key]:
    from goalgate.config.baseline import parse_baseline
    from goalgate.core.errors import CannotJudge
    from goalgate.engine.static import find, why_skipped

    root = project.root
    policy = project.policy
    committed = try_git(root, "cat-file", "blob", f"HEAD:./{BASELINE_FILE}")
    if committed is None:
        return Counter()
    checks = _static_checks_in_baseline(project)
    try:
        at_head = Project(root, policy, project.store.detached(), _content_at_head(project), like=project)
        real = keys_of(find(at_head, [check for check in checks if not why_skipped(check, at_head)]))
        recorded = parse_baseline(committed.removeprefix("\ufeff"))
    except CannotJudge:
        # The policy was edited for the files as they are now, and does not fit the last commit.
        return Counter()
    entries = entries_of(policy.baseline, checks)
    return stale_entries(entries, recorded, real)


def _static_checks_in_baseline(project: Project) -> list[str]:
    policy = project.policy
    named = {check for check, _, _ in policy.baseline}
    known = sorted(check for check in named if check in CHECKS or check in policy.rules)
    return [check for check in known if traits_of(check, policy, project.store).is_static]


def _content_at_head(project: Project) -> dict[str, bytes | None]:
    """What HEAD has in each Python file that differs from it on disk."""
    root = project.root
    differing = git(root, "diff-index", "--name-only", "-z", "--relative", "HEAD", "--", "*.py")
    committed = set(split_paths(git(root, "ls-tree", "-rz", "--name-only", "HEAD")))
    content: dict[str, bytes | None] = dict.fromkeys(project.files.keys() - committed)
    for path in split_paths(differing):
        content[path] = git_bytes(root, "cat-file", "blob", f"HEAD:./{path}") if path in committed else None
    return content


def entries_of(baseline: Mapping[Key, int], checks: Collection[str]) -> dict[Key, int]:
    return {(check, path, symbol): count for (check, path, symbol), count in baseline.items() if check in checks}


def keys_of(violations: Iterable[Violation]) -> Counter[Key]:
    return Counter(violation.key for violation in set(violations))
