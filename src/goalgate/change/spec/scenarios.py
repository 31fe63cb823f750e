"""Scenarios, as the official Gherkin parser reads them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gherkin.errors import CompositeParserException, ParserError
from gherkin.parser import Parser

from goalgate.change.change import Change
from goalgate.change.spec.sections import is_placeholder
from goalgate.core.files import read_text


class Scenario(NamedTuple):
    line: int
    last_line: int
    name: str
    # Each step's kind (Context, Action, Outcome, Conjunction or Unknown) and text, after those of its background.
    steps: tuple[tuple[str, str], ...]
    # The rows of an outline's examples; None for a plain scenario.
    examples: tuple[tuple[str, ...], ...] | None

    @property
    def content(self) -> tuple[object, ...]:
        """What stays the same when the scenario moves to another line."""
        return self.name, self.steps, self.examples

    @property
    def missing_step(self) -> str:
        """The keyword of a step that it needs and lacks, if there is one."""
        # In an outline, `<name>` is a parameter and no placeholder.
        kinds = {kind for kind, text in self.steps if self.examples or not is_placeholder(text)}
        if not kinds & {"Outcome", "Unknown"}:
            return "Then"
        if not kinds & {"Context", "Action", "Unknown"}:
            return "Given or When"
        return ""

    @property
    def problem(self) -> str:
        """Why it specifies nothing; empty if it is complete."""
        if self.missing_step:
            return f"has no {self.missing_step} step"
        return "is an outline with no examples" if self.examples == () else ""


class NotGherkin(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line, self.problem = line, problem


class FeatureFile(NamedTuple):
    path: str
    lines: list[str]
    # Those that the change adds or alters.
    scenarios: list[Scenario]
    error: NotGherkin | None = None


def parse_scenarios(text: str) -> list[Scenario]:
    try:
        feature: Any = Parser().parse(text).get("feature")
    except ParserError as error:
        first: Any = error.errors[0] if isinstance(error, CompositeParserException) else error
        raise NotGherkin(first.location["line"], str(first).partition(": ")[2]) from None
    return list(_scenarios(feature["children"], ())) if feature else []


def _scenarios(children: Sequence[Any], background: tuple[tuple[str, str], ...]) -> Iterator[Scenario]:
    for child in children:
        if "rule" in child:
            yield from _scenarios(child["rule"]["children"], background)
        elif "background" in child:
            # A background's Then is no outcome of the scenarios that follow it.
            background += tuple(("Context", step["text"]) for step in child["background"]["steps"])
        else:
            yield _scenario(child["scenario"], background)


def _scenario(node: Any, background: tuple[tuple[str, str], ...]) -> Scenario:
    steps = tuple((step.get("keywordType", "Unknown"), step["text"]) for step in node["steps"])
    line = last_line = node["location"]["line"]
    rows = []
    for table in node["examples"]:
        for row in table["tableBody"]:
            cells = row["cells"]
            rows.append(tuple(cell["value"] for cell in cells))
            last_line = cells[0]["location"]["line"] if cells else line
    is_outline = node["examples"] or node["keyword"].endswith(("Outline", "Template"))
    return Scenario(line, last_line, node["name"], background + steps, tuple(rows) if is_outline else None)


def changed_features(change: Change) -> list[FeatureFile]:
    found = []
    for edit in change.edits:
        if not edit.new_path.endswith(".feature"):
            continue
        text = read_text(change.project.root, edit.new_path) or ""
        old = _scenario_contents(change.repository.read(edit.old_blob)) if edit.old_path else []
        try:
            scenarios = [scenario for scenario in parse_scenarios(text) if scenario.content not in old]
            found.append(FeatureFile(edit.new_path, text.split("\n"), scenarios))
        except NotGherkin as error:
            found.append(FeatureFile(edit.new_path, text.split("\n"), [], error))
    return found


def _scenario_contents(feature: bytes) -> list[tuple[object, ...]]:
    try:
        return [scenario.content for scenario in parse_scenarios(feature.decode("utf-8-sig", errors="replace"))]
    except NotGherkin:
        return []
