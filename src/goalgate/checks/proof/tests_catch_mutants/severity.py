"""What a surviving mutant counts as. It is an error only where it shows a gap that a test could close."""

import ast

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.logic.library_code import is_library_call, is_wiring, needs_the_real_thing
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.parts import PartKind, effect_target, logic_in, questions_in
from goalgate.change.mutants.choosing import mutants_of
from goalgate.change.mutants.mutant import Fault, Mutant
from goalgate.change.mutants.trials import Trials
from goalgate.checks.proof.tests_catch_mutants.vague_tests import are_all_vague, is_called_by_new_test
from goalgate.core.names import words
from goalgate.core.violation import Severity
from goalgate.source.semantics.symbols import External, resolve
from goalgate.source.syntax.nodes import last_name, walk

_FORCED = (Fault.ALWAYS_TRUE, Fault.ALWAYS_FALSE)
_ENDINGS = (Fault.OTHER_ERROR, Fault.OTHER_RESULT)
_ORDERINGS = ast.Lt | ast.LtE | ast.Gt | ast.GtE
_OF_A_RESPONSE = frozenset(("status", "code", "returncode", "rowcount", "errno", "attempt", "attempts", "retries"))
_FOR_SPEED = frozenset(("cache", "cached", "memo", "memoized"))
_UNPREDICTABLE = frozenset(("random", "secrets", "uuid", "uuid4", "time", "now", "today", "monotonic", "hash", "id"))
_SYSTEM_ERRORS = ("OSError", "IOError", "TimeoutError", "ConnectionError", "KeyboardInterrupt", "BrokenPipeError")


class Severities:
    """`of` gives the worst that a mutant can count as until it is tried, and what it does count as after."""

    def __init__(self, change: Change, trials: Trials) -> None:
        self._change, self._trials = change, trials
        self._mutants = mutants_of(change)

    def is_required(self, mutant: Mutant) -> bool:
        """Whether the verdict depends on it."""
        return mutant.fault in _ENDINGS or self.of(mutant) is Severity.ERROR

    def of(self, mutant: Mutant) -> Severity:
        function = mutant.function
        if mutant.fault in _ENDINGS:
            return Severity.OFF
        if mutant.fault is Fault.NUDGED:
            return Severity.WARNING if self._trials.is_reached(mutant) else Severity.OFF
        if function is None or mutant.fault is Fault.EDIT_UNDONE:
            return Severity.ERROR
        if mutant.fault is Fault.WRONG_RESULTS:
            return Severity.ERROR if self._result_needs_a_check(mutant, function) else Severity.OFF
        if self._is_hard_to_test(mutant, function) or self._may_change_nothing(mutant, function):
            return Severity.WARNING
        return Severity.ERROR

    def unreached_around(self, mutant: Mutant) -> list[ast.AST]:
        """All of its function, if no test runs that."""
        function = mutant.function
        return walk(function.node) if function and not self._is_run(function) else []

    def _is_run(self, function: ChangedFunction) -> bool:
        inside = (each for each in self._mutants if each.function and each.function.node is function.node)
        return any(map(self._trials.is_reached, inside))

    def _result_needs_a_check(self, mutant: Mutant, function: ChangedFunction) -> bool:
        tests = self._trials.tests_of(mutant)
        nodes = logic_in(function.module, function.node)
        if not tests or function.node.name.startswith("_") or not function.is_added:
            return False
        if any(last_name(node) in _UNPREDICTABLE and not _is_own_field(node) for node in nodes):
            return False
        if are_all_vague(self._change, tests):
            return True
        return is_called_by_new_test(self._change, function) and not _has_outside_effects(nodes)

    def _is_hard_to_test(self, mutant: Mutant, function: ChangedFunction) -> bool:
        """Whether it needs the real library, system or program to show."""
        if isinstance(mutant.node, ast.ExceptHandler):
            if not self._trials.is_reached(mutant) and _catches_from_outside(mutant, mutant.node):
                return True
        elif mutant.fault is Fault.EFFECT_DROPPED and self._only_calls_library(mutant):
            return True
        if any(mutant.node in walk(other.node) for other in self._untestable_handlers(function) if other is not mutant):
            return True
        if not needs_the_real_thing(self._change, function) or _is_business_rule(mutant):
            return False
        return is_wiring(function) or not self._is_run(function)

    def _untestable_handlers(self, function: ChangedFunction) -> list[Mutant]:
        return [
            mutant
            for mutant in self._mutants
            if mutant.function is function
            and isinstance(mutant.node, ast.ExceptHandler)
            and not self._trials.is_reached(mutant)
            and _catches_from_outside(mutant, mutant.node)
        ]

    def _only_calls_library(self, mutant: Mutant) -> bool:
        target = effect_target(mutant.node)
        return isinstance(mutant.node, ast.Expr) and is_library_call(self._change, mutant.module, target)

    def _may_change_nothing(self, mutant: Mutant, function: ChangedFunction) -> bool:
        """Whether the code may be right with or without it, as with a shortcut for speed or a second guard."""
        if any(not _FOR_SPEED.isdisjoint(words(last_name(node))) for node in walk(mutant.node)):
            return True
        if mutant.fault in _FORCED and self._is_one_of_several_new_operands(mutant):
            return True
        if not self._trials.is_reached(mutant):
            return False
        if mutant.fault is Fault.RAISE_DROPPED:
            return self._is_ending_checked([mutant.node])
        if mutant.fault not in _FORCED:
            return False
        skipped = code_behind(mutant)
        if not skipped:
            # The branch is only entered more often, or a comprehension keeps more.
            return isinstance(mutant.owner, ast.If | ast.While) or not _is_whole_condition(mutant)
        if isinstance(mutant.owner, ast.If):
            return self._is_ending_checked(skipped) or not self._has_own_step(mutant, skipped)
        return True

    def _is_one_of_several_new_operands(self, mutant: Mutant) -> bool:
        """A wholly new condition must be seen to go both ways. Each of its operands need not."""
        novelty = novelty_of(self._change)
        whole = (each for each in self._mutants if each.fault in _FORCED and mutant.node in walk(each.node)[1:])
        is_inside = any(each.owner is mutant.owner and mutant.node in _operands(each.node) for each in whole)
        assert isinstance(mutant.node, ast.expr)
        return is_inside and all(novelty.is_new(PartKind.QUESTION, node) for node in questions_in(mutant.node))

    def _is_ending_checked(self, code: list[ast.AST]) -> bool:
        endings = (each for each in self._mutants if each.fault in _ENDINGS and each.node in code)
        return any(self._trials.noticed.get(each.number) for each in endings)

    def _has_own_step(self, mutant: Mutant, code: list[ast.AST]) -> bool:
        """Whether a skipped branch does more than leave early, or call a library."""
        for node in code:
            if isinstance(node, ast.Raise | ast.AugAssign | ast.Assign) or (
                isinstance(node, ast.Return) and node.value
            ):
                return True
            if isinstance(node, ast.Expr) and not is_library_call(self._change, mutant.module, node.value):
                return True
        return False


def code_behind(mutant: Mutant) -> list[ast.AST]:
    """The code that a mutant keeps from running."""
    owner = mutant.owner
    roots: list[ast.AST] = []
    if isinstance(mutant.node, ast.ExceptHandler | ast.match_case):
        roots += mutant.node.body
    elif isinstance(owner, ast.If | ast.While | ast.IfExp) and mutant.node is owner.test:
        branch = owner.body if mutant.fault is Fault.ALWAYS_FALSE else owner.orelse
        roots += branch if isinstance(branch, list) else [branch]
    return [node for root in roots for node in walk(root)]


def _is_whole_condition(mutant: Mutant) -> bool:
    return mutant.owner is None or mutant.node in getattr(mutant.owner, "ifs", ())


def _operands(test: ast.AST) -> list[ast.AST]:
    return [value for node in walk(test) if isinstance(node, ast.BoolOp) for value in node.values]


def _is_own_field(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute | ast.Name) and last_name(node) in ("id", "time", "now", "today")


def _has_outside_effects(nodes: list[ast.AST]) -> bool:
    """Whether a function does more than work out its result. A test may then rightly look only at that."""
    made_here = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    for node in nodes:
        match node:
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name)))) if name in made_here:
                continue
            case ast.Expr() | ast.Attribute(ctx=ast.Store()) | ast.Raise() | ast.With():
                return True
    return False


def _catches_from_outside(mutant: Mutant, handler: ast.ExceptHandler) -> bool:
    """Whether it is for the errors of a library or of the system."""
    kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    for kind in kinds:
        found = resolve(mutant.module, kind)
        is_library = isinstance(found, External) and not found.startswith(("builtins.", "json.", "decimal."))
        if is_library or last_name(kind) in _SYSTEM_ERRORS:
            return True
    return False


def _is_business_rule(mutant: Mutant) -> bool:
    """A limit or a sum that is about the project's own values, and not about how a call went."""
    nodes = walk(mutant.node)
    if any(not _OF_A_RESPONSE.isdisjoint(words(last_name(node))) for node in nodes):
        return False
    return mutant.fault in _FORCED and any(isinstance(node, _ORDERINGS) for node in nodes)
