"""A concrete function that the change adds has a body: not only `pass`, `...` or NotImplementedError.

A stub satisfies imports and type checkers while the work is left undone. Interfaces, abstract methods, overloads,
a base class's hook that a subclass overrides, and the methods of a null object are not stubs. Nor is an empty body
that a decorator, a special method or a framework's base class gives its meaning.

A fixed result marked TODO or FIXME is a stub too, and so is an old function that is emptied with no test of that. So
is an unfinished branch: a new one that is marked TODO and does nothing, or raises NotImplementedError for want of work.
And so is a method of a new adapter that only logs or returns a fixed value, unless its class is named as a stand-in.
"""

import ast
import re

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import ChangedFunction, changed_functions
from goalgate.change.diff.pairing import pairing_of
from goalgate.change.test_diff.inventory import changed_tests
from goalgate.change.test_diff.vocabulary import words_in
from goalgate.checks.check import ChangeCheck, Examples, Input
from goalgate.checks.proof.unfinished_code import UNFINISHED, pretending_adapter, unfinished_branches
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.names import words
from goalgate.source.architecture.class_queries import is_protocol
from goalgate.source.architecture.roles import is_interface
from goalgate.source.semantics.hierarchy import extends, external_bases, lineage
from goalgate.source.semantics.symbols import Class, classes_of, resolve
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import FunctionNode, is_stub, last_name, only_raises_not_implemented, real_body, walk

_FILLED_IN_DECORATORS = ("overload", "singledispatch", "singledispatchmethod")
_DOES_NOTHING = ("null", "noop", "dummy", "silent", "disabled")


def check_change(change: Change, options: Options) -> Outcome:
    violations = []
    for function in changed_functions(change):
        does = _what_the_stub_does(change, function)
        if does and not _is_deliberate(function):
            steps = [
                f"Write the body of {function.name}, with a test that fails without it.",
                "Or delete it until it is needed.",
            ]
            message = f"{function.name} is {'still' if function.is_added else 'now'} a stub: it {does}"
            violations.append(function.module.violation(function.node, function.name, message, steps))
        elif not does:
            violations += unfinished_branches(change, function) or pretending_adapter(function)
    return Outcome(violations)


def _what_the_stub_does(change: Change, function: ChangedFunction) -> str:
    """Empty if the function is no stub."""
    node = function.node
    if is_stub(node) and (function.is_added or _is_emptied_unnoticed(change, function)):
        return "only raises NotImplementedError" if only_raises_not_implemented(node) else "does nothing"
    match real_body(node):
        case [ast.Return() as only] if not any(isinstance(part, ast.Name) for part in walk(only)):
            text = "\n".join(function.module.lines[node.lineno - 1 : node.end_lineno])
            docstring_as_comment = f"#{ast.get_docstring(node) or ''}"
            if re.search(UNFINISHED, f"{text}\n{docstring_as_comment}"):
                return "returns a fixed value, and is marked as unfinished"
    return ""


def _is_emptied_unnoticed(change: Change, function: ChangedFunction) -> bool:
    """It had a body on the base, and no test of the change says that it should have none."""
    was = next((was.node for was, now in pairing_of(change).pairs if now.node is function.node), None)
    tested = words_in(code for test in changed_tests(change) for code in test.code)
    return isinstance(was, FunctionNode) and not is_stub(was) and function.node.name not in tested


def _is_deliberate(function: ChangedFunction) -> bool:
    node = function.node
    decorators = [last_name(used) for used in node.decorator_list]
    if any(name.startswith("abstract") or name in _FILLED_IN_DECORATORS for name in decorators):
        return True
    owner = resolve(function.module, function.name.rpartition(".")[0])
    if not only_raises_not_implemented(node):
        if _may_do_nothing(function, decorators):
            return True
        if isinstance(owner, Class) and _may_have_empty_methods(owner):
            return True
    return isinstance(owner, Class) and (_only_declares(owner, node.name) or _is_overridden(owner, node.name))


def _may_do_nothing(function: ChangedFunction, decorators: list[str]) -> bool:
    """A special method, one that a decorator may fill in, or one whose name says so."""
    is_special = function.node.name.endswith("__") and function.node.name != "__call__"
    has_unknown_decorator = any(name not in standard_decorators.OF_FUNCTIONS for name in decorators)
    return is_special or has_unknown_decorator or _is_named_as_no_op(function.name)


def _may_have_empty_methods(owner: Class) -> bool:
    return bool(external_bases(owner)) or (extends(owner, "ABC") and is_interface(owner))


def _only_declares(owner: Class, method: str) -> bool:
    if is_protocol(owner):
        return True
    # A class that only raises is an interface, unless it stands where an adapter or an implementation would.
    implements = any(method in ancestor.facts.methods for ancestor in lineage(owner)[1:])
    if not is_interface(owner) or implements:
        return False
    return extends(owner, "ABC") or owner.module.role != Role.INFRASTRUCTURE


def _is_named_as_no_op(name: str) -> bool:
    spoken = words(name.replace("NoOp", "Noop").replace("no_op", "noop"))
    return bool(spoken) and spoken[0] in _DOES_NOTHING


def _is_overridden(owner: Class, method: str) -> bool:
    for module in owner.module.project.modules():
        if not module.is_production or method.encode() not in module.source:
            continue
        if any(method in found.facts.methods and owner in lineage(found)[1:] for found in classes_of(module)):
            return True
    return False


_EXAMPLES = Examples(
    base="""
# shop/domain/order.py
class Order: ...
""",
    fails="""
# shop/domain/discounts.py
def discount(amount):
    raise NotImplementedError
""",
    passes="""
# shop/domain/discounts.py
def discount(amount):
    return amount // 10
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, reads=(Input.PYTHON,))
