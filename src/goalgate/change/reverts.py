"""Whether a change takes back an earlier commit."""

from goalgate.change.change import Change
from goalgate.change.test_diff.inventory import edited_paths

_MOST_COMMITS = 200
_PLAIN_DIFF = (
    "-p",
    "-U1",
    "--no-renames",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-prefix",
    "--diff-algorithm=myers",
)


def reverted_commit(change: Change) -> str:
    """The commit whose edits to Python files, tests included, the change exactly undoes; empty if there is none."""

    def find() -> str:
        paths = sorted(path for path in edited_paths(change) if path.endswith(".py"))
        if not change.base_commit or not any(map(change.project.layout.is_production, paths)):
            return ""
        ask = change.repository.ask
        undone = _hunks(ask("diff-tree", *_PLAIN_DIFF, change.tree, change.base, "--", "*.py") or "")
        # A reverted commit edited every one of the paths, so the history of any one will do.
        place = f":(top,literal){change.repository.prefix}{paths[0]}"
        commits = ask("rev-list", "--first-parent", f"--max-count={_MOST_COMMITS}", change.base_commit, "--", place)
        if not commits or not undone:
            return ""
        options = ("--no-walk", "--first-parent", "--no-show-signature", "--format=%x00%H", *_PLAIN_DIFF)
        log = ask("log", *options, *commits.split(), "--", "*.py") or ""
        for entry in log.split("\0")[1:]:
            commit, _, patch = entry.partition("\n")
            if _hunks(patch) == undone:
                return commit
        return ""

    return change.once("reverted commit", find)


def _hunks(patch: str) -> list[str]:
    """Each edited line in its file and between its neighbours, without the numbers that later commits shift."""
    return [line for line in patch.splitlines() if line.startswith(("+", "-", " ")) and line[1:].strip()]
