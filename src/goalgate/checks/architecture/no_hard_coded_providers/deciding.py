"""Follows a literal through the variables of its module, to see whether it decides what a call uses."""

import ast
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

from goalgate.checks.architecture.no_hard_coded_providers.literals import Named
from goalgate.core.names import words
from goalgate.source.architecture import providers
from goalgate.source.architecture.class_queries import has_behaviour, last_word
from goalgate.source.architecture.effects import effect_of, effect_of_class
from goalgate.source.architecture.io_packages import io_kind
from goalgate.source.architecture.providers import MODEL, PROVIDER, URL
from goalgate.source.architecture.roles import is_data
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Class, External, Function, Symbol
from goalgate.source.syntax.literals import ASSIGNED, PASSED, Use, Uses
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, last_name, string_of, unpacked, walk

_MAX_DEPTH = 4
_MAX_CALLS_TO_A_MODEL = 2
_MODELS_OF_A_CATALOGUE = 3
_OF_A_REQUEST = frozenset(("messages", "prompt", "input", "inputs", "contents", "texts", "max_tokens", "temperature"))
_OF_A_RESPONSE = frozenset(("choices", "usage", "object", "created", "tokens", "cost", "latency", "response", "status"))
_SENT_AS = ("json", "data", "body", "payload", "content", "update", "")
_ADDRESSES = ("url", "uri", "base", "endpoint", "host")
_ENDPOINTS = ("completions", "embeddings", "messages", "responses")
# Records whose fields say what a later call is to use.
_ORDERS = ("request", "config", "configuration", "params", "parameters", "options", "settings", "command")
_RECORDS = ("response", "result", "info", "metadata", "usage", "record")
# What only writes a model's name down, or looks something up about it.
_ABOUT_A_MODEL = frozenset(
    (
        *("log", "logger", "info", "debug", "warning", "error", "record", "track", "metric", "labels", "span", "trace"),
        *("count", "cost", "price", "estimate", "token", "tokens", "tokenizer", "encoding", "register", "filter"),
        *("supports", "validate", "is", "has", "option", "argument", "textbox", "input", "dropdown"),
    )
)


class Weight(IntEnum):
    NOTHING = 0
    # A fallback, or a value that is used somewhere out of sight.
    MAY_DECIDE = 1
    DECIDES = 2


class Deciding:
    def __init__(self, uses: Uses) -> None:
        self._uses, self._module = uses, uses.module

    def weight_of(self, named: Named, use: Use, above: Sequence[ast.AST], depth: int = 0) -> Weight:
        """`above` leads from the module down to the parent of the value that is so used."""
        if _is_an_example(above):
            return Weight.NOTHING
        holder = next(node for node in reversed(above) if not isinstance(node, ast.IfExp | ast.BinOp))
        if use.how == PASSED and use.call:
            return self._of_call(named, use, use.call, above)
        if use.how == PASSED and isinstance(holder, ast.Dict):
            return self._of_entry(named, holder)
        if use.how != ASSIGNED or depth > _MAX_DEPTH:
            return Weight.MAY_DECIDE
        statement = next(node for node in reversed(above) if isinstance(node, ast.stmt))
        targets = [target for target, _ in unpacked(statement) or assigned(statement)]
        for target in targets:
            if isinstance(target, ast.Subscript):
                is_sent = named.is_known and named.kind == MODEL and self._is_sent(target.value)
                return Weight.DECIDES if is_sent else Weight.NOTHING
            if isinstance(target, ast.Attribute) and dotted(target.value) not in ("self", "cls"):
                # It overrides what another object was configured with.
                is_override = named.is_known and last_word(last_name(target.value)) not in _RECORDS
                return Weight.DECIDES if is_override else Weight.NOTHING
            if last_name(target) == use.receiver:
                return self._of_variable(named, target, above, depth)
        return Weight.NOTHING

    def _of_call(self, named: Named, use: Use, call: ast.Call, above: Sequence[ast.AST]) -> Weight:
        callee = self._uses.callee(call, above)
        if isinstance(callee, External) and last_word(last_name(call)) in _RECORDS:
            return Weight.NOTHING
        if _calls_a_model(call, callee) or (named.is_known and _sends_a_prompt(call, callee)):
            return Weight.DECIDES
        if callee == "builtins.dict":
            return self._of_entry(named, call)
        spoken = words(last_name(call))
        if not named.is_known or any(isinstance(node, ast.Raise) for node in above) or self._is_in_catalogue(above):
            return Weight.NOTHING
        if not _ABOUT_A_MODEL.isdisjoint((*spoken[:1], *spoken[-1:])):
            return Weight.NOTHING
        if isinstance(callee, External) and not io_kind(callee, ()):
            if named.kind == URL:
                return Weight.DECIDES if not use.receiver or last_word(use.receiver) in _ADDRESSES else Weight.NOTHING
            return Weight.DECIDES if named.kind == MODEL and use.receiver.startswith("model") else Weight.NOTHING
        if _makes_a_record(call, callee):
            return Weight.DECIDES if last_word(last_name(call)) in _ORDERS else Weight.NOTHING
        if self._module.role is None and named.kind != URL and not _may_reach_a_model(callee, self._module):
            return Weight.MAY_DECIDE
        # `super().__init__(provider="openai")` says what the class is.
        return Weight.NOTHING if named.kind == PROVIDER and last_name(call) == "__init__" else Weight.DECIDES

    def _is_in_catalogue(self, above: Sequence[ast.AST]) -> bool:
        return any(self._is_catalogue(node) for node in above if isinstance(node, ast.Call))

    def _is_catalogue(self, call: ast.Call) -> bool:
        """Whether one class or function is given many models in turn."""
        alike = [
            node for node in self._module.nodes if isinstance(node, ast.Call) and dotted(node.func) == dotted(call.func)
        ]
        texts = {string_of(node) or "" for each in alike for node in walk(each)}
        return len(alike) > 1 and sum(map(providers.is_model, texts)) >= _MODELS_OF_A_CATALOGUE

    def _of_entry(self, named: Named, mapping: ast.Dict | ast.Call) -> Weight:
        if isinstance(mapping, ast.Dict):
            keys = {string_of(key) for key in mapping.keys}
        else:
            keys = {keyword.arg for keyword in mapping.keywords}
        if named.kind == URL:
            return Weight.DECIDES if self._is_sent(mapping) else Weight.NOTHING
        if named.kind != MODEL or not _OF_A_RESPONSE.isdisjoint(keys):
            return Weight.NOTHING
        is_request = not _OF_A_REQUEST.isdisjoint(keys) or (named.is_known and self._is_sent(mapping))
        return Weight.DECIDES if is_request else Weight.NOTHING

    def _is_sent(self, mapping: ast.expr) -> bool:
        """As a request's body or as `**keywords`, itself or under the name that it is given."""
        names = {dotted(mapping), *(dotted(target) for target, value in assigned(self._parents[mapping]))} - {""}
        bodies = [
            node.value for node in self._module.nodes if isinstance(node, ast.keyword) and (node.arg or "") in _SENT_AS
        ]
        return any(node is mapping or dotted(node) in names for body in bodies for node in walk(body))

    def _of_variable(self, named: Named, target: ast.expr, above: Sequence[ast.AST], depth: int) -> Weight:
        scope = self._scope_of(target, above)
        name = last_name(target)
        mentions = [
            node for node in walk(scope) if isinstance(node, ast.Name | ast.Attribute) and last_name(node) == name
        ]
        if isinstance(scope, ast.ClassDef):
            mentions = [node for node in mentions if isinstance(node, ast.Attribute) or node is target]
        if any(self._may_be_set_otherwise(node) for node in mentions) or _is_parameter(name, scope):
            return Weight.MAY_DECIDE
        reads = [node for node in mentions if isinstance(node.ctx, ast.Load)]
        if not reads:
            # Business logic that exports a model's name has chosen it for whoever reads that.
            is_fallback = not {"default", "fallback"}.isdisjoint(words(name))
            is_choice = self._module.is_inner and named.is_known and not is_fallback and not self._names_several_models
            return Weight.DECIDES if is_choice else Weight.MAY_DECIDE
        return max(self._of_read(named, read, depth) for read in reads)

    @cached_property
    def _names_several_models(self) -> bool:
        values = [value for node in self._module.nodes for _, value in assigned(node)]
        return sum(providers.is_model(string_of(value) or "") for value in values) >= _MODELS_OF_A_CATALOGUE

    def _scope_of(self, target: ast.expr, above: Sequence[ast.AST]) -> ast.AST:
        kinds = ast.ClassDef if isinstance(target, ast.Attribute) else ast.ClassDef | FunctionNode
        return next((node for node in reversed(above) if isinstance(node, kinds)), self._module.tree)

    def _may_be_set_otherwise(self, mention: ast.AST) -> bool:
        values = [value for target, value in assigned(self._parents[mention]) if target is mention]
        return any(
            not isinstance(value, ast.Constant | ast.IfExp | ast.JoinedStr) and not _is_constant(value)
            for value in values
        )

    def _of_read(self, named: Named, read: ast.AST, depth: int) -> Weight:
        above = self._above(read)
        # A URL goes on in the longer one that it begins.
        while named.kind == URL and isinstance(above[-1], ast.FormattedValue | ast.JoinedStr | ast.BinOp):
            *above, read = above
        use = self._uses.of(read, above)
        if use is None or (not use.receiver and last_name(use.call) in ("print", "str", "len", "format", "append")):
            return Weight.NOTHING
        return self.weight_of(named, use, above, depth + 1)

    def _above(self, node: ast.AST) -> list[ast.AST]:
        found = []
        while node in self._parents:
            node = self._parents[node]
            found.append(node)
        return found[::-1]

    @cached_property
    def _parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in self._module.nodes for child in ast.iter_child_nodes(node)}


def _is_constant(value: ast.expr) -> bool:
    return bool(dotted(value)) and last_name(value).isupper() and "." not in dotted(value)


def _is_parameter(name: str, scope: ast.AST) -> bool:
    return isinstance(scope, FunctionNode) and any(getattr(node, "arg", "") == name for node in walk(scope.args))


def _calls_a_model(call: ast.Call, callee: Symbol) -> bool:
    """It is an LLM library's, or is such as `client.chat.completions.create`, whatever the client's type."""
    if isinstance(callee, External) and io_kind(callee, ()) == "LLM":
        return _ABOUT_A_MODEL.isdisjoint(words(last_name(call)))
    holder = getattr(call.func, "value", None)
    return last_name(holder) in _ENDPOINTS and last_name(call) in ("create", "acreate", "stream", "parse")


def _may_reach_a_model(callee: Symbol, caller: Module) -> bool:
    """Where a project has no layers, its own functions mostly look models up or count for them. One must use it."""
    if caller.project.layout.has_roles or not isinstance(callee, Class | Function):
        return True
    effect = effect_of_class(callee) if isinstance(callee, Class) else effect_of(callee)
    return effect is not None and effect.kind == "LLM" and len(effect.through) <= _MAX_CALLS_TO_A_MODEL


def _sends_a_prompt(call: ast.Call, callee: Symbol) -> bool:
    """A method of a client's `models`, whatever it is named for."""
    keywords = {keyword.arg for keyword in call.keywords}
    is_of_a_client = callee is None and last_name(getattr(call.func, "value", None)) in ("models", *_ENDPOINTS)
    return is_of_a_client and not keywords.isdisjoint(_OF_A_REQUEST)


def _is_an_example(above: Sequence[ast.AST]) -> bool:
    """One that the docs of an API show."""
    for parent, child in pairwise(above):
        keys = (
            [key for key, value in zip(parent.keys, parent.values, strict=True) if value is child]
            if isinstance(parent, ast.Dict)
            else []
        )
        names = [*map(string_of, keys), getattr(child, "arg", None)]
        if any(name and last_word(name) in ("example", "examples") for name in names):
            return True
    return False


def _makes_a_record(call: ast.Call, callee: Symbol) -> bool:
    if isinstance(callee, Class):
        return is_data(callee) or not has_behaviour(callee)
    return callee is None and last_word(last_name(call)) in _RECORDS
