"""Separates a definition's shape from the names in it, so that a rename can be told from a change of behaviour."""

import ast
from enum import StrEnum
from typing import NamedTuple

from goalgate.change.diff.non_behavioural import is_from_typing, is_generic, is_non_behavioural, runtime_decorators
from goalgate.change.diff.normal_form import fields_that_matter
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Defined, External, resolve, resolve_import
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, walk


class NameKind(StrEnum):
    # The key of a definition in the project.
    REFERENCE = "reference"
    # An attribute, a keyword argument, or a name that cannot be resolved.
    WORD = "word"
    # These two are where a word is declared.
    PARAMETER = "parameter"
    FIELD = "field"
    # A module's name, or a string that could be a dotted name.
    TEXT = "text"


class Name(NamedTuple):
    kind: NameKind
    text: str


class ShapeRecorder:
    """Flattens code into `shape`, where each name leaves only its kind, and `names`, in the same order."""

    def __init__(self, module: Module) -> None:
        self.shape: list[str] = []
        self.names: list[Name] = []
        self._module = module
        self._locals: dict[str, int] = {}
        self._shadowing = _shadowing_imports(module)

    def add_class(self, node: ast.ClassDef) -> None:
        """Leaves out its methods and inner classes."""
        bases = [base for base in node.bases if not is_generic(base)]
        self.add(["class", runtime_decorators(self._module, node), bases, node.keywords])
        for statement in node.body:
            if isinstance(statement, ast.AnnAssign) and not statement.value:
                # In a data class or a model, a bare annotation is a field.
                if node.bases or node.decorator_list:
                    self._add_field(statement.target, None)
            elif assignments := assigned(statement):
                target, value = assignments[0]
                self._add_field(target, value)
            elif not isinstance(statement, FunctionNode | ast.ClassDef) and not is_non_behavioural(statement):
                self.add(statement)

    def add_function(self, node: FunctionNode) -> None:
        self._locals = _numbered_locals(node)
        self.add([type(node).__name__, runtime_decorators(self._module, node), node.args, node.body])

    def add_variable(self, assignment: ast.stmt) -> None:
        _, value = assigned(assignment)[0]
        self._locals = _numbered_locals(value)
        self.add(["variable", value])

    def add(self, code: object) -> None:
        waiting = [code]
        while waiting:
            waiting += reversed(self._record(waiting.pop()))

    def _add_field(self, target: ast.expr, value: ast.expr | None) -> None:
        self._add_name(NameKind.FIELD, ast.unparse(target))
        self.add(value)

    def _add_name(self, kind: NameKind, text: str) -> None:
        self.shape.append(kind)
        self.names.append(Name(kind, text))

    def _record(self, item: object) -> list[object]:
        """Records a node, a list or a plain value, and returns what lies below it."""
        if isinstance(item, ast.AST):
            return self._record_node(item)
        if isinstance(item, list):
            kept = [each for each in item if not (isinstance(each, ast.stmt) and is_non_behavioural(each))]
            return [f"[{len(kept)}", *kept]
        self.shape.append(str(item))
        return []

    def _record_node(self, node: ast.AST) -> list[object]:
        match node:
            case ast.Name() | ast.Attribute():
                return self._record_reference(node)
            case ast.arg(arg=name):
                self._add_name(NameKind.PARAMETER, name)
                return []
            case ast.keyword(arg=str(name), value=value):
                self._add_name(NameKind.WORD, name)
                return [value]
            case ast.AnnAssign(target=target, value=value):
                return ["Assign", [target], value]
            case ast.Call(func=callee, args=[_, value]) if is_from_typing(self._module, callee, ("cast",)):
                return [value]
            case ast.Constant(value=str(text)) if all(part.isidentifier() for part in text.split(".")):
                self._add_name(NameKind.TEXT, text)
                return []
            case ast.Constant(value=constant):
                return [repr(constant)]
        below: list[object] = [type(node).__name__]
        for field, content in fields_that_matter(node, without="type_params"):
            if field == "name" and isinstance(content, str):
                below.append(self._locals.get(content, content))
            else:
                below.append(content)
        return below

    def _record_reference(self, node: ast.Name | ast.Attribute) -> list[object]:
        """Records a name as what it refers to, however it was imported."""
        name = dotted(node)
        first_part = name.partition(".")[0]
        symbol = resolve(self._module, name) if name and first_part not in self._locals else None
        if symbol:
            for other_meaning in self._shadowing.get(first_part, ()):
                self._add_name(NameKind.REFERENCE, other_meaning)
        if isinstance(symbol, External):
            self.shape.append(symbol.replace("collections.abc.", "typing."))
        elif isinstance(symbol, Defined):
            self._add_name(NameKind.REFERENCE, symbol.key)
        elif isinstance(node, ast.Attribute):
            is_declared = isinstance(node.ctx, ast.Store) and dotted(node.value) in ("self", "cls")
            self._add_name(NameKind.FIELD if is_declared else NameKind.WORD, node.attr)
            return [node.value]
        elif name in self._locals:
            self.shape.append(f"local {self._locals[name]}")
        elif isinstance(symbol, Module):
            self._add_name(NameKind.TEXT, symbol.name)
        else:
            self._add_name(NameKind.WORD, name)
        return []


def _shadowing_imports(module: Module) -> dict[str, list[str]]:
    """What else each name is imported as: a later or a local import can shadow the one that `resolve` follows."""

    def find() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for known in module.imports:
            if not known.name or "type_checking" in known.context:
                continue
            name = known.alias or known.name
            imported = resolve_import(module, known)
            if isinstance(imported, Defined | External) and imported != resolve(module, name):
                found.setdefault(name, []).append(imported.key if isinstance(imported, Defined) else imported)
        return found

    return module.project.tracker.memoised(f"@shadowing imports {module.path}", find)


def _numbered_locals(scope: ast.AST) -> dict[str, int]:
    """Numbers the local names in the order in which they are bound, so that renaming one changes nothing."""
    bindings: list[tuple[int, int, str]] = []
    global_names: set[str] = set()
    for node in walk(scope):
        if isinstance(node, ast.arg):
            bindings.append((node.lineno, node.col_offset, node.arg))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bindings.append((node.lineno, node.col_offset, node.id))
        elif isinstance(node, FunctionNode | ast.ClassDef | ast.ExceptHandler) and node is not scope and node.name:
            bindings.append((node.lineno, node.col_offset, node.name))
        elif isinstance(node, ast.Global):
            global_names.update(node.names)
    names = dict.fromkeys(name for _, _, name in sorted(bindings) if name not in global_names)
    return {name: index for index, name in enumerate(names)}
