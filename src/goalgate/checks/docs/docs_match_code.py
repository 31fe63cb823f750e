"""The classes, methods, signatures and paths that the docs and the spec name exist, and each port and factory is named.

Agents build on what the docs say, so a stale name is copied into new code. Code spans, Python blocks and folder trees
are read. The `docs` key selects the Markdown files. By default they are ARCHITECTURE.md and its like, the README's
sections on architecture, and docs/, doc/ and documentation/ without plans, ADRs, changelogs and tutorials. Other
packages' names, examples and plans are passed over, and a name that may be either is a warning. In a change to docs
only everything is a warning, so that design can run ahead of code. A port or factory is documented once a doc or a
spec names it; a project with no architecture docs owes none. An unnamed factory whose interface is named is a warning.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from goalgate.change.change import Change, Outcome, is_prose, is_spec
from goalgate.change.spec.markdown import Document, read_any_document, read_document
from goalgate.checks.check import ChangeCheck, Examples, Input
from goalgate.checks.docs import claims, selection
from goalgate.checks.docs.reality import Reality
from goalgate.checks.locating import in_text
from goalgate.config.policy import Options
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.roles import implementers, is_factory, is_interface
from goalgate.source.semantics.glossary import Glossary
from goalgate.source.semantics.hierarchy import lineage
from goalgate.source.semantics.symbols import Class, class_nodes, classes_of


def check_change(change: Change, options: Options) -> Outcome:
    project, paths = change.project, change.repository.paths(change.tree)
    docs = selection.selected(paths, change.policy, bool(project.layout.layer_paths))
    markdown = selection.markdown_among(paths, change.policy)
    readmes = [path for path in markdown if path.lower() == "readme.md" and change.policy.docs is None]
    wanted = dict.fromkeys([*docs, *readmes, *filter(is_spec, markdown), *filter(None, [change.intent.spec])])
    documents, notes = _read(change, wanted)
    judged = [document for document in documents if document.path in (*docs, *readmes, change.intent.spec)]
    if not judged:
        return Outcome(skipped="the project has no architecture docs, and the change no spec")
    reality = Reality(change.once("glossary", lambda: Glossary(project)), paths)
    violations: list[Violation] = []
    for document in judged:
        found = _mismatches(reality, document, only_architecture=document.path in readmes)
        violations += _reported(change, document, found)
    if docs:
        violations += _undocumented(change, documents, docs)
    if change.edits and all(is_prose(edit.path) for edit in change.edits):
        violations = [violation._replace(severity=Severity.WARNING) for violation in violations]
    return Outcome(violations, notes)


def _read(change: Change, paths: Iterable[str]) -> tuple[list[Document], list[str]]:
    """A doc that the change leaves alone does not stop the verdict by its encoding or its size."""
    edited = {edit.new_path for edit in change.edits}
    documents, notes = [], []
    for path in paths:
        try:
            documents.append(read_document(change.project.root, path))
        except CannotJudge as error:
            if path in edited:
                raise
            documents.append(read_any_document(change.project.root, path))
            notes.append(f"docs-match-code may have missed names in {error}")
    return [document for document in documents if document], notes


def _mismatches(reality: Reality, document: Document, only_architecture: bool) -> list[claims.Mismatch]:
    def describes(line: int) -> bool:
        is_on_topic = not only_architecture or selection.is_about_architecture(document, line)
        return is_on_topic and not selection.is_under_aside(document, line)

    found = [m for span in document.spans for m in claims.in_span(reality, span)]
    found += [m for heading in document.headings for m in claims.in_heading(reality, heading)]
    found += [m for block in document.blocks for m in claims.in_block(reality, document, block)]
    return [mismatch for mismatch in dict.fromkeys(found) if describes(mismatch.line)]


def _reported(change: Change, document: Document, found: Sequence[claims.Mismatch]) -> Iterator[Violation]:
    for line, name, problem, nearest, is_certain in found:
        is_certain = is_certain and not selection.is_business_term(document, line, name)
        if document.path == change.intent.spec or not is_certain:
            existed = _existed(change, name) and problem.startswith(("is no", "does not"))
            # A spec may well name what its change takes away.
            if existed and document.path == change.intent.spec:
                continue
            is_certain = is_certain or existed
        message = f"`{name}` {problem}" + (f"; the nearest is `{nearest}`" if nearest else "")
        steps = [
            f"Write `{nearest}` here, if that is what is meant." if nearest else "Describe the code as it is now.",
            f"Or, if the doc is right, make the code match it: `{name}`.",
        ]
        marked = name if name in document.lines[line - 1] else re.split(r"[./](?!py$|$)", name)[-1]
        severity = Severity.ERROR if is_certain else Severity.WARNING
        yield in_text(document.path, document.lines, line, name, message, steps, severity, marked)


def _existed(change: Change, name: str) -> bool:
    def before() -> Reality:
        return Reality(Glossary(change.project_at(change.base)), change.repository.paths(change.base))

    old, last = change.once("reality before", before), name.rpartition(".")[2]
    if name[0].isupper() and "." in name and not name.endswith(".py"):
        return any(last in (*owner.facts.methods, *owner.facts.attributes) for owner in old.classes(name.split(".")[0]))
    return bool(old.paths_ending(name)) or last in old.glossary.defined or last in old.glossary.members


def _undocumented(change: Change, documents: Sequence[Document], docs: Sequence[str]) -> Iterator[Violation]:
    named = {word for document in documents for word in re.findall(r"\w+", "\n".join(document.visible))}
    home = next((path for path in docs if "architecture" in path.lower()), docs[0])
    for module in change.project.modules():
        for subject in classes_of(module) if module.is_production else ():
            name = subject.name.rpartition(".")[2]
            if name.startswith("_") or name in named or name.removesuffix("Impl") in named:
                continue
            adapters = implementers(subject) if is_interface(subject) else []
            if adapters or is_factory(subject):
                kind = "factory" if is_factory(subject) else "port"
                implemented = f", and that `{adapters[0].name}` implements it" if adapters else ""
                step = f"Describe `{name}` in {home}: what it is for{implemented}."
                node = dict(class_nodes(module)).get(subject, 1)
                violation = module.violation(node, name, f"no architecture doc names the {kind} {name}", [step])
                yield violation._replace(severity=Severity.WARNING) if _is_behind(subject, named) else violation


def _is_behind(factory: Class, named: set[str]) -> bool:
    """Whether it only implements a documented factory interface, as an adapter does its port."""
    interfaces = [base for base in lineage(factory)[1:] if is_interface(base) and is_factory(base)]
    return not is_interface(factory) and any(base.name in named for base in interfaces)


_EXAMPLES = Examples(
    base="""
# shop/domain/order.py
class Order: ...
# docs/architecture.md
A sale is a `shop.domain.order.Order`.
""",
    fails="""
# shop/domain/order.py
class Sale: ...
""",
    passes="""
# shop/domain/order.py
class Sale: ...
# docs/architecture.md
A sale is a `shop.domain.order.Sale`.
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, reads=(Input.SPEC, Input.DOCS, Input.CODE))
