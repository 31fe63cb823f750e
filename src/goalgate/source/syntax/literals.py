"""Finds string literals on given lines, and tells what each one is given to."""

import ast
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from goalgate.core.names import words
from goalgate.source.architecture.roles import collaborators_offering
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import methods
from goalgate.source.semantics.inference import Scope, bind_arguments, scopes_of
from goalgate.source.semantics.symbols import Class, Function, Symbol
from goalgate.source.syntax.nodes import (
    FunctionNode,
    assigned,
    dotted,
    last_name,
    parameters_of,
    string_of,
    unpacked,
    walk,
)

# CONFIGURED is the fallback for a setting or a command-line option; DEFAULT is any other.
PASSED, ASSIGNED, DEFAULT, CONFIGURED, RETURNED = "passed", "assigned", "default", "configured", "returned"

_LOOKUPS = ("get", "pop", "setdefault", "getattr")
_SETTINGS = ("getenv", "environ", "env", "settings", "setting", "config", "conf", "cfg")
_DECLARATIONS = ("Field", "field", "Option", "Argument", "Query", "Body", "Form", "ib", "attrib")


class Literal(NamedTuple):
    node: ast.Constant | ast.JoinedStr
    # Of an f-string, the part before the first field.
    text: str
    # From the module down to the literal's parent.
    above: tuple[ast.AST, ...]


class Use(NamedTuple):
    how: str
    # The parameter, variable or key that receives the value; empty where that cannot be told.
    receiver: str
    call: ast.Call | None = None


def literals_on(module: Module, lines: Sequence[int]) -> Iterator[Literal]:
    """The strings that start on these sorted lines. Statements that span none of them are not entered."""
    waiting: list[tuple[ast.AST, tuple[ast.AST, ...]]] = [(module.tree, ())]
    while waiting:
        node, above = waiting.pop()
        if isinstance(node, ast.stmt | ast.expr):
            start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            index = bisect_left(lines, start)
            if index == len(lines) or lines[index] > (node.end_lineno or start):
                continue
        if isinstance(node, ast.Constant | ast.JoinedStr):
            parts = node.values if isinstance(node, ast.JoinedStr) else [node]
            if text := string_of(next(iter(parts), None)):
                yield Literal(node, text, above)
            waiting += [(part, (*above, node)) for part in parts if isinstance(part, ast.FormattedValue)]
        else:
            waiting += [(child, (*above, node)) for child in ast.iter_child_nodes(node)]


def _reads_settings(call: ast.Call) -> bool:
    """A class such as `AgentConfig` is given its values; it looks none up."""
    names = [last_name(part) for part in walk(call.func)]
    return not last_name(call)[:1].isupper() and any(word in _SETTINGS for name in names for word in words(name))


def _implied(call: ast.Call, scope: Scope) -> Function | None:
    """The method called on an untyped `self.factory`, if the classes of that name which offer it all agree."""
    owner, _, attribute = dotted(holder := getattr(call.func, "value", None)).partition(".")
    if owner != "self" or not words(attribute) or scope.types(holder):
        return None
    offered = [
        methods(found)[last_name(call)]
        for found in collaborators_offering(scope.module.project, last_name(call))
        if words(attribute)[-1] in words(found.name)
    ]
    signatures = {tuple(taken.name for taken in method.facts.parameters[: len(call.args)]) for method in offered}
    return offered[0] if len(signatures) == 1 else None


class Uses:
    """Answers for one module, whose scopes are worked out only if a callee has to be resolved."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self._scopes: dict[ast.AST, Scope] = {}

    def callee(self, call: ast.Call, above: Sequence[ast.AST]) -> Symbol:
        self._scopes = self._scopes or {scope.node: scope for scope in scopes_of(self.module)}
        scope = next(self._scopes[node] for node in reversed(above) if node in self._scopes)
        # "default" alone says nothing without its parameter, so only it is worth a search of the project.
        return scope.symbol(call.func) or (_implied(call, scope) if "default" in map(string_of, call.args) else None)

    def of(self, node: ast.AST, above: Sequence[ast.AST]) -> Use | None:
        """None where the value is only compared, listed, used as a key, or is documentation."""
        *outer, parent = above
        match parent:
            case ast.BoolOp():
                use = self.of(parent, outer)
                return use and use._replace(how=DEFAULT)
            case ast.IfExp(test=test) if node is not test:
                return self.of(parent, outer)
            case ast.BinOp(left=left, op=ast.Add()) if node is left and "://" in (string_of(node) or ""):
                return self.of(parent, outer)
            case ast.keyword(arg=name) if isinstance(call := outer[-1], ast.Call):
                return self._declared(call, outer[:-1]) if name == "default" else Use(PASSED, name or "", call)
            case ast.Call(args=arguments) if node in arguments:
                return self._positional(node, parent, outer)
            case ast.Dict(keys=keys, values=values):
                key = next((string_of(key) for key, value in zip(keys, values, strict=True) if value is node), None)
                return Use(PASSED, key) if key else None
            case ast.arguments() if isinstance(function := outer[-1], FunctionNode | ast.Lambda):
                return next(Use(DEFAULT, taken.arg) for taken, default in parameters_of(function) if default is node)
            case ast.Return():
                return Use(RETURNED, next((node.name for node in outer[::-1] if isinstance(node, FunctionNode)), ""))
        for target, value in unpacked(outer[-1]) if isinstance(parent, ast.Tuple | ast.List) else assigned(parent):
            if value is node:
                is_field = isinstance(parent, ast.AnnAssign) and isinstance(outer[-1], ast.ClassDef)
                name = string_of(target.slice) or "" if isinstance(target, ast.Subscript) else last_name(target)
                return Use(DEFAULT if is_field and not name.isupper() else ASSIGNED, name)
        return None

    def _declared(self, call: ast.Call, above: Sequence[ast.AST]) -> Use:
        """The default of a field or of a command-line option."""
        names = [text for argument in call.args if (text := string_of(argument)) and text.startswith("--")]
        use = self.of(call, above)
        how = CONFIGURED if names or last_name(call) == "Option" or _reads_settings(call) else DEFAULT
        return Use(how, names[0] if names else use.receiver if use else "")

    def _positional(self, node: ast.AST, call: ast.Call, above: Sequence[ast.AST]) -> Use | None:
        name = last_name(call)
        callee = self.callee(call, above)
        key = string_of(call.args[-2]) or "" if len(call.args) > 1 and node is call.args[-1] else ""
        # `settings.get("llm.model", "gpt-4o")` asks the configuration first.
        if key and _reads_settings(call):
            return Use(CONFIGURED, key)
        if isinstance(callee, Class | Function):
            bound = bind_arguments(callee, call.args, ())
            receiver = next((taken.name for taken, _, given in bound if given is node), "")
            return Use(CONFIGURED, key) if key and receiver in ("default", "fallback") else Use(PASSED, receiver, call)
        if name in _DECLARATIONS:
            return self._declared(call, above)
        if name in _LOOKUPS and node is call.args[-1] and len(call.args) > 1:
            return Use(DEFAULT, key)
        return Use(PASSED, "", call)
