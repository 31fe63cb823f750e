import json

import pytest
from support.harness import BIN, GOALGATE
from support.hook_payloads import AGENTS, write
from support.sample import BAD_IMPORT, ORDER, SHOP

from goalgate.agents import registry

CLAUDE = ".claude/settings.json"
BARE_PATH = {"PATH": "/usr/bin:/bin"}
THEIRS = """\
// ours
{
\t"permissions": {"allow": ["Bash(ls // not a comment, ]"]}, /* é */
\t"hooks": {
\t\t"PreToolUse": [
\t\t\t{"matcher": "Bash", "hooks": [{"type": "command", "command": "audit"}]} // keep
\t\t],
\t},
}"""


def commands(repo, agent):
    groups = json.loads(repo.read(registry.load(agent).SETTINGS))["hooks"].values()
    return [hook["command"] for group in groups for entry in group for hook in entry.get("hooks", [entry])]


@pytest.mark.parametrize("agent", AGENTS)
def test_the_installed_lines_find_goalgate_or_say_so(repo, agent):
    repo.write(SHOP).commit()
    assert repo.run("install", agent).code == 0
    written = repo.read(registry.load(agent).SETTINGS)
    assert "already" in repo.run("install", agent).stdout
    assert repo.read(registry.load(agent).SETTINGS) == written and str(BIN) not in written

    edit, *others = commands(repo, agent)
    bad = json.dumps(write(agent, repo, ORDER, BAD_IMPORT))
    environment = {**BARE_PATH, f"{agent.upper()}_PROJECT_DIR": str(repo.root)}
    missing = repo.call("sh", "-c", edit, stdin=bad, env=environment)
    assert missing.code == 2 and "not on PyPI" in missing.stderr
    assert {repo.call("sh", "-c", command, env=environment).code for command in others} == {1}

    (repo.root / ".venv/bin").mkdir(parents=True)
    (repo.root / ".venv/bin/goalgate").symlink_to(GOALGATE)
    assert "dependency-direction" in repo.call("sh", "-c", edit, stdin=bad, cwd="src", env=environment).text


def test_a_goalgate_that_is_on_no_path_is_named_with_a_note(repo):
    repo.write(SHOP)
    assert "only this machine" in repo.run("install", "claude", env=BARE_PATH).stdout
    bad = json.dumps(write("claude", repo, ORDER, BAD_IMPORT))
    assert ORDER in repo.call("sh", "-c", commands(repo, "claude")[0], stdin=bad, env=BARE_PATH).stderr


def test_comments_layout_and_line_endings_are_kept(repo):
    repo.write({CLAUDE: b"\xef\xbb\xbf" + THEIRS.replace("\n", "\r\n").encode()})
    assert repo.run("install", "claude").code == 0
    content = (repo.root / CLAUDE).read_bytes()
    assert content.startswith(b"\xef\xbb\xbf// ours\r\n") and content.count(b"\n") == content.count(b"\r\n")
    remaining = iter(repo.read(CLAUDE).replace("]}, // keep", "]} // keep").lstrip("\ufeff").splitlines())
    assert all(line in remaining for line in THEIRS.splitlines())
    assert content.count(b"goalgate hook claude") == 3
    assert "already" in repo.run("install", "claude").stdout


def test_a_file_on_one_line_stays_valid(repo):
    repo.write({".cursor/hooks.json": '{"hooks":{"stop":[{"command":"theirs"}],"preToolUse":[]}}'})
    repo.run("install", "cursor")
    settings = json.loads(repo.read(".cursor/hooks.json"))
    assert settings["version"] == 1 and settings["hooks"]["stop"][0] == {"command": "theirs"}
    assert [entry.get("failClosed") for entry in settings["hooks"]["preToolUse"]] == [True, None]


@pytest.mark.parametrize("content", ['{"hooks": ', "[]", '{"hooks": []}', '{"hooks": null}', '{"hooks": {"Stop": 1}}'])
def test_a_file_that_is_not_understood_is_left_alone(repo, content):
    result = repo.write({CLAUDE: content}).run("install", "claude")
    assert result.code == 2 and CLAUDE in result.stderr and repo.read(CLAUDE) == content
