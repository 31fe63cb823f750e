"""What the checks of a change's spec share."""

from goalgate.change.change import SPECS_FOLDER, Change
from goalgate.change.spec.sections import Section, Spec, section_key
from goalgate.checks.locating import in_text
from goalgate.core.violation import Violation


def no_spec(change: Change) -> Violation:
    path = change.intent.spec or f"{SPECS_FOLDER}/NAME.md"
    sections = ", ".join(f"`## {name}`" for name in change.intent.sections) or "the sections of its workflow"
    steps = ["Run `goalgate start NAME`, and fill in the spec that it writes.", f"Or write {path}, with {sections}."]
    return in_text(path, [], 1, "spec", "this change has no spec", steps)


def unfilled(change: Change, spec: Spec, name: str, problem: str = "is not filled in") -> Violation:
    section, document = spec.section(name), spec.document
    prompts = [prompt for title, prompt in change.intent.sections.items() if section_key(title) == section_key(name)]
    asked = f": {prompts[0].strip()}" if prompts and prompts[0] else "."
    if section is None:
        steps = [f"Add the heading `## {name}` to {document.path}, and write under it{asked}"]
        return in_text(document.path, document.lines, 1, name, f"the spec has no {name} section", steps)
    steps = [f"Write under that heading, outside any comment{asked}", "The template's text, TODO and TBD do not count."]
    return at_section(spec, section, f"the {name} section {problem}", steps)


def at_section(spec: Spec, section: Section, message: str, steps: list[str]) -> Violation:
    return in_text(spec.document.path, spec.document.lines, section.line, section.name, message, steps)
