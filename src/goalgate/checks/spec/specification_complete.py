"""Each design section of the spec is filled in: Domain model, Ubiquitous language and Behaviours.

A workflow's `spec` key can name other sections. Comments, the template's prompts and placeholders such as TODO do not
count. "Unchanged" does, and `domain-types-defined` then checks that the change adds no class to the domain. Headings
may be of any level or case, underlined or bold.
"""

from goalgate.change.change import Change, Outcome
from goalgate.change.spec.sections import BEHAVIOURS, DOMAIN_MODEL, INTENT, LANGUAGE, section_key
from goalgate.change.spec.spec_scenarios import spec_of
from goalgate.checks.check import ChangeCheck, Examples, Input
from goalgate.checks.spec.spec_sections import no_spec, unfilled
from goalgate.config.policy import Options


def check_change(change: Change, options: Options) -> Outcome:
    spec = spec_of(change)
    if spec is None:
        return Outcome([no_spec(change)])
    names = [name for name in change.intent.sections if section_key(name) != section_key(INTENT)]
    sections = {name: spec.section(name) for name in names or (DOMAIN_MODEL, LANGUAGE, BEHAVIOURS)}
    return Outcome([unfilled(change, spec, name) for name, found in sections.items() if not (found and found.text)])


_EXAMPLES = Examples(
    base="""
# shop/domain/order.py
class Order: ...
""",
    fails="""
# specs/coupons.md
## Domain model
Unchanged
## Ubiquitous language
Unchanged
## Behaviours
TBD
""",
    passes="""
# specs/coupons.md
## Domain model
Unchanged
## Ubiquitous language
Unchanged
## Behaviours
Given a coupon for 10 percent, when it is used on 200, then the price is 180.
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, reads=(Input.SPEC,))
