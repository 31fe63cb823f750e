"""Renames a misnamed factory, the implementations that are named after it, and every reference to them."""

import os
import re
from collections.abc import Mapping

from libcst.metadata import MetadataWrapper

from goalgate.checks.architecture.factory_names_match_purpose import better_name, named_products
from goalgate.fixes.edit import Declined, Edit, concrete_tree
from goalgate.fixes.index import Index
from goalgate.fixes.other_files import others_mentioning, outside_history, tells_of_the_past, unread_code
from goalgate.fixes.references import DOTTED_PATH, Renamer, renamed_path
from goalgate.source.architecture.creation import creating_methods
from goalgate.source.architecture.roles import implements, is_factory, ports_of
from goalgate.source.semantics.symbols import Class, classes_of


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
    read: dict[str, bytes] = {}
    others = _in_other_files(factory, names, pending, read, notes)
    return Edit(f"rename {factory.name} to {new}", files | others, notes, read)


def _in_other_files(
    factory: Class, names: dict[Class, str], pending: Mapping[str, bytes], read: dict[str, bytes], notes: list[str]
) -> dict[str, bytes]:
    """Entry points and settings name a class by its dotted path. Other mentions are left, with a note."""
    project = factory.module.project
    if code := unread_code(project, factory.name):
        raise Declined(f"{min(code)} uses {factory.name}, and is not among the files that goalgate can rewrite")

    def with_new_paths(text: str) -> str:
        return re.sub(DOTTED_PATH, lambda match: renamed_path(factory.module, match[0], names), text)

    files: dict[str, bytes] = {}
    for path, content in others_mentioning(project, factory.name).items():
        if tells_of_the_past(path):
            continue
        before = pending.get(path, content)
        text = outside_history(before.decode("latin-1"), with_new_paths)
        if (after := text.encode("latin-1")) != before:
            if path.startswith("../") or not os.path.exists(os.path.join(project.root, path)):
                raise Declined(f"{path} names {factory.name}, and is outside the project or the sparse checkout")
            files[path], read[path] = after, content
        if factory.name in text:
            notes.append(f"{path} still mentions {factory.name}")
    return files
