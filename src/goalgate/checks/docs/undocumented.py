"""The ports and factories that no doc names."""

import re
from collections.abc import Iterator, Sequence

from goalgate.change.spec.markdown import Document
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.roles import implementers, is_factory, is_interface
from goalgate.source.project import Project
from goalgate.source.semantics.hierarchy import lineage
from goalgate.source.semantics.symbols import Class, class_nodes, classes_of


def undocumented(project: Project, documents: Sequence[Document], docs: Sequence[str]) -> Iterator[Violation]:
    """A name in any of `documents` counts. `docs` are the paths of the architecture docs."""
    named: set[str] = set()
    for document in documents:
        named.update(re.findall(r"\w+", "\n".join(document.visible)))
    main_doc = next((path for path in docs if "architecture" in path.lower()), docs[0])
    for module in project.modules():
        if module.is_production:
            for subject in classes_of(module):
                yield from _unless_named(subject, named, main_doc)


def _unless_named(subject: Class, named: set[str], main_doc: str) -> Iterator[Violation]:
    name = subject.name.rpartition(".")[2]
    if name.startswith("_") or name in named or name.removesuffix("Impl") in named:
        return
    adapters = implementers(subject) if is_interface(subject) else []
    if not adapters and not is_factory(subject):
        return
    kind = "factory" if is_factory(subject) else "port"
    implemented = f", and that `{adapters[0].name}` implements it" if adapters else ""
    step = f"Describe `{name}` in {main_doc}: what it is for{implemented}."
    node = dict(class_nodes(subject.module)).get(subject, 1)
    violation = subject.module.violation(node, name, f"no architecture doc names the {kind} {name}", [step])
    if _implements_named_factory(subject, named):
        violation = violation._replace(severity=Severity.WARNING)
    yield violation


def _implements_named_factory(factory: Class, named: set[str]) -> bool:
    interfaces = [base for base in lineage(factory)[1:] if is_interface(base) and is_factory(base)]
    return not is_interface(factory) and any(base.name in named for base in interfaces)
