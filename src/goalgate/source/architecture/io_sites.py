"""The places in the module being judged that reach the outside world by a name, and not through a parameter."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from goalgate.source.architecture.effects import Effect, effect_of_call, variable_behind
from goalgate.source.architecture.io_packages import FILE
from goalgate.source.architecture.roles import is_interface
from goalgate.source.project import Project
from goalgate.source.semantics.inference import Scope
from goalgate.source.semantics.symbols import Class, External, Function, Variable, classes_of, resolve
from goalgate.source.syntax.calls import is_path_method
from goalgate.source.syntax.nodes import FunctionNode, dotted, last_name, walk

_CLOCKS = ("datetime.datetime.now", "datetime.datetime.utcnow", "datetime.datetime.today", "datetime.date.today")
_TELLING_THE_TIME = ("now", "today", "utcnow")


class Site(NamedTuple):
    call: ast.Call
    effect: Effect
    # The function, class or object in no layer that is called; None if the call is of a library itself.
    helper: Class | Function | Variable | None = None


def calls_of(scope: Scope) -> list[ast.Call]:
    """In source order, without decorators, which are applied once and are no collaborators."""
    in_decorators = {node for decorator in getattr(scope.node, "decorator_list", ()) for node in walk(decorator)}
    calls = [node for node in scope.nodes_with_lambdas if isinstance(node, ast.Call) and node not in in_decorators]
    return sorted(calls, key=lambda call: (call.lineno, call.col_offset))


def io_sites(scope: Scope) -> Iterator[Site]:
    """A call into a layer is left out, since that layer's own rules judge it."""
    module, calls = scope.module, calls_of(scope)
    methods_called = [call.func.attr for call in calls if isinstance(call.func, ast.Attribute)]
    for call in calls:
        name = dotted(call.func)
        binding = scope.binding(name.partition(".")[0])
        callee = resolve(module, name) if binding is None or isinstance(binding.node, ast.Module) else None
        helper = callee if isinstance(callee, Class | Function | Variable) else None
        if isinstance(callee, External):
            if effect := effect_of_call(module, name):
                yield Site(call, effect)
        elif is_path_method(call) and scope.symbol(call.func) is None:
            yield Site(call, Effect(FILE, f"Path.{last_name(call)}"))
        elif binding is None or isinstance(binding.node, ast.Module):
            helper = variable_behind(module, name) or helper
            if helper and helper.module.layer is None and (effect := effect_of_call(module, name, methods_called)):
                yield Site(call, effect, helper)


def clock_reads(scope: Scope) -> Iterator[tuple[ast.Call, Class]]:
    """Where a function asks the system for the time, though the project has a port for that; and that port."""
    if not isinstance(scope.node, FunctionNode) or scope.node.name in _TELLING_THE_TIME:
        return
    # `at or datetime.now()` can be told the time.
    choices = [node for node in scope.nodes if isinstance(node, ast.BoolOp | ast.IfExp | ast.If)]
    for call in calls_of(scope):
        if last_name(call) not in _TELLING_THE_TIME or scope.external(call.func) not in _CLOCKS:
            continue
        if any(is_default_for(scope, choice, call) for choice in choices):
            continue
        if port := _port_for_the_time(scope.module.project):
            yield call, port
            return


def _port_for_the_time(project: Project) -> Class | None:
    """Only likely files are read, so that an edit to any other does not have this asked again."""

    def find() -> Class | None:
        for name in _TELLING_THE_TIME:
            inner = [module for module in project.mentioning(f"def {name}".encode()) if module.is_inner]
            for subject in (found for module in inner for found in classes_of(module)):
                if name in subject.facts.methods and is_interface(subject):
                    return subject
        return None

    return project.tracker.memoised("@clock", find)


def is_default_for(scope: Scope, choice: ast.AST, value: ast.AST) -> str:
    """The parameter in whose absence a choice such as `mailer or SmtpMailer()` takes the value; empty if none."""
    match choice:
        case ast.BoolOp(op=ast.Or(), values=[asked, *branches]):
            if_true: list[ast.AST] = []
            if_false: list[ast.AST] = list(branches)
        case ast.IfExp(test=asked, body=body, orelse=orelse):
            if_true, if_false = [body], [orelse]
        case ast.If(test=asked):
            if_true, if_false = list(choice.body), list(choice.orelse)
        case _:
            return ""
    match asked:
        case ast.UnaryOp(op=ast.Not(), operand=given):
            if_absent = if_true
        case ast.Compare(left=given, ops=[comparison], comparators=[ast.Constant(value=None)]):
            if_absent = if_true if isinstance(comparison, ast.Is | ast.Eq) else if_false
        case _:
            given, if_absent = asked, if_false
    name = dotted(given)
    return name if name in scope.annotations and any(value in walk(each) for each in if_absent) else ""
