"""Finds string literals on given lines, and tells what each one is given to."""

import ast
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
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

# How a value is used.
PASSED = "passed"
ASSIGNED = "assigned"
RETURNED = "returned"
# As the fallback for a setting or a command-line option.
CONFIGURED = "configured"
# As any other fallback.
DEFAULT = "default"

# Functions whose last argument is the fallback for a missing key.
_LOOKUPS = ("get", "pop", "setdefault", "getattr")
_SETTINGS_WORDS = frozenset(("getenv", "environ", "env", "settings", "setting", "config", "conf", "cfg"))
# Calls that declare a field or a command-line option, with its default.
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
        children: Iterable[ast.AST] = ()
        if isinstance(node, ast.Constant):
            if text := string_of(node):
                yield Literal(node, text, above)
        elif isinstance(node, ast.JoinedStr):
            if node.values and (text := string_of(node.values[0])):
                yield Literal(node, text, above)
            children = [part for part in node.values if isinstance(part, ast.FormattedValue)]
        else:
            children = ast.iter_child_nodes(node)
        waiting += [(child, (*above, node)) for child in children]


def _reads_settings(call: ast.Call) -> bool:
    # A class such as `AgentConfig` is given its values; it looks none up.
    if last_name(call)[:1].isupper():
        return False
    names = [last_name(part) for part in walk(call.func)]
    return any(_SETTINGS_WORDS.intersection(words(name)) for name in names)


def _guess_method(call: ast.Call, scope: Scope) -> Function | None:
    """The method called on an untyped `self.factory`, if the classes of that name which offer it all agree."""
    receiver = getattr(call.func, "value", None)
    owner, _, attribute = dotted(receiver).partition(".")
    if owner != "self" or not words(attribute) or scope.types(receiver):
        return None
    name = last_name(call)
    noun = words(attribute)[-1]
    classes = collaborators_offering(scope.module.project, name)
    candidates = [methods(found)[name] for found in classes if noun in words(found.name)]
    signatures = set()
    for method in candidates:
        filled = method.facts.parameters[: len(call.args)]
        signatures.add(tuple(parameter.name for parameter in filled))
    return candidates[0] if len(signatures) == 1 else None


class Uses:
    """Answers for one module, whose scopes are worked out only if a callee has to be resolved."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self._scopes: dict[ast.AST, Scope] = {}

    def callee(self, call: ast.Call, above: Sequence[ast.AST]) -> Symbol:
        if not self._scopes:
            self._scopes = {scope.node: scope for scope in scopes_of(self.module)}
        scope = next(self._scopes[node] for node in reversed(above) if node in self._scopes)
        if symbol := scope.symbol(call.func):
            return symbol
        # "default" alone says nothing without its parameter, so only it is worth a search of the project.
        if "default" in map(string_of, call.args):
            return _guess_method(call, scope)
        return None

    def of(self, node: ast.AST, above: Sequence[ast.AST]) -> Use | None:
        """None where the value is only compared, listed, used as a key, or is documentation."""
        *outer, parent = above
        if _passes_value_on(parent, node):
            return self.of(parent, outer)
        match parent:
            case ast.BoolOp():
                use = self.of(parent, outer)
                return use._replace(how=DEFAULT) if use else None
            case ast.keyword():
                return self._as_keyword(parent, outer)
            case ast.Call(args=arguments) if node in arguments:
                return self._as_positional(node, parent, outer)
            case ast.Dict():
                return _as_dict_value(node, parent)
            case ast.arguments():
                return _as_parameter_default(node, outer[-1])
            case ast.Return():
                return Use(RETURNED, _enclosing_function_name(outer))
        return _as_assigned_value(node, parent, outer)

    def _as_keyword(self, keyword: ast.keyword, above: Sequence[ast.AST]) -> Use | None:
        *outer, call = above
        if not isinstance(call, ast.Call):
            return None
        if keyword.arg == "default":
            return self._as_declared_default(call, outer)
        return Use(PASSED, keyword.arg or "", call)

    def _as_declared_default(self, call: ast.Call, above: Sequence[ast.AST]) -> Use:
        """The default of a field or of a command-line option."""
        for argument in call.args:
            text = string_of(argument)
            if text and text.startswith("--"):
                return Use(CONFIGURED, text)
        how = CONFIGURED if last_name(call) == "Option" or _reads_settings(call) else DEFAULT
        use = self.of(call, above)
        return Use(how, use.receiver if use else "")

    def _as_positional(self, node: ast.AST, call: ast.Call, above: Sequence[ast.AST]) -> Use | None:
        callee = self.callee(call, above)
        may_be_fallback = len(call.args) > 1 and node is call.args[-1]
        key = ""
        if may_be_fallback:
            key = string_of(call.args[-2]) or ""
        # `settings.get("llm.model", "gpt-4o")` asks the configuration first.
        if key and _reads_settings(call):
            return Use(CONFIGURED, key)
        if isinstance(callee, Class | Function):
            receiver = _receiving_parameter(node, call, callee)
            if key and receiver in ("default", "fallback"):
                return Use(CONFIGURED, key)
            return Use(PASSED, receiver, call)
        if last_name(call) in _DECLARATIONS:
            return self._as_declared_default(call, above)
        if last_name(call) in _LOOKUPS and may_be_fallback:
            return Use(DEFAULT, key)
        return Use(PASSED, "", call)


def _passes_value_on(parent: ast.AST, node: ast.AST) -> bool:
    """Whether the node is a branch of `a if c else b`, or the start of a URL in `"https://host" + path`."""
    match parent:
        case ast.IfExp(test=test):
            return node is not test
        case ast.BinOp(left=left, op=ast.Add()):
            return node is left and "://" in (string_of(node) or "")
    return False


def _receiving_parameter(argument: ast.AST, call: ast.Call, callee: Class | Function) -> str:
    for parameter, _, given in bind_arguments(callee, call.args, ()):
        if given is argument:
            return parameter.name
    return ""


def _enclosing_function_name(above: Sequence[ast.AST]) -> str:
    return next((node.name for node in reversed(above) if isinstance(node, FunctionNode)), "")


def _as_dict_value(node: ast.AST, mapping: ast.Dict) -> Use | None:
    for key, value in zip(mapping.keys, mapping.values, strict=True):
        if value is node and (name := string_of(key)):
            return Use(PASSED, name)
    return None


def _as_parameter_default(node: ast.AST, function: ast.AST) -> Use | None:
    if isinstance(function, FunctionNode | ast.Lambda):
        for parameter, default in parameters_of(function):
            if default is node:
                return Use(DEFAULT, parameter.arg)
    return None


def _as_assigned_value(node: ast.AST, parent: ast.AST, outer: Sequence[ast.AST]) -> Use | None:
    pairs = unpacked(outer[-1]) if isinstance(parent, ast.Tuple | ast.List) else assigned(parent)
    target = next((target for target, value in pairs if value is node), None)
    if target is None:
        return None
    name = last_name(target)
    if isinstance(target, ast.Subscript):
        name = string_of(target.slice) or ""
    is_field = isinstance(parent, ast.AnnAssign) and isinstance(outer[-1], ast.ClassDef) and not name.isupper()
    return Use(DEFAULT if is_field else ASSIGNED, name)
