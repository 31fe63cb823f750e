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
    position_of,
    real_body,
    statements,
    string_of,
    type_expression,
    unpacked,
    walk,
)

# Each module's function that imports by name.
_IMPORTING = {
    "importlib": "import_module",
    "pkgutil": "resolve_name",
    "django.utils.module_loading": "import_string",
    "werkzeug.utils": "import_string",
}
_NOWHERE = (0, 0, 0)
# Calls whose result is a type that stands for their later arguments, or for their `bound`.
_TYPE_CONSTRUCTORS = ("NewType", "TypeVar", "TypeAliasType")


def extract_imports(tree: ast.Module, source: bytes) -> tuple[Import, ...]:
    # Most statements hold no import, and the lines that say the word show which ones to skip.
    lines = [number for number, line in enumerate(source.splitlines(), 1) if b"import" in line]
    found = _import_statements(tree, lines)
    if any(word in source for word in (b"import_module", b"__import__", b"resolve_name", b"import_string")):
        found += _dynamic_imports(tree, found)
    return tuple(found)


def _import_statements(tree: ast.Module, lines: list[int]) -> list[Import]:
    """In source order. A compound statement is entered only if it spans one of these sorted lines."""
    found: list[Import] = []
    waiting: list[tuple[ast.stmt, tuple[str, ...]]] = [(statement, ()) for statement in reversed(tree.body)]
    while waiting:
        node, context = waiting.pop()
        if isinstance(node, ast.Import):
            for alias in node.names:
                found.append(Import(0, alias.name, "", alias.asname or "", context, position_of(node)))
        elif isinstance(node, ast.ImportFrom):
            position = position_of(node)
            for alias in node.names:
                found.append(Import(node.level, node.module or "", alias.name, alias.asname or "", context, position))
        elif hasattr(node, "body") or isinstance(node, ast.Match):
            # A `case` has no position of its own.
            next_line = bisect_left(lines, getattr(node, "lineno", 0))
            end = getattr(node, "end_lineno", None)
            if next_line < len(lines) and (end is None or lines[next_line] <= end):
                for inner in reversed(inner_statements(node)):
                    waiting.append((inner, _context(node, inner, context, found)))
    return found


def _context(parent: ast.stmt, child: ast.stmt, context: tuple[str, ...], earlier: list[Import]) -> tuple[str, ...]:
    """The `Import.context` of a statement, given that of its parent."""
    if isinstance(parent, FunctionNode):
        return (*context, "local")
    if isinstance(parent, ast.If) and _is_type_checking(parent.test, earlier) and child in parent.body:
        return (*context, "type_checking")
    if isinstance(parent, ast.Try) and parent.handlers:
        return (*context, "guarded")
    return context


def _is_type_checking(test: ast.expr, imports: list[Import]) -> bool:
    return last_name(test) in (
        "TYPE_CHECKING",
        *(each.alias for each in imports if each.name == "TYPE_CHECKING" and each.alias),
    )


def _dynamic_imports(tree: ast.Module, static: list[Import]) -> list[Import]:
    """The calls of `import_module` and its like that name their module by a literal or a constant."""
    functions = _import_functions(static)
    constants = {}
    for statement in tree.body:
        for target, value in assigned(statement):
            if name := dotted(target):
                constants[name] = string_of(value)
    calls = [node for node in walk(tree) if isinstance(node, ast.Call) and dotted(node.func) in functions]
    imports = [_dynamic_import(call, constants) for call in calls]
    return [found for found in imports if found is not None]


def _import_functions(imports: list[Import]) -> set[str]:
    """The names by which a module with these imports can call `import_module` and its like."""
    functions = {"__import__"}
    for known in imports:
        package = known.module if known.name else known.module.partition(".")[0]
        function = _IMPORTING.get(package)
        if function and known.name in (function, "*"):
            functions.add(known.alias or function)
        elif function and not known.name:
            functions.add(f"{known.alias or package}.{function}")
    return functions


def _dynamic_import(call: ast.Call, constants: dict[str, str | None]) -> Import | None:
    arguments: dict[str | None, ast.expr] = dict(zip(("name", "package"), call.args, strict=False))
    arguments.update((keyword.arg, keyword.value) for keyword in call.keywords)
    given = arguments.get("name")
    target = string_of(given) or constants.get(dotted(given)) or _fixed_package(given)
    if not target:
        return None
    target = target.replace(":", ".")
    name = target.lstrip(".")
    level = len(target) - len(name)
    package = string_of(arguments.get("package"))
    if level and package:
        parent = package.rsplit(".", level - 1)[0]
        name = f"{parent}.{name}".strip(".")
        level = 0
    return Import(level, name, "", "", ("dynamic", "local"), position_of(call))


def _fixed_package(name: ast.expr | None) -> str:
    """`shop.api` of `f"shop.api.{name}"`."""
    match name:
        case (
            ast.JoinedStr(values=[ast.Constant(value=str(start)), *_]) | ast.BinOp(left=ast.Constant(value=str(start)))
        ):
            return start.rpartition(".")[0]
    return ""


def extract_definitions(tree: ast.Module, imports: tuple[Import, ...]) -> dict[str, Definition]:
    """What each name in a module stands for, without positions, so that moving lines changes nothing here.

    A star import is filed under `*0`, `*1` and so on; a nested class under `Outer.Inner`.
    """
    found = _imported_names(imports)
    fallbacks = _statements_in_handlers(tree)
    for statement in statements(tree.body):
        # What an except branch defines stands in for an import that failed, and the import is what is meant.
        if statement in fallbacks and isinstance(statement, FunctionNode | ast.ClassDef) and statement.name in found:
            continue
        if isinstance(statement, FunctionNode):
            found[statement.name] = function_facts(statement, is_method=False)
        elif isinstance(statement, ast.ClassDef):
            _add_class(statement, statement.name, found)
        else:
            for name, facts in _variables(statement):
                # `X = None` in an except branch is a fallback for the import or class above it.
                if name not in found or isinstance(found[name], VariableFacts):
                    found[name] = facts
    return found


def _imported_names(imports: tuple[Import, ...]) -> dict[str, Definition]:
    found: dict[str, Definition] = {}
    stars = 0
    # The first import wins, as the later ones are fallbacks; one at module level wins over one in a function.
    for known in sorted(imports, key=lambda known: "local" in known.context):
        if known.name == "*":
            found[f"*{stars}"] = known._replace(position=_NOWHERE)
            stars += 1
        elif "dynamic" in known.context:
            continue
        elif known.alias or known.name:
            found.setdefault(known.alias or known.name, known._replace(position=_NOWHERE))
        else:
            # `import a.b` binds `a`.
            package = known.module.partition(".")[0]
            found.setdefault(package, known._replace(module=package, position=_NOWHERE))
    return found


def _statements_in_handlers(tree: ast.Module) -> set[ast.stmt]:
    found: set[ast.stmt] = set()
    for node in tree.body:
        if isinstance(node, ast.Try):
            for handler in node.handlers:
                found.update(statements(handler.body))
    return found


def _variables(statement: ast.stmt) -> list[tuple[str, VariableFacts]]:
    """The names that a statement binds or declares."""
    pairs = assigned(statement)
    declared = type_expression(statement.annotation) if isinstance(statement, ast.AnnAssign) else ()
    if len(pairs) == 1:
        [(target, value)] = pairs
        if isinstance(target, ast.Name):
            return [(target.id, _variable_facts(value, declared))]
    # Of the names that unpacking, `for`, `with` or a bare annotation gives, only the declared type is known.
    targets = [target for target, _ in pairs]
    if hasattr(statement, "target"):
        targets.append(statement.target)
    if isinstance(statement, ast.With | ast.AsyncWith):
        targets += [item.optional_vars for item in statement.items if item.optional_vars]
    variables = []
    for target in targets:
        if isinstance(target, ast.Attribute | ast.Subscript):
            return []
        for node in walk(target):
            if isinstance(node, ast.Name):
                variables.append((node.id, VariableFacts(alias_of=(), type=declared)))
    return variables


def _variable_facts(value: ast.expr, declared: TypeExpression) -> VariableFacts:
    if not isinstance(value, ast.Call):
        is_alias = bool(declared) and declared[0].endswith("TypeAlias")
        return VariableFacts(alias_of=type_expression(value), type=() if is_alias else declared)
    if last_name(value) in _TYPE_CONSTRUCTORS:
        bounds = value.args[1:] + [keyword.value for keyword in value.keywords if keyword.arg == "bound"]
        return VariableFacts(alias_of=("|", *map(type_expression, bounds)), type=())
    return VariableFacts(alias_of=(), type=declared or type_expression(value.func))


def function_facts(node: FunctionNode, is_method: bool) -> FunctionFacts:
    decorators = _decorators(node)
    arguments = node.args
    parameters = []
    for parameter, default in parameters_of(node):
        annotation = type_expression(parameter.annotation)
        is_keyword_only = parameter in arguments.kwonlyargs
        parameters.append(Parameter(parameter.arg, annotation, default is not None, is_keyword_only))
    takes_self = is_method and "staticmethod" not in decorators and bool(arguments.posonlyargs or arguments.args)
    if takes_self:
        del parameters[0]
    if only_raises_not_implemented(node):
        body = "raises"
    elif real_body(node):
        body = "code"
    else:
        body = "empty"
    return FunctionFacts(
        parameters=tuple(parameters),
        variadic=bool(arguments.vararg or arguments.kwarg),
        returns=type_expression(node.returns),
        decorators=decorators,
        is_async=isinstance(node, ast.AsyncFunctionDef),
        body=body,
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
    found[name] = ClassFacts(_bases(node), _decorators(node), methods, tuple(fields), attributes)


def _bases(node: ast.ClassDef) -> tuple[TypeExpression, ...]:
    """`metaclass=ABCMeta` counts as the base `abc.ABC`."""
    bases = [type_expression(base.func if isinstance(base, ast.Call) else base) for base in node.bases]
    bases += [("abc.ABC",) for keyword in node.keywords if last_name(keyword.value) == "ABCMeta"]
    return tuple(bases)


def _add_instance_attributes(node: FunctionNode, facts: FunctionFacts, attributes: dict[str, TypeExpression]) -> None:
    for statement in statements(node.body):
        for target, value in assigned(statement) + unpacked(statement):
            parts = target.elts if isinstance(target, ast.Tuple) else [target]
            for part in parts:
                if isinstance(part, ast.Attribute) and dotted(part.value) in ("self", "cls"):
                    # The value of a whole tuple says nothing of its parts.
                    kind = _assigned_type(statement, value, facts) if part is target else ()
                    attributes[part.attr] = attributes.get(part.attr) or kind


def _assigned_type(statement: ast.stmt, value: ast.expr, method: FunctionFacts) -> TypeExpression:
    """The annotation; else what is called; else the annotation of the parameter that is assigned."""
    if isinstance(statement, ast.AnnAssign):
        return type_expression(statement.annotation)
    if isinstance(value, ast.BoolOp):
        value = value.values[0]
    if isinstance(value, ast.Call):
        return type_expression(value.func)
    return next((parameter.annotation for parameter in method.parameters if parameter.name == dotted(value)), ())
