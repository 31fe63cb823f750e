"""Whether a signature in a doc agrees with the real one. A doc may leave things out; it may not say what is untrue."""

import ast
import re
from collections.abc import Iterator, Sequence

from goalgate.checks.docs.code_index import CodeIndex
from goalgate.checks.docs.mismatch import Kind, Mismatch
from goalgate.source.semantics.symbols import Function, classes_in
from goalgate.source.syntax.extraction import function_facts
from goalgate.source.syntax.facts import FunctionFacts, Parameter
from goalgate.source.syntax.nodes import FunctionNode, TypeExpression, dotted
from goalgate.source.syntax.parsing import parse

_SCALARS = frozenset(("str", "int", "float", "bool", "bytes", "None", "Decimal", "UUID"))


def check_text(index: CodeIndex, line: int, candidates: Sequence[Function], signature: str) -> Iterator[Mismatch]:
    """`signature` begins at the parenthesis. With annotations it is read as a definition, and else as a call."""
    if not candidates or not signature:
        return
    is_annotated = re.search(r"->|\w: ", signature)
    source = f"def f{signature.replace('...)', '*_)')}: ..." if is_annotated else f"f{signature}"
    match parse(source.encode()):
        case ast.Module(body=[ast.FunctionDef() as node]):
            yield from check_definition(index, line, candidates, node)
        case ast.Module(body=[ast.Expr(value=ast.Call() as call)]):
            yield from _unless_one_agrees(line, candidates, [_call_problem(call, real) for real in candidates])


def check_definition(
    index: CodeIndex, line: int, candidates: Sequence[Function], node: FunctionNode
) -> Iterator[Mismatch]:
    facts = function_facts(node, is_method=False)
    written = facts._replace(parameters=tuple(p for p in facts.parameters if p.name not in ("self", "cls")))
    problems = [_definition_problem(written, real, index.class_names) for real in candidates]
    return _unless_one_agrees(line, candidates, problems)


def _unless_one_agrees(line: int, candidates: Sequence[Function], problems: Sequence[str]) -> Iterator[Mismatch]:
    if candidates and all(problems):
        yield Mismatch(Kind.SIGNATURE, line, candidates[0].name, problems[0], _signature_text(candidates[0]))


def _definition_problem(written: FunctionFacts, real: Function, class_names: set[str]) -> str:
    """How they differ, if they do."""
    actual = {parameter.name: parameter for parameter in real.facts.parameters}
    for parameter in written.parameters:
        if parameter.name not in actual:
            if not real.facts.variadic:
                return f"has no parameter `{parameter.name}`"
        elif _types_differ(parameter.annotation, actual[parameter.name].annotation, real, class_names):
            return f"takes `{parameter.name}` as {_type_text(actual[parameter.name].annotation)}"
    given = {parameter.name for parameter in written.parameters}
    omitted = [name for name in _required(real) if name not in given]
    if omitted and given and not written.variadic:
        return f"also takes `{omitted[0]}`"
    if _types_differ(written.returns, real.facts.returns, real, class_names):
        return f"returns {_type_text(real.facts.returns)}"
    return ""


def _call_problem(call: ast.Call, real: Function) -> str:
    """A call's arguments are the reader's own names, so only their number and the keywords can be wrong."""
    if real.facts.variadic or _is_abbreviated(call):
        return ""
    names = [parameter.name for parameter in real.facts.parameters]
    for keyword in call.keywords:
        if keyword.arg not in names:
            return f"has no parameter `{keyword.arg}`"
    positional = [argument for argument in call.args if dotted(argument) not in ("self", "cls")]
    count = len(positional) + len(call.keywords)
    if positional and count < len(_required(real)):
        return "takes more arguments"
    return "takes fewer arguments" if count > len(names) else ""


def _is_abbreviated(call: ast.Call) -> bool:
    """With `...`, `*args` or `**kwargs`."""
    for argument in call.args:
        if isinstance(argument, ast.Starred) or (isinstance(argument, ast.Constant) and argument.value is Ellipsis):
            return True
    return any(keyword.arg is None for keyword in call.keywords)


def _required(real: Function) -> list[str]:
    return [parameter.name for parameter in real.facts.parameters if not parameter.has_default]


def _types_differ(written: TypeExpression, actual: TypeExpression, real: Function, class_names: set[str]) -> bool:
    """Only types that are plainly different count: an alias or a type variable may stand for anything."""
    in_doc, in_code = _innermost_names(written), _innermost_names(actual)
    if not in_doc or not in_code or not in_doc | in_code <= _SCALARS | class_names:
        return False
    resolved = {found.name for found in classes_in(real.module, actual)}
    return in_doc.isdisjoint(in_code | resolved)


def _innermost_names(expression: TypeExpression) -> set[str]:
    """`list[Order] | None` gives Order."""
    if not expression:
        return set()
    name, *arguments = expression
    if not arguments:
        return {name.rpartition(".")[2]}
    found: set[str] = set()
    for argument in arguments:
        found |= _innermost_names(argument)
    return found - {"None"}


def _type_text(expression: TypeExpression) -> str:
    if not expression:
        return "..."
    name, *arguments = expression
    if name == "|":
        return " | ".join(_type_text(argument) if argument else "None" for argument in arguments)
    return f"{name}[{', '.join(map(_type_text, arguments))}]" if arguments else str(name)


def _parameter_text(parameter: Parameter) -> str:
    text = parameter.name
    if parameter.annotation:
        text += f": {_type_text(parameter.annotation)}"
    if parameter.has_default:
        text += " = ..."
    return text


def _signature_text(real: Function) -> str:
    returns = f" -> {_type_text(real.facts.returns)}" if real.facts.returns else ""
    return f"{real.name}({', '.join(map(_parameter_text, real.facts.parameters))}){returns}"
