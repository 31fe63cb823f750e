"""Whether a name that the project's definitions lack may exist all the same.

An import needs the name as soon as its module is loaded: ask `may_exist`. A test patches a name later, when any code
may have set it as an attribute: ask `may_be_set_at_run_time` of a module, and `class_lacks` of a class.
"""

import ast
import os
import re
from glob import glob

from goalgate.core.files import read_bytes
from goalgate.core.git import try_git
from goalgate.source.cache.tracking import UNTRACKED
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import lineage, may_have_member
from goalgate.source.semantics.symbols import Class, Missing
from goalgate.source.syntax.nodes import dotted, last_name, string_of

_GENERATED_SUFFIXES = ("_pb2", "_pb2_grpc", "_version", "_generated")
_MODULE_EXTENSIONS = (".py", ".pyi", ".pyx", ".so", ".pyd", ".c", ".cpp", ".rs")
_ANY_NAME = "*"


def may_exist(missing: Missing) -> bool:
    """Whether importing the name may work."""
    module, name = missing.module, missing.name
    if module.derived("open namespace", lambda: _has_unknown_names(module)):
        return True
    if name in module.derived("globals", lambda: _indirectly_bound(module)):
        return True
    # The rest depends on files whose changes the cache does not see.
    module.project.tracker.reading.add(UNTRACKED)
    return _is_in_stub(module, name) or (module.is_package and _may_be_submodule(module, name))


def may_be_set_at_run_time(module: Module, name: str) -> bool:
    """Whether the module's code may set the name, on itself or on any object."""
    names = module.derived("late names", lambda: _set_at_run_time(module))
    return name in names or _ANY_NAME in names


def class_lacks(subject: Class, name: str) -> bool:
    """True only where it is certain, also of the class's instances."""
    is_mangled = name.startswith("_") and "__" in name
    if may_have_member(subject, name) or is_mangled:
        return False
    return not any(may_be_set_at_run_time(ancestor.module, name) for ancestor in lineage(subject))


def _has_unknown_names(module: Module) -> bool:
    """A file that does not parse hides its names too, and `parses` reports it."""
    return bool(module.syntax_problem or re.search(rb"\b(globals\(\)|sys\.modules|exec\(|__path__)", module.source))


def _indirectly_bound(module: Module) -> list[str]:
    """The names that `global` or `:=` binds, which the definitions leave out."""
    names = []
    for node in module.nodes:
        if isinstance(node, ast.Global):
            names += node.names
        elif isinstance(node, ast.NamedExpr):
            names.append(node.target.id)
    return names


def _set_at_run_time(module: Module) -> frozenset[str]:
    names = set(_indirectly_bound(module))
    for node in module.nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            names.add(node.attr)
        elif isinstance(node, ast.Call) and last_name(node) in ("setattr", "__setattr__") and len(node.args) > 1:
            names.add(string_of(node.args[-2]) or _ANY_NAME)
        elif dotted(node) in ("globals", "exec", "self.__dict__.update"):
            names.add(_ANY_NAME)
    return frozenset(names)


def _is_in_stub(module: Module, name: str) -> bool:
    stub = read_bytes(os.path.join(module.project.root, module.path + "i")) or b""
    return re.search(rb"\b%b\b" % name.encode(), stub) is not None


def _may_be_submodule(package: Module, name: str) -> bool:
    """One that goalgate does not read, because it is compiled, excluded, generated or ignored by git."""
    project = package.project
    stem = f"{package.stem}/{name}"
    path = f"{stem}.py"
    if path in project.proposed:
        return False
    is_left_out = path in project.left_out or any(other.startswith(f"{stem}/") for other in project.left_out)
    if not is_left_out and _is_on_disk(os.path.join(project.root, package.stem), name):
        return True
    return name.endswith(_GENERATED_SUFFIXES) or bool(try_git(project.root, "check-ignore", "--", path))


def _is_on_disk(folder: str, name: str) -> bool:
    entries = os.listdir(folder) if os.path.isdir(folder) else []
    if any(entry.partition(".")[0] == name and entry.endswith(_MODULE_EXTENSIONS) for entry in entries):
        return True
    return bool(glob("**/*.py", root_dir=os.path.join(folder, name), recursive=True))
