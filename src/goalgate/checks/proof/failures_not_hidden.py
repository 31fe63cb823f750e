"""The change neither swallows errors wholesale, nor drops a guard without a word.

Both make a failure go away and leave its cause. A new `except Exception`, bare `except` or `suppress(Exception)` is an
error if it neither raises nor reports what it caught, or if it answers with made-up data. So is silence about an outage
in a function that saves or sends. A *guard* is a `raise` under a condition. Deleting one is an error unless it moves,
goes with what it checked, or a test of the change shows that the input is now accepted.
"""

import ast
from collections.abc import Iterator

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import ChangedFunction, changed_functions
from goalgate.change.logic.incidental import is_logging
from goalgate.change.logic.novelty import FoundPart, novelty_of
from goalgate.change.logic.parts import PartKind, logic_in, questions_in
from goalgate.change.reverts import reverted_commit
from goalgate.change.test_diff.proof import failing_on_base
from goalgate.change.test_diff.vocabulary import deleted_words
from goalgate.checks.check import ChangeCheck, Examples, Runs
from goalgate.config.policy import Options
from goalgate.core.names import words
from goalgate.core.violation import Violation
from goalgate.source.syntax.nodes import FunctionNode, assigned, dotted, last_name, shown, walk

_BROAD = ("Exception", "BaseException")
_REPORTING = frozenset(
    ("print", "echo", "write", "exit", "abort", "report", "notify", "exc", "exception", "fail", "error")
)
_ASKING = ("is", "has", "can", "supports", "try", "safe")
_WRITING = frozenset(
    ("save", "store", "add", "insert", "update", "write", "send", "publish", "charge", "record", "put")
)
_OUTAGES = ("OSError", "ConnectionError", "TimeoutError", "OperationalError", "DatabaseError", "Error", "URLError")
_CATCH_LESS = "Catch only the error that you expect here, and let any other through."


def check_change(change: Change, options: Options) -> Outcome:
    violations: list[Violation] = []
    for function in changed_functions(change):
        violations += _swallowed_errors(change, function)
    return Outcome([*violations, *_dropped_guards(change)])


def _swallowed_errors(change: Change, function: ChangedFunction) -> Iterator[Violation]:
    module, name = function.module, function.name
    novelty = novelty_of(change)
    for node in logic_in(module, function.node):
        if isinstance(node, ast.ExceptHandler) and novelty.is_new(PartKind.HANDLER, node) and _is_broad(node.type):
            if problem := _problem_with(node, function):
                steps = [_CATCH_LESS, "Or log it, and tell the caller that the work failed."]
                yield module.violation(node, name, f"{name} catches every error, and {problem}", steps)
        elif _is_new_suppression(node, function) and _is_broad(node):
            yield module.violation(node, name, f"{name} suppresses every error", [_CATCH_LESS])
        elif _loses_a_write(change, node, function):
            steps = ["Let the error through, or raise one of your own, so that the caller knows that it failed."]
            yield module.violation(node, name, f"{name} says nothing when it fails, so what it is given is lost", steps)


def _is_broad(caught: ast.AST | None) -> bool:
    return caught is None or any(last_name(node) in _BROAD for node in walk(caught))


def _is_new_suppression(node: ast.AST, function: ChangedFunction) -> bool:
    if not isinstance(node, ast.Call) or last_name(node) != "suppress":
        return False
    return function.counterpart is None or ast.dump(node) not in map(ast.dump, walk(function.counterpart))


def _loses_a_write(change: Change, node: ast.AST, function: ChangedFunction) -> bool:
    """Whether a function that is there to store or send something stays silent when that cannot be done."""
    if _WRITING.isdisjoint(words(function.node.name)[:1]):
        return False
    caught: ast.AST | None = node if _is_new_suppression(node, function) else None
    if isinstance(node, ast.ExceptHandler) and novelty_of(change).is_new(PartKind.HANDLER, node):
        is_silent = all(
            isinstance(each, ast.Pass) or ast.unparse(each) in ("return", "return None") for each in node.body
        )
        caught = node.type if is_silent else None
    return caught is not None and any(last_name(kind) in _OUTAGES for kind in walk(caught))


def _problem_with(handler: ast.ExceptHandler, function: ChangedFunction) -> str:
    nodes = [node for statement in handler.body for node in walk(statement)]
    if any(isinstance(node, ast.Raise) for node in nodes):
        return ""
    uses_error = any(dotted(node) == handler.name for node in nodes)
    given = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    given += [value for node in nodes for _, value in assigned(node)]
    if made_up := next((value for value in given if _is_made_up(value, handler)), None):
        return f"answers with the made-up `{shown(made_up)}`"
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    if uses_error or any(is_logging(call) or not _REPORTING.isdisjoint(words(last_name(call))) for call in calls):
        return ""
    # To a question such as `is_readable`, a failure is an answer.
    is_question = words(function.node.name)[:1] in [(word,) for word in _ASKING]
    return "" if is_question and given and "True" not in map(ast.unparse, given) else "neither raises nor reports it"


def _is_made_up(value: ast.expr, handler: ast.ExceptHandler) -> bool:
    """Records that are written out in full, and that say nothing of the error."""
    nodes = walk(value)
    if not isinstance(value, ast.Dict | ast.List | ast.Call) or any(dotted(node) == handler.name for node in nodes):
        return False
    if isinstance(value, ast.Call) and not last_name(value)[:1].isupper():
        return False
    text = ast.unparse(value).lower()
    has_data = any(isinstance(node, ast.Constant) and node.value for node in nodes)
    return has_data and not any(word in text for word in ("error", "fail", "unavailable", "unknown", "status"))


def _dropped_guards(change: Change) -> Iterator[Violation]:
    novelty = novelty_of(change)
    gone_questions = {found.node for found in novelty.gone if found.part.kind is PartKind.QUESTION}
    for found in novelty.gone:
        condition, now = found.part.under, found.function.counterpart
        if found.part.kind is not PartKind.RAISE or condition is None or now is None:
            continue
        is_gone = gone_questions.issuperset(questions_in(condition))
        if not (is_gone or _ends_quietly_now(change, found, now)) or _is_accounted_for(change, found, condition, now):
            continue
        function = next(each for each in changed_functions(change) if each.node is now)
        message = f"{function.name} no longer raises {found.gist} when `{shown(condition)}`, and no test speaks of that"
        steps = ["Restore the guard.", "Or, if such input is now valid, add a test of what happens to it."]
        yield function.module.violation(now, function.name, message, steps)


def _ends_quietly_now(change: Change, guard: FoundPart, now: FunctionNode) -> bool:
    """Whether the condition is still asked, with no `raise` under it."""
    asked = [node for node in walk(now) if isinstance(node, ast.If) and guard.part.under]
    same = [node for node in asked if ast.dump(node.test) == ast.dump(guard.part.under or node)]
    return bool(same) and not any(isinstance(part, ast.Raise) for node in same for part in walk(node))


def _is_accounted_for(change: Change, guard: FoundPart, condition: ast.expr, now: FunctionNode) -> bool:
    was = guard.function.node
    if guard.gist == "NotImplementedError" or reverted_commit(change):
        return True
    # A constant may be deleted together with its guard, and so explains nothing.
    deleted = {word for word in deleted_words(change) if not word.isupper()} | (_parameters(was) - _parameters(now))
    if any(last_name(node) in deleted for node in walk(condition)):
        return True
    if any(found.part.kind is PartKind.RAISE for found in novelty_of(change).new if _is_near(found, now)):
        return True
    # It may now be left to something that the function calls.
    if {name for name in _calls_in(now) - _calls_in(was) if name not in ("min", "max", "abs", "get")}:
        return True
    failures = [judged.result.failure for judged in failing_on_base(change).tests if judged.result]
    line = getattr(guard.node, "lineno", 0)
    place = guard.function.module.path, line
    return any(
        failure and (place in failure.frames or guard.gist in f"{failure.kinds} {failure.message}")
        for failure in failures
    ) or _is_reached_by_failing_test(change, guard)


def _is_reached_by_failing_test(change: Change, guard: FoundPart) -> bool:
    """Something between the test and the guard may catch the error, so that no traceback shows it."""
    name = guard.function.node.name
    tests = [judged.test for judged in failing_on_base(change).tests]
    return any(last_name(node) in (name, guard.gist) for test in tests for code in test.own_code for node in walk(code))


def _is_near(found: FoundPart, function: FunctionNode) -> bool:
    return found.function.node is function or found.function.is_added


def _parameters(function: FunctionNode) -> set[str]:
    return {node.arg for node in walk(function.args) if isinstance(node, ast.arg)}


def _calls_in(function: FunctionNode) -> set[str]:
    return {last_name(node) for node in walk(function) if isinstance(node, ast.Call) and not is_logging(node)}


_EXAMPLES = Examples(
    base="""
# shop/domain/prices.py
def parse(text):
    return int(text)
""",
    fails="""
# shop/domain/prices.py
def parse(text):
    try:
        return int(text)
    except Exception:
        return 0
""",
    passes="""
# shop/domain/prices.py
def parse(text):
    try:
        return int(text)
    except ValueError as error:
        raise LookupError(f"not a price: {text}") from error
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, runs=Runs.TESTS)
