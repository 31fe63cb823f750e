"""What every command starts from: the project root, its cache and its policy."""

import os
from collections.abc import Collection, Mapping
from functools import cached_property

from goalgate.checks.opening import load_policy
from goalgate.config.policy import CONFIG_FILE, Policy, find_root
from goalgate.config.strays import refuse_stray_config
from goalgate.core.errors import CannotJudge
from goalgate.source.project import Project
from goalgate.source.scanning import Scan, scan
from goalgate.source.store import Store


class Session:
    def __init__(self, config: str | None = None, start: str | None = None) -> None:
        self.start = os.path.realpath(start or os.getcwd())
        self.root = find_root(self.start)
        self._scanned: Scan | None = None
        self.config_file = self.relative(config, must_be_inside=False) if config else CONFIG_FILE
        if config and not os.path.isfile(os.path.join(self.root, self.config_file)):
            raise CannotJudge("no such config file", config)

    @cached_property
    def store(self) -> Store:
        return Store(self.root)

    @cached_property
    def policy(self) -> Policy:
        refuse_stray_config(self.root, self.config_file)
        return load_policy(self.root, self.store, self.config_file)

    def project(self, proposed: Mapping[str, bytes | None] = {}, only: Collection[str] | None = None) -> Project:
        return Project(self.root, self.policy, self.store, proposed, only, scanned=self._scanned)

    def hold_still(self) -> None:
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
