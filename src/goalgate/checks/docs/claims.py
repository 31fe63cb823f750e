"""Finds the names in a doc's code spans, headings and blocks, and has each looked up."""

import ast
import re
import textwrap
from collections.abc import Iterable, Iterator

from goalgate.change.spec.markdown import Block, Document, Span
from goalgate.checks.docs import hedges, names, paths, signatures
from goalgate.checks.docs.code_index import CodeIndex, methods_named
from goalgate.checks.docs.mismatch import Mismatch
from goalgate.source.syntax.nodes import FunctionNode, dotted, parameters_of
from goalgate.source.syntax.parsing import parse

_LONGEST_SPAN = 500
_PYTHON = ("python", "py", "python3", "pyi")
# With a line number or a pytest id after it, or not.
_PATH = r"[\w./-]+(:\d+|::[\w:]+)?"
_NAME = r"(?:async |def |class |await )*(?P<name>[^\W\d]\w*(?:\.\w+)*)(?P<signature>\(.*\)(?: *-> *.+?)?)?:?"
# Such as `list[Order]` or `order: Order | None`.
_ANNOTATION = r"(\w+: )?[\w\[\], |.]*[\]|][\w ]*"
_FILE_OR_HOST = r"\.(py[ic]?|md|toml|ya?ml|json|ini|cfg|txt|db|sqlite3?|log|env|sh|com|org|io|dev|html|js|lock)$"


def mismatches_in(index: CodeIndex, document: Document) -> list[Mismatch]:
    found: list[Mismatch] = []
    for span in document.spans:
        found += _doubtful_if(hedges.around_span(span), _in_span(index, span))
    for heading in document.headings:
        if heading.level > 1 and heading.text.isidentifier():
            # With no backticks, it may be an ordinary word.
            found += _doubtful_if(True, names.check_bare_classes(index, heading.line, heading.text))
    for block in document.blocks:
        in_block = _in_python(index, block) if block.language in _PYTHON else paths.check_tree(index, block)
        found += _doubtful_if(hedges.before_block(document, block), in_block)
    return list(dict.fromkeys(found))


def _doubtful_if(is_doubtful: bool, found: Iterable[Mismatch]) -> list[Mismatch]:
    return [mismatch._replace(is_doubtful=is_doubtful or mismatch.is_doubtful) for mismatch in found]


def _in_span(index: CodeIndex, span: Span) -> Iterator[Mismatch]:
    code = span.text.strip()
    is_label = code.endswith(":") and code[:-1].isalpha()
    if is_label or len(code) > _LONGEST_SPAN:
        return
    path = code.partition(":")[0]
    if re.fullmatch(_PATH, code) and ("/" in code or path.endswith(".py")):
        yield from paths.check_path(index, span.line, path.removeprefix("./"))
    elif match := re.fullmatch(_NAME, code):
        name, signature = match["name"], match["signature"] or ""
        if signature or not re.search(_FILE_OR_HOST, name):
            # In `class Order(Base)` the parentheses hold no arguments.
            is_class_statement = code.startswith("class ")
            yield from _in_name(index, span.line, name, "" if is_class_statement else signature)
            yield from names.check_bare_classes(index, span.line, code)
    elif re.fullmatch(_ANNOTATION, code):
        yield from names.check_bare_classes(index, span.line, code)


def _in_name(index: CodeIndex, line: int, name: str, signature: str) -> Iterator[Mismatch]:
    """`signature` is the parentheses and return type after the name, if there are any."""
    owner, _, last = name.rpartition(".")
    if not owner:
        yield from _in_undotted_name(index, line, name, signature)
    elif owner[0].islower():
        yield from names.check_dotted(index, line, name)
    elif classes := index.classes(owner):
        yield from names.check_member(line, classes, last)
        yield from signatures.check_text(index, line, methods_named(classes, last), signature)


def _in_undotted_name(index: CodeIndex, line: int, name: str, signature: str) -> Iterator[Mismatch]:
    if classes := index.classes(name):
        may_list_bases = all(word[0].isupper() for word in re.findall(r"\w+", signature))
        if not may_list_bases:
            yield from signatures.check_text(index, line, methods_named(classes, "__init__"), signature)
    elif signature and name[0].islower():
        yield from names.check_bare_function(index, line, name)


def _in_python(index: CodeIndex, block: Block) -> Iterator[Mismatch]:
    tree = parse(textwrap.dedent(block.text).encode())
    if not isinstance(tree, ast.Module):
        for line, text in enumerate(block.text.split("\n"), block.line):
            if match := re.match(r"class (\w+)", text):
                yield from names.check_bare_classes(index, line, match[1])
        return
    offset = block.line - 1
    imported: set[str] = set()
    for node in tree.body:
        if isinstance(node, ast.ImportFrom):
            imported.update(alias.asname or alias.name for alias in node.names)
            yield from _in_import(index, node, offset)
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield from _in_class(index, node, offset, imported)


def _in_import(index: CodeIndex, node: ast.ImportFrom, offset: int) -> Iterator[Mismatch]:
    if node.level:
        return
    for alias in node.names:
        name = f"{node.module}.{alias.name}".removesuffix(".*")
        yield from names.check_dotted(index, alias.lineno + offset, name, is_import=True)


def _in_class(index: CodeIndex, node: ast.ClassDef, offset: int, imported: set[str]) -> Iterator[Mismatch]:
    classes = index.classes(node.name)
    if not classes:
        yield from names.check_bare_classes(index, node.lineno + offset, node.name)
        return
    for member in node.body:
        line = member.lineno + offset
        if isinstance(member, ast.AnnAssign):
            yield from names.check_member(line, classes, dotted(member.target))
        elif isinstance(member, FunctionNode) and (member.name == "__init__" or not member.name.startswith("_")):
            yield from names.check_member(line, classes, member.name)
            yield from signatures.check_definition(index, line, methods_named(classes, member.name), member)
            yield from (found for found in _in_annotations(index, member, offset) if found.name not in imported)


def _in_annotations(index: CodeIndex, method: FunctionNode, offset: int) -> Iterator[Mismatch]:
    annotations = [method.returns, *(parameter.annotation for parameter, _ in parameters_of(method))]
    for annotation in annotations:
        if annotation is not None:
            yield from names.check_bare_classes(index, annotation.lineno + offset, ast.unparse(annotation).strip("'"))
