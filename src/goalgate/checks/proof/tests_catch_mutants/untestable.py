"""Mutants that may show only with the real library, system or program."""

import ast

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.logic.library_code import is_library_call, needs_the_real_thing
from goalgate.change.logic.parts import effect_target
from goalgate.change.logic.platform_conditions import asks_about_platform
from goalgate.change.mutants.mutant import FORCED, Fault, Mutant
from goalgate.change.mutants.trials import Trials
from goalgate.change.test_diff.inventory import changed_tests, written_in
from goalgate.change.test_diff.vocabulary import words_in
from goalgate.change.test_runs.full_run import full_run
from goalgate.change.test_runs.suite import has_tests
from goalgate.core.names import words
from goalgate.runners.tools.pytest_run import DESELECTED, SKIPPED
from goalgate.source.architecture.roles import is_wiring
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import External, resolve
from goalgate.source.syntax.nodes import assigned, dotted, last_name, walk

_ORDERINGS = ast.Lt | ast.LtE | ast.Gt | ast.GtE
_OF_A_CALL = frozenset(("status", "code", "returncode", "rowcount", "errno", "attempt", "attempts", "retries"))
_SYSTEM_ERRORS = (
    *("OSError", "IOError", "PermissionError", "TimeoutError", "ConnectionError", "BrokenPipeError"),
    *("KeyboardInterrupt", "MemoryError", "RecursionError"),
)


def is_hard_to_test(change: Change, trials: Trials, mutant: Mutant, function: ChangedFunction) -> bool:
    if mutant.fault is Fault.EFFECT_DROPPED and _acts_on_a_library(change, function, effect_target(mutant.node)):
        return True
    if not trials.is_reached(mutant):
        handlers = [node for node in walk(function.node) if isinstance(node, ast.ExceptHandler)]
        if any(mutant.node in walk(handler) and _is_for_accidents(mutant.module, handler) for handler in handlers):
            return True
        if may_be_tested_elsewhere(change, function):
            return True
    if not needs_the_real_thing(change, function) or _is_business_rule(mutant):
        return False
    return is_wiring(function.module) or not trials.runs_function_of(mutant)


def _acts_on_a_library(change: Change, function: ChangedFunction, target: ast.expr) -> bool:
    """By calling it, or by setting an attribute of an object that the function has built from it."""
    if not isinstance(target, ast.Attribute) or not isinstance(target.value, ast.Name):
        return is_library_call(change, function.module, target)
    holder = target.value.id
    values = [value for node in walk(function.node) for name, value in assigned(node) if dotted(name) == holder]
    built = [value for value in values if isinstance(value, ast.Call) and resolve(function.module, value.func)]
    return any(is_library_call(change, function.module, value) for value in built)


def is_for_another_platform(trials: Trials, mutant: Mutant) -> bool:
    """Whether it is in a condition such as `WINDOWS and is_link` that this machine decides, or in its branch."""
    for probe in trials.beside(mutant):
        if probe.fault is not Fault.PLATFORM_LETS_THROUGH or probe.owner is None or trials.is_reached(probe):
            continue
        is_in_condition = mutant.node in walk(getattr(probe.owner, "test", probe.owner))
        if is_in_condition or (mutant.node in walk(probe.owner) and not trials.is_reached(mutant)):
            return True
    return False


def may_be_tested_elsewhere(change: Change, function: ChangedFunction) -> bool:
    """By a test that does not run on this machine."""
    return function.node.name in _used_by_tests_left_out(change) or _has_test_for_another_platform(change)


def _is_for_accidents(module: Module, handler: ast.ExceptHandler) -> bool:
    """Whether it catches the errors of a library or of the system, or only clears up and raises again."""
    if isinstance(handler.body[-1], ast.Raise) and handler.body[-1].exc is None:
        return True
    for kind in handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]:
        found = resolve(module, kind)
        is_library = isinstance(found, External) and not found.startswith(("builtins.", "json.", "decimal."))
        if is_library or last_name(kind) in _SYSTEM_ERRORS:
            return True
    return False


def _used_by_tests_left_out(change: Change) -> set[str]:
    """The names in the tests that do not run on this machine. A test that the change adds counts only by platform."""

    def find() -> set[str]:
        results = full_run(change).results if has_tests(change) else []
        left_out = [result for result in results if result.status in (SKIPPED, DESELECTED)]
        keys = {alias for result in left_out for alias in result.aliases}
        changed = {test.key for test in changed_tests(change)}
        found: set[str] = set()
        for test in written_in(change, change.tree, {result.path for result in left_out}):
            if test.key not in keys:
                continue
            module = change.project.module(test.path)
            if test.key not in changed or any(asks_about_platform(module, code) for code in test.code):
                found |= words_in(test.code)
        return found

    return change.once("used by tests left out", find)


def _has_test_for_another_platform(change: Change) -> bool:
    return change.once("has test for another platform", lambda: _find_test_for_another_platform(change))


def _find_test_for_another_platform(change: Change) -> bool:
    for test in changed_tests(change) if has_tests(change) else ():
        is_left_out = any(not case.ran for case in full_run(change).cases_of(test.key, test.files))
        is_new = test.key not in {old.key for old in written_in(change, change.base, [test.path])}
        module = change.project.module(test.path)
        if is_left_out and is_new and any(asks_about_platform(module, code) for code in test.own_code):
            return True
    return False


def _is_business_rule(mutant: Mutant) -> bool:
    """A limit that is about the project's own values, and not about how a call went."""
    nodes = walk(mutant.node)
    if any(not _OF_A_CALL.isdisjoint(words(last_name(node))) for node in nodes):
        return False
    return mutant.fault in FORCED and any(isinstance(node, _ORDERINGS) for node in nodes)
