"""A module's definitions in a form that leaves out all that is not behaviour, and keeps names apart from shape."""

import ast
from collections.abc import Iterable
from functools import cached_property

from goalgate.change.diff.non_behavioural import is_generic, is_inert, is_type_or_alias, is_typing, real_decorators
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Defined, External, resolve, resolve_import
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, last_name, walk

MODULE_CODE = "<module>"
# The kinds of name: a definition's key; an attribute or keyword; where one is declared; a dotted string.
REFERENCE, WORD, PARAMETER, FIELD, TEXT = "reference", "word", "parameter", "field", "text"

_IGNORED_FIELDS = ("ctx", "annotation", "returns", "type_comment", "type_params", "kind")


class Unit:
    """A function, a class without its methods, a variable, or the rest of a module's code."""

    def __init__(self, module: Module, name: str, nodes: list[ast.stmt], owner: "Unit | None" = None) -> None:
        self.module, self.name, self.nodes, self.owner = module, name, nodes, owner
        self.key, self.leaf, self.node = f"{module.path}:{name}", name.rpartition(".")[2], nodes[0]
        self.names: list[tuple[str, str]] = []
        self.members: list[Unit] = []
        self._parts: list[str] = []
        self._locals: dict[str, int] = {}
        self._rivals = _rivals_in(module)
        for node in nodes:
            self._add_definition(node)
        self.shape = tuple(self._parts)

    @cached_property
    def family(self) -> list["Unit"]:
        return [self, *(unit for member in self.members for unit in member.family)]

    def _add_definition(self, node: ast.stmt) -> None:
        if isinstance(node, ast.ClassDef):
            self._add(
                [
                    "class",
                    real_decorators(self.module, node),
                    [b for b in node.bases if not is_generic(b)],
                    node.keywords,
                ]
            )
            self.members = _group(
                self.module, [s for s in node.body if isinstance(s, FunctionNode | ast.ClassDef)], self
            )
            for statement in node.body:
                if isinstance(statement, ast.AnnAssign) and not statement.value:
                    # In a data class or a model, a bare annotation is a field.
                    self._add_field(statement.target, None) if node.bases or node.decorator_list else None
                elif pairs := assigned(statement):
                    self._add_field(*pairs[0])
                elif not isinstance(statement, FunctionNode | ast.ClassDef) and not is_inert(statement):
                    self._add(statement)
        elif isinstance(node, FunctionNode):
            self._locals = _locals_of(node)
            self._add([type(node).__name__, real_decorators(self.module, node), node.args, node.body])
        elif self.name == MODULE_CODE:
            self._add(node)
        else:
            self._locals = _locals_of(value := assigned(node)[0][1])
            self._add(["variable", value])

    def _add_field(self, target: ast.expr, value: ast.expr | None) -> None:
        self._name(FIELD, ast.unparse(target))
        self._add(value)

    def _name(self, kind: str, name: str) -> None:
        self._parts.append(kind)
        self.names.append((kind, name))

    def _add(self, start: object) -> None:
        waiting = [start]
        while waiting:
            waiting += self._expand(waiting.pop())[::-1]

    def _expand(self, node: object) -> list[object]:
        """Records a node, and returns what lies below it."""
        match node:
            case list():
                kept = [item for item in node if not (isinstance(item, ast.stmt) and is_inert(item))]
                return [f"[{len(kept)}", *kept]
            case ast.Name() | ast.Attribute() if self._add_name(node):
                return []
            case ast.Attribute(value=holder, attr=attribute):
                is_declared = isinstance(node.ctx, ast.Store) and dotted(holder) in ("self", "cls")
                self._name(FIELD if is_declared else WORD, attribute)
                return [holder]
            case ast.arg(arg=name):
                self._name(PARAMETER, name)
                return []
            case ast.keyword(arg=str(name), value=value):
                self._name(WORD, name)
                return [value]
            case ast.AnnAssign(target=target, value=value):
                return ["Assign", [target], value]
            case ast.Call(func=callee, args=[_, value]) if is_typing(self.module, callee, ("cast",)):
                return [value]
            case ast.Constant(value=str(text)) if all(part.isidentifier() for part in text.split(".")):
                self._name(TEXT, text)
                return []
            case ast.Constant(value=constant):
                return [repr(constant)]
            case ast.AST():
                fields = [(field, getattr(node, field, None)) for field in node._fields if field not in _IGNORED_FIELDS]
                kept = [self._locals.get(value, value) if field == "name" else value for field, value in fields]  # type: ignore[arg-type]
                return [type(node).__name__, *kept]
        self._parts.append(str(node))
        return []

    def _add_name(self, node: ast.Name | ast.Attribute) -> bool:
        """Records a name as what it really is. An attribute of something else is left to the caller."""
        name = dotted(node)
        first = name.partition(".")[0]
        symbol = resolve(self.module, name) if name and first not in self._locals else None
        for rival in self._rivals.get(first, ()) if symbol else ():
            self._name(REFERENCE, rival)
        if isinstance(symbol, External):
            self._parts.append(symbol.replace("collections.abc.", "typing."))
        elif isinstance(symbol, Defined):
            self._name(REFERENCE, symbol.key)
        elif isinstance(node, ast.Attribute):
            return False
        elif name in self._locals:
            self._parts.append(f"local {self._locals[name]}")
        elif isinstance(symbol, Module):
            self._name(TEXT, symbol.name)
        else:
            self._name(WORD, name)
        return True


def _rivals_in(module: Module) -> dict[str, list[str]]:
    """What else each name is imported as: a later or a local import can shadow the one that `resolve` follows."""

    def find() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for known in module.imports:
            if known.name and "type_checking" not in known.context:
                name, meant = known.alias or known.name, resolve_import(module, known)
                if isinstance(meant, Defined | External) and meant != resolve(module, name):
                    found.setdefault(name, []).append(meant.key if isinstance(meant, Defined) else meant)
        return found

    return module.project.tracker.memoised(f"@rivals {module.path}", find)


def units_of(module: Module) -> list[Unit]:
    return _group(module, module.tree.body, None)


def _group(module: Module, body: Iterable[ast.stmt], owner: Unit | None) -> list[Unit]:
    grouped: dict[str, list[ast.stmt]] = {}
    for statement in body:
        targets = [target for target, _ in assigned(statement)]
        if isinstance(statement, FunctionNode | ast.ClassDef):
            if not any(last_name(decorator) == "overload" for decorator in statement.decorator_list):
                grouped.setdefault(statement.name, []).append(statement)
        elif len(targets) == 1 and isinstance(targets[0], ast.Name):
            if not is_type_or_alias(module, targets[0].id, statement):
                grouped.setdefault(targets[0].id, []).append(statement)
        elif not is_inert(statement):
            grouped.setdefault(MODULE_CODE, []).append(statement)
    return [Unit(module, f"{owner.name}.{name}" if owner else name, nodes, owner) for name, nodes in grouped.items()]


def _locals_of(function: ast.AST) -> dict[str, int]:
    """Numbers the local names in the order in which they are bound, so that renaming one changes nothing."""
    bound: list[tuple[int, int, str]] = []
    shared: set[str] = set()
    for node in walk(function):
        if isinstance(node, ast.arg):
            bound.append((node.lineno, node.col_offset, node.arg))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.append((node.lineno, node.col_offset, node.id))
        elif isinstance(node, FunctionNode | ast.ClassDef | ast.ExceptHandler) and node is not function and node.name:
            bound.append((node.lineno, node.col_offset, node.name))
        elif isinstance(node, ast.Global):
            shared.update(node.names)
    names = dict.fromkeys(name for *_, name in sorted(bound) if name not in shared)
    return {name: index for index, name in enumerate(names)}
