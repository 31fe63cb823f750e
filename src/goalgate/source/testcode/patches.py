"""What a call of `patch`, of `mocker` or of `monkeypatch` replaces in the project."""

import ast

from goalgate.source.module import Module
from goalgate.source.semantics.inference import Scope
from goalgate.source.semantics.symbols import Class, Symbol
from goalgate.source.syntax.nodes import dotted, last_name, string_of

_VARIANTS = ("object", "multiple", "dict")
_OPTIONS = ("target", "spec", "spec_set", "autospec", "new_callable", "create")
_MAX_DEPTH = 5


def patched_by(scope: Scope, call: ast.Call) -> list[tuple[Symbol, str]]:
    """Each name that the call replaces, as a symbol and a dotted path from it."""
    kind = _kind(scope, call)
    if not kind:
        return []
    keywords = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    target = call.args[0] if call.args else keywords.get("target")
    if target is None:
        return []
    text = _text_of(scope, target)
    start, path = _holder(scope, target) if text is None else _located(scope.module, text)
    if kind == "multiple":
        return [(start, f"{path}.{key}") for key in keywords if key not in _OPTIONS]
    if text is not None:
        return [(start, path)]
    attribute = _attribute_name(call, keywords)
    return [(start, attribute)] if attribute and kind == "object" else []


def may_create(call: ast.Call) -> bool:
    """Whether `create=` or `raising=` may allow a target that does not exist."""
    keywords = {keyword.arg: keyword.value for keyword in call.keywords}
    for option, default in (("create", False), ("raising", True)):
        if option in keywords and getattr(keywords[option], "value", None) is not default:
            return True
    return False


def _attribute_name(call: ast.Call, keywords: dict[str, ast.expr]) -> str | None:
    if len(call.args) > 1:
        return string_of(call.args[1])
    return string_of(keywords.get("attribute") or keywords.get("name"))


def _kind(scope: Scope, call: ast.Call) -> str:
    """Which form of `patch` the call is, or acts like: "patch" or one of its variants. Empty for any other call."""
    written = dotted(call.func)
    if "patch" not in written and last_name(call) not in (*_VARIANTS, "spy") and "." in written:
        return ""
    resolved = scope.external(call.func)
    if written.partition(".")[0] == "patch" and not scope.symbol(call.func) and _star_imports_mock(scope.module):
        resolved = f"mock.{written}"
    holder, _, last = (resolved or written).rpartition(".")
    if last in _VARIANTS and holder.endswith(("mock.patch", "mocker.patch")):
        return last
    if last == "patch" and holder.endswith(("mock", "mocker")) and (resolved or "mocker" in holder):
        return last
    takes_object = f"{holder}.{last}".endswith(("monkeypatch.setattr", "monkeypatch.delattr", "mocker.spy"))
    return "object" if takes_object else ""


def _star_imports_mock(module: Module) -> bool:
    return any(known.name == "*" and known.module in ("unittest.mock", "mock") for known in module.imports)


def _text_of(scope: Scope, node: ast.expr, depth: int = 0) -> str | None:
    """A string, or one put together from names that are assigned once, as in `f"{MODULE}.connect"`."""
    match node:
        case ast.Name(id=name) if depth < _MAX_DEPTH and (binding := scope.binding(name)):
            only_value = _only_value(binding, name)
            return _text_of(binding, only_value, depth + 1) if only_value else None
        case ast.FormattedValue(value=value, conversion=-1, format_spec=None):
            parts = [value]
        case ast.JoinedStr(values=values):
            parts = values
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            parts = [left, right]
        case _:
            return string_of(node)
    texts = [_text_of(scope, part, depth) for part in parts]
    return None if None in texts else "".join(filter(None, texts))


def _only_value(scope: Scope, name: str) -> ast.expr | None:
    """The value of a name that is assigned once and bound in no other way."""
    values = scope.values.get(name, [])
    stores = [
        node for node in scope.nodes if type(node) is ast.Name and node.id == name and type(node.ctx) is ast.Store
    ]
    is_parameter = name in scope.annotations and not isinstance(scope.node, ast.Module)
    return values[0] if len(values) == len(stores) == 1 and not is_parameter else None


def _located(module: Module, text: str) -> tuple[Symbol, str]:
    located = module.project.locate(text.replace(":", "."), module)
    if located is None:
        return None, ""
    target, path = located
    is_top_level = text.replace(":", ".").removesuffix(f".{path}").isidentifier()
    return (target, path) if _is_ours(target, is_top_level) else (None, "")


def _holder(scope: Scope, target: ast.expr) -> tuple[Symbol, str]:
    """The module or class that an expression names, or that it is plainly an instance of."""
    symbol = scope.symbol(target)
    if isinstance(symbol, Module | Class):
        return symbol, ""
    made = scope.values.get(dotted(target), [])
    instance_of = scope.symbol(made[0].func) if len(made) == 1 and isinstance(made[0], ast.Call) else None
    return (instance_of if isinstance(instance_of, Class) else None), ""


def _is_ours(module: Module, is_top_level: bool) -> bool:
    """A top-level folder with no `__init__.py` and no layers may only share its name with an installed package."""
    holds_layers = any(place.startswith(f"{module.stem}/") for place in module.project.layout.layer_paths)
    return module.path in module.project.files or not is_top_level or holds_layers
