"""Runs behave on one feature file, and reads back what happened to each scenario."""

import json
import os
from typing import Any, NamedTuple

from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes
from goalgate.runners.tools.launching import ToolSetup, not_installed, run_tool


class ScenarioResult(NamedTuple):
    # For an outline, the line of the example's row; 0 stands for the whole file.
    line: int
    status: str
    detail: str


def run_behave(setup: ToolSetup, feature: str, scratch: str) -> list[ScenarioResult]:
    report = os.path.join(scratch, "behave.json")
    arguments = ["--format=json", f"--outfile={report}", "--no-summary", f"./{feature}"]
    finished = run_tool(setup, "behave", arguments)
    if finished is None:
        raise not_installed(setup, "behave", f"{feature} has behave steps")
    if finished.stopped:
        raise CannotJudge(f"behave {finished.stopped}", feature)
    try:
        features = json.loads(read_bytes(report) or b"")
    except ValueError:
        # Steps that do not import end behave before it reports; every scenario of the file has then failed.
        return [ScenarioResult(0, "failed", finished.tail(3))]
    results = []
    for ran in features:
        for element in ran.get("elements", ()):
            if element["type"] == "scenario":
                line = int(element["location"].rpartition(":")[2])
                results.append(ScenarioResult(line, element["status"], _detail(element)))
    return results


def _detail(scenario: dict[str, Any]) -> str:
    for step in scenario["steps"]:
        result = step.get("result", {})
        if result.get("status") not in ("passed", "skipped", None):
            message = result.get("error_message", "")
            lines = message if isinstance(message, list) else message.strip().split("\n")
            outcome = f"the step '{step['name']}' is {result['status']}"
            return f"{outcome} ({lines[-1][:300]})" if lines[-1] else outcome
    return ""
