"""Tells the project's own logic from code that only calls a library or wires objects together."""

import ast
import collections
import datetime
import decimal
import re

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.logic.parts import logic_in
from goalgate.source.architecture.computing import is_computing
from goalgate.source.architecture.roles import is_wiring
from goalgate.source.architecture.scripts import is_side_script
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import External, resolve
from goalgate.source.syntax.facts import ClassFacts, Import
from goalgate.source.syntax.nodes import last_name

_VALUE_TYPES = (
    *(str, bytes, int, float, list, dict, set, collections.deque, collections.Counter, collections.OrderedDict),
    *(datetime.datetime, datetime.timedelta, decimal.Decimal, re.Pattern, re.Match),
)
_METHODS_OF_VALUES = frozenset(name for kind in _VALUE_TYPES for name in dir(kind))


def declared_names(change: Change) -> set[str]:
    """The functions, classes, methods and variables of the production code."""

    def find() -> set[str]:
        found: set[str] = set()
        for module in change.project.modules():
            if not module.is_production:
                continue
            for name, facts in module.definitions.items():
                if not isinstance(facts, Import):
                    found.add(name)
                if isinstance(facts, ClassFacts):
                    found.update(facts.methods)
        return found

    return change.once("declared names", find)


def is_library_call(change: Change, module: Module, node: ast.AST) -> bool:
    """A call of something outside the project that does more than compute."""
    if not isinstance(node, ast.Call):
        return False
    callee = resolve(module, node.func)
    if isinstance(callee, External):
        return not is_computing(callee)
    if callee or not isinstance(node.func, ast.Attribute):
        return False
    is_inherited = last_name(node.func.value) == "super"
    return is_inherited or not (node.func.attr in _METHODS_OF_VALUES or node.func.attr in declared_names(change))


def needs_the_real_thing(change: Change, function: ChangedFunction) -> bool:
    """Whether it wires objects, calls a library or is in a script, so that a test may not be able to run it."""
    module = function.module
    if module.is_inner:
        return False
    if is_side_script(module):
        return True
    return is_wiring(module) or any(is_library_call(change, module, node) for node in logic_in(module, function.node))
