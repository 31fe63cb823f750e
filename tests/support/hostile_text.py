"""Text that some format would obey if it were not escaped, and a project that gets it into a report."""

from goalgate.core.verdict import GoalView, Report, Verdict
from goalgate.core.violation import Violation

TEXT = (
    "\x1b]0;title\x07\x1b[31m\x9b2J\u202e[bold]<script>document.title='owned'</script><img src=x onerror=alert(1)>"
    "]]>&amp;\"'``` [a](http://example.com) ![b](c) | *d* @someone {0} 100%0A ##[error]forged"
)
LINES = f"{TEXT}\n::error::forged\r::stop-commands::x\n  ::warning::forged\n</pre>\n\n# heading\n\0"
FILE = 'shop/domain/a,b: <img src=x> [c](d) "e" %0A\x1b[31m\n::error::forged ##[error]x.py'
PROJECT = {
    "pyproject.toml": "",
    "shop/infrastructure/db.py": "def connect(): ...\n",
    FILE: f"from shop.infrastructure.db import connect  # {TEXT}\n",
}
REPORT = Report(
    Verdict.RETRY,
    [
        Violation("::error::forged.py", 1, 2, LINES, LINES, (LINES, "- x"), excerpt="##[error]" + TEXT, check="a"),
        Violation("", 0, 0, "", LINES, (), "warning", check="b"),
        Violation("caf\udce9.py", 1, 1, "", "undecodable", (), check="c"),
    ],
    notes=[LINES],
    state=["A"],
    goals=GoalView("ROOT", "active", LINES, children=[GoalView("A", "stale", LINES)]),
    next_step=LINES,
)
