"""The spec's Intent section states the problem that the change solves.

Everything after it is judged against that statement. Comments, the template's prompt, placeholders such as TODO, and
a single word do not count. Whether the statement is a good one is for a person to say.
"""

import re

from goalgate.change.change import Change, Outcome
from goalgate.change.spec.sections import INTENT
from goalgate.change.spec.spec_scenarios import spec_of
from goalgate.checks.check import ChangeCheck, Examples, Input
from goalgate.checks.spec.spec_sections import no_spec, unfilled
from goalgate.config.policy import Options

# Chinese and Japanese put no spaces between words, so each character counts as one.
_WORD = r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+"


def check_change(change: Change, options: Options) -> Outcome:
    spec = spec_of(change)
    if spec is None:
        return Outcome([no_spec(change)])
    section = spec.section(INTENT)
    if section is None or not section.text:
        return Outcome([unfilled(change, spec, INTENT)])
    is_one_word = len(re.findall(_WORD, section.text)) < 2
    only_says_unchanged = section.says_unchanged and len(section.text.split()) < 3
    if is_one_word or only_says_unchanged:
        return Outcome([unfilled(change, spec, INTENT, "states no problem")])
    return Outcome()


_EXAMPLES = Examples(
    base="""
# shop/domain/order.py
class Order: ...
""",
    fails="""
# specs/coupons.md
## Intent
TODO
""",
    passes="""
# specs/coupons.md
## Intent
Returning customers ask for a discount, and the shop cannot give them one.
""",
)
CHECK = ChangeCheck(check_change, _EXAMPLES, reads=(Input.SPEC,))
