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
    """Each name that must exist for the call to work, as a symbol and a dotted path from it."""
    if not (kind := _kind(scope, call)):
        return []
    keywords = {keyword.arg: keyword.value for keyword in call.keywords}
    target = call.args[0] if call.args else keywords.get("target")
    may_create = any(
        key in keywords and getattr(keywords[key], "value", None) is not usual
        for key, usual in (("create", False), ("raising", True))
    )
    if may_create or target is None:
        return []
    text = _text_of(scope, target)
    start, path = _holder(scope, target) if text is None else _located(scope.module, text)
    if kind == "multiple":
        return [(start, f"{path}.{key}") for key in keywords if key and key not in _OPTIONS]
    if text is not None:
        return [(start, path)]
    attribute = string_of(call.args[1] if len(call.args) > 1 else keywords.get("attribute", keywords.get("name")))
    return [(start, attribute)] if attribute and kind == "object" else []


def _kind(scope: Scope, call: ast.Call) -> str:
    written = dotted(call.func)
    if "patch" not in written and last_name(call) not in (*_VARIANTS, "spy") and "." in written:
        return ""
    resolved = scope.external(call.func)
    if written.partition(".")[0] == "patch" and not scope.symbol(call.func) and _takes_all_of_mock(scope.module):
        resolved = f"mock.{written}"
    holder, _, last = (resolved or written).rpartition(".")
    if last in _VARIANTS and holder.endswith(("mock.patch", "mocker.patch")):
        return last
    if last == "patch" and holder.endswith(("mock", "mocker")) and (resolved or "mocker" in holder):
        return last
    takes_object = f"{holder}.{last}".endswith(("monkeypatch.setattr", "monkeypatch.delattr", "mocker.spy"))
    return "object" if takes_object else ""


def _takes_all_of_mock(module: Module) -> bool:
    return any(known.name == "*" and known.module in ("unittest.mock", "mock") for known in module.imports)


def _text_of(scope: Scope, node: ast.expr, depth: int = 0) -> str | None:
    """A string, or one put together from names that are assigned once, as in `f"{MODULE}.connect"`."""
    match node:
        case ast.Name(id=name) if depth < _MAX_DEPTH and (binding := scope.binding(name)):
            values = binding.values.get(name, [])
            stores = sum(dotted(n) == name and type(n.ctx) is ast.Store for n in binding.nodes if type(n) is ast.Name)
            is_parameter = name in binding.annotations and not isinstance(binding.node, ast.Module)
            is_fixed = len(values) == stores == 1 and not is_parameter
            return _text_of(binding, values[0], depth + 1) if is_fixed else None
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


def _located(module: Module, text: str) -> tuple[Symbol, str]:
    located = module.project.locate(text.replace(":", "."), module)
    return located if located and _is_ours(located[0]) else (None, "")


def _holder(scope: Scope, target: ast.expr) -> tuple[Symbol, str]:
    """The module or class that an expression names, or that it is plainly an instance of."""
    symbol = scope.symbol(target)
    if isinstance(symbol, Module | Class):
        return symbol, ""
    made = scope.values.get(dotted(target), [])
    instance_of = scope.symbol(made[0].func) if len(made) == 1 and isinstance(made[0], ast.Call) else None
    return (instance_of if isinstance(instance_of, Class) else None), ""


def _is_ours(module: Module) -> bool:
    """A top-level folder with no `__init__.py` and no layers may only share its name with an installed package."""
    holds_layers = any(place.startswith(f"{module.stem}/") for place in module.project.layout.layer_paths)
    return module.path in module.project.files or "." in module.name or holds_layers
