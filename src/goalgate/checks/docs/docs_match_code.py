"""What the docs and the spec name as this project's code exists, and each port and factory is named in a doc.

Agents build on what the docs say, so a stale name is copied into new code. In code spans, Python blocks and folder
trees, these are judged: a dotted name that begins with one of the project's packages, an import from one, a path
inside a folder of its Python code, a member or signature of one of its classes, and any name that the change removes
or renames. A bare name that the project did not have, such as `PaymentGateway`, is not judged. The change's own spec
may name what the change removes.

The `docs` key selects the Markdown files. By default they are ARCHITECTURE.md and its like, the README's sections on
architecture, and docs/, doc/ and documentation/ without plans, ADRs, changelogs and tutorials.

A finding is only a warning where English words around it suggest an example, a plan or the past, as under the heading
"Future work". In a change to docs only, everything is a warning, so that design can run ahead of code.

A port or factory is documented once a doc or a spec names it; a project with no architecture docs need name none. An
unnamed factory whose interface is named is a warning, and so is an old port when the change writes the first doc.
"""

import re
from collections.abc import Iterable, Iterator

from goalgate.change.change import Change, Outcome, is_prose, is_spec
from goalgate.change.diff.pairing import pairing_of
from goalgate.change.spec.markdown import Document, read_any_document, read_document
from goalgate.checks.check import ChangeCheck, Examples, Input
from goalgate.checks.docs import hedges, selection
from goalgate.checks.docs.claims import mismatches_in
from goalgate.checks.docs.code_index import CodeIndex
from goalgate.checks.docs.mismatch import Kind, Mismatch
from goalgate.checks.docs.undocumented import undocumented
from goalgate.checks.locating import in_text
from goalgate.config.policy import Options
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Severity, Violation
from goalgate.source.semantics.glossary import Glossary


def check_change(change: Change, options: Options) -> Outcome:
    project, paths = change.project, change.repository.paths(change.tree)
    docs = selection.selected(paths, change.policy, project.layout.has_roles)
    markdown = selection.markdown_among(paths, change.policy)
    readmes = [path for path in markdown if path.lower() == "readme.md" and change.policy.docs is None]
    specs = [path for path in markdown if is_spec(path)]
    own_spec = [change.intent.spec] if change.intent.spec else []
    documents, notes = _read(change, dict.fromkeys(docs + readmes + specs + own_spec))
    # The specs of earlier changes are read only for the ports and factories that they name.
    judged = [document for document in documents if document.path in docs + readmes + own_spec]
    if not judged:
        return Outcome(skipped="the project has no architecture docs, and the change no spec")
    index = CodeIndex(change.once("glossary", lambda: Glossary(project)), paths)
    violations: list[Violation] = []
    for document in judged:
        violations += _judge(change, index, document, only_architecture=document.path in readmes)
    if docs:
        violations += _excusing_old_ports(change, docs, undocumented(project, documents, docs))
    if _edits_only_prose(change):
        violations = [violation._replace(severity=Severity.WARNING) for violation in violations]
    return Outcome(violations, notes)


def _excusing_old_ports(change: Change, docs: list[str], unnamed: Iterable[Violation]) -> Iterator[Violation]:
    """Writing a project's first page of docs does not oblige a change to describe all that was there."""
    has_first_docs = {edit.path for edit in change.edits if not edit.old_path}.issuperset(docs)
    new = {(unit.module.path, unit.leaf) for unit in pairing_of(change).added} if has_first_docs else set()
    for violation in unnamed:
        is_excused = has_first_docs and (violation.path, violation.symbol) not in new
        yield violation._replace(severity=Severity.WARNING) if is_excused else violation


def _edits_only_prose(change: Change) -> bool:
    return bool(change.edits) and all(is_prose(edit.path) for edit in change.edits)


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


def _judge(change: Change, index: CodeIndex, document: Document, only_architecture: bool) -> Iterator[Violation]:
    for mismatch in mismatches_in(index, document):
        if only_architecture and not selection.is_about_architecture(document, mismatch.line):
            continue
        if _counts(change, index, mismatch, is_own_spec=document.path == change.intent.spec):
            yield _violation(document, mismatch)


def _counts(change: Change, index: CodeIndex, mismatch: Mismatch, is_own_spec: bool) -> bool:
    if mismatch.kind == Kind.BARE_NAME:
        return not is_own_spec and _base_had(change, mismatch.name) and not index.uses(mismatch.name)
    if mismatch.kind == Kind.MISSING and is_own_spec:
        # A spec may well name what its change takes away.
        return not _base_had(change, mismatch.name)
    return True


def _base_had(change: Change, name: str) -> bool:
    def index_base() -> CodeIndex:
        return CodeIndex(Glossary(change.project_at(change.base)), change.repository.paths(change.base))

    return change.once("code index of the base", index_base).has(name)


def _violation(document: Document, mismatch: Mismatch) -> Violation:
    name, line = mismatch.name, mismatch.line
    message = f"`{name}` {mismatch.problem}"
    first_step = "Describe the code as it is now."
    if mismatch.nearest:
        message += f"; the nearest is `{mismatch.nearest}`"
        first_step = f"Write `{mismatch.nearest}` here, if that is what is meant."
    steps = [first_step, f"Or, if the doc is right, make the code match it: `{name}`."]
    is_doubtful = mismatch.is_doubtful or hedges.in_name(name) or hedges.in_headings_over(document, line)
    severity = Severity.WARNING if is_doubtful else Severity.ERROR
    # In a class body or a folder tree, the line holds only the name's last part.
    marked = name if name in document.lines[line - 1] else re.split(r"[./](?!py$|$)", name)[-1]
    return in_text(document.path, document.lines, line, name, message, steps, severity, marked)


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
