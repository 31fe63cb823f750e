"""What a doc says of the code, and where that is untrue."""

import ast
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from goalgate.change.spec.markdown import Block, Document, Heading, Span
from goalgate.checks.docs import signatures
from goalgate.checks.docs.reality import Reality, callables, lacks, last_part, names_a_role
from goalgate.checks.docs.selection import introduces_example, is_placeholder_name, is_said_in_passing
from goalgate.checks.docs.trees import entries_of
from goalgate.core.errors import nearest
from goalgate.source.semantics.glossary import type_names
from goalgate.source.semantics.hierarchy import members
from goalgate.source.semantics.symbols import Class, Function, Missing, descend
from goalgate.source.syntax.nodes import FunctionNode, dotted, parameters_of
from goalgate.source.syntax.parsing import parse

_USUAL_FILES = ("__init__.py", "__main__.py", "setup.py", "conftest.py", "manage.py")
_EXTENSIONS = r"\.(py[ic]?|md|toml|ya?ml|json|ini|cfg|txt|db|sqlite3?|log|env|sh|com|org|io|dev|html|js|lock)$"
# Packages with these names share them with variables and with keys of settings.
_EVERYDAY_ROOTS = ("app", "api", "config", "settings", "db", "client", "server", "cli", "logging", "models", "data")
_KINDS = r"(?i)\b(class|entity|aggregate|value object|port|interface|protocol|service|adapter|event|exception|type)s?\b"


class Mismatch(NamedTuple):
    line: int
    name: str
    problem: str
    # The real thing that the doc may mean.
    nearest: str | None = None
    # False where the name may as well be another package's, or a word of prose.
    is_certain: bool = True


def in_span(reality: Reality, span: Span) -> Iterator[Mismatch]:
    code = span.text.strip()
    is_label = code.endswith(":") and code[:-1].isalpha()
    if is_label or len(code) > 500 or is_said_in_passing(span.context, span.text):
        return
    if re.fullmatch(r"[\w./-]+(:\d+|::[\w:]+)?", code) and ("/" in code or code.partition(":")[0].endswith(".py")):
        yield from _path(reality, span.line, code.partition(":")[0].removeprefix("./"))
        return
    match = re.fullmatch(r"(?:async |def |class |await )*([^\W\d]\w*(?:\.\w+)*)(\(.*\)(?: *-> *.+?)?)?:?", code)
    name, tail = (match[1], match[2] or "") if match else ("", "")
    if re.search(_EXTENSIONS, name) and not tail:
        return
    *owners, last = name.split(".")
    if owners and owners[0][0].islower():
        yield from _qualified(reality, span.line, name)
    elif len(owners) == 1 and (classes := reality.classes(owners[0])):
        yield from _member(span.line, classes, last)
        yield from _signature(reality, span.line, callables(classes, last), tail)
    elif not owners and (classes := reality.classes(last)) and not code.startswith("class "):
        is_bases = all(word[0].isupper() for word in re.findall(r"\w+", tail))
        yield from _signature(reality, span.line, [] if is_bases else callables(classes, "__init__"), tail)
    elif tail and not owners and last[0].islower():
        if not reality.knows(last) and not is_placeholder_name(last) and not last.startswith("test"):
            similar = nearest(last, [*reality.glossary.members, *reality.glossary.defined], 0.6)
            is_certain = "->" in tail or _beside_our_classes(reality, span)
            yield Mismatch(span.line, last, "is no function or method of this project", similar, is_certain)
        elif last not in reality.glossary.foreign and re.search(r"->|\w: ", tail):
            yield from _signature(reality, span.line, reality.functions(last), tail)
    if match or re.fullmatch(r"(\w+: )?[\w\[\], |.]*[\]|][\w ]*", code):
        for found in _unknown_types(reality, span.line, code):
            if not _is_credited_to_others(reality, span):
                is_named_as_code = code != found.name or bool(re.search(_KINDS, span.context))
                is_near = nearest(found.name, reality.class_names, 0.8) is not None
                is_likely = is_near or is_named_as_code or _beside_our_classes(reality, span)
                yield found._replace(is_certain=found.is_certain or (is_likely and reality.is_application))


def in_heading(reality: Reality, heading: Heading) -> Iterator[Mismatch]:
    """A heading that is one name, such as OrderRepository, needs no backticks to be read as a class."""
    if heading.level > 1 and heading.text.isidentifier() and names_a_role(heading.text):
        yield from _unknown_types(reality, heading.line, heading.text)


def in_block(reality: Reality, document: Document, block: Block) -> Iterator[Mismatch]:
    before = [line for line in document.visible[max(block.line - 4, 0) : block.line - 2] if line.strip()]
    is_example = introduces_example(" ".join(before[-1:])) and not before[-1].startswith("#")
    if block.language in ("python", "py", "python3", "pyi"):
        opening = re.match(r"(?:\s*#.*\n)*", block.text)
        yield from _python(reality, block, is_example or bool(opening and introduces_example(opening[0])))
    elif not is_example:
        yield from _tree(reality, block)


def _beside_our_classes(reality: Reality, span: Span) -> bool:
    return not reality.class_names.isdisjoint(re.findall(r"`(\w+)", span.context))


def _is_credited_to_others(reality: Reality, span: Span) -> bool:
    code = re.escape(f"`{span.text}`")
    credit = re.search(rf"(\w+)`?['\u2019]s +(?:own +)?{code}|{code} +(?:from|of|\(from) +`?(\w+)", span.context)
    owner = (credit[1] or credit[2]) if credit else "the"
    is_ours = owner in reality.glossary.defined or bool(reality.paths_ending(owner.lower()))
    return not is_ours and (owner.lower() in reality.packages or owner[0].isupper() or bool(credit and credit[1]))


def _unknown_types(reality: Reality, line: int, code: str) -> Iterator[Mismatch]:
    # A name with a module before it is judged by that module, or is another package's.
    for name in type_names(re.sub(r"\b[a-z_]\w*\.[\w.]+", "", code)):
        if not reality.knows(name) and not is_placeholder_name(name) and not name.startswith(("Test", "Mock", "Fake")):
            similar = nearest(name, reality.class_names, 0.6)
            yield Mismatch(line, name, "is no class of this project", similar, reality.sounds_like_ours(name))


def _qualified(reality: Reality, line: int, name: str, is_import: bool = False) -> Iterator[Mismatch]:
    first, *rest = name.split(".")
    may_be_variable = first in _EVERYDAY_ROOTS and name.islower() and not is_import
    located = reality.project.locate(name)
    if not located or (may_be_variable and located[1].count(".") + 1 == len(rest)):
        return
    if not (located[0].is_package or is_import or "." in located[0].name or not name.islower()):
        return
    found = descend(*located)
    if isinstance(found, Missing) and not any(map(is_placeholder_name, rest)):
        moved = [real.qualified for real in reality.glossary.defined.get(rest[-1], ())]
        inside = [module.name for module in reality.project.modules() if module.name.startswith(found.module.name)]
        known = [*inside, *(f"{found.module.name}.{defined}" for defined in found.module.definitions)]
        yield Mismatch(line, name, "does not exist", moved[0] if moved else nearest(name, known, 0.7))
    elif isinstance(owner := descend(located[0], located[1].rpartition(".")[0]), Class):
        yield from _member(line, [owner], rest[-1])


def _member(line: int, owners: Sequence[Class], name: str) -> Iterator[Mismatch]:
    if all(lacks(owner, name) for owner in owners) and not is_placeholder_name(name):
        similar = nearest(name, [known for known in members(owners[0]) if not known.startswith("_")], 0.4)
        yield Mismatch(line, f"{owners[0].name}.{name}", "does not exist", similar and f"{owners[0].name}.{similar}")


def _signature(reality: Reality, line: int, candidates: Sequence[Function], tail: str) -> Iterator[Mismatch]:
    is_declared = bool(re.search(r"->|\w: ", tail))
    source = f"def f{tail.replace('...)', '*_)')}: ..." if is_declared else f"f{tail}"
    tree = parse(source.encode()) if candidates and tail else None
    match tree.body if isinstance(tree, ast.Module) else []:
        case [ast.FunctionDef() as node]:
            yield from _definition(reality, line, candidates, node)
        case [ast.Expr(value=ast.Call() as call)]:
            yield from _compared(line, candidates, lambda real: signatures.against_call(call, real))


def _definition(reality: Reality, line: int, candidates: Sequence[Function], node: FunctionNode) -> Iterator[Mismatch]:
    written = signatures.of_definition(node)
    return _compared(line, candidates, lambda real: signatures.against_definition(written, real, reality.class_names))


def _compared(line: int, candidates: Sequence[Function], differs: Callable[[Function], str]) -> Iterator[Mismatch]:
    if candidates and all(problems := [differs(real) for real in candidates]):
        yield Mismatch(line, candidates[0].name, problems[0], signatures.signature_of(candidates[0]))


def _python(reality: Reality, block: Block, is_example: bool) -> Iterator[Mismatch]:
    tree, offset = parse(textwrap.dedent(block.text).encode()), block.line - 1
    if not isinstance(tree, ast.Module):
        for line, text in enumerate(block.text.split("\n"), block.line):
            for name in [] if is_example else re.findall(r"^class (\w+)", text):
                yield from (found._replace(is_certain=True) for found in _unknown_types(reality, line, name))
        return
    imported = {a.asname or a.name for node in tree.body if isinstance(node, ast.ImportFrom) for a in node.names}
    for node in tree.body:
        line = node.lineno + offset
        if isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names if not is_example else ():
                name = f"{node.module}.{alias.name}".removesuffix(".*")
                yield from _qualified(reality, alias.lineno + offset, name, is_import=True)
        elif is_example:
            continue
        elif isinstance(node, ast.ClassDef):
            yield from _class(reality, node, offset, imported)
        elif isinstance(node, FunctionNode) and node.name not in ("main", "run") and not node.decorator_list:
            functions = [real for real in reality.functions(node.name) if "." not in real.name]
            yield from _definition(reality, line, functions, node)


def _class(reality: Reality, node: ast.ClassDef, offset: int, imported: Iterable[str]) -> Iterator[Mismatch]:
    classes = reality.classes(node.name)
    if not classes:
        yield from (
            found._replace(is_certain=True) for found in _unknown_types(reality, node.lineno + offset, node.name)
        )
        return
    for member in node.body:
        line = member.lineno + offset
        if isinstance(member, ast.AnnAssign):
            yield from _member(line, classes, dotted(member.target))
        elif isinstance(member, FunctionNode) and (member.name == "__init__" or not member.name.startswith("_")):
            yield from _member(line, classes, member.name)
            yield from _definition(reality, line, callables(classes, member.name), member)
            for kind in filter(None, (member.returns, *(p.annotation for p, _ in parameters_of(member)))):
                unknown = _unknown_types(reality, kind.lineno + offset, ast.unparse(kind).strip("'"))
                yield from (found for found in unknown if found.name not in imported)


def _path(reality: Reality, line: int, path: str) -> Iterator[Mismatch]:
    first, _, rest = path.partition("/")
    is_python = path.endswith(".py") and last_part(path) not in _USUAL_FILES and not path.startswith(".")
    is_ours = reality.holds_python(first) if rest else is_python
    is_folder = "." not in path and (path.endswith("/") or first == "src" or path.count("/") > 1)
    if first and is_ours and (is_python or is_folder) and not _exists(reality, path):
        above = [path[:end] for end, character in enumerate(path) if character == "/"]
        deepest = next((folder for folder in reversed(above) if reality.paths_ending(folder)), "")
        if is_python or reality.holds_python(deepest):
            yield _missing_path(reality, line, path)._replace(is_certain=bool(rest) or reality.is_application)


def _exists(reality: Reality, path: str) -> bool:
    is_template = any(map(is_placeholder_name, path.split("/"))) or bool(re.search(r"[^\w./-]|\.\.", path))
    return is_template or bool(reality.paths_ending(path) or reality.paths_ending(f"{path}.py"))


def _missing_path(reality: Reality, line: int, path: str) -> Mismatch:
    parent = path.rstrip("/").rpartition("/")[0]
    folders = tuple(reality.paths_ending(parent)) if parent else ("",)
    alike = [real for real in reality.paths if real.endswith(".py" if path.endswith(".py") else "/")]
    beside = {last_part(real): real for real in alike if real.startswith(folders) and real not in folders}
    moved, similar = reality.paths_ending(last_part(path)), nearest(last_part(path), beside, 0.6)
    return Mismatch(line, path, "does not exist", moved[0] if moved else beside.get(similar or ""))


def _tree(reality: Reality, block: Block) -> Iterator[Mismatch]:
    entries = entries_of(block)
    top = entries[0].path.partition("/")[0] + "/" if entries else ""
    if all(entry.path.startswith(top) for entry in entries):
        # The top line may be the name of the checkout.
        inner = [entry._replace(path=entry.path[len(top) :]) for entry in entries if entry.path != top]
        entries = max(entries, inner, key=lambda listed: sum(bool(reality.paths_ending(e.path)) for e in listed))
    if 3 * sum(bool(reality.paths_ending(entry.path)) for entry in entries) < len(entries):
        return
    reported: tuple[str, ...] = ()
    for line, path, comment in entries:
        parent = path.rstrip("/").rpartition("/")[0]
        has_python = any(entry.path.startswith(path) and entry.path.endswith(".py") for entry in entries)
        is_code = has_python or (path.endswith("/") and bool(parent) and reality.holds_python(parent))
        if is_code and not path.startswith(reported) and not path.endswith(("__init__.py", "__pycache__/")):
            if introduces_example(comment):
                reported += (path,)
            elif not _exists(reality, path):
                reported += (path,)
                yield _missing_path(reality, line, path)
