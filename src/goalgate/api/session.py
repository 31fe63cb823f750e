"""What every use case starts from: the project root, its policy, its cache and its trace."""

import os
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from goalgate.checks.policy_cache import load_policy
from goalgate.config.policy import CONFIG_FILE, Policy, find_root
from goalgate.config.strays import refuse_stray_config
from goalgate.core.errors import CannotJudge
from goalgate.core.git import ancestors
from goalgate.source.cache.store import Store
from goalgate.source.files.scanning import Scan, scan
from goalgate.source.project import Project

if TYPE_CHECKING:
    from goalgate.trace.store import Trace


class Session:
    """One project, found from the folder `start`. Relative paths are taken from that folder too.

    It reads the policy once, so call `refresh` before each request after the first. Close it when it is done with.
    `announce` is told the name of each slow step as it begins.
    """

    def __init__(self, start: str, config: str | None = None, announce: Callable[[str], None] = lambda _: None) -> None:
        self.start = os.path.realpath(start)
        self.root = find_root(self.start)
        self.announce = announce
        self.config_file = self.relative(config, must_be_inside=False) if config else CONFIG_FILE
        if config and not os.path.isfile(os.path.join(self.root, self.config_file)):
            raise CannotJudge("no such config file", config)
        self._scanned: Scan | None = None
        self._to_close: list[Callable[[], None]] = []

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._to_close:
            close = self._to_close.pop()
            close()
        self._scanned = None
        for name in ("store", "trace", "policy"):
            vars(self).pop(name, None)

    def refresh(self) -> None:
        """Forget all that was read. The cache on disk keeps reading it again quick."""
        self.close()

    def around(self, path: str) -> "Session":
        """The session of the project that holds a file, which need not exist yet. It is closed with this one."""
        folder = next(filter(os.path.isdir, ancestors(os.path.dirname(path))))
        other = Session(folder, announce=self.announce)
        self._to_close.append(other.close)
        return other

    @cached_property
    def trace(self) -> "Trace":
        # An edit with no change in progress does not pay to import this.
        from goalgate.trace.store import Trace

        trace = Trace(self.root)
        self._to_close.append(trace.close)
        return trace

    @cached_property
    def store(self) -> Store:
        store = Store(self.root)
        self._to_close.append(store.close)
        return store

    @cached_property
    def policy(self) -> Policy:
        refuse_stray_config(self.root, self.config_file)
        return load_policy(self.root, self.store, self.config_file)

    def project(self, proposed: Mapping[str, bytes | None] = {}, only: Collection[str] | None = None) -> Project:
        return Project(self.root, self.policy, self.store, proposed, only, scanned=self._scanned)

    def scan_once(self) -> None:
        """Look at the disk once for every project to come, which suits a command that writes no source."""
        self._scanned = self._scanned or scan(self.root, self.policy.exclude, self.store)

    def relative(self, given: str, must_be_inside: bool = True) -> str:
        """A path as the user gave it, from the project root; empty for the root itself."""
        absolute = os.path.abspath(os.path.join(self.start, given))
        resolved = os.path.join(os.path.realpath(os.path.dirname(absolute)), os.path.basename(absolute))
        for candidate in (resolved, absolute, os.path.realpath(absolute)):
            if (candidate + os.sep).startswith(self.root.rstrip(os.sep) + os.sep):
                return candidate[len(self.root) :].replace(os.sep, "/").strip("/")
        if must_be_inside:
            raise CannotJudge(f"this is outside the project at {self.root}", given)
        return absolute
