"""Code that no test need guard: logging, wording, annotations, platform branches, and what cannot be reached."""

import ast
import re
from collections.abc import Iterator

from goalgate.change.logic.platform_conditions import asks_only_about_platform, is_for_missing_library
from goalgate.core.names import words
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import (
    FunctionNode,
    assigned,
    dotted,
    is_main_guard,
    last_name,
    string_of,
    walk,
)

_LOG_METHODS = ("debug", "info", "warning", "warn", "error", "exception", "critical", "log", "trace")
_LOGGERS = frozenset(("log", "logger", "logging", "warnings", "structlog"))
_CHATTER = frozenset(("log", "debug", "verbose", "trace"))
_SHOWING = frozenset(("print", "echo", "warn", "warning", "error", "exception", "message"))
_LOGGING_SETUP = ("getLogger", "get_logger", "basicConfig", "isEnabledFor")
_WORDING_KEYWORDS = frozenset(
    ("help", "description", "epilog", "usage", "prog", "metavar", "title", "summary", "doc", "detail", "help_text")
)
_FOR_DEVELOPERS = ("__repr__", "__del__", "__rich_repr__", "_repr_pretty_", "__dir__")
_SQL = re.compile(r"\s*(select\s.*\bfrom|insert\s+(or\s+\w+\s+)?into|update\s.*\bset|delete\s+from)\b", re.I | re.S)
_TWO_WORDS = re.compile(r"[^\W\d_]{2}[,.:;!?'\"`)]* +['\"`(]*[^\W\d_]")


def incidental_nodes(module: Module) -> set[ast.AST]:
    def find() -> set[ast.AST]:
        roots = [root for node in module.nodes for root in _incidental_parts(module, node)]
        found = {node for root in roots for node in walk(root)}
        for function in module.nodes:
            if isinstance(function, FunctionNode):
                _add_what_only_serves(function, found)
        # The parser makes one node of each operator, and shares it among all its uses.
        return {node for node in found if not isinstance(node, ast.operator | ast.boolop | ast.cmpop | ast.unaryop)}

    return module.project.tracker.memoised(f"@incidental {module.path}", find)


def is_logging(node: ast.AST) -> bool:
    """A call that writes to a log, sets one up, or gives a warning."""
    if not isinstance(node, ast.Call):
        return False
    if last_name(node) in _LOGGING_SETUP or dotted(node.func) == "warn":
        return True
    is_chatter = not _CHATTER.isdisjoint(words(last_name(node)))
    if is_chatter and any(map(is_sentence, node.args)):
        return True
    if not isinstance(node.func, ast.Attribute) or node.func.attr not in _LOG_METHODS:
        return False
    return not _LOGGERS.isdisjoint(words(last_name(node.func.value)))


def is_sentence(node: ast.AST) -> bool:
    """A string that is written for people."""
    match node:
        case ast.BinOp(left=template, op=ast.Mod()) | ast.Call(func=ast.Attribute(value=template, attr="format")):
            return is_sentence(template)
    if isinstance(node, ast.JoinedStr):
        text: str | None = "".join(string_of(part) or "value" for part in node.values)
    else:
        text = string_of(node)
    return text is not None and bool(_TWO_WORDS.search(text)) and not _SQL.match(text)


def _incidental_parts(module: Module, node: ast.AST) -> Iterator[ast.AST]:
    for field in ("annotation", "returns"):
        if annotation := getattr(node, field, None):
            yield annotation
    match node:
        case ast.Expr(value=value) if is_logging(value) or last_name(value).endswith(("_never", "unreachable")):
            yield node
        case ast.Expr(value=ast.Constant()) | ast.Assert() | ast.Pass():
            yield node
        case ast.Call() if is_logging(node):
            yield node
        case ast.Call(args=arguments, keywords=keywords) if not _SHOWING.isdisjoint(words(last_name(node))):
            given = [*arguments, *(keyword.value for keyword in keywords)]
            yield from (label for label in given if (string_of(label) or "").istitle())
        case ast.Raise() if _cannot_be_reached(node):
            yield node
        case ast.Raise(exc=ast.Call(args=arguments)):
            yield from arguments
        case ast.keyword(arg=name, value=value) if name in _WORDING_KEYWORDS:
            yield value
        case ast.If(test=test) | ast.IfExp(test=test) if is_main_guard(node) or asks_only_about_platform(module, test):
            yield node
        case ast.Assign(value=ast.BoolOp() | ast.Compare() as value) if asks_only_about_platform(module, value):
            yield node
        case ast.ExceptHandler() if is_for_missing_library(node):
            yield node
        case ast.FunctionDef(name=name) if name in _FOR_DEVELOPERS:
            yield node


def _cannot_be_reached(statement: ast.Raise) -> bool:
    texts = (string_of(node) or "" for node in walk(statement))
    return last_name(statement.exc) == "AssertionError" or any("unreachable" in text.lower() for text in texts)


def _add_what_only_serves(function: FunctionNode, found: set[ast.AST]) -> None:
    """Adds the variables that only incidental code reads, and the branches that hold nothing else."""
    nodes = walk(function)
    reads: dict[str, list[ast.AST]] = {}
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            reads.setdefault(node.id, []).append(node)
    about_platform = {dotted(target) for node in nodes if node in found for target, _ in assigned(node)}
    for node in nodes:
        if isinstance(node, ast.If | ast.IfExp) and dotted(
            getattr(node.test, "operand", node.test)
        ) in about_platform - {""}:
            found.update(walk(node.test))
    # From the last statement back, so that a variable is judged after those that are computed from it.
    for node in sorted((node for node in nodes if isinstance(node, ast.stmt)), key=lambda node: -node.lineno):
        if node not in found and _only_serves(node, reads, found):
            found.update(walk(node))


def _only_serves(statement: ast.stmt, reads: dict[str, list[ast.AST]], found: set[ast.AST]) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AugAssign(target=ast.Name(id=name)):
            return name in reads and found.issuperset(reads[name])
        case ast.If() | ast.For():
            return found.issuperset(statement.body + statement.orelse)
    return False
