"""The types that the spec's Domain model section names in backticks exist in the domain layer.

This makes sure that the design exists as code before any test is written against it. A class, a type alias or a NewType
will do. Python's own types, third-party names, enum members and a type that the change removes are ignored. A Domain
model that says "Unchanged" is an error if the change adds a class to the domain.
"""

import re
from collections.abc import Iterable, Iterator

from goalgate.change.change import Change, Outcome
from goalgate.change.spec.sections import DOMAIN_MODEL, Section, Spec
from goalgate.change.spec.spec_scenarios import spec_of
from goalgate.checks.check import ChangeCheck, Examples, Input
from goalgate.checks.locating import in_text
from goalgate.checks.spec.spec_sections import at_section, no_spec, unfilled
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.errors import nearest
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.class_queries import has_behaviour
from goalgate.source.architecture.effects import effect_of_class
from goalgate.source.architecture.roles import is_adapter, is_container, is_data, is_interface
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.glossary import Glossary, type_names
from goalgate.source.semantics.symbols import Class, classes_of

_GOES_AWAY = r"(?i)\b(remov|delet|drop|renam|replac|retir|gone|becom|former|no longer|instead of)|->|→"


def check_change(change: Change, options: Options) -> Outcome:
    spec = spec_of(change)
    if spec is None:
        return Outcome([no_spec(change)])
    section = spec.section(DOMAIN_MODEL)
    if section is None or not section.text:
        return Outcome([unfilled(change, spec, DOMAIN_MODEL)])
    if not change.project.modules(Role.DOMAIN):
        return Outcome(skipped="the project has no domain layer")
    named = _named_types(spec, section)
    violations = list(_undefined(change, spec, named))
    if section.says_unchanged or not named:
        violations += _unmentioned(change, spec, section, named)
    return Outcome(violations)


def _named_types(spec: Spec, section: Section) -> dict[str, int]:
    """The line of each name: of its first code span, or else of its first class statement."""
    named: dict[str, int] = {}
    for span in section.spans:
        for name in type_names(span.text):
            named.setdefault(name, span.line)
    for block in spec.document.blocks:
        if block.line not in section.lines:
            continue
        for line, text in enumerate(block.text.split("\n"), block.line):
            if match := re.match(r"class (\w+)", text):
                named.setdefault(match[1], line)
    return named


def _unmentioned(change: Change, spec: Spec, section: Section, named: dict[str, int]) -> Iterator[Violation]:
    added = [name for name in _added_types(change) if name not in named]
    if not added:
        return
    if section.says_unchanged:
        problem, severity = "says that nothing changes", Severity.ERROR
    else:
        problem, severity = "names no type in backticks", Severity.WARNING
    message = f"{DOMAIN_MODEL} {problem}, but the change adds {', '.join(added)} to the domain"
    quoted = ", ".join(f"`{name}`" for name in added)
    steps = [f"Name {quoted} under {DOMAIN_MODEL}, and say what each is for."]
    yield at_section(spec, section, message, steps)._replace(severity=severity)


def _undefined(change: Change, spec: Spec, named: dict[str, int]) -> Iterator[Violation]:
    glossary = change.once("glossary", lambda: Glossary(change.project))
    document = spec.document
    in_domain = _domain_names(glossary)
    home = " or ".join(sorted(change.project.layout.places_of(Role.DOMAIN))[:3])
    for name, line in named.items():
        elsewhere = glossary.classes(name)
        is_foreign_or_member = name in glossary.foreign or name in glossary.members
        if name in in_domain or (is_foreign_or_member and not elsewhere):
            continue
        is_said_to_go = re.search(_GOES_AWAY, document.lines[line - 1])
        if is_said_to_go and name in _domain_classes(change.project_at(change.base)):
            continue
        message, steps = f"`{name}` is not defined in the domain", [f"Define {name} in {home}."]
        if elsewhere:
            message += f"; it is in {elsewhere[0].module.path}"
            steps = [f"Move {name} to {home}.", f"Or, if it is not a domain type, describe it outside {DOMAIN_MODEL}."]
            if _belongs_outside(elsewhere[0]):
                steps = [f"{name} is no domain type, so describe it outside {DOMAIN_MODEL}, or without backticks."]
        elif similar := nearest(name, in_domain, 0.7):
            steps.append(f"Or, if `{similar}` is meant, correct the spec.")
        yield in_text(document.path, document.lines, line, name, message, steps, marked=name)


def _belongs_outside(subject: Class) -> bool:
    """The domain's own checks would refuse it."""
    is_service_of_application = (
        subject.module.role == Role.APPLICATION and not is_data(subject) and has_behaviour(subject)
    )
    is_outer = is_adapter(subject) or is_container(subject) or effect_of_class(subject) is not None
    return is_outer or (is_service_of_application and not is_interface(subject))


def _domain_names(glossary: Glossary) -> list[str]:
    return [name for name, found in glossary.defined.items() if any(f.module.role == Role.DOMAIN for f in found)]


def _added_types(change: Change) -> list[str]:
    project = change.project
    edited = [project.module(edit.new_path) for edit in change.edits if edit.new_path in project.files]
    names = _class_names(module for module in edited if module.role == Role.DOMAIN)
    public = {name for name in names if not name.startswith("_") and "." not in name}
    if not public:
        return []
    before = Glossary(change.project_at(change.base)).defined
    return sorted(public - before.keys())


def _domain_classes(project: Project) -> set[str]:
    return _class_names(project.modules(Role.DOMAIN))


def _class_names(modules: Iterable[Module]) -> set[str]:
    names: set[str] = set()
    for module in modules:
        names.update(found.name for found in classes_of(module))
    return names


_EXAMPLES = Examples(
    base="""
# shop/domain/order.py
class Order: ...
""",
    fails="""
# specs/coupons.md
## Domain model
A `Coupon` takes a percentage off a price.
""",
    passes="""
# specs/coupons.md
## Domain model
A `Coupon` takes a percentage off a price.
# shop/domain/coupon.py
class Coupon: ...
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, needs_layers=True, reads=(Input.SPEC, Input.PYTHON))
