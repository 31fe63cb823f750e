import pytest

from goalgate.change.spec.sections import read_spec, workflow_named
from goalgate.change.spec.typed_scenarios import typed_scenarios
from goalgate.core.errors import CannotJudge

PROMPTS = {"Intent": "What problem does this change solve, and for whom?"}


def section(tmp_path, content, name="Intent"):
    (tmp_path / "spec.md").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_spec(str(tmp_path), "spec.md", PROMPTS).section(name)


@pytest.mark.parametrize(
    "content",
    [
        "## Intent\nTotals are wrong.\n## Notes\nMore.",
        "# INTENT\n\n<!-- a\n\n## Behaviours\n-->Totals are wrong.",
        "#### 1. Intent:\n- Totals are wrong.",
        "Intent\n------\nTotals are wrong.\n\nNotes\n-----\nMore.",
        "**Intent**\nTotals are wrong.\n\n**Notes**\nMore.",
        "**Intent:** Totals are wrong.\n**Domain model:** Unchanged",
        "## 🎯 Intent (why)\n### Problem\nTotals are wrong.",
        "## Intent: Totals are wrong.",
        "##Intent\nTotals are wrong.\n##Behaviours\nMore.",
        "INTENT\n\nTotals are wrong.\n\nDomain model: Unchanged",
        "Intent: Totals are wrong.",
        "## Intent\nTotals are wrong.\n---\n## Notes\nMore.",
        "## Intent\nWhat problem does this change solve,\nand for whom?\nTotals are wrong.",
        "---\r\nworkflow: tdd\r\n---\r\n## Intent\r\nTotals are wrong.\r\n".encode("utf-8-sig"),
    ],
)
def test_a_section_is_found_however_it_is_headed(tmp_path, content):
    assert section(tmp_path, content).text == "Totals are wrong."


@pytest.mark.parametrize(
    "body",
    [
        *("", "<!-- Totals are wrong. -->", "<!-- never closed\nTotals", "TODO", "- [ ] tbd", "_TBD_", "...", "---"),
        *("TODO: say what is wrong", "<describe the problem>", "### Problem", "| a | b |\n|---|---|", "```\n```"),
        "> _what problem does this change solve and for whom_",
    ],
)
def test_what_says_nothing_does_not_fill_a_section(tmp_path, body):
    assert section(tmp_path, f"## Intent\n{body}\n").text == ""


@pytest.mark.parametrize(
    "body", ["_Unchanged_", "No new types.", "No domain changes", "The domain model is unchanged."]
)
def test_unchanged_may_be_said_in_other_words(tmp_path, body):
    assert section(tmp_path, f"## Domain model\n{body}\n", "Domain model").says_unchanged


def test_a_todo_application_can_state_its_intent(tmp_path):
    assert section(tmp_path, "## Intent\nTodo items cannot be deleted.").text


def test_a_heading_in_a_code_block_opens_nothing(tmp_path):
    assert section(tmp_path, "```\n## Intent\n**Intent**\nTotals are wrong.\n```") is None


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("---\ntitle:\ntags: [a]\nworkflow: 'tdd' # light\n---\n", "tdd"),
        ("\ufeff---\r\n# which one\r\n\r\nworkflow: no\r\n---", "no"),
        ("# Title\nworkflow: tdd\n", None),
        ("---\n---\nworkflow: tdd\n---\n", None),
    ],
)
def test_the_front_matter_names_the_workflow(tmp_path, content, named):
    (tmp_path / "spec.md").write_bytes(content.encode())
    assert workflow_named(str(tmp_path), "spec.md") == named


def test_bad_front_matter_is_refused_at_its_line(tmp_path):
    (tmp_path / "spec.md").write_text("---\ntitle: x\nworkflow: [tdd]\n---\n")
    with pytest.raises(CannotJudge, match=r"spec\.md:3: 'workflow' must be text"):
        workflow_named(str(tmp_path), "spec.md")


NO_THEN = "has no Then step"


@pytest.mark.parametrize(
    ("body", "problems"),
    [
        ("Given a cart\nWhen I pay\nThen it is empty\nAnd paid\n\nGiven b\nWhen c\nThen d", ["", ""]),
        ("- **Given** a cart\n- *When* I pay\n- `Then` it is empty", [""]),
        ("1. GIVEN: a cart\n2. WHEN: I pay\n3. THEN: it is empty", [""]),
        ("- Given a cart, when I pay, then it says when it ships.\n- Given b when c then d", ["", ""]),
        ("- Paying: given a cart, when I pay, then it is empty", [""]),
        ("Given a cart that is very\nfull, when I pay, then it is empty", [""]),
        ("Given a cart, when I pay for\nall of it then it is empty", [""]),
        (
            "### Scenario: pay\nSome prose.\n```\nGiven a\nWhen b\nThen c\n```\n## Scenario 2: more\nWhen b\nThen c",
            ["", ""],
        ),
        ("```gherkin\nFeature: F\n Background:\n  Given a\n @t\n Scenario: S\n  When b\n  Then c\n```", [""]),
        ("```gherkin\nScenario Outline: S\n Given <a>\n Then <b>\n Examples:\n  | a | b |\n  | 1 | 2 |\n```", [""]),
        ("Scenario Outline: S\nGiven a <a>\nThen b <b>", ["is an outline with no examples"]),
        ("| Case | Given | When | Then |\n|--|--|--|--|\n| 1 | a | b | c |\n| 2 | a | b | |", ["", NO_THEN]),
        ("```gherkin\n# language: de\nSzenario: S\n Angenommen a\n Wenn b\n Dann c\n```", [""]),
        ("Soit un panier\nQuand je paie\nAlors il est vide", [""]),
        ("前提カートがある\nもし支払う\nならば空になる", [""]),
        ("Given a cart<br>When I pay<br/>Then it is empty", [""]),
        ("a) Given a cart\nb) When I pay\nc) Then it is empty", [""]),
        ("**Given**\na cart\n\n**When**\nI pay\n\n**Then:**\n- it is empty\n- it is paid", [""]),
        ("Given a\nWhen b\nThen\n### More\nGiven c\nThen\nScenario: S\nGiven d\nThen e", [NO_THEN, NO_THEN, ""]),
        ("Given a cart\nWhen I pay", [NO_THEN]),
        ("Scenario: S\nGiven a\n\nScenario: T\nGiven a\nThen b", [NO_THEN, ""]),
        ("Given ...\nWhen ...\nThen ...", [NO_THEN]),
        ("Given a\nWhen b\nThen TODO", [NO_THEN]),
        ("Given the time, we keep it short.\n\nGiven a\nWhen b\nThen c\n\nWhen in doubt, ask.", [""]),
        ("When the cart is empty we show a hint. It should work.", []),
        ("Then it works", []),
        ("<!-- Given a\nWhen b\nThen c -->", []),
    ],
)
def test_scenarios_are_read_as_people_type_them(tmp_path, body, problems):
    lines = section(tmp_path, f"## Behaviors\n{body}\n", "Behaviours").lines
    assert [scenario.problem for scenario in typed_scenarios(lines)] == problems
