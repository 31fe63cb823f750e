"""A file that is being edited. It knows how this file would spell a name, and fixes its imports at the end."""

from collections.abc import Iterable

import libcst as cst
import libcst.matchers as m

from goalgate.fixes.edit import Declined, concrete_tree
from goalgate.fixes.import_lines import TYPE_CHECKING_BLOCK, ImportLine, with_import, without_import
from goalgate.fixes.import_usage import is_used_elsewhere, is_used_in
from goalgate.fixes.spelling import spelling_of
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Defined, External, resolve, resolve_import
from goalgate.source.syntax.facts import Import


class Draft:
    def __init__(self, module: Module, style_of: Module | None = None) -> None:
        """A new file has no import style of its own, so it takes that of `style_of`."""
        self.module = module
        self.tree = concrete_tree(module)
        self._style_of = style_of or module
        self._prefers_relative = _imports_only_relatively(self._style_of)
        # Each import to add, and whether it belongs under TYPE_CHECKING.
        self._new_imports: dict[ImportLine, bool] = {}

    def spell(self, home: Module, name: str, like: Import | None = None) -> str:
        """How to write a name that the module `home` defines, importing it as `like` is imported."""
        if home is self.module:
            return name
        types_only = like is not None and "type_checking" in like.context
        if spelling := self._through_existing_import(home, name, types_only):
            return spelling
        source = self._import_source(home, like)
        if like and (prefix := self._import_whole_module(source, like, types_only)):
            return f"{prefix}.{name}"
        outermost = name.partition(".")[0]
        self._add_import(ImportLine(source, outermost), outermost, types_only)
        return name

    def spell_name_from(self, origin: Module, name: str) -> str:
        """How to write here what a dotted name means in another module."""
        symbol = resolve(origin, name)
        if isinstance(symbol, Defined):
            return self.spell(symbol.module, symbol.name)
        if not isinstance(symbol, External):
            raise Declined(f"`{name}` in {origin.path} cannot be resolved")
        if resolve(self.module, name) == symbol:
            return name
        outermost = name.partition(".")[0]
        for imported in origin.imports:
            if _bound_name(imported) == outermost:
                line = ImportLine(imported.module, imported.name, imported.alias)
                self._add_import(line, outermost, types_only=False)
                return name
        return self.spell_external(symbol)

    def spell_external(self, qualified: str) -> str:
        """How to write a name from outside the project, such as `typing.Protocol`."""
        source, _, name = qualified.rpartition(".")
        if resolve(self.module, name) != qualified:
            self._add_import(ImportLine(source, name), name, types_only=False)
        return name

    def finish(self, perhaps_unused: Iterable[str] = ()) -> bytes:
        """The new content. Of the dotted names given, the imports that nothing uses any more are dropped."""
        for line, types_only in self._new_imports.items():
            block = self._block_for_import(types_only)
            self.tree = self.tree.with_deep_changes(block, body=with_import(block.body, line, self._is_first_party))
        for name in perhaps_unused:
            self._drop_import_if_unused(name)
        if any("type_checking" in imported.context for imported in self.module.imports):
            self._drop_import_if_unused("TYPE_CHECKING")
        try:
            return self.tree.bytes
        except UnicodeEncodeError:
            raise Declined(f"the new name cannot be written in the encoding of {self.module.path}") from None

    def _through_existing_import(self, home: Module, name: str, types_only: bool) -> str | None:
        for imported in self.module.imports:
            if "local" in imported.context:
                continue
            if "type_checking" in imported.context and not types_only:
                continue
            symbol = resolve_import(self.module, imported)
            if isinstance(symbol, Defined) and symbol.module == home and symbol.name == name:
                return imported.alias or imported.name
            if symbol is home and imported.name != "*":
                return f"{imported.alias or imported.name or imported.module}.{name}"
        return None

    def _import_whole_module(self, source: str, like: Import, types_only: bool) -> str | None:
        """If `like` imports a whole module, import `source` in the same way, and return the name that it gets."""
        is_plain_import = not like.name
        if is_plain_import and not source.startswith("."):
            self._new_imports[ImportLine(source)] = types_only
            return source
        package, dot, last = source.rpartition(".")
        if dot and isinstance(resolve_import(self.module, like), Module) and self._is_free(last):
            if not package.strip("."):
                # In `..ports` every dot belongs to the package.
                package += "."
            self._new_imports[ImportLine(package, last)] = types_only
            return last
        return None

    def _add_import(self, line: ImportLine, bound_name: str, types_only: bool) -> None:
        if line not in self._new_imports and not self._is_free(bound_name):
            raise Declined(f"the name `{bound_name}` already means something else in {self.module.path}")
        self._new_imports[line] = types_only

    def _is_free(self, name: str) -> bool:
        is_added = any(name == (line.alias or line.name) for line in self._new_imports)
        is_local = any(name in (getattr(node, "id", None), getattr(node, "arg", None)) for node in self.module.nodes)
        return not (is_added or is_local or self.module.definition(name))

    def _import_source(self, home: Module, like: Import | None) -> str:
        """What goes after `from`."""
        wants_relative = like.level > 0 if like else self._prefers_relative
        absolute = self._absolute_name(home)
        if not wants_relative:
            return absolute
        in_same_package = absolute.partition(".")[0] == self._absolute_name(self.module).partition(".")[0]
        return self._relative_name(home) if in_same_package else absolute

    def _relative_name(self, home: Module) -> str:
        here = self.module.path.split("/")[:-1]
        there = home.stem.split("/")
        while here and there and here[0] == there[0]:
            del here[0], there[0]
        return "." * (len(here) + 1) + ".".join(there)

    def _absolute_name(self, home: Module) -> str:
        name = spelling_of(home, self._style_of)
        if not all(part.isidentifier() for part in name.split(".")):
            raise Declined(f"goalgate cannot work out the name by which {home.path} is imported")
        return name

    def _is_first_party(self, package: str) -> bool:
        return bool(self.module.project.locate(package, self.module))

    def _block_for_import(self, types_only: bool) -> cst.IndentedBlock | cst.Module:
        if types_only:
            for statement in self.tree.body:
                if m.matches(statement, TYPE_CHECKING_BLOCK) and isinstance(statement.body, cst.IndentedBlock):
                    return statement.body
        return self.tree

    def _drop_import_if_unused(self, name: str) -> None:
        def should_drop(alias: cst.ImportAlias) -> bool:
            bound_name = alias.evaluated_alias or alias.evaluated_name
            provides_name = f"{name}.".startswith(f"{bound_name}.")
            return provides_name and not self._is_used(bound_name)

        self.tree = self.tree.with_changes(body=without_import(self.tree.body, should_drop))

    def _is_used(self, name: str) -> bool:
        source = self.tree.code.encode(self.tree.encoding, errors="replace")
        return is_used_in(source, name) or is_used_elsewhere(self.module, name)


def _imports_only_relatively(module: Module) -> bool:
    """Whether the module imports the project's own code, and always with leading dots."""
    first_party = [imported for imported in module.imports if module.project.target_of(module, imported)]
    return bool(first_party) and all(imported.level for imported in first_party)


def _bound_name(imported: Import) -> str:
    return imported.alias or imported.name or imported.module.partition(".")[0]
