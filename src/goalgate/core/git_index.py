"""Reading git's index."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from goalgate.core.git import git, split_paths

# The modes that git gives to an entry of an index or a tree.
EXECUTABLE, LINK, SUBMODULE = "100755", "120000", "160000"


class IndexEntry(NamedTuple):
    # As `git ls-files -v` prints it: "H" for an ordinary file.
    tag: str
    mode: str
    object_id: str
    path: str


def index_entries(folder: str, env: Mapping[str, str] = {}) -> Iterator[IndexEntry]:
    """Those under a folder, by path from it. A file with a merge conflict has several."""
    for line in split_paths(git(folder, "ls-files", "--stage", "-vz", env=env)):
        details, _, path = line.partition("\t")
        tag, mode, object_id, _ = details.split()
        yield IndexEntry(tag, mode, object_id, path)
