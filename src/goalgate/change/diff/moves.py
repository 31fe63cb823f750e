"""Where a change moves files and modules, and how the names in the base's policy follow them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from goalgate.config.policy import Policy
from goalgate.core.names import matches_path, within
from goalgate.core.violation import Key
from goalgate.runners.git.snapshots import Edit
from goalgate.source.architecture.layout import stem_of


class Moves:
    """Made from the old and the new path of each edited file. A path is empty where the file does not exist."""

    def __init__(self, paths: Collection[tuple[str, str]]) -> None:
        self._new_paths = {old: new for old, new in paths if old}
        self._old_paths = {new: old for old, new in paths if new}
        # The new path of each edited file that is neither added nor deleted, whether or not it moves.
        self.kept = {old: new for old, new in self._new_paths.items() if new}
        # The new path of each file that moves.
        self.moved = {old: new for old, new in self.kept.items() if old != new}

    @classmethod
    def of(cls, edits: Iterable[Edit]) -> "Moves":
        return cls([(edit.old_path, edit.new_path) for edit in edits])

    def now_at(self, old_path: str) -> str:
        """Where a file of the base is now; empty if it is deleted."""
        return self._new_paths.get(old_path, old_path)

    def was_at(self, path: str) -> str:
        """Where a file was on the base; empty if it is new."""
        return self._old_paths.get(path, path)

    def name_now(self, dotted_name: str) -> str:
        """Updates a name that begins with a moved module's, whichever folder is that module's source root."""
        new_names = {}
        for old_path, new_path in self.moved.items():
            old, new = stem_of(old_path).split("/"), stem_of(new_path).split("/")
            for depth in range(len(old)):
                module = ".".join(old[depth:])
                if old[:depth] == new[:depth] and within(dotted_name, module):
                    new_names[module] = ".".join(new[depth:])
        if not new_names:
            return dotted_name
        longest = max(new_names, key=len)
        return new_names[longest] + dotted_name.removeprefix(longest)

    def places_now(self, old_place: str) -> Iterator[str]:
        """A path of a file or a folder, rewritten for each place that its files move to."""
        folder = old_place.strip("/")
        for old_path, new_path in self.moved.items():
            below_folder = old_path.removeprefix(folder)
            if within(old_path, folder, "/") and new_path.endswith(below_folder):
                yield old_place.replace(folder, new_path.removesuffix(below_folder))

    def module_names(self, name_of: Callable[[str], str]) -> Iterator[tuple[str, str]]:
        """The old and new name of each moved module, and of each package that may have moved with it."""
        for old_path, new_path in self.moved.items():
            if not (old_path.endswith(".py") and new_path.endswith(".py")):
                continue
            old, new = name_of(old_path).split("."), name_of(new_path).split(".")
            while old and new and old != new:
                yield ".".join(old), ".".join(new)
                if old.pop() != new.pop():
                    break

    def follow_policy(self, base: Policy, own: Policy) -> Policy:
        """An exclusion, a baseline entry or a name in a rule follows a move if it does in the change's own policy."""
        still_excluded = [
            f"/{new}"
            for old, new in self.moved.items()
            if matches_path(old, base.exclude) and matches_path(new, own.exclude)
        ]
        return base._replace(
            exclude=(*base.exclude, *still_excluded),
            baseline=self.follow_entries(base.baseline, own.baseline),
            rules={name: self._follow_rule(rule, own.rules.get(name)) for name, rule in base.rules.items()},
        )

    def follow_entries(self, entries: Mapping[Key, int], wanted: Collection[Key]) -> Counter[Key]:
        """Each baseline entry under the key that it has after the moves, where that is among the `wanted`."""
        found: Counter[Key] = Counter()
        for key, count in entries.items():
            found[self._follow_key(key, wanted)] += count
        return found

    def _follow_key(self, key: Key, wanted: Collection[Key]) -> Key:
        if key in wanted or not self.moved:
            return key
        check, path, symbol = key
        new_path = self.moved.get(path, path)
        if (check, new_path, symbol) in wanted:
            return check, new_path, symbol
        renamed = check, new_path, self.name_now(symbol)
        return renamed if renamed in wanted else key

    def _follow_rule(self, old: Any, new: Any) -> Any:
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            return {key: self._follow_rule(value, new.get(key)) for key, value in old.items()}
        if isinstance(old, list) and isinstance(new, list):
            return [item if item in new else self._follow_name(item, new) for item in old]
        if isinstance(old, str):
            return self._follow_name(old, [new])
        return old

    def _follow_name(self, name: str, wanted: list[Any]) -> str:
        """A dotted name or a path in a rule, as whichever of the `wanted` stands for the same files."""
        negation = "!" if name.startswith("!") else ""
        bare = name.removeprefix("!")
        for candidate in (self.name_now(bare), *self.places_now(bare)):
            if negation + candidate in wanted:
                return negation + candidate
        return name
