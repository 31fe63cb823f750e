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
# `object` is `patch.object`.
_ATTRIBUTE_LOOKUPS = ("getattr", "setattr", "hasattr", "delattr", "object")
_TAKING_TYPES = ("cast", "TypeVar", "ForwardRef", "NewType", "assert_type")
_COMPARISON = m.Comparison() | m.Call(m.Attribute(attr=m.Name("assertEqual")))
_NAME_ATTRIBUTE = m.Attribute(attr=m.Name("__name__") | m.Name("__qualname__"))
_GLOBALS_LOOKUP = m.Subscript(m.Call(m.Name("globals")))
_ALL_OR_TYPE_ALIAS = m.Name("__all__") | m.Name("TypeAlias")


def renamed_path(module: Module, path: str, names: Mapping[Class, str], absolute: bool = True) -> str:
    """A dotted name, with each part that means a renamed class replaced."""
    lookup = resolve_qualified if absolute else resolve

    def renamed_part(part: re.Match[str]) -> str:
        prefix = path[: part.end()].replace(":", ".")
        for old, new in names.items():
            if part[0] == old.name and lookup(module, prefix) == old:
                return new
        return part[0]

    return re.sub(r"[^.:]+", renamed_part, path)


class Renamer(cst.CSTTransformer):
    """`shared` are the names that other classes have too, so that a bare mention of one proves nothing."""

    METADATA_DEPENDENCIES = (metadata.ParentNodeProvider, metadata.ScopeProvider, metadata.PositionProvider)

    def __init__(self, module: Module, names: Mapping[Class, str], shared: Collection[str]) -> None:
        self.module = module
        self.names = names
        self.shared = shared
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
            found = self._resolve(parent)
            if found is None and node.value not in self.shared:
                raise Declined(f"it is ambiguous: `{node.value}` at {self._place(node)} may or may not be the factory")
            return found
        return self._meaning_of_variable(node) if self._is_variable(node) else None

    def _meaning_of_variable(self, node: cst.Name) -> Symbol:
        scope = self.get_metadata(metadata.ScopeProvider, node, None)
        assignments = scope[node.value] if scope else ()
        meanings = [self._assigned(assignment, node.value) for assignment in assignments]
        are_renamed = [meaning in self.names for meaning in meanings]
        if any(are_renamed) and not all(are_renamed):
            raise Declined(f"it is ambiguous: `{node.value}` is bound in more than one way at {self._place(node)}")
        return meanings[0] if meanings else resolve(self.module, node.value)

    def _assigned(self, assignment: metadata.BaseAssignment, name: str) -> Symbol:
        node = getattr(assignment, "node", None)
        if isinstance(node, cst.ImportFrom) and not isinstance(node.names, cst.ImportStar):
            alias = next(alias for alias in node.names if name == (alias.evaluated_alias or alias.evaluated_name))
            return self._imported(node, alias.evaluated_name)
        return resolve(self.module, name) if isinstance(assignment.scope, metadata.GlobalScope) else None

    def _imported(self, statement: cst.CSTNode, name: str) -> Symbol:
        if not isinstance(statement, cst.ImportFrom):
            return None
        source = source_of(statement).lstrip(".")
        imported = Import(len(statement.relative), source, name, alias="", context=(), position=(0, 0, 0))
        return resolve_import(self.module, imported)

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
        new = self._renamed_text(node, text)
        if new == text and self._in_prose(text) != text:
            self.notes.append(f"{self._place(node)} has a string that still says the old name")
        return node.value.replace(text, new)

    def _renamed_text(self, node: cst.CSTNode, text: str) -> str:
        ancestors = self._ancestors(node)
        is_docstring = isinstance(ancestors[0], cst.Expr)
        if is_docstring:
            return self._in_prose(text)
        if re.fullmatch(DOTTED_PATH, text):
            path = renamed_path(self.module, text, self.names)
            if path != text:
                return path
        compared = self._compared_with(ancestors)
        if any(symbol in self.names for symbol in compared):
            return self.by_name.get(text, text)
        if compared or re.fullmatch(rf"[.:]{_DOTTED_NAME}", text):
            # The name of an object's class, or the end of a path whose start is computed.
            return self._in_prose(text)
        if self._is_code(ancestors):
            return self._in_code(text)
        return self._as_attribute(node, ancestors, text)

    def _as_attribute(self, node: cst.CSTNode, ancestors: list[cst.CSTNode], text: str) -> str:
        """`patch.object(module, "Name")`, `getattr(module, "Name")` and `globals()["Name"]`."""
        if text not in self.by_name:
            return text
        if target := _looked_up_on(ancestors):
            found = descend(self._resolve(target), text)
            if found is None and text in self.shared:
                raise Declined(f"it is ambiguous: `{text}` is looked up by name at {self._place(node)}")
            return self.by_name[text] if found is None or found in self.names else text
        is_global = any(m.matches(outer, _GLOBALS_LOOKUP) for outer in ancestors[:3])
        return self._in_prose(text) if is_global else text

    def _is_code(self, ancestors: list[cst.CSTNode]) -> bool:
        """Whether a string is a type, or an entry of `__all__`."""
        subscript = next((outer for outer in ancestors if isinstance(outer, cst.Subscript)), None)
        if subscript:
            if (get_full_name_for_node(subscript.value) or "").endswith("Literal"):
                return False
            if str(self._resolve(subscript.value)).startswith(("typing", "builtins.", "collections.")):
                return True
        if any(isinstance(outer, cst.Annotation) for outer in ancestors):
            return True
        if isinstance(ancestors[1], cst.Call) and _called(ancestors[1]) in _TAKING_TYPES:
            return True
        return _is_in_all_or_type_alias(ancestors)

    def _compared_with(self, ancestors: list[cst.CSTNode]) -> list[Symbol]:
        """The things whose `__name__` a string is compared with."""
        symbols = []
        for outer in ancestors[:2]:
            if m.matches(outer, _COMPARISON):
                for attribute in m.findall(outer, _NAME_ATTRIBUTE):
                    symbols.append(self._resolve(cst.ensure_type(attribute, cst.Attribute).value))
        return symbols

    def _in_code(self, text: str) -> str:
        return re.sub(_DOTTED_NAME, lambda name: renamed_path(self.module, name[0], self.names, absolute=False), text)

    def _in_prose(self, text: str) -> str:
        certain = {
            old: new
            for old, new in self.by_name.items()
            if old not in self.shared or resolve(self.module, old) in self.names
        }
        return re.sub(r"\w+", lambda word: certain.get(word[0], word[0]), text)

    def _resolve(self, node: cst.CSTNode) -> Symbol:
        return resolve(self.module, get_full_name_for_node(node) or "")

    def _parent(self, node: cst.CSTNode) -> cst.CSTNode:
        return self.get_metadata(metadata.ParentNodeProvider, node)

    def _ancestors(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        """From the parent outward."""
        chain = [self._parent(node)]
        while not isinstance(chain[-1], cst.Module):
            chain.append(self._parent(chain[-1]))
        return chain

    def _place(self, node: cst.CSTNode) -> str:
        return f"{self.module.path}:{self.get_metadata(metadata.PositionProvider, node).start.line}"


def _looked_up_on(ancestors: list[cst.CSTNode]) -> cst.BaseExpression | None:
    """The first argument of a call such as `getattr`, if the string is its second."""
    argument, call, *_ = ancestors
    if isinstance(call, cst.Call) and _called(call) in _ATTRIBUTE_LOOKUPS:
        match call.args:
            case [target, name, *_] if name is argument:
                return target.value
    return None


def _is_in_all_or_type_alias(ancestors: list[cst.CSTNode]) -> bool:
    statement = next(outer for outer in ancestors if isinstance(outer, cst.BaseSmallStatement | cst.BaseStatement))
    return isinstance(statement, cst.BaseSmallStatement) and bool(m.findall(statement, _ALL_OR_TYPE_ALIAS))


def _called(call: cst.Call) -> str:
    return (get_full_name_for_node(call.func) or "").rpartition(".")[2]
