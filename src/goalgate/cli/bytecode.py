"""Keeps goalgate's own bytecode cached under PYTHONDONTWRITEBYTECODE, which container images often set.

Compiling goalgate afresh would triple the time of every edit. Other packages are left as the user asked.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType


class _CachingLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType | None:
        sys.dont_write_bytecode = False
        try:
            return super().get_code(fullname)
        finally:
            sys.dont_write_bytecode = True


class _OwnModules:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith("goalgate.") else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _CachingLoader(name, spec.loader.path)
        return spec


def cache_own_bytecode() -> None:
    sys.meta_path.insert(0, _OwnModules())
