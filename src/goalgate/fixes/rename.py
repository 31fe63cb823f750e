"""Renames a misnamed factory, the implementations that are named after it, and every reference to them."""

import os
import re
from collections.abc import Mapping

from libcst.metadata import MetadataWrapper

from goalgate.checks.factory_names_match_purpose import better_name, named_products
from goalgate.config.policy import BASELINE_FILE
from goalgate.core.files import read_bytes
from goalgate.core.git import split_paths, try_git
from goalgate.fixes.edit import Declined, Edit, concrete_tree
from goalgate.fixes.index import Index
from goalgate.fixes.references import DOTTED_PATH, Renamer, renamed_path
from goalgate.source.creation import creating_methods
from goalgate.source.roles import implements, is_factory, ports_of
from goalgate.source.symbols import Class, classes_of


def rename(index: Index, misfit: Class, pending: Mapping[str, bytes]) -> Edit:
    """`pending` is the content that earlier fixes have given to files."""
    # An implementation is named after its interface, so that is where the renaming starts.
    factory = next((port for port in ports_of(misfit) if is_factory(port) and port.name in misfit.name), misfit)
    creators = [creator for creator in creating_methods(factory.module) if creator.factory == factory]
    products = list(dict.fromkeys(kind for creator in creators for kind in named_products(creator)))
    if len(products) != 1:
        raise Declined(f"it is ambiguous: {factory.name} creates several things, so no one name fits; split it first")
    if "." in factory.name:
        raise Declined(f"{factory.name} is nested in another class")
    new = better_name(factory, products[0])
    modules = index.mentioning(factory.name)
    everyone = [found for module in modules for found in classes_of(module)]
    names = {
        found: found.name.replace(factory.name, new)
        for found in everyone
        if factory.name in found.name and "." not in found.name and implements(found, factory)
    }
    for name in names.values():
        taken = [module for module in index.mentioning(name) if module in modules or module.is_production]
        if holder := next((module for module in taken if module.definition(name)), None):
            raise Declined(f"the name {name} is already taken in {holder.path}")
    shared = {found.name for found in everyone if found not in names}
    files: dict[str, bytes] = {}
    notes: list[str] = []
    for module in modules:
        renamer = Renamer(module, names, shared)
        try:
            content = MetadataWrapper(concrete_tree(module)).visit(renamer).bytes
        except UnicodeEncodeError:
            raise Declined(f"the coding of {module.path} cannot hold the name {new}") from None
        files |= {module.path: content} if content != module.source else {}
        notes += renamer.notes
    others = _in_other_files(index, factory, names, pending, notes)
    return Edit(f"rename {factory.name} to {new}", files | others, notes)


def _in_other_files(
    index: Index, factory: Class, names: dict[Class, str], pending: Mapping[str, bytes], notes: list[str]
) -> dict[str, bytes]:
    """Entry points and settings name a class by its dotted path. Other mentions are left, with a note."""
    project = index.project
    files: dict[str, bytes] = {}
    found = try_git(project.root, "grep", "--no-index", "--exclude-standard", "-IlzF", "-e", factory.name)
    for path in split_paths(found):
        if path in project.files or path == BASELINE_FILE:
            continue
        if path.endswith((".py", ".pyi")):
            raise Declined(f"{path} names {factory.name}, and is not among the files that goalgate reads")
        before = pending.get(path) or read_bytes(os.path.join(project.root, path)) or b""
        text = re.sub(
            DOTTED_PATH, lambda match: renamed_path(factory.module, match[0], names), before.decode("latin-1")
        )
        files |= {path: text.encode("latin-1")} if text.encode("latin-1") != before else {}
        notes += [f"{path} still mentions {factory.name}"] if factory.name in text else []
    return files
