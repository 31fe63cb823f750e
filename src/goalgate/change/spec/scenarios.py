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
    def problem(self) -> str:
        """Why it specifies nothing, if it does not."""
        kinds = {kind for kind, text in self.steps if self.examples or not is_placeholder(text)}
        if not kinds & {"Outcome", "Unknown"}:
            return "has no Then step"
        if not kinds & {"Context", "Action", "Unknown"}:
            return "has no Given or When step"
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
            continue
        node = child.get("background") or child["scenario"]
        steps = tuple((step.get("keywordType", "Unknown"), step["text"]) for step in node["steps"])
        if "background" in child:
            # A background's Then is no outcome of the scenarios that follow it.
            background += tuple(("Context", text) for _, text in steps)
            continue
        rows = [row["cells"] for examples in node["examples"] for row in examples["tableBody"]]
        is_outline = node["examples"] or node["keyword"].endswith(("Outline", "Template"))
        examples = tuple(tuple(cell["value"] for cell in row) for row in rows) if is_outline else None
        line = node["location"]["line"]
        last_line = rows[-1][0]["location"]["line"] if rows and rows[-1] else line
        yield Scenario(line, last_line, node["name"], background + steps, examples)


def changed_features(change: Change) -> list[FeatureFile]:
    found = []
    for edit in change.edits:
        if edit.new_path.endswith(".feature"):
            text = read_text(change.project.root, edit.new_path) or ""
            old = _before(change.repository.read(edit.old_blob)) if edit.old_path else []
            try:
                scenarios = [scenario for scenario in parse_scenarios(text) if scenario[2:] not in old]
                found.append(FeatureFile(edit.new_path, text.split("\n"), scenarios))
            except NotGherkin as error:
                found.append(FeatureFile(edit.new_path, text.split("\n"), [], error))
    return found


def _before(content: bytes) -> list[tuple[Any, ...]]:
    try:
        return [scenario[2:] for scenario in parse_scenarios(content.decode("utf-8-sig", errors="replace"))]
    except NotGherkin:
        return []
