"""The report formats. Each is a module with `render(report) -> str`, imported only when it is asked for."""

from importlib import import_module

from goalgate.core.errors import CannotJudge, unknown
from goalgate.core.verdict import Report

FORMATS = {
    "text": "text",
    "json": "as_json",
    "concise": "concise",
    "github": "github",
    "gitlab": "gitlab",
    "sarif": "sarif",
    "junit": "junit",
    "markdown": "markdown",
}
# A code host finds a file by its path from the top of the repository, which may be above the project's root.
HOSTED = ("github", "gitlab", "sarif")


def require_format(name: str) -> None:
    if name not in FORMATS:
        raise CannotJudge(unknown("format", name, FORMATS))


def render(name: str, report: Report) -> str:
    rendered: str = import_module(f"goalgate.reports.{FORMATS[name]}").render(report)
    return rendered
