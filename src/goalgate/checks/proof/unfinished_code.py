"""For `no-stubs`: functions that have a body, and still leave their work undone."""

import ast
import re

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction
from goalgate.change.logic.incidental import is_logging
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.parts import PartKind
from goalgate.config.layers import Role
from goalgate.core.names import words
from goalgate.core.violation import Violation
from goalgate.source.architecture.roles import ports_of
from goalgate.source.semantics.symbols import Class, resolve
from goalgate.source.syntax.nodes import FunctionNode, dotted, inner_statements, last_name, real_body, string_of, walk

UNFINISHED = r"#\s*(TODO|FIXME)\b|#.*\b(?i:for now|placeholder for|in a real \w+|hard-?coded? for)\b"
_ADMISSION = re.compile(
    r"#.*\b(real|full|proper|production) \w+,? (we |this |it |you )would.*|#.*\breal (implementation|version) would.*",
    re.I,
)
_FOR_WANT_OF_WORK = re.compile(r"\b(todo|fixme|yet|later|soon|for now|implement)\b|^$", re.I)
_STAND_INS = frozenset(
    ("null", "noop", "no", "dummy", "silent", "disabled", "fake", "stub", "fixed", "static", "constant", "frozen")
)
_FOR_IO = frozenset(
    (
        *("http", "smtp", "sql", "sqlite", "api", "rest", "gateway", "client", "mailer", "sms", "webhook", "file"),
        *("send", "save", "notify", "publish", "charge", "refund", "upload", "delete", "fetch", "post", "write"),
    )
)
_LOCKS = ("threading.Lock", "threading.RLock", "asyncio.Lock", "multiprocessing.Lock")
_IDLE_CALLS = ("print", "sleep", "uuid4", "str", "len", "hash")
_THAT_ONLY_SHOW = frozenset(("console", "log", "logging", "logger", "print", "printing", "stdout", "stderr", "dry"))


def unfinished_branches(change: Change, function: ChangedFunction) -> list[Violation]:
    module = function.module
    found = []
    for branch in walk(function.node):
        if not isinstance(branch, ast.If | ast.ExceptHandler | ast.match_case):
            continue
        for statement in inner_statements(branch):
            if problem := _why_unfinished(change, function, branch, statement):
                steps = [
                    "Write the branch, with a test that takes it.",
                    "Or refuse such input with an error that says why.",
                ]
                message = f"a branch of {function.name} is unfinished: it {problem}"
                found.append(module.violation(statement, function.name, message, steps))
    return found or _admissions(change, function) or _idle_locks(function)


def _idle_locks(function: ChangedFunction) -> list[Violation]:
    old = set(map(ast.dump, walk(function.counterpart))) if function.counterpart else set()
    for item in walk(function.node):
        if not isinstance(item, ast.withitem) or item.optional_vars or ast.dump(item) in old:
            continue
        if isinstance(item.context_expr, ast.Call) and resolve(function.module, item.context_expr.func) in _LOCKS:
            message = f"{function.name} makes a new lock on each call, so that lock keeps nothing out"
            steps = ["Make the lock once, where the data that it guards is made, and use that."]
            return [function.module.violation(item.context_expr, function.name, message, steps)]
    return []


def _admissions(change: Change, function: ChangedFunction) -> list[Violation]:
    module, node = function.module, function.node
    for number in range(node.lineno, (node.end_lineno or node.lineno) + 1):
        comment = _ADMISSION.search(module.lines[number - 1])
        if comment and not change.repository.files_holding(change.base, [comment[0]], "*.py"):
            message = f"{function.name} is unfinished: a comment says what the real thing would do"
            return [module.violation(number, function.name, message, ["Do that, with a test that fails without it."])]
    return []


def _why_unfinished(change: Change, function: ChangedFunction, branch: ast.AST, statement: ast.stmt) -> str:
    if isinstance(statement, ast.Raise) and last_name(statement.exc) == "NotImplementedError":
        text = " ".join(string_of(node) or "" for node in walk(statement)).strip()
        # A last `else` may be for the cases that cannot happen.
        is_fallback = not text and (statement in getattr(branch, "orelse", ()) or isinstance(branch, ast.match_case))
        is_new = novelty_of(change).is_new(PartKind.RAISE, statement)
        if is_new and not is_fallback and _FOR_WANT_OF_WORK.search(text):
            return "raises NotImplementedError"
    elif _computes_nothing(statement) and getattr(branch, "body", ()) == [statement]:
        lines = function.module.lines[getattr(branch, "lineno", statement.lineno) - 1 : statement.end_lineno]
        marks = [line.strip() for line in lines if re.search(UNFINISHED, line)]
        if marks and not change.repository.files_holding(change.base, marks, "*.py"):
            return "works nothing out, and is marked to be done later"
    return ""


def _computes_nothing(statement: ast.stmt) -> bool:
    return _does_nothing(statement) or (isinstance(statement, ast.Return) and bool(dotted(statement.value)))


def _does_nothing(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Return):
        return not any(isinstance(node, ast.Name) for node in walk(statement))
    return isinstance(statement, ast.Pass | ast.Continue) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def pretending_adapter(function: ChangedFunction) -> list[Violation]:
    module, node = function.module, function.node
    owner = resolve(module, function.name.rpartition(".")[0])
    if not function.is_added or module.role != Role.INFRASTRUCTURE or not isinstance(owner, Class):
        return []
    is_of_a_port = any(node.name in port.facts.methods for port in ports_of(owner))
    is_named_so = not (_STAND_INS | _THAT_ONLY_SHOW).isdisjoint(words(owner.name))
    takes_input = len(node.args.args) > 1
    is_for_io = not _FOR_IO.isdisjoint((*words(owner.name), *words(node.name)))
    if not is_of_a_port or is_named_so or not takes_input or not is_for_io or not _only_pretends(node):
        return []
    message = f"{function.name} only pretends: it does no more than log, print or return a fixed value"
    steps = ["Make it do what its port promises.", f"Or, if {owner.name} is a stand-in, say so in its name."]
    return [module.violation(node, function.name, message, steps)]


def _only_pretends(method: FunctionNode) -> bool:
    """Whether it neither calls anything that could do the work, nor keeps or reads any state."""
    for node in (node for statement in real_body(method) for node in walk(statement)):
        if isinstance(node, ast.Call) and not is_logging(node) and last_name(node) not in _IDLE_CALLS:
            return False
        if isinstance(node, ast.Subscript | ast.Raise | ast.Yield | ast.Compare | ast.For | ast.comprehension):
            return False
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            return False
    return bool(real_body(method))
