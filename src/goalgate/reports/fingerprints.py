"""The identity by which a code host follows a finding from one run to the next."""

from collections import Counter
from collections.abc import Iterator

from goalgate.config.policy import CONFIG_FILE
from goalgate.core.digests import lasting_digest
from goalgate.core.verdict import Report
from goalgate.core.violation import Violation
from goalgate.reports.wording import findings


def identified(report: Report) -> Iterator[tuple[Violation, str]]:
    """Each finding, with a fingerprint that survives line moves. Hosts drop one that has no file and line."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for violation in findings(report):
        seen[violation.key] += 1
        located = violation._replace(path=violation.path or CONFIG_FILE, line=max(violation.line, 1))
        yield located, lasting_digest(*violation.key, seen[violation.key])
