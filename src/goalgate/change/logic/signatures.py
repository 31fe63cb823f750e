"""Code as text that stays the same when the code is only moved, renamed, reworded or spelt another way."""

import ast
from collections.abc import Collection, Mapping

from goalgate.change.diff.normal_form import fields_that_matter
from goalgate.change.logic.incidental import incidental_nodes, is_sentence
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import Class, Variable, class_nodes, resolve
from goalgate.source.syntax.nodes import assigned, dotted, last_name

_ANY_NAME = "_"
_AS_ITS_OPPOSITE = {ast.NotEq: "==", ast.Eq: "==", ast.Is: "==", ast.IsNot: "==", ast.In: "in", ast.NotIn: "in"}


class Signer:
    """`renames` gives old names their new ones. Of the variables, only those in `kept` are told apart."""

    def __init__(
        self, module: Module, renames: Mapping[str, str], kept: Collection[str] = (), keeps_attributes: bool = True
    ) -> None:
        self.module, self._renames, self._kept, self._keeps_attributes = module, renames, kept, keeps_attributes
        self._incidental = incidental_nodes(module)

    def of(self, item: object) -> str:
        if isinstance(item, list):
            return f"[{' '.join(self.of(each) for each in item if each not in self._incidental)}]"
        if not isinstance(item, ast.AST):
            return ascii(item)
        if item in self._incidental or is_sentence(item):
            return "words"
        match item:
            case ast.Name() | ast.Attribute():
                return self._of_name(item)
            case ast.Constant(value=str(text)):
                return ascii(" ".join(text.split()) or text)
            case ast.Constant(value=float(number)) if number.is_integer():
                return self.of(ast.Constant(int(number)))
            case ast.Call(func=callee, args=[_, value]) if last_name(callee) == "cast":
                return self.of(value)
            case ast.Call(func=callee, args=arguments, keywords=keywords) if last_name(callee):
                holder = self.of(callee.value) if isinstance(callee, ast.Attribute) else ""
                return f"{holder}.{self.word(last_name(callee))}({self.of(arguments)} {self.of(keywords)})"
            case ast.AnnAssign(target=target, value=value):
                return f"Assign({self.of([target])} {self.of(value)})"
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return self.of(items)
        return f"{type(item).__name__}({' '.join(self.of(value) for _, value in fields_that_matter(item))})"

    def of_question(self, condition: ast.expr) -> str:
        """The same for a condition and for its opposite, since `if` and `else` may change places."""
        match condition:
            case ast.Compare(left=ast.Call(func=ast.Name(id="len"), args=[sized]), comparators=[ast.Constant(value=0)]):
                return self.of(sized)
            case ast.Call(func=ast.Name(id="len" | "bool"), args=[value]):
                return self.of(value)
            case ast.Call(func=ast.Name(id="isinstance"), args=[value, kinds]):
                names = sorted({self.word(last_name(node)) for node in ast.walk(kinds)})
                return f"isinstance({self.of(value)} {names})"
            case ast.Compare(left=left, ops=[ast.Lt() | ast.GtE()], comparators=[right]):
                return f"{self.of(left)} < {self.of(right)}"
            case ast.Compare(left=left, ops=[ast.Gt() | ast.LtE()], comparators=[right]):
                return f"{self.of(right)} < {self.of(left)}"
            case ast.Compare(left=left, ops=[operator], comparators=[right]):
                return f"{_AS_ITS_OPPOSITE[type(operator)]} {sorted((self.of(left), self.of(right)))}"
        return self.of(condition)

    def word(self, name: str) -> str:
        return self._renames.get(name, name)

    def _of_name(self, node: ast.Name | ast.Attribute) -> str:
        name = last_name(node)
        is_kept = isinstance(node, ast.Name) and name in self._kept
        if not is_kept and (literal := literal_behind(self.module, node)):
            return self.of(literal)
        if is_kept or name[:1].isupper():
            return self.word(name)
        if isinstance(node, ast.Name):
            return _ANY_NAME
        if not dotted(node):
            return f"{self.of(node.value)}.{self.word(name)}"
        return f".{self.word(name)}" if self._keeps_attributes else _ANY_NAME


def literal_behind(module: Module, node: ast.AST) -> ast.Constant | None:
    """The literal that a node is, or that a constant such as `LIMIT` is set to."""
    if isinstance(node, ast.Constant):
        return node
    is_read = isinstance(getattr(node, "ctx", None), ast.Load)
    if not is_read or not dotted(node) or not last_name(node).isupper():
        return None
    for statement in _body_that_sets(module, node):
        for target, value in assigned(statement):
            if dotted(target) == last_name(node) and isinstance(value, ast.Constant):
                return value
    return None


def _body_that_sets(module: Module, constant: ast.AST) -> list[ast.stmt]:
    """That of its module, or of its class if it is one such as `Status.ACTIVE`."""
    found = resolve(module, constant)
    if isinstance(found, Variable):
        return found.module.tree.body
    owner = resolve(module, constant.value) if isinstance(constant, ast.Attribute) else None
    if isinstance(owner, Class):
        return next((node.body for each, node in class_nodes(owner.module) if each == owner), [])
    return []


def number_behind(module: Module, node: ast.AST) -> float | None:
    literal = literal_behind(module, node)
    if literal is None or isinstance(literal.value, bool) or not isinstance(literal.value, int | float):
        return None
    return literal.value
