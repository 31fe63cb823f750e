"""A concrete function that the change adds has a body: not only `pass`, `...` or NotImplementedError.

A stub satisfies imports and type checkers while the work is left undone. Interfaces, abstract methods, overloads,
a base class's hook that a subclass overrides, and the methods of a null object are not stubs. Nor is an empty body
that a decorator, a special method or a framework's base class gives its meaning.

A fixed result marked TODO or FIXME is a stub too, and so is an old function that is emptied with no test of that.
"""

import ast
import re

from goalgate.change.change import Change, Outcome
from goalgate.change.diff.behaviour import ChangedFunction, changed_functions
from goalgate.change.diff.pairing import pairing_of
from goalgate.change.test_diff.expectations import words_in
from goalgate.change.test_diff.inventory import changed_tests
from goalgate.checks.check import ChangeCheck, Examples, Input
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.names import words
from goalgate.source.architecture.roles import is_interface, is_protocol
from goalgate.source.semantics.hierarchy import extends, external_bases, lineage
from goalgate.source.semantics.symbols import Class, classes_of, resolve
from goalgate.source.syntax import standard_decorators
from goalgate.source.syntax.nodes import FunctionNode, is_stub, last_name, only_raises_not_implemented, real_body, walk

_FILLED_IN_DECORATORS = ("overload", "singledispatch", "singledispatchmethod")
_UNFINISHED = r"#\s*(TODO|FIXME)\b"
_DOES_NOTHING = ("null", "noop", "dummy", "silent", "disabled")


def check_change(change: Change, options: Options) -> Outcome:
    violations = []
    for function in changed_functions(change):
        if (does := _shortfall(change, function)) and not _is_deliberate(function):
            steps = [
                f"Write the body of {function.name}, with a test that fails without it.",
                "Or delete it until it is needed.",
            ]
            message = f"{function.name} is {'still' if function.is_added else 'now'} a stub: it {does}"
            violations.append(function.module.violation(function.node, function.name, message, steps))
    return Outcome(violations)


def _shortfall(change: Change, function: ChangedFunction) -> str:
    node = function.node
    if is_stub(node) and (function.is_added or _is_emptied_unnoticed(change, function)):
        return "only raises NotImplementedError" if only_raises_not_implemented(node) else "does nothing"
    match real_body(node):
        case [ast.Return() as only] if not any(isinstance(part, ast.Name) for part in walk(only)):
            text = "\n".join(function.module.lines[node.lineno - 1 : node.end_lineno])
            if re.search(_UNFINISHED, f"{text}\n#{ast.get_docstring(node) or ''}"):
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
    is_empty = not only_raises_not_implemented(node)
    if is_empty and (node.name.endswith("__") and node.name != "__call__"):
        return True
    if is_empty and (
        any(name not in standard_decorators.OF_FUNCTIONS for name in decorators) or _says_so(function.name)
    ):
        return True
    owner = resolve(function.module, function.name.rpartition(".")[0])
    if not isinstance(owner, Class):
        return False
    if is_protocol(owner) or (is_empty and (external_bases(owner) or (extends(owner, "ABC") and is_interface(owner)))):
        return True
    # A class that only raises is an interface, unless it stands where an adapter or an implementation would.
    implements = any(node.name in ancestor.facts.methods for ancestor in lineage(owner)[1:])
    if is_interface(owner) and not implements and (extends(owner, "ABC") or owner.module.role != Role.INFRASTRUCTURE):
        return True
    return _is_overridden(owner, node.name)


def _says_so(name: str) -> bool:
    spoken = words(name.replace("NoOp", "Noop").replace("no_op", "noop"))
    return any(word in _DOES_NOTHING for word in spoken[:1])


def _is_overridden(owner: Class, method: str) -> bool:
    modules = [module for module in owner.module.project.modules() if module.is_production]
    classes = (found for module in modules if method.encode() in module.source for found in classes_of(module))
    return any(method in found.facts.methods and owner in lineage(found)[1:] for found in classes)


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
