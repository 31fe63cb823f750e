"""Whether a signature in a doc agrees with the real one. A doc may leave things out; it may not say what is untrue."""

import ast

from goalgate.source.semantics.symbols import Class, Function, classes_in
from goalgate.source.syntax.extraction import function_facts
from goalgate.source.syntax.facts import FunctionFacts, Parameter
from goalgate.source.syntax.nodes import FunctionNode, TypeExpression, dotted

_SCALARS = frozenset(("str", "int", "float", "bool", "bytes", "None", "Decimal", "UUID"))


def of_definition(node: FunctionNode) -> FunctionFacts:
    facts = function_facts(node, is_method=False)
    return facts._replace(parameters=tuple(p for p in facts.parameters if p.name not in ("self", "cls")))


def against_definition(written: FunctionFacts, real: Function, class_names: set[str]) -> str:
    """How they differ, if they do."""
    actual = {parameter.name: parameter for parameter in real.facts.parameters}
    for parameter in written.parameters:
        if parameter.name not in actual:
            if not real.facts.variadic:
                return f"has no parameter `{parameter.name}`"
        elif _differ(parameter.annotation, actual[parameter.name].annotation, real, class_names):
            return f"takes `{parameter.name}` as {spelt(actual[parameter.name].annotation)}"
    given = {parameter.name for parameter in written.parameters}
    required = [name for name, parameter in actual.items() if not parameter.has_default and name not in given]
    if required and given and not written.variadic:
        return f"also takes `{required[0]}`"
    return (
        f"returns {spelt(real.facts.returns)}"
        if _differ(written.returns, real.facts.returns, real, class_names)
        else ""
    )


def against_call(call: ast.Call, real: Function) -> str:
    """A call's arguments are the reader's own names, so only their number and the keywords can be wrong."""
    positional = [argument for argument in call.args if dotted(argument) not in ("self", "cls")]
    names = [parameter.name for parameter in real.facts.parameters]
    is_partial = any(isinstance(a, ast.Starred) or getattr(a, "value", None) is Ellipsis for a in positional)
    if real.facts.variadic or is_partial or any(keyword.arg is None for keyword in call.keywords):
        return ""
    if unknown := [keyword.arg for keyword in call.keywords if keyword.arg not in names]:
        return f"has no parameter `{unknown[0]}`"
    count = len(positional) + len(call.keywords)
    too_few = bool(positional) and count < sum(not parameter.has_default for parameter in real.facts.parameters)
    return f"takes {'more' if too_few else 'fewer'} arguments" if too_few or count > len(names) else ""


def _differ(written: TypeExpression, actual: TypeExpression, real: Function, class_names: set[str]) -> bool:
    """Only types that are plainly different count: an alias or a type variable may stand for anything."""
    ours, theirs = _names(written), _names(actual)
    plain = _SCALARS | class_names
    resolved: list[Class] = classes_in(real.module, actual)
    if not ours or not theirs or not theirs <= plain or not ours <= plain:
        return False
    return ours.isdisjoint(theirs | {found.name for found in resolved})


def _names(expression: TypeExpression) -> set[str]:
    """The innermost names: `list[Order] | None` gives Order."""
    if len(expression) > 1:
        return {name for argument in expression[1:] for name in _names(argument)} - {"None"}
    return {expression[0].rpartition(".")[2]} if expression else set()


def spelt(expression: TypeExpression) -> str:
    if not expression:
        return "..."
    name, *arguments = expression
    if name == "|":
        return " | ".join(spelt(argument) if argument else "None" for argument in arguments)
    return f"{name}[{', '.join(map(spelt, arguments))}]" if arguments else str(name)


def signature_of(real: Function) -> str:
    def shown(parameter: Parameter) -> str:
        annotation = f": {spelt(parameter.annotation)}" if parameter.annotation else ""
        return parameter.name + annotation + " = ..." * parameter.has_default

    returns = f" -> {spelt(real.facts.returns)}" if real.facts.returns else ""
    return f"{real.name}({', '.join(map(shown, real.facts.parameters))}){returns}"
