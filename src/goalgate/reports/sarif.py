"""SARIF 2.1.0, for code scanning."""

import os
from typing import Any
from urllib.parse import quote

from goalgate import __version__
from goalgate.checks.registry import CHECKS, description_of
from goalgate.core.verdict import EXIT_CODES, Report, Verdict
from goalgate.core.violation import Severity, Violation
from goalgate.reports.escaping import json_text
from goalgate.reports.fingerprints import identified
from goalgate.reports.wording import summary, with_steps

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# GitHub refuses a run with more.
_MAX_RESULTS = 25_000


def render(report: Report) -> str:
    found = sorted(identified(report), key=lambda pair: pair[0].severity != Severity.ERROR)
    kept = found[:_MAX_RESULTS]
    checks = sorted({violation.check for violation, _ in kept})
    notices = [("error", summary(report))] if report.error else []
    notices += [("note", note) for note in report.notes]
    if len(found) > len(kept):
        notices.append(("warning", f"{len(found) - len(kept):,} more results were left out"))
    invocation = {
        "executionSuccessful": report.verdict != Verdict.CANNOT_JUDGE,
        "exitCode": EXIT_CODES[report.verdict],
        "toolExecutionNotifications": [{"level": level, "message": _message(text)} for level, text in notices],
    }
    run = {
        "tool": {"driver": {"name": "goalgate", "version": __version__, "rules": [_rule(check) for check in checks]}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(violation, identity, checks.index(violation.check)) for violation, identity in kept],
    }
    return json_text({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(check: str) -> dict[str, Any]:
    about = description_of(check) if check in CHECKS else check
    paragraphs = [" ".join(paragraph.split()) for paragraph in about.strip().split("\n\n")]
    return {
        "id": check,
        "shortDescription": _message(paragraphs[0]),
        "fullDescription": _message(" ".join(paragraphs[:2])[:1000]),
        "help": _message("\n\n".join(paragraphs)),
    }


def _result(violation: Violation, fingerprint: str, rule: int) -> dict[str, Any]:
    region: dict[str, Any] = {"startLine": violation.line, "startColumn": max(violation.column, 1)}
    if violation.end_column > region["startColumn"]:
        region["endColumn"] = violation.end_column
    artifact = {"uri": quote(os.fsencode(violation.path)), "uriBaseId": "%SRCROOT%"}
    return {
        "ruleId": violation.check,
        "ruleIndex": rule,
        "level": violation.severity,
        "message": _message(with_steps(violation)),
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "properties": {"gates": violation.gates, "symbol": violation.symbol},
    }


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}
