"""New handlers that keep a failure from the caller."""

import ast
from collections.abc import Iterator

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.logic.incidental import is_logging
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.parts import PartKind, logic_in
from goalgate.config.layers import Role
from goalgate.core.names import words
from goalgate.core.violation import Violation
from goalgate.source.syntax.nodes import assigned, dotted, last_name, shown, walk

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


def in_function(change: Change, function: ChangedFunction) -> Iterator[Violation]:
    module, name = function.module, function.name
    novelty = novelty_of(change)
    for node in logic_in(module, function.node):
        if isinstance(node, ast.ExceptHandler) and novelty.is_new(PartKind.HANDLER, node) and _is_broad(node.type):
            if problem := _problem_with(node, function):
                steps = [_CATCH_LESS, "Or log it, and tell the caller that the work failed."]
                yield module.violation(node, name, f"{name} catches every error, and {problem}", steps)
        elif _is_new_suppression(node, function) and _is_broad(node):
            yield module.violation(node, name, f"{name} suppresses every error", [_CATCH_LESS])
        elif invented := _invented_in_outage(change, node, function):
            steps = ["Let the error through, or raise one of your own, so that the caller knows that it failed."]
            yield module.violation(
                node, name, f"when it fails, {name} answers with the made-up `{shown(invented)}`", steps
            )
        elif _loses_a_write(change, node, function):
            steps = ["Let the error through, or raise one of your own, so that the caller knows that it failed."]
            yield module.violation(node, name, f"{name} says nothing when it fails, so what it is given is lost", steps)


def _is_broad(caught: ast.AST | None) -> bool:
    return caught is None or any(last_name(node) in _BROAD for node in walk(caught))


def _is_new_suppression(node: ast.AST, function: ChangedFunction) -> bool:
    if not isinstance(node, ast.Call) or last_name(node) != "suppress":
        return False
    return function.counterpart is None or ast.dump(node) not in map(ast.dump, walk(function.counterpart))


def _invented_in_outage(change: Change, handler: ast.AST, function: ChangedFunction) -> ast.expr | None:
    """What an adapter returns, as if all had gone well, when the outside world cannot be reached."""
    if not isinstance(handler, ast.ExceptHandler) or function.module.role != Role.INFRASTRUCTURE:
        return None
    is_outage = any(last_name(kind) in _OUTAGES for kind in walk(handler.type or ast.Pass()))
    last = handler.body[-1]
    if not is_outage or not novelty_of(change).is_new(PartKind.HANDLER, handler) or not isinstance(last, ast.Return):
        return None
    return last.value if last.value and _is_made_up(last.value, handler) else None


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
    """A record, a reference or a claim of success that is written out, and that says nothing of the error."""
    nodes = walk(value)
    is_written_out = isinstance(value, ast.Dict | ast.List | ast.Call | ast.JoinedStr | ast.Constant)
    if not is_written_out or any(dotted(node) == handler.name for node in nodes):
        return False
    # An exit status, or a flag that notes the failure.
    is_returned = any(isinstance(node, ast.Return) and node.value is value for node in walk(handler))
    if isinstance(value, ast.Constant | ast.JoinedStr) and (not is_returned or ast.unparse(value) in ("1", "2")):
        return False
    if isinstance(value, ast.Call) and not last_name(value)[:1].isupper():
        return False
    text = ast.unparse(value).lower()
    has_data = any(isinstance(node, ast.Constant) and node.value for node in nodes)
    return has_data and not any(
        word in text for word in ("error", "fail", "unavailable", "unknown", "status", "cannot", "could not", "<")
    )
