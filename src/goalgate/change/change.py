"""What a check of a change is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from threading import RLock
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from goalgate.config.policy import Policy
from goalgate.core.violation import Violation
from goalgate.runners.git.snapshots import Edit, Repository
from goalgate.source.cache.store import Store
from goalgate.source.project import Project

if TYPE_CHECKING:
    from goalgate.change.diff.moves import Moves
    from goalgate.change.trees import Trees

Value = TypeVar("Value")

SPECS_FOLDER = "specs"
_PROSE_SUFFIXES = (".md", ".markdown", ".rst", ".adoc")
_DOCS_FOLDERS = ("docs", "doc")
_DOCS_ASSET_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".txt")
_FOLDERS_READ_BY_CODE = frozenset(("tests", "prompts", "templates", "fixtures", "data", "resources"))


class Outcome(NamedTuple):
    violations: Sequence[Violation] = ()
    notes: Sequence[str] = ()
    # Why the check does not apply, if it does not.
    skipped: str = ""
    # JSON data that the trace keeps when the check's gate passes, and that comes back in `Change.evidence`.
    evidence: Any = None
    # Retrying cannot help: a person must step in.
    fatal: bool = False
    # How many violations are not reported, by the reason: `suppressed` or `baseline`.
    held_back: Mapping[str, int] = {}


class Intent(NamedTuple):
    """What is known of a change besides its files."""

    # The spec's path, which may not exist; empty if the change names none.
    spec: str = ""
    # The workflow's spec sections, each with the prompt that its template holds.
    sections: Mapping[str, str] = {}
    # Begun with `start` on a workflow for new behaviour, so until it shows otherwise it is taken for a feature.
    new_behaviour: bool = False
    # The new tests must fail on the base's code: always in `ci`, and on request where the code was written first.
    must_fail_on_base: bool = False
    in_ci: bool = False
    allow_policy_change: bool = False
    # Its workflow is not for new behaviour, so what the old tests expect must still hold.
    is_refactor: bool = False


class Change:
    """`project` is the files being judged, whose snapshot is `tree`; `base` is the tree that they began from.

    `project.root` is a scratch checkout under `ci` and `drive`, so the project's environment is always looked for
    in `home`. `base_commit` gives the base's history, and its files outside the project.
    """

    def __init__(
        self,
        repository: Repository,
        open_project: Callable[[], Project],
        policy: Policy,
        base: str,
        tree: str,
        intent: Intent,
        base_commit: str | None = None,
        trees: "Trees | None" = None,
        store: Store | None = None,
    ) -> None:
        self.repository = repository
        self.policy = policy
        self.base = base
        self.tree = tree
        self.intent = intent
        self.home = repository.root
        self.base_commit = base_commit
        self.store = store or Store()
        # The latest evidence of each check that has passed in this change.
        self.evidence: dict[str, Any] = {}
        self._open_project = open_project
        self._cleanup = ExitStack()
        self._shared: dict[str, Any] = {"trees": trees} if trees else {}
        self._locks: dict[str, RLock] = {}

    def __enter__(self) -> "Change":
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def unchanged(self, base: Project) -> "Change":
        """A change that leaves the base as it is, and lasts as long as this one."""
        intent = Intent(in_ci=self.intent.in_ci)
        same = Change(self.repository, lambda: base, self.policy, self.base, self.base, intent, self.base_commit)
        return self._cleanup.enter_context(same)

    def once(self, key: str, compute: Callable[[], Value]) -> Value:
        """Share work, such as a test run, between checks that may be running at the same time."""
        with self._locks.setdefault(key, RLock()):
            if key not in self._shared:
                self._shared[key] = compute()
        value: Value = self._shared[key]
        return value

    def knows(self, key: str) -> bool:
        """Whether `once` has worked this out already."""
        return key in self._shared

    @property
    def project(self) -> Project:
        return self.once("project", self._open_project)

    def save_cache(self) -> None:
        if "project" in self._shared:
            self.project.save()

    @cached_property
    def edits(self) -> list[Edit]:
        return self.repository.edits(self.base, self.tree)

    @cached_property
    def moves(self) -> "Moves":
        from goalgate.change.diff.moves import Moves

        return Moves.of(self.edits)

    @cached_property
    def outer_edits(self) -> list[Edit]:
        """The edits elsewhere in the repository, where the project is a folder of it. Paths are from the top."""
        prefix = self.repository.prefix
        if not prefix:
            return []
        edits = self.repository.edits(self.trees.whole_base, self.trees.whole_now, renames=False)
        return [edit for edit in edits if not edit.path.startswith(prefix)]

    def scratch(self) -> str:
        """A new empty folder, which lasts as long as this object."""
        from goalgate.runners.scratch import new_folder_in, scratch_folder

        parent = self.once("scratch", lambda: self._cleanup.enter_context(scratch_folder()))
        return new_folder_in(parent)

    @property
    def trees(self) -> "Trees":
        def make() -> "Trees":
            from goalgate.change.trees import Trees

            return Trees(self.repository, self.base_commit, self.scratch)

        return self.once("trees", make)

    def files_at(self, tree: str) -> str:
        """A shared folder with a tree's files, only to be read."""
        return self.once(f"files {tree}", lambda: self.trees.to_read(tree, at_base=tree == self.base))

    def project_at(self, tree: str) -> Project:
        """The project as it was in a tree, with the roots and layers that it has now."""
        from goalgate.change.diff.before import open_with_current_layout

        return self.once(f"project {tree}", lambda: open_with_current_layout(self, tree))


def is_spec(path: str) -> bool:
    return path.startswith(f"{SPECS_FOLDER}/") and path.lower().endswith(".md")


def is_prose(path: str) -> bool:
    """Whether no test's result should depend on the file."""
    top_folder = path.partition("/")[0]
    name = path.rpartition("/")[2].lower()
    if top_folder in _DOCS_FOLDERS:
        return name.endswith((*_PROSE_SUFFIXES, *_DOCS_ASSET_SUFFIXES)) or name == "license"
    if top_folder == "src" or not _FOLDERS_READ_BY_CODE.isdisjoint(path.split("/")):
        return name.startswith("readme")
    return name.endswith(_PROSE_SUFFIXES) or name == "license"
