"""One HTML page that needs no other file and makes no request."""

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from importlib.resources import files

from goalgate import __version__
from goalgate.core.verdict import Report
from goalgate.core.violation import Severity, Violation
from goalgate.reports.diagrams import svg
from goalgate.reports.diagrams.model import Diagram
from goalgate.reports.escaping import lines_of, markup
from goalgate.reports.excerpts import split_excerpt
from goalgate.reports.history import feedback, goal_and_gates, what_happened
from goalgate.reports.wording import by_check, label, place, summary
from goalgate.trace.attempts import events
from goalgate.trace.records import Attempt, Detail, Record
from goalgate.trace.store import Trace


def render(
    title: str, report: Report, net: Diagram, layers: Diagram, modules: Diagram, trace: Trace, records: Sequence[Record]
) -> str:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    policy = f"default-src 'none'; style-src {_csp_hash(style)}; script-src {_csp_hash(script)}"
    next_step = f"<p><b>Next:</b> {_prose(report.next_step)}</p>" if report.next_step else ""
    marking = f"&#9679; marks the state: {markup(', '.join(report.state))}." if report.state else "No state is marked."
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="goalgate {__version__}">
<title>goalgate: {markup(title)}</title>
<style>{style}</style>
</head>
<body>
<header>
<h1>goalgate: {markup(title)}</h1>
<p><span class="tag {report.verdict}">{report.verdict}</span>{markup(summary(report))}</p>
{next_step}{"".join(f'<p class="quiet">{_prose(note)}</p>' for note in report.notes)}
</header>
<section id="net"><h2>Goal net</h2>{svg.render(net)}<p class="quiet">{marking}</p></section>
<div class="columns">
<section id="violations"><h2>Violations</h2>{_violations(report.violations)}</section>
<div>
<section id="layers"><h2>Layers</h2>{_layers(layers)}{_modules(modules)}</section>
<section id="timeline"><h2>Timeline</h2>{_timeline(trace, records)}</section>
</div>
</div>
<script>{script}</script>
</body>
</html>
"""


def _csp_hash(content: str) -> str:
    return f"'sha256-{b64encode(sha256(content.encode()).digest()).decode()}'"


def _prose(text: str) -> str:
    return re.sub("`([^`]+)`", r"<code>\1</code>", markup(text))


def _violations(violations: Sequence[Violation]) -> str:
    if not violations:
        return '<p class="quiet">None.</p>'
    groups = by_check(violations)
    return f"""<form id="filters">
<input name="words" type="search" placeholder="Filter by path or text" aria-label="Filter by path or text">
{_choice("check", "All checks", groups)}{_choice("severity", "Any severity", (Severity.ERROR, Severity.WARNING))}
<output name="shown" class="quiet"></output>
</form>
{"".join(_violation(violation) for group in groups.values() for violation in group)}"""


def _choice(name: str, anything: str, values: Iterable[str]) -> str:
    options = "".join(f"<option>{markup(value)}</option>" for value in values)
    return f'<select name="{name}" aria-label="{name}"><option value="">{anything}</option>{options}</select>'


def _violation(violation: Violation) -> str:
    headline, *details = lines_of(violation.message)
    before, span, after = map(markup, split_excerpt(violation))
    severity = markup(violation.severity)
    lines = [markup(line) for line in details]
    if violation.excerpt.strip():
        lines.insert(0, f'<span class="quiet">{violation.line} | </span>{before}<mark>{span}</mark>{after}')
    shown = "\n".join(lines)
    code = f"<pre>{shown}</pre>" if shown else ""
    steps = "".join(f"<li>{_prose(step)}</li>" for step in violation.remediation)
    return f"""<article class="{severity}" data-check="{markup(violation.check)}" data-severity="{severity}">
<h3>{_prose(headline)}</h3>
<p><span class="tag">{severity} {markup(label(violation))}</span> <code>{markup(place(violation))}</code></p>
{code}<ol>{steps}</ol>
</article>
"""


def _modules(modules: Diagram) -> str:
    return f"<h2>Modules</h2>{svg.render(modules)}" if modules.nodes else ""


def _layers(layers: Diagram) -> str:
    if not layers.nodes:
        return '<p class="quiet">This project has no layers.</p>'
    return f'{svg.render(layers)}<p class="quiet">Arrows count imports. Hover over a red one for names.</p>'


def _timeline(trace: Trace, records: Sequence[Record]) -> str:
    shown = events(records)
    entries = "\n".join(_event(record, trace.detail(record)) for record in shown)
    return f'<ol class="timeline">{entries}</ol>' if shown else '<p class="quiet">No change is in progress.</p>'


def _event(record: Record, detail: Detail) -> str:
    goal, css_class = "", "event"
    if isinstance(record, Attempt):
        goal, css_class = f"<b>{markup(goal_and_gates(record))}</b> ", record.verdict.value
    moment = markup(record.time)
    time_of_day = moment.partition("T")[2].removesuffix("Z")
    stamp = f'<time class="quiet" datetime="{moment}" title="{moment}">{time_of_day} #{record.id}</time>'
    entry = f"{stamp} {goal}{markup(what_happened(record, detail))}"
    if told := feedback(record, detail):
        entry = f"<details><summary>{entry}</summary><pre>{markup(told)}</pre></details>"
    return f'<li class="{css_class}">{entry}</li>'
