"""Where snapshots are stored: a git object folder of goalgate's own, which no push, clone or `git gc` touches."""

import os

from goalgate.core.files import STATE_FOLDER, state_folder
from goalgate.core.git import common_folder, git, git_bytes, split_paths

_FOLDER = "snapshots"
# Version 0.1.0 stored snapshots among the user's objects, under these refs.
_OLD_REFS = "refs/goalgate/snapshots"
# They move here, in the git folder, since the traces of several worktrees and projects may share one.
_MOVED_FOLDER = "goalgate-snapshots"


class SnapshotStore:
    def __init__(self, root: str, git_folder: str) -> None:
        self.root = root
        self._own = os.path.join(root, STATE_FOLDER, _FOLDER)
        self._users = os.path.join(common_folder(git_folder), "objects")
        self._moved = os.path.join(common_folder(git_folder), _MOVED_FOLDER)

    def folders(self) -> list[str]:
        """The object folders that hold snapshots."""
        return [folder for folder in (self._own, self._moved) if os.path.isdir(folder)]

    def for_reading(self) -> dict[str, str]:
        """The environment in which git finds snapshots."""
        return {"GIT_ALTERNATE_OBJECT_DIRECTORIES": _path_list(self.folders())}

    def for_writing(self, users_objects: str = "") -> dict[str, str]:
        """The environment in which git writes new objects here. A submodule names its own `users_objects`."""
        state_folder(self.root)
        _make_object_folder(self._own)
        others = [users_objects or self._users, *self.folders()[1:]]
        return {"GIT_OBJECT_DIRECTORY": self._own, "GIT_ALTERNATE_OBJECT_DIRECTORIES": _path_list(others)}

    def keep(self, tree: str) -> None:
        """Copy in what the tree shares with the user's objects, which a rebase and `git gc` could take away."""
        writing = self.for_writing()
        receipt = os.path.join(self._own, "info", f"kept-{tree}")
        if os.path.exists(receipt):
            return
        self._move_old_snapshots()
        if lacking := self._lacking(tree, writing):
            self._pack(lacking, self._own, "--window=0")
        with open(receipt, "wb"):
            pass

    def _lacking(self, tree: str, writing: dict[str, str]) -> list[str]:
        # A partial clone would otherwise download every file that its sparse checkout leaves out.
        listed = git(self.root, "rev-list", "--objects", "--no-object-names", "--missing=allow-any", tree, env=writing)
        alone = {**writing, "GIT_ALTERNATE_OBJECT_DIRECTORIES": "", "GIT_NO_LAZY_FETCH": "1"}
        answers = git_bytes(self.root, "cat-file", "--batch-check=%(objectname)", env=alone, stdin=listed.encode())
        return [line.split()[0] for line in answers.decode().splitlines() if line.endswith(" missing")]

    def _pack(self, names: list[str], folder: str, *options: str) -> None:
        env = {**self.for_writing(), "GIT_OBJECT_DIRECTORY": folder}
        env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = _path_list([self._users, *self.folders()])
        target = os.path.join(folder, "pack", "pack")
        git_bytes(self.root, "pack-objects", "--quiet", *options, target, env=env, stdin=_lines(names))

    def _move_old_snapshots(self) -> None:
        listed = git(self.root, "for-each-ref", "--format=%(objectname)%00%(refname)%00", _OLD_REFS)
        fields = split_paths(listed.replace("\n", ""))
        if not fields:
            return
        trees, refs = fields[::2], fields[1::2]
        _make_object_folder(self._moved)
        self._pack(trees, self._moved, "--revs")
        git_bytes(self.root, "update-ref", "--stdin", stdin=_lines([f"delete {ref}" for ref in refs]))


def _make_object_folder(folder: str) -> None:
    # Snapshots hold files that only their owner may read.
    os.makedirs(folder, mode=0o700, exist_ok=True)
    for inner in ("info", "pack"):
        os.makedirs(os.path.join(folder, inner), exist_ok=True)


def _lines(items: list[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()


def _path_list(folders: list[str]) -> str:
    return os.pathsep.join(map(quoted_for_git, folders))


def quoted_for_git(path: str) -> str:
    """As git reads a path in a config file or in a list of object folders."""
    escaped = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
