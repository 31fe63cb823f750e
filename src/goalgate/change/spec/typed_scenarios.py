"""Scenarios as people type them in Markdown, rewritten as Gherkin for the official parser to read."""

import re
from collections.abc import Mapping

from gherkin.dialect import DIALECTS

from goalgate.change.spec.scenarios import Scenario, parse_scenarios
from goalgate.change.spec.typed_lines import STEPS, TABLE_ROW, Line, recognised_lines

_SCENARIO_KEYWORDS = {"scenario": "Scenario", "scenarioOutline": "Scenario Outline"}


def typed_scenarios(lines: Mapping[int, str]) -> list[Scenario]:
    """In the language that a `# language:` line names; else in English; else in any that gives a whole scenario."""
    if scenarios := _read(lines, _named_language(lines) or "en"):
        return scenarios
    text = "\n".join(lines.values())
    for language, keywords in DIALECTS.items():
        if any(word in text for word in keywords["then"] if word != "* "):
            scenarios = _read(lines, language)
            if any(len(scenario.steps) > 2 and not scenario.problem for scenario in scenarios):
                return scenarios
    return []


def _named_language(lines: Mapping[int, str]) -> str | None:
    for line in lines.values():
        match = re.match(r"\s*#\s*language\s*:\s*([\w-]+)", line)
        if match and match[1] in DIALECTS:
            return match[1]
    return None


def _read(lines: Mapping[int, str], language: str) -> list[Scenario]:
    writer = _GherkinWriter()
    for line in recognised_lines(lines, language):
        writer.add(line)
    scenarios = filter(_is_meant_as_scenario, parse_scenarios("\n".join(writer.lines)))
    return [scenario._replace(line=writer.origins[scenario.line - 1]) for scenario in scenarios]


def _is_meant_as_scenario(scenario: Scenario) -> bool:
    """A sentence that happens to begin with "When" or "Given" is no scenario, and neither is a bare title."""
    if not scenario.steps:
        return False
    last_two_kinds = {kind for kind, _ in scenario.steps[-2:]}
    return bool(scenario.name) or not scenario.problem or len(last_two_kinds) > 1


class _GherkinWriter:
    """Writes valid Gherkin: it adds the titles that are missing, and leaves out what cannot stand where it is."""

    def __init__(self) -> None:
        self.lines = ["Feature:"]
        # For each of those lines, the number of the Markdown line that it came from.
        self.origins = [0]
        # What was last written: "title", "given", "when", "then" or "examples". Empty outside any scenario.
        self._state = ""
        self._has_own_title = False
        self._in_background = False
        self._table_width = 0

    def add(self, line: Line) -> None:
        if line.kind in ("feature", "rule"):
            self._state = ""
        elif line.kind == "background":
            self._add_background(line)
        elif line.kind in _SCENARIO_KEYWORDS:
            self._add_title(line)
        elif line.kind == "examples":
            self._add_examples(line)
        elif line.kind == TABLE_ROW:
            self._add_row(line)
        else:
            self._add_step(line)

    def _write(self, origin: Line, text: str) -> None:
        self.lines.append(text)
        self.origins.append(origin.number)

    def _add_background(self, line: Line) -> None:
        # Gherkin allows a background after a scenario only in a new rule.
        self._write(line, "Rule:")
        self._write(line, "Background:")
        self._state = "given"
        self._has_own_title = True
        self._in_background = True

    def _add_title(self, line: Line) -> None:
        self._write(line, f"{_SCENARIO_KEYWORDS[line.kind]}: {line.text}")
        self._state = "title"
        self._has_own_title = True
        self._in_background = False

    def _add_examples(self, line: Line) -> None:
        if self._state in STEPS and not self._in_background:
            self._write(line, "Examples:")
            self._state = "examples"
            self._table_width = 0

    def _add_row(self, line: Line) -> None:
        if self._state != "examples":
            return
        cells = line.text.strip("|").replace("\\", "").split("|")
        # Gherkin wants every row as wide as the first.
        self._table_width = self._table_width or len(cells)
        padded = cells + [""] * self._table_width
        self._write(line, f"| {'|'.join(padded[: self._table_width])} |")

    def _add_step(self, line: Line) -> None:
        is_outside_scenario = self._state in ("", "examples")
        if is_outside_scenario and line.kind not in ("given", "when"):
            return
        if is_outside_scenario or self._begins_next_scenario(line):
            self._write(line, "Scenario:")
            self._has_own_title = False
            self._in_background = False
        if line.kind in ("given", "when", "then"):
            self._state = line.kind
        elif self._state == "title":
            self._state = "given"
        self._write(line, f"{line.kind.title()} {line.text or '...'}")

    def _begins_next_scenario(self, line: Line) -> bool:
        if line.kind != "given":
            return False
        return self._state == "then" or (self._state == "when" and not self._has_own_title)
