"""Scenarios as people type them in Markdown, rewritten as Gherkin for the official parser to read."""

import re
from collections.abc import Iterator, Mapping

from gherkin.dialect import DIALECTS

from goalgate.change.spec.scenarios import Scenario, parse_scenarios
from goalgate.change.spec.sections import without_markup

_STEPS = ("given", "when", "then", "and", "but")
_TITLES = ("scenarioOutline", "scenario", "background", "examples", "feature", "rule")
_KEYWORDS = {"scenarioOutline": "Scenario Outline"}
# A line's number, the Gherkin keyword that it stands for (`|` for a table row), and the rest of it.
_Line = tuple[int, str, str]


def typed_scenarios(lines: Mapping[int, str]) -> list[Scenario]:
    """In the language that a `# language:` line names; else in English; else in any that gives a whole scenario."""
    named = [code for line in lines.values() for code in re.findall(r"^\s*#\s*language\s*:\s*([\w-]+)", line)]
    languages = [code for code in named if code in DIALECTS][:1] or ["en"]
    if found := _read(lines, languages[0]):
        return found
    text = "\n".join(lines.values())
    likely = (code for code, words in DIALECTS.items() if any(word in text for word in words["then"] if word != "* "))
    readings = (_read(lines, code) for code in likely)
    return next((found for found in readings if any(len(s.steps) > 2 and not s.problem for s in found)), [])


def _read(lines: Mapping[int, str], language: str) -> list[Scenario]:
    written = [(0, "Feature:"), *_gherkin(list(_recognised(lines, language)))]
    scenarios = parse_scenarios("\n".join(text for _, text in written))
    # A sentence that happens to begin with "When" or "Given" is no scenario, and neither is a bare title.
    meant = [s for s in scenarios if s.steps and (s.name or not s.problem or len(dict(s.steps[-2:])) > 1)]
    return [scenario._replace(line=written[scenario.line - 1][0]) for scenario in meant]


def _recognised(lines: Mapping[int, str], language: str) -> Iterator[_Line]:
    dialect: Mapping[str, list[str]] = DIALECTS[language]  # type: ignore[assignment]
    steps = {word.strip().lower(): kind for kind in _STEPS[::-1] for word in dialect[kind] if word != "* "}
    titles = {word.lower(): kind for kind in _TITLES[::-1] for word in dialect[kind]}
    spaced = {word.strip().lower() for kind in _STEPS for word in dialect[kind] if word.endswith(" ")}
    either = "|".join(re.escape(word) + r"\b" * (word in spaced) for word in sorted(steps, key=len, reverse=True))
    columns: list[str] = []
    is_unfinished, lone_keyword = False, ""
    for number, line in lines.items():
        text = re.sub(rf"(?i)(?<!\w)[*_`]({either}):?[*_`]", r"\1", without_markup(line.lstrip(" #")))
        text = re.sub(r"(?i)<br ?/?>", " ", text)
        title, colon, name = text.partition(":")
        title = title.strip(" 0123456789").lower()
        if lone_keyword and text:
            # A keyword alone on its line takes the next line as its text.
            if line.lstrip().startswith(("#", "|")) or title in titles or re.match(f"(?i){either}", text):
                yield number, steps[lone_keyword], "..."
            else:
                text = f"{lone_keyword} {text}"
            lone_keyword = ""
        if (alone := text.rstrip(":").lower()) in steps:
            lone_keyword = alone
            continue
        if text.startswith("|"):
            cells = [cell.strip() for cell in text.strip("|").split("|")]
            if "then" in (kinds := [steps.get(cell.lower(), "") for cell in cells]):
                columns = kinds
            elif text.strip("|:- "):
                row = [(number, kind, cell) for kind, cell in zip(columns, cells, strict=False) if kind]
                yield from row if columns else [(number, "|", text)]
            continue
        columns = []
        if colon and title in titles:
            yield number, titles[title], "" if re.match(rf"(?i)\s*(?:{either})", name) else name.strip() or "untitled"
        # One line may hold a whole scenario, after a label or not.
        if start := re.search(rf"(?i)(?:^|[:\u2013\u2014] +| - )({either})", text):
            parts = re.split(rf"(?i)(?:^|(?<=[\s,;.]))({either})", text[start.start(1) :])
            pairs = [
                (steps.get(word.lower(), "and"), rest) for word, rest in zip(parts[1::2], parts[2::2], strict=True)
            ]
            if start.start() == 0 or "then" in dict(pairs):
                yield from _steps(number, pairs)
                is_unfinished = dict(pairs).keys() <= {"given", "when"} and not text.endswith(".")
                continue
        if is_unfinished and text:
            # The sentence of the line above goes on here.
            parts = re.split(r"(?i)\b(when|then) ", text)
            yield from ((number, word.lower(), rest) for word, rest in zip(parts[1::2], parts[2::2], strict=True))
        is_unfinished &= bool(text) and not re.search(r"(?i)\bthen |\.$", text)


def _steps(number: int, pairs: list[tuple[str, str]]) -> Iterator[_Line]:
    """Within a line, only a keyword of a later kind begins a step: "Then it says when it ships" is one."""
    steps = [pairs[0]]
    for kind, rest in pairs[1:]:
        if kind in ("when", "then") and (steps[-1][0], kind) not in (("when", "when"), ("then", "when")):
            steps.append((kind, rest))
        else:
            steps[-1] = steps[-1][0], f"{steps[-1][1]}{kind}{rest}"
    yield from ((number, kind, rest.strip(" :,;") or "...") for kind, rest in steps)


def _gherkin(lines: list[_Line]) -> Iterator[tuple[int, str]]:
    # The latest title or step, and whether the scenario has a title of its own.
    state, is_titled, has_background = "", False, False
    width = 0
    for number, kind, text in lines:
        if kind in ("feature", "rule"):
            state = ""
        elif kind == "background":
            state, is_titled = "given", True
            yield from [(number, "Rule:"), (number, "Background:")]
            has_background = True
        elif kind in ("scenario", "scenarioOutline"):
            state, is_titled, has_background = "title", True, False
            yield number, f"{_KEYWORDS.get(kind, 'Scenario')}: {text}"
        elif kind == "examples" and state in _STEPS and not has_background:
            state, width = kind, 0
            yield number, "Examples:"
        elif kind == "|" and state == "examples":
            row = text.strip("|").replace("\\", "").split("|")
            width = width or len(row)
            yield number, f"| {'|'.join((row + [''] * width)[:width])} |"
        elif kind in _STEPS and (state in ("title", *_STEPS) or kind in ("given", "when")):
            begins_anew = kind == "given" and (state == "then" or (state == "when" and not is_titled))
            if state in ("", "examples") or begins_anew:
                is_titled = has_background = False
                yield number, "Scenario:"
            state = kind if kind in ("given", "when", "then") else "given" if state == "title" else state
            yield number, f"{kind.title()} {text or '...'}"
