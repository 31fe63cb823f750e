"""Rewrites the references to renamed classes in one file, and leaves other things of the same name alone."""

import re
from collections.abc import Collection, Mapping

import libcst as cst
import libcst.matchers as m
from libcst import metadata
from libcst.helpers import get_full_name_for_node

from goalgate.fixes.edit import Declined
from goalgate.fixes.import_lines import source_of
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Class, Symbol, descend, resolve, resolve_import, resolve_qualified
from goalgate.source.syntax.facts import Import

DOTTED_PATH = r"\w+(?:[.:]\w+)+"
_DOTTED_NAME = r"\w+(?:\.\w+)*"
_BY_NAME = ("getattr", "setattr", "hasattr", "delattr", "object")
_TAKING_TYPES = ("cast", "TypeVar", "ForwardRef", "NewType", "assert_type")
_COMPARISON = m.Comparison() | m.Call(m.Attribute(attr=m.Name("assertEqual")))
_OWN_NAME = m.Attribute(attr=m.Name("__name__") | m.Name("__qualname__"))


def renamed_path(module: Module, path: str, names: Mapping[Class, str], absolute: bool = True) -> str:
    """A dotted name, with each part that means a renamed class replaced."""
    parts = re.split(r"([.:])", path)
    for index in range(0, len(parts), 2):
        prefix = ".".join(re.split(r"[.:]", path)[: index // 2 + 1])
        for old, new in names.items():
            if parts[index] == old.name and (resolve_qualified if absolute else resolve)(module, prefix) == old:
                parts[index] = new
    return "".join(parts)


class Renamer(cst.CSTTransformer):
    """`shared` are the names that other classes have too, so that a bare mention of one proves nothing."""

    METADATA_DEPENDENCIES = (metadata.ParentNodeProvider, metadata.ScopeProvider, metadata.PositionProvider)

    def __init__(self, module: Module, names: Mapping[Class, str], shared: Collection[str]) -> None:
        self.module, self.names, self.shared = module, names, shared
        self.by_name = {old.name: new for old, new in names.items()}
        self.notes: list[str] = []

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.Name:
        name = original_node.value
        if name in self.by_name.values() and not self.module.definition(name) and self._is_variable(original_node):
            raise Declined(f"the name {name} is already used at {self._place(original_node)}")
        is_renamed = name in self.by_name and self._meaning(original_node) in self.names
        return updated_node.with_changes(value=self.by_name[name]) if is_renamed else updated_node

    def _is_variable(self, node: cst.Name) -> bool:
        parent = self._parent(node)
        return node not in (getattr(parent, "attr", None), getattr(parent, "keyword", None))

    def _meaning(self, node: cst.Name) -> Symbol:
        parent = self._parent(node)
        alias = self._parent(parent) if isinstance(parent, cst.AsName) else parent
        if isinstance(alias, cst.ImportAlias):
            return self._imported(self._parent(alias), alias.evaluated_name)
        if isinstance(parent, cst.Attribute) and parent.attr is node:
            found = resolve(self.module, get_full_name_for_node(parent) or "")
            if found is None and node.value not in self.shared:
                raise Declined(f"it is ambiguous: `{node.value}` at {self._place(node)} may or may not be the factory")
            return found
        if not self._is_variable(node):
            return None
        scope = self.get_metadata(metadata.ScopeProvider, node, None)
        meanings = [self._assigned(found, node.value) for found in (scope[node.value] if scope else ())]
        if len({meaning in self.names for meaning in meanings}) > 1:
            raise Declined(f"it is ambiguous: `{node.value}` is bound in more than one way at {self._place(node)}")
        return meanings[0] if meanings else resolve(self.module, node.value)

    def _assigned(self, assignment: metadata.BaseAssignment, name: str) -> Symbol:
        node = getattr(assignment, "node", None)
        if isinstance(node, cst.ImportFrom) and not isinstance(node.names, cst.ImportStar):
            taken = next(a for a in node.names if name == (a.evaluated_alias or a.evaluated_name))
            return self._imported(node, taken.evaluated_name)
        return resolve(self.module, name) if isinstance(assignment.scope, metadata.GlobalScope) else None

    def _imported(self, statement: cst.CSTNode, name: str) -> Symbol:
        if not isinstance(statement, cst.ImportFrom):
            return None
        source = source_of(statement).lstrip(".")
        return resolve_import(self.module, Import(len(statement.relative), source, name, "", (), (0, 0, 0)))

    def leave_Comment(self, original_node: cst.Comment, updated_node: cst.Comment) -> cst.Comment:
        return updated_node.with_changes(value=self._in_prose(updated_node.value))

    def leave_SimpleString(self, original_node: cst.SimpleString, updated_node: cst.SimpleString) -> cst.SimpleString:
        return updated_node.with_changes(value=self._in_string(original_node, original_node.raw_value))

    def leave_FormattedStringText(
        self, original_node: cst.FormattedStringText, updated_node: cst.FormattedStringText
    ) -> cst.FormattedStringText:
        return updated_node.with_changes(value=self._in_string(original_node, original_node.value))

    def _in_string(self, node: cst.SimpleString | cst.FormattedStringText, text: str) -> str:
        if not any(name in text for name in self.by_name):
            return node.value
        chain = self._ancestors(node)
        if isinstance(chain[0], cst.Expr):
            new = self._in_prose(text)
        elif re.fullmatch(DOTTED_PATH, text) and (path := renamed_path(self.module, text, self.names)) != text:
            new = path
        elif any(owner in self.names for owner in self._compared_with(chain)):
            new = self.by_name.get(text, text)
        elif re.fullmatch(rf"[.:]{_DOTTED_NAME}", text) or self._compared_with(chain):
            # The end of a path whose start is computed, or the name of an object's class.
            new = self._in_prose(text)
        elif self._is_code(chain):
            new = re.sub(_DOTTED_NAME, lambda found: renamed_path(self.module, found[0], self.names, False), text)
        else:
            new = self._as_attribute(node, chain, text)
        if new == text and self._in_prose(text) != text:
            self.notes.append(f"{self._place(node)} has a string that still says the old name")
        return node.value.replace(text, new)

    def _as_attribute(self, node: cst.CSTNode, chain: list[cst.CSTNode], text: str) -> str:
        """`patch.object(module, "Name")`, `getattr(module, "Name")` and `globals()["Name"]`."""
        if text not in self.by_name:
            return text
        call = chain[1]
        if isinstance(call, cst.Call) and _called(call) in _BY_NAME and chain[0] in call.args[1:2]:
            found = descend(resolve(self.module, get_full_name_for_node(call.args[0].value) or ""), text)
            if found is None and text in self.shared:
                raise Declined(f"it is ambiguous: `{text}` is looked up by name at {self._place(node)}")
            return self.by_name[text] if found is None or found in self.names else text
        is_global = any(m.matches(outer, m.Subscript(m.Call(m.Name("globals")))) for outer in chain[:3])
        return self._in_prose(text) if is_global else text

    def _is_code(self, chain: list[cst.CSTNode]) -> bool:
        """Whether a string is a type, or an entry of `__all__`."""
        heads = [get_full_name_for_node(outer.value) or "" for outer in chain if isinstance(outer, cst.Subscript)]
        if heads and heads[0].endswith("Literal"):
            return False
        is_generic = bool(heads) and str(resolve(self.module, heads[0])).startswith(
            ("typing", "builtins.", "collections.")
        )
        statement = next(outer for outer in chain if isinstance(outer, cst.BaseSmallStatement | cst.BaseStatement))
        names = m.Name("__all__") | m.Name("TypeAlias")
        return (
            is_generic
            or any(isinstance(outer, cst.Annotation) for outer in chain)
            or (isinstance(chain[1], cst.Call) and _called(chain[1]) in _TAKING_TYPES)
            or (isinstance(statement, cst.BaseSmallStatement) and bool(m.findall(statement, names)))
        )

    def _compared_with(self, chain: list[cst.CSTNode]) -> list[Symbol]:
        """The things whose `__name__` a string is compared with."""
        comparisons = [outer for outer in chain[:2] if m.matches(outer, _COMPARISON)]
        names = [
            cst.ensure_type(found, cst.Attribute) for outer in comparisons for found in m.findall(outer, _OWN_NAME)
        ]
        return [resolve(self.module, get_full_name_for_node(name.value) or "") for name in names]

    def _in_prose(self, text: str) -> str:
        ours = {
            old: new
            for old, new in self.by_name.items()
            if old not in self.shared or resolve(self.module, old) in self.names
        }
        return re.sub(r"\w+", lambda word: ours.get(word[0], word[0]), text)

    def _parent(self, node: cst.CSTNode) -> cst.CSTNode:
        return self.get_metadata(metadata.ParentNodeProvider, node)

    def _ancestors(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        chain = [self._parent(node)]
        while not isinstance(chain[-1], cst.Module):
            chain.append(self._parent(chain[-1]))
        return chain

    def _place(self, node: cst.CSTNode) -> str:
        return f"{self.module.path}:{self.get_metadata(metadata.PositionProvider, node).start.line}"


def _called(call: cst.Call) -> str:
    return (get_full_name_for_node(call.func) or "").rpartition(".")[2]
