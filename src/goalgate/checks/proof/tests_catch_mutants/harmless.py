"""Mutants that may leave the code right, as when they take out a shortcut for speed or a second guard."""

import ast

from goalgate.change.change import Change
from goalgate.change.diff.before import project_before
from goalgate.change.logic.library_code import declared_names, is_library_call
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.parts import PartKind, effect_target
from goalgate.change.mutants.mutant import ENDINGS, FORCED, Fault, Mutant
from goalgate.change.mutants.trials import Trials
from goalgate.change.test_diff.proof import failing_on_base
from goalgate.core.names import words
from goalgate.source.syntax.nodes import (
    assigned,
    dotted,
    inner_statements,
    last_name,
    parameters_of,
    questions_in,
    walk,
)

_FOR_SPEED = frozenset(("cache", "cached", "memo", "memoized", "globals"))
_CHANGING_A_DICT = ("update", "pop", "clear", "setdefault")
_MOST = 2 / 3
_OF_A_STATEMENT = (Fault.OPERATOR_SWAPPED, Fault.EFFECT_DROPPED, *FORCED)


def may_change_nothing(change: Change, trials: Trials, mutant: Mutant) -> bool:
    if _is_about_a_cache(mutant):
        return True
    if trials.is_reached(mutant) and _is_lone_survivor(change, trials, mutant):
        return True
    if mutant.fault in FORCED:
        return _is_harmless_condition(change, trials, mutant)
    if not trials.is_reached(mutant):
        return False
    if mutant.fault is Fault.RAISE_DROPPED:
        return _is_ending_checked(change, trials, mutant, [mutant.node])
    if mutant.fault is Fault.EFFECT_DROPPED and _only_resets(mutant.node):
        return True
    if mutant.fault not in (Fault.OPERATOR_SWAPPED, Fault.EFFECT_DROPPED) or _brings_in_new_input(change, mutant):
        return False
    return _is_statement_checked(trials, mutant)


def _brings_in_new_input(change: Change, mutant: Mutant) -> bool:
    """Whether it works a new parameter or field into an old function, so that it is what the change is for."""
    function = mutant.function
    if function is None or function.counterpart is None:
        return False
    new = {argument.arg for argument, _ in parameters_of(function.node)}
    new -= {argument.arg for argument, _ in parameters_of(function.counterpart)}
    old_source = project_before(change).read(change.moves.was_at(mutant.module.path) or mutant.module.path)
    fields = [
        node.attr for node in walk(mutant.node) if isinstance(node, ast.Attribute) and dotted(node.value) == "self"
    ]
    return any(dotted(node) in new for node in walk(mutant.node)) or any(
        name.encode() not in old_source for name in fields
    )


def _is_lone_survivor(change: Change, trials: Trials, mutant: Mutant) -> bool:
    """In an algorithm that the tests run and otherwise pin down, a step that none misses is usually redundant.

    That does not hold of business rules, of a call on another part of the project, or of what the change is for.
    """
    if mutant.module.is_inner or _brings_in_new_input(change, mutant):
        return False
    calls = [node for node in (mutant.node, *mutant.code_skipped) if isinstance(node, ast.Expr)]
    if any(last_name(effect_target(call)) in declared_names(change) for call in calls):
        return False
    reached = [each for each in trials.beside(mutant) if each.fault in _OF_A_STATEMENT and trials.is_reached(each)]
    verdicts = [trials.noticed[each.number] for each in reached if each.number in trials.noticed]
    return sum(verdicts) > 1 and sum(verdicts) >= len(verdicts) * _MOST


def _is_about_a_cache(mutant: Mutant) -> bool:
    is_block = isinstance(mutant.node, ast.ExceptHandler | ast.match_case)
    return not is_block and any(not _FOR_SPEED.isdisjoint(words(last_name(node))) for node in walk(mutant.node))


def _only_resets(statement: ast.AST) -> bool:
    """What is put back to empty may be empty already, or be filled afresh before it is read."""
    match statement:
        case ast.Assign(value=value):
            return ast.unparse(value) in ("None", "0", "False", "[]", "{}", "set()", "''")
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="clear"))):
            return True
    return False


def _is_harmless_condition(change: Change, trials: Trials, mutant: Mutant) -> bool:
    # A wholly new condition must be seen to go both ways. Each of its operands need not.
    wider = [each.node for each in trials.beside(mutant) if each.fault in FORCED and each.node is not mutant.node]
    if any(mutant.node in walk(test) for test in wider):
        return True
    if _only_protects_its_neighbour(mutant) or _has_one_answer(mutant):
        return True
    skipped = mutant.code_skipped
    if not trials.is_reached(mutant):
        return not skipped and (_only_guards_new_code(change, mutant) or _ends_a_dispatch(mutant))
    if not skipped:
        # A branch is only entered more often. A filter or a returned truth value gives another result.
        return not (mutant.owner is None or mutant.node in getattr(mutant.owner, "ifs", ()))
    if isinstance(mutant.owner, ast.If):
        if _new_way_serves_for_the_old(change, trials, mutant, mutant.owner):
            return True
        return _is_ending_checked(change, trials, mutant, skipped) or not _has_own_step(change, mutant, skipped)
    return True


def _only_protects_its_neighbour(mutant: Mutant) -> bool:
    """The first half of `x is not None and x < limit`."""
    for node in mutant.module.nodes:
        if isinstance(node, ast.BoolOp) and mutant.node in node.values[:-1] and isinstance(mutant.node, ast.expr):
            later = {dotted(part) for value in node.values if value is not mutant.node for part in walk(value)} - {""}
            is_shared = not later.isdisjoint(map(dotted, walk(mutant.node)))
            return is_shared and _asks_for_presence(mutant.node, later)
    return False


def _new_way_serves_for_the_old(change: Change, trials: Trials, mutant: Mutant, branching: ast.If) -> bool:
    """Old code has gained an `else`, which a test needs, and which gives the same as it on the old tests too."""
    novelty = novelty_of(change)
    is_old = not any(novelty.is_new(PartKind.STATEMENT, node) for node in mutant.code_skipped)
    opposite = [each for each in trials.beside(mutant) if each.node is mutant.node and each.fault in FORCED]
    return bool(branching.orelse) and is_old and any(trials.noticed.get(each.number) for each in opposite)


def _has_one_answer(mutant: Mutant) -> bool:
    """A comparison of a literal with a fixed entry of a table that nothing changes. No input turns it."""
    match mutant.node:
        case ast.Compare(left=ast.Subscript() as entry, comparators=[ast.Constant()]):
            table: ast.expr = entry
        case _:
            return False
    while isinstance(table, ast.Subscript) and isinstance(table.slice, ast.Constant):
        table = table.value
    name, nodes = dotted(table), mutant.module.nodes
    values = [value for node in nodes for target, value in assigned(node) if name and dotted(target) == name]
    if len(values) != 1 or not isinstance(values[0], ast.Dict):
        return False
    stores = [node for node in nodes if isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)]
    updates = [node.func for node in nodes if isinstance(node, ast.Call) and last_name(node) in _CHANGING_A_DICT]
    if any(dotted(part) == name for node in (*stores, *updates) for part in walk(node)):
        return False
    return isinstance(_looked_up(entry, values[0]), ast.Constant)


def _looked_up(entry: ast.expr, table: ast.Dict) -> ast.expr | None:
    if not isinstance(entry, ast.Subscript):
        return table
    holder = _looked_up(entry.value, table)
    pairs = zip(holder.keys, holder.values, strict=True) if isinstance(holder, ast.Dict) else ()
    return next((value for key, value in pairs if key and ast.dump(key) == ast.dump(entry.slice)), None)


def _only_guards_new_code(change: Change, mutant: Mutant) -> bool:
    """A filter, or an `if` with no `else`, which the tests take, and which only asks whether a value is there."""
    branching = mutant.owner
    if isinstance(branching, ast.comprehension) and isinstance(mutant.node, ast.expr):
        return mutant.fault is Fault.ALWAYS_TRUE and all(
            _asks_for_presence(each, set()) for each in questions_in(mutant.node)
        )
    if not isinstance(branching, ast.If) or mutant.node is not branching.test:
        return False
    if isinstance(branching.body[-1], ast.Return | ast.Raise):
        return False
    novelty = novelty_of(change)
    nodes = [node for statement in branching.body for node in walk(statement)]
    used = {dotted(node) for node in nodes} - {""}
    has_new_code = any(novelty.is_new(PartKind.STATEMENT, node) for node in nodes)
    return has_new_code and all(_asks_for_presence(question, used) for question in questions_in(branching.test))


def _ends_a_dispatch(mutant: Mutant) -> bool:
    """The last `elif` of a chain that compares one thing with each value that it can have."""
    test = mutant.node
    earlier = [node.test for node in mutant.module.nodes if isinstance(node, ast.If) and node.orelse == [mutant.owner]]
    if not earlier or not isinstance(test, ast.Compare) or not isinstance(earlier[0], ast.Compare):
        return False
    is_same_subject = ast.dump(test.left) == ast.dump(earlier[0].left)
    return is_same_subject and isinstance(test.ops[0], ast.Eq | ast.Is | ast.In)


def _asks_for_presence(question: ast.expr, used: set[str]) -> bool:
    if isinstance(question, ast.Compare):
        is_membership = isinstance(question.ops[0], ast.In | ast.NotIn) and dotted(question.comparators[0]) in used
        return is_membership or ast.unparse(question.comparators[0]) == "None"
    return last_name(question) in ("isinstance", "hasattr") or dotted(question) in used


def _is_ending_checked(change: Change, trials: Trials, mutant: Mutant, code: list[ast.AST]) -> bool:
    """Whether a test looks at what the branch returns or raises. The code after it then gives the same anyway."""
    endings = [each for each in trials.beside(mutant) if each.fault in ENDINGS and each.node in code]
    if mutant.function and not mutant.function.is_added and not failing_on_base(change).tests:
        # A new refusal that no test misses on the base is not what its test meets.
        endings = [each for each in endings if each.fault is not Fault.OTHER_ERROR]
    return any(trials.noticed.get(each.number) for each in endings)


def _has_own_step(change: Change, mutant: Mutant, code: list[ast.AST]) -> bool:
    """Whether a branch does more than leave early, or call a library."""
    for node in code:
        if isinstance(node, ast.Raise | ast.AugAssign | ast.Assign) or (isinstance(node, ast.Return) and node.value):
            return True
        if isinstance(node, ast.Expr) and not is_library_call(change, mutant.module, node.value):
            return True
    return False


def _is_statement_checked(trials: Trials, mutant: Mutant) -> bool:
    """Whether a test notices another mutant of the same statement. One term of a sum may always be 0."""
    statements = [node for node in mutant.module.nodes if isinstance(node, ast.stmt) and node.lineno <= mutant.line]
    statement = max(statements, key=lambda node: node.lineno)
    inside = set(walk(statement)).difference(*map(walk, inner_statements(statement)))
    others = [each for each in trials.beside(mutant) if each.node in inside and each.fault in _OF_A_STATEMENT]
    return any(trials.noticed.get(each.number) for each in others)
