"""Renames a misnamed factory, the implementations that are named after it, and every reference to them."""

import os
import re
from collections.abc import Iterable, Mapping

from libcst.metadata import MetadataWrapper

from goalgate.checks.architecture.factory_names_match_purpose import better_name, named_products
from goalgate.fixes.edit import Declined, Edit, concrete_tree
from goalgate.fixes.index import Index
from goalgate.fixes.other_files import code_using, is_history_file, others_mentioning, outside_history
from goalgate.fixes.references import DOTTED_PATH, Renamer, renamed_path
from goalgate.source.architecture.creation import creating_methods
from goalgate.source.architecture.roles import implements, is_factory, ports_of
from goalgate.source.semantics.symbols import Class, classes_of


def rename(index: Index, misnamed: Class, pending: Mapping[str, bytes]) -> Edit:
    """`pending` is the content that earlier fixes have given to files."""
    factory = _interface_or_itself(misnamed)
    new_name = _new_name(factory)
    modules = index.mentioning(factory.name)
    classes = [found for module in modules for found in classes_of(module)]
    names = {found: found.name.replace(factory.name, new_name) for found in classes if _is_named_after(found, factory)}
    _require_free(index, names.values(), factory.name)
    other_names = {found.name for found in classes if found not in names}
    files = {}
    notes = []
    for module in modules:
        renamer = Renamer(module, names, other_names)
        try:
            content = MetadataWrapper(concrete_tree(module)).visit(renamer).bytes
        except UnicodeEncodeError:
            raise Declined(f"the name {new_name} cannot be written in the encoding of {module.path}") from None
        if content != module.source:
            files[module.path] = content
        notes += renamer.notes
    in_modules = Edit(f"rename {factory.name} to {new_name}", files, notes)
    return _with_other_files(in_modules, factory, names, pending)


def _interface_or_itself(factory: Class) -> Class:
    """An implementation is named after its interface, so that is where the renaming starts."""
    for port in ports_of(factory):
        if is_factory(port) and port.name in factory.name:
            return port
    return factory


def _new_name(factory: Class) -> str:
    creators = [creator for creator in creating_methods(factory.module) if creator.factory == factory]
    products = {product for creator in creators for product in named_products(creator)}
    if len(products) != 1:
        raise Declined(f"it is ambiguous: {factory.name} creates several things, so no one name fits; split it first")
    if "." in factory.name:
        raise Declined(f"{factory.name} is nested in another class")
    return better_name(factory, products.pop())


def _is_named_after(candidate: Class, factory: Class) -> bool:
    is_nested = "." in candidate.name
    return factory.name in candidate.name and not is_nested and implements(candidate, factory)


def _require_free(index: Index, new_names: Iterable[str], old_name: str) -> None:
    affected = index.mentioning(old_name)
    for name in new_names:
        for module in index.mentioning(name):
            if (module in affected or module.is_production) and module.definition(name):
                raise Declined(f"the name {name} is already taken in {module.path}")


def _with_other_files(edit: Edit, factory: Class, names: dict[Class, str], pending: Mapping[str, bytes]) -> Edit:
    """Entry points and settings name a class by its dotted path. Other mentions are left, with a note."""
    project = factory.module.project
    if code := code_using(project, factory.name):
        raise Declined(f"{min(code)} uses {factory.name}, and is not among the files that goalgate can rewrite")

    def with_new_paths(text: str) -> str:
        return re.sub(DOTTED_PATH, lambda match: renamed_path(factory.module, match[0], names), text)

    files = dict(edit.files)
    notes = list(edit.notes)
    read = {}
    for path, content in others_mentioning(project, factory.name).items():
        if is_history_file(path):
            continue
        before = pending.get(path, content)
        # Latin-1 gives back the same bytes, whatever the file's encoding is.
        text = outside_history(before.decode("latin-1"), with_new_paths)
        after = text.encode("latin-1")
        if after != before:
            if path.startswith("../") or not os.path.exists(os.path.join(project.root, path)):
                raise Declined(f"{path} names {factory.name}, and is outside the project or the sparse checkout")
            files[path] = after
            read[path] = content
        if factory.name in text:
            notes.append(f"{path} still mentions {factory.name}")
    return Edit(edit.summary, files, notes, read)
