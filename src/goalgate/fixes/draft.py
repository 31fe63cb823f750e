"""A file that is being edited. It knows how this file would spell a name, and fixes its imports at the end."""

import ast
import re
from collections.abc import Iterable
from itertools import takewhile

import libcst as cst
import libcst.matchers as m

from goalgate.fixes.edit import Declined, concrete_tree
from goalgate.fixes.import_lines import TYPE_CHECKING_BLOCK, Wanted, with_import, without_import
from goalgate.fixes.other_files import unread_code
from goalgate.fixes.spelling import spelling_of
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Defined, External, resolve, resolve_import
from goalgate.source.syntax.facts import Import
from goalgate.source.syntax.nodes import string_of, walk
from goalgate.source.syntax.parsing import parse


class Draft:
    def __init__(self, module: Module, style_of: Module | None = None) -> None:
        self.module, self.tree = module, concrete_tree(module)
        # A new file follows the habits of the one that it is made for.
        self._model = model = style_of or module
        self._habits = [known for known in model.imports if model.project.target_of(model, known)]
        # Each import to add, and whether it belongs under TYPE_CHECKING.
        self._wanted: dict[Wanted, bool] = {}

    def spell(self, home: Module, name: str, like: Import | None = None) -> str:
        """How to write a name that another module defines, importing it as `like` is imported."""
        if home is self.module:
            return name
        for_types = bool(like and "type_checking" in like.context)
        for known in self.module.imports:
            if "local" not in known.context and (for_types or "type_checking" not in known.context):
                found = resolve_import(self.module, known)
                if isinstance(found, Defined) and (found.module, found.name) == (home, name):
                    return known.alias or known.name
                if found is home and known.name != "*":
                    return f"{known.alias or known.name or known.module}.{name}"
        relative = like.level > 0 if like else bool(self._habits) and all(known.level for known in self._habits)
        source = (relative and self._relative(home)) or self._absolute(home)
        package, _, last = source.rpartition(".")
        if like and not like.name and not source.startswith("."):
            self._wanted[Wanted(source)] = for_types
            return f"{source}.{name}"
        if like and isinstance(resolve_import(self.module, like), Module) and last != source and self._is_free(last):
            self._wanted[Wanted(package if package.strip(".") else f"{package}.", last)] = for_types
            return f"{last}.{name}"
        first = name.partition(".")[0]
        self._want(Wanted(source, first), first, for_types)
        return name

    def borrow(self, origin: Module, name: str) -> str:
        """How to write here what a dotted name means in another module."""
        found, first = resolve(origin, name), name.partition(".")[0]
        if isinstance(found, Defined):
            return self.spell(found.module, found.name)
        if not isinstance(found, External):
            raise Declined(f"`{name}` in {origin.path} cannot be resolved")
        if resolve(self.module, name) != found:
            bound = [
                known
                for known in origin.imports
                if first == (known.alias or known.name or known.module.partition(".")[0])
            ]
            if not bound:
                return self.outside(found)
            self._want(Wanted(bound[0].module, bound[0].name, bound[0].alias), first, False)
        return name

    def outside(self, qualified: str) -> str:
        source, _, name = qualified.rpartition(".")
        if resolve(self.module, name) != qualified:
            self._want(Wanted(source, name), name, False)
        return name

    def _want(self, wanted: Wanted, binds: str, for_types: bool) -> None:
        if wanted not in self._wanted and not self._is_free(binds):
            raise Declined(f"the name `{binds}` already means something else in {self.module.path}")
        self._wanted[wanted] = for_types

    def _is_free(self, name: str) -> bool:
        is_added = any(name == (wanted.alias or wanted.name) for wanted in self._wanted)
        is_local = any(name in (getattr(node, "id", None), getattr(node, "arg", None)) for node in self.module.nodes)
        return not (is_added or is_local or self.module.definition(name))

    def _relative(self, home: Module) -> str:
        here, there = self.module.path.split("/")[:-1], home.stem.split("/")
        shared = len(list(takewhile(bool, map(str.__eq__, here, there))))
        if self._absolute(home).partition(".")[0] != self._absolute(self.module).partition(".")[0]:
            return ""
        return "." * (len(here) - shared + 1) + ".".join(there[shared:])

    def _absolute(self, home: Module) -> str:
        name = spelling_of(home, self._model)
        if not all(part.isidentifier() for part in name.split(".")):
            raise Declined(f"there is no telling by what name {home.path} is imported")
        return name

    def finish(self, perhaps_unused: Iterable[str] = ()) -> bytes:
        """The new content. Of the dotted names given, the imports that nothing uses any more are dropped."""
        for wanted, for_types in self._wanted.items():
            blocks = [line for line in self.tree.body if for_types and m.matches(line, TYPE_CHECKING_BLOCK)]
            holders = [block.body for block in blocks if isinstance(block.body, cst.IndentedBlock)]
            holder: cst.IndentedBlock | cst.Module = holders[0] if holders else self.tree
            body = with_import(holder.body, wanted, lambda top: bool(self.module.project.locate(top, self.module)))
            self.tree = self.tree.with_deep_changes(holder, body=body)
        for name in perhaps_unused:
            self._drop(name)
        if any("type_checking" in known.context for known in self.module.imports):
            self._drop("TYPE_CHECKING")
        try:
            return self.tree.bytes
        except UnicodeEncodeError:
            raise Declined(f"the coding of {self.module.path} cannot hold the new name") from None

    def _drop(self, name: str) -> None:
        def is_idle(alias: cst.ImportAlias) -> bool:
            bound = alias.evaluated_alias or alias.evaluated_name
            return f"{name}.".startswith(f"{bound}.") and not self._is_used(bound)

        self.tree = self.tree.with_changes(body=without_import(self.tree.body, is_idle))

    def _is_used(self, bound: str) -> bool:
        tree = parse(self.tree.code.encode(self.tree.encoding, errors="replace"))
        nodes = walk(tree) if isinstance(tree, ast.Module) else []
        prose = {node.value for node in nodes if isinstance(node, ast.Expr)}
        code = [ast.unparse(node) for node in nodes if isinstance(node, ast.Name | ast.Attribute)]
        quoted = [text for node in nodes if node not in prose and (text := string_of(node))]
        as_type = re.compile(rf"(^|[\[|,] *){re.escape(bound)}($|[.\[\],]| \|)")
        return bound in code or any(map(as_type.search, quoted)) or self._is_exported(bound)

    def _is_exported(self, bound: str) -> bool:
        """Whether another module imports the name from this one, or patches it here."""
        project, own = self.module.project, self.module.name.rpartition(".")[2]
        reached = re.compile(rf"\b{re.escape(own)}(\.|, *['\"]){re.escape(bound)}\b".encode())
        if bound == "TYPE_CHECKING":
            return False
        if any(own.encode() in content for content in unread_code(project, bound).values()):
            return True
        return any(
            reached.search(other.source)
            or any(
                project.target_of(other, known) in ((self.module, bound), (self.module, "*")) for known in other.imports
            )
            for other in project.modules()
            if other is not self.module and bound.encode() in other.source
        )
