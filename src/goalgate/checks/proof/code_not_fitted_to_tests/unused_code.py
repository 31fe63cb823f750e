"""New code that the tests exercise, and that the program itself makes no use of."""

import ast
from collections.abc import Iterator

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction, changed_functions
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.public_names import PublicName, new_public_names
from goalgate.checks.proof.code_not_fitted_to_tests.samples import Samples
from goalgate.config.layers import Role
from goalgate.core.names import words
from goalgate.core.violation import Severity, Violation
from goalgate.source.syntax.nodes import definitions_in, dotted, last_name, parameters_of, string_of, walk

_MARKS_OF_A_COPY = frozenset(("v", "2", "3", "new", "fixed", "patched", "improved", "correct", "corrected"))
_READ_BY_ARGPARSE = ("version", "help")


def in_change(change: Change, samples: Samples) -> Iterator[Violation]:
    for public in new_public_names(change):
        if not public.has_behaviour or public.is_used:
            continue
        if original := _copied_from(public):
            message = f"{public.name} stands beside {original}, and the program still calls only that"
            steps = [f"Make the change in {original} itself, and test that."]
            yield public.module.violation(public.node, public.name, message, steps)
        # A library's callers are elsewhere.
        elif (
            change.project.modules(Role.COMPOSITION) and public.name.rpartition(".")[2] in samples.used_by_changed_tests
        ):
            steps = ["Call it from the code that needs it, unless a later change will."]
            yield public.module.violation(
                public.node, public.name, f"only the tests use {public.name}", steps, Severity.WARNING
            )
    for function in changed_functions(change):
        if _is_private_and_only_tested(change, function, samples):
            message = f"only the tests call {function.name}, so the program does what it did without it"
            steps = ["Call it from the code that needs it, and test that through its public name. Or delete it."]
            yield function.module.violation(function.node, function.name, message, steps)
        for node, name in _settings_taken(change, function):
            if not _is_read(change, name, node):
                message = f"{function.name} takes `{name.lstrip('_')}`, and nothing ever reads it"
                steps = ["Make the program act on it, with a test that shows that. Or take it out."]
                yield function.module.violation(node, function.name, message, steps)


def _is_private_and_only_tested(change: Change, function: ChangedFunction, samples: Samples) -> bool:
    """For a plain function. A method may be called by a base class, and a decorator may register either."""
    name = function.name
    is_private = name.startswith("_") and not name.endswith("__") and "." not in name
    if not is_private or not function.is_added or function.node.decorator_list:
        return False
    others = [module for module in change.project.modules() if not module.is_test]
    return name in samples.used_by_changed_tests and sum(each.source.count(name.encode()) for each in others) == 1


def _copied_from(public: PublicName) -> str:
    """`parse`, for `parse_v2` or `new_parse`."""
    own = words(public.name)
    for name, _ in definitions_in(public.module.tree.body):
        extra = set(own) - set(words(name))
        is_same_owner = name.rpartition(".")[0] == public.name.rpartition(".")[0]
        is_marked = bool(extra) and extra <= _MARKS_OF_A_COPY and set(words(name)) < set(own)
        if is_marked and is_same_owner and name[:1].isupper() == public.name[:1].isupper():
            return name
    return ""


def _settings_taken(change: Change, function: ChangedFunction) -> Iterator[tuple[ast.AST, str]]:
    """The new command-line options, and the constructor's arguments that are newly put in private attributes."""
    parameters = {argument.arg for argument, _ in parameters_of(function.node)}
    for statement in {found.node for found in novelty_of(change).new_in(function)}:
        match statement:
            case ast.Assign(targets=[ast.Attribute(attr=name) as target], value=ast.Name(id=given)):
                if function.node.name == "__init__" and name.startswith("_") and given in parameters:
                    yield target, name
            case ast.Expr(value=ast.Call() as call) if last_name(call) == "add_argument":
                if name := _destination_of(call):
                    yield call, name


def _destination_of(option: ast.Call) -> str:
    keywords = {keyword.arg: keyword.value for keyword in option.keywords}
    action = keywords.get("action")
    if "dest" in keywords or (action and string_of(action) in (None, *_READ_BY_ARGPARSE)):
        return ""
    flags = [text for argument in option.args if (text := string_of(argument) or "").startswith("--")]
    return flags[0].removeprefix("--").replace("-", "_") if flags else ""


def _is_read(change: Change, name: str, declared_at: ast.AST) -> bool:
    """Code that hands on all of an object's attributes at once may read any."""
    own = set(walk(declared_at))
    for module in change.project.modules():
        if module.is_test or not (name.encode() in module.source or b"vars(" in module.source):
            continue
        for node in module.nodes:
            is_named = name in (last_name(node), string_of(node)) and not isinstance(
                getattr(node, "ctx", None), ast.Store
            )
            if (is_named and node not in own and not isinstance(node, ast.Name)) or dotted(node) == "vars":
                return True
    return False
