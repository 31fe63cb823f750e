"""The hooks refuse what `ci` would refuse, and let a stricter policy through."""

import json

import pytest
from support.hook_payloads import AGENTS, refusal, stop, write
from support.sample import BAD_IMPORT, CLEAN_ORDER, ORDER, SHOP

CONFIG = "layers: {domain: [shop.domain], application: [shop.application], infrastructure: [shop.infrastructure]}\n"
OFF = CONFIG + "checks: {dependency-direction: {severity: off}}\n"
RULE = "rules:\n  no-print: {forbid: {calls: [print, input]}, in: {layers: [domain]}}\n"
SUPPRESSED = BAD_IMPORT.replace("\n", "  # goalgate: ignore[dependency-direction] needed\n")
PYPROJECT = SHOP["pyproject.toml"] + "[tool.mypy]\nstrict = true\n"


@pytest.fixture
def shop(repo):
    files = {"goalgate.yaml": CONFIG, "gates/own.yaml": RULE, "pyproject.toml": PYPROJECT}
    repo.write({**SHOP, **files, ".gitignore": "settings.local.json\n"}).run("install", "claude")
    return repo.commit()


def writing(shop, path, content, agent="claude"):
    return refusal(agent, shop, write(agent, shop, path, content))


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("goalgate.yaml", OFF),
        ("goalgate.yaml", CONFIG + "exclude: [src/shop/domain/]\n"),
        ("goalgate.yaml", "layers: {}\n"),
        ("gates/own.yaml", RULE.replace(", input", "")),
        ("workflows/sdlc.yaml", "extends: refactor\n"),
        ("pyproject.toml", PYPROJECT.replace("true", "false")),
        (".claude/settings.json", "{}\n"),
        (".claude/settings.local.json", '{\n"disableAllHooks":\n true}\n'),
        (".gemini/settings.json", '{"hooksConfig": {"enabled": false}}\n'),
        ("../home/.claude/settings.json", '{"disableAllHooks": true}\n'),
        (ORDER, SUPPRESSED),
        (ORDER, "# mypy: ignore-errors\n" + CLEAN_ORDER),
    ],
    ids=range(12),
)
def test_a_loosening_is_refused(shop, path, content):
    assert "policy-not-weakened" in writing(shop, path, content)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("goalgate.yaml", CONFIG + "io_packages: [acme]\nchecks: {no-stubs: {severity: error}}\n"),
        ("gates/own.yaml", RULE.replace("input", "input, eval")),
        ("pyproject.toml", PYPROJECT.replace('version = "1"', 'version = "2"') + "warn_unreachable = true\n"),
        (".claude/settings.local.json", '{"permissions": {"allow": ["Bash(ls)"]}}\n'),
        (".gitignore", "settings.local.json\ndist/\n"),
        (ORDER, CLEAN_ORDER + "LIMIT: int = ''  # type: ignore[assignment]\n"),
    ],
    ids=range(6),
)
def test_a_stricter_or_unrelated_edit_goes_through(shop, path, content):
    assert writing(shop, path, content) is None


@pytest.mark.parametrize("agent", AGENTS)
def test_every_agent_is_refused_even_outside_git(repo, agent):
    assert "severity" in writing(repo.write(SHOP), "goalgate.yaml", OFF, agent)


def test_a_hook_may_not_be_given_a_timeout_that_it_cannot_meet(shop):
    settings = json.loads(shop.read(".claude/settings.json"))
    settings["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 0.01
    assert "timeout" in writing(shop, ".claude/settings.json", json.dumps(settings))


def test_an_agent_may_take_back_its_own_edit_and_move_a_suppression(shop):
    shop.write({ORDER: SUPPRESSED}).commit().write({"goalgate.yaml": CONFIG + "io_packages: [acme]\n"})
    assert writing(shop, "goalgate.yaml", CONFIG) is None
    assert writing(shop, "src/shop/domain/sale.py", SUPPRESSED) is None


def test_a_broken_config_may_be_repaired_but_not_loosened(shop):
    shop.write({"goalgate.yaml": "layers: ["})
    assert writing(shop, "goalgate.yaml", CONFIG) is None
    assert "policy-not-weakened" in writing(shop, "goalgate.yaml", OFF)


@pytest.mark.parametrize(
    "files",
    [{"goalgate.yaml": OFF}, {ORDER: SUPPRESSED}, {".claude/settings.local.json": '{"disableAllHooks": true}'}],
    ids=["config", "suppression", "ignored settings"],
)
def test_what_the_shell_loosened_is_found_at_stop(shop, files):
    assert refusal("claude", shop, stop("claude", shop)) is None
    assert "policy-not-weakened" in refusal("claude", shop.write(files), stop("claude", shop))
    assert refusal("claude", shop, stop("claude", shop, again=True)) is None
