"""The types that the spec's Domain model section names in backticks exist in the domain layer.

So the design is code before any test is written against it. A class, a type alias or a NewType will do. Python's own
types, third-party names, enum members and a type that the change removes are passed over. A Domain model that says
"Unchanged" is an error if the change adds a class to the domain.
"""

import re
from collections.abc import Iterator

from goalgate.change.change import Change, Outcome
from goalgate.change.spec.sections import DOMAIN_MODEL, Section, Spec
from goalgate.checks.check import ChangeCheck, Examples, Input
from goalgate.checks.locating import in_text
from goalgate.checks.spec.spec_sections import at_section, no_spec, spec_of, unfilled
from goalgate.config.layers import Role
from goalgate.config.policy import Options
from goalgate.core.errors import nearest
from goalgate.core.violation import Severity, Violation
from goalgate.source.project import Project
from goalgate.source.semantics.glossary import Glossary, type_names
from goalgate.source.semantics.symbols import classes_of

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
        added = [name for name in _added_types(change) if name not in named]
        steps = [f"Name {', '.join(f'`{name}`' for name in added)} under {DOMAIN_MODEL}, and say what each is for."]
        if added:
            problem = "says that nothing changes" if section.says_unchanged else "names no type in backticks"
            message = f"{DOMAIN_MODEL} {problem}, but the change adds {', '.join(added)} to the domain"
            found = at_section(spec, section, message, steps)
            violations.append(found if section.says_unchanged else found._replace(severity=Severity.WARNING))
    return Outcome(violations)


def _named_types(spec: Spec, section: Section) -> dict[str, int]:
    named = [(name, span.line) for span in section.spans for name in type_names(span.text)]
    for block in spec.document.blocks:
        for line, text in enumerate(block.text.split("\n"), block.line) if block.line in section.lines else ():
            named += [(name, line) for name in re.findall(r"^class (\w+)", text)]
    return dict(reversed(named))


def _undefined(change: Change, spec: Spec, named: dict[str, int]) -> Iterator[Violation]:
    glossary, document = change.once("glossary", lambda: Glossary(change.project)), spec.document
    in_domain = [name for name, found in glossary.defined.items() if any(f.module.role == Role.DOMAIN for f in found)]
    layout = change.project.layout
    home = " or ".join(sorted(layout.places_of(Role.DOMAIN))[:3])
    for name, line in named.items():
        elsewhere = glossary.classes(name)
        if name in in_domain or (not elsewhere and name in glossary.foreign | glossary.members):
            continue
        if re.search(_GOES_AWAY, document.lines[line - 1]) and name in _domain_classes(change.project_at(change.base)):
            continue
        message, steps = f"`{name}` is not defined in the domain", [f"Define {name} in {home}."]
        if elsewhere:
            message += f"; it is in {elsewhere[0].module.path}"
            steps = [f"Move {name} to {home}.", f"Or, if it is no domain type, describe it outside {DOMAIN_MODEL}."]
        elif similar := nearest(name, in_domain, 0.7):
            steps.append(f"Or, if `{similar}` is meant, correct the spec.")
        yield in_text(document.path, document.lines, line, name, message, steps, marked=name)


def _added_types(change: Change) -> list[str]:
    edited = [e.new_path for e in change.edits if e.new_path in change.project.files]
    modules = [module for module in map(change.project.module, edited) if module.role == Role.DOMAIN]
    names = {found.name for module in modules for found in classes_of(module) if not found.name.startswith("_")}
    if not names:
        return []
    before = Glossary(change.project_at(change.base)).defined
    return sorted(name for name in names if "." not in name and name not in before)


def _domain_classes(project: Project) -> set[str]:
    return {found.name for module in project.modules(Role.DOMAIN) for found in classes_of(module)}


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
