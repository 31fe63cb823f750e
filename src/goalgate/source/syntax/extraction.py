"""Extracts a module's facts from its syntax tree."""

import ast
from bisect import bisect_left

from goalgate.source.syntax.facts import ClassFacts, Definition, FunctionFacts, Import, Parameter, VariableFacts
from goalgate.source.syntax.nodes import (
    FunctionNode,
    TypeExpression,
    assigned,
    dotted,
    inner_statements,
    last_name,
    only_raises_not_implemented,
    parameters_of,
    real_body,
    statements,
    string_of,
    type_expression,
    unpacked,
    walk,
)

_NOWHERE = (0, 0, 0)


def extract_imports(tree: ast.Module, source: bytes) -> tuple[Import, ...]:
    # Most statements hold no import, and the lines that say the word show which ones to skip.
    lines = [number for number, line in enumerate(source.splitlines(), 1) if b"import" in line]
    found: list[Import] = []
    waiting: list[tuple[ast.stmt, tuple[str, ...]]] = [(statement, ()) for statement in tree.body[::-1]]
    while waiting:
        node, context = waiting.pop()
        if isinstance(node, ast.Import):
            found += [Import(0, name.name, "", name.asname or "", context, _position(node)) for name in node.names]
        elif isinstance(node, ast.ImportFrom):
            module, place = node.module or "", _position(node)
            found += [Import(node.level, module, name.name, name.asname or "", context, place) for name in node.names]
        elif hasattr(node, "body") or isinstance(node, ast.Match):
            first = bisect_left(lines, getattr(node, "lineno", 0))
            if first < len(lines) and lines[first] <= (getattr(node, "end_lineno", None) or lines[-1]):
                waiting += [(inner, _context(node, inner, context)) for inner in inner_statements(node)[::-1]]
    if b"import_module" in source or b"__import__" in source:
        found += _dynamic_imports(tree, found)
    return tuple(found)


def _position(node: ast.stmt | ast.expr) -> tuple[int, int, int]:
    return node.lineno, node.col_offset, (node.end_col_offset or 0) if node.end_lineno == node.lineno else 0


def _context(parent: ast.stmt, child: ast.stmt, context: tuple[str, ...]) -> tuple[str, ...]:
    if isinstance(parent, FunctionNode):
        return (*context, "local")
    if isinstance(parent, ast.If) and last_name(parent.test) == "TYPE_CHECKING" and child in parent.body:
        return (*context, "type_checking")
    return (*context, "guarded") if isinstance(parent, ast.Try) and parent.handlers else context


def _dynamic_imports(tree: ast.Module, static: list[Import]) -> list[Import]:
    importers = {"__import__"}
    for known in static:
        if known.module == "importlib" and known.name in ("import_module", "*"):
            importers.add(known.alias or "import_module")
        elif known.module.partition(".")[0] == "importlib" and not known.name:
            importers.add(f"{known.alias or 'importlib'}.import_module")
    constants = {dotted(target): string_of(value) for s in tree.body for target, value in assigned(s)}
    found = []
    for node in walk(tree):
        if isinstance(node, ast.Call) and dotted(node.func) in importers:
            given = dict(zip(("name", "package"), node.args, strict=False)) | {k.arg: k.value for k in node.keywords}
            if target := string_of(given.get("name")) or constants.get(dotted(given.get("name")) or "?"):
                name = target.lstrip(".")
                level = len(target) - len(name)
                if level and (package := string_of(given.get("package"))):
                    level, name = 0, f"{package.rsplit('.', level - 1)[0]}.{name}".strip(".")
                found.append(Import(level, name, "", "", ("dynamic", "local"), _position(node)))
    return found


def extract_definitions(tree: ast.Module, imports: tuple[Import, ...]) -> dict[str, Definition]:
    """What each name in a module stands for, without positions, so that moving lines changes nothing here.

    A star import is filed under `*0`, `*1` and so on; a nested class under `Outer.Inner`.
    """
    found: dict[str, Definition] = {}
    stars = 0
    # The first import wins, as the later ones are fallbacks; one at module level wins over one in a function.
    for known in sorted(imports, key=lambda known: "local" in known.context):
        if known.name == "*":
            found[f"*{stars}"], stars = known._replace(position=_NOWHERE), stars + 1
        elif "dynamic" not in known.context:
            bound = known if known.name or known.alias else known._replace(module=known.module.partition(".")[0])
            found.setdefault(bound.alias or bound.name or bound.module, bound._replace(position=_NOWHERE))
    # What an except branch defines stands in for an import that failed, and the import is what is meant.
    handlers = [handler for node in tree.body if isinstance(node, ast.Try) for handler in node.handlers]
    fallbacks = {statement for handler in handlers for statement in statements(handler.body)}
    for statement in statements(tree.body):
        if statement in fallbacks and isinstance(statement, FunctionNode | ast.ClassDef) and statement.name in found:
            continue
        if isinstance(statement, FunctionNode):
            found[statement.name] = function_facts(statement, is_method=False)
        elif isinstance(statement, ast.ClassDef):
            _add_class(statement, statement.name, found)
        else:
            for name, facts in _variables(statement):
                # `X = None` in an except branch is a fallback for the import or class above it.
                if isinstance(found.get(name, facts), VariableFacts):
                    found[name] = facts
    return found


def _variables(statement: ast.stmt) -> list[tuple[str, VariableFacts]]:
    pairs = assigned(statement)
    declared = type_expression(statement.annotation) if isinstance(statement, ast.AnnAssign) else ()
    is_alias = bool(declared) and declared[0].endswith("TypeAlias")
    if len(pairs) == 1 and isinstance(target := pairs[0][0], ast.Name):
        value = pairs[0][1]
        if isinstance(value, ast.Call) and last_name(value) in ("NewType", "TypeVar", "TypeAliasType"):
            bounds = value.args[1:] + [keyword.value for keyword in value.keywords if keyword.arg == "bound"]
            return [(target.id, VariableFacts(("|", *map(type_expression, bounds)), ()))]
        if isinstance(value, ast.Call):
            return [(target.id, VariableFacts((), declared or type_expression(value.func)))]
        return [(target.id, VariableFacts(type_expression(value), () if is_alias else declared))]
    targets = [target for target, _ in pairs] + [getattr(statement, "target", None)]
    targets += [item.optional_vars for item in getattr(statement, "items", ())]
    names = [node.id for target in targets if target for node in walk(target) if isinstance(node, ast.Name)]
    bound = names if not any(isinstance(target, ast.Attribute | ast.Subscript) for target in targets) else []
    return [(name, VariableFacts((), declared)) for name in bound]


def function_facts(node: FunctionNode, is_method: bool) -> FunctionFacts:
    decorators = _decorators(node)
    arguments = node.args
    parameters = [
        Parameter(
            parameter.arg, type_expression(parameter.annotation), bool(default), parameter in arguments.kwonlyargs
        )
        for parameter, default in parameters_of(node)
    ]
    takes_self = is_method and "staticmethod" not in decorators and bool(arguments.posonlyargs or arguments.args)
    return FunctionFacts(
        tuple(parameters[takes_self:]),
        bool(arguments.vararg or arguments.kwarg),
        type_expression(node.returns),
        decorators,
        isinstance(node, ast.AsyncFunctionDef),
        "raises" if only_raises_not_implemented(node) else "code" if real_body(node) else "empty",
    )


def _decorators(node: FunctionNode | ast.ClassDef) -> tuple[str, ...]:
    return tuple(dotted(used.func if isinstance(used, ast.Call) else used) for used in node.decorator_list)


def _add_class(node: ast.ClassDef, name: str, found: dict[str, Definition]) -> None:
    methods: dict[str, FunctionFacts] = {}
    fields: list[Parameter] = []
    attributes: dict[str, TypeExpression] = {}
    for statement in statements(node.body):
        if isinstance(statement, FunctionNode):
            facts = function_facts(statement, is_method=True)
            if not any(decorator.endswith((".setter", ".deleter")) for decorator in facts.decorators):
                methods[statement.name] = facts
            _add_instance_attributes(statement, facts, attributes)
        elif isinstance(statement, ast.ClassDef):
            _add_class(statement, f"{name}.{statement.name}", found)
            attributes[statement.name] = ()
        else:
            for attribute, variable in _variables(statement):
                attributes[attribute] = variable.type
                if isinstance(statement, ast.AnnAssign):
                    fields.append(Parameter(attribute, variable.type, statement.value is not None))
    bases = [type_expression(base.func if isinstance(base, ast.Call) else base) for base in node.bases]
    bases += [("abc.ABC",) for keyword in node.keywords if last_name(keyword.value) == "ABCMeta"]
    found[name] = ClassFacts(tuple(bases), _decorators(node), methods, tuple(fields), attributes)


def _add_instance_attributes(node: FunctionNode, facts: FunctionFacts, attributes: dict[str, TypeExpression]) -> None:
    for statement in statements(node.body):
        for target, value in assigned(statement) + unpacked(statement):
            for single in target.elts if isinstance(target, ast.Tuple) else [target]:
                if isinstance(single, ast.Attribute) and dotted(single.value) in ("self", "cls"):
                    kind = _plain_type(statement, value, facts) if single is target else ()
                    attributes[single.attr] = attributes.get(single.attr) or kind


def _plain_type(statement: ast.stmt, value: ast.expr, method: FunctionFacts) -> TypeExpression:
    if isinstance(statement, ast.AnnAssign):
        return type_expression(statement.annotation)
    if isinstance(value, ast.BoolOp):
        value = value.values[0]
    if isinstance(value, ast.Call):
        return type_expression(value.func)
    return next((parameter.annotation for parameter in method.parameters if parameter.name == dotted(value)), ())
