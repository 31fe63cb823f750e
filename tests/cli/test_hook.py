import json

import pytest
from support.harness import Repo
from support.hook_payloads import AGENTS, event, patch, refusal, replace, send, shell, stop, tool, write
from support.overlays import MONEY
from support.sample import BAD_IMPORT, CLEAN_ORDER, ORDER, PORTS, SHOP


@pytest.fixture
def shop(repo):
    return repo.write(SHOP | MONEY)


@pytest.mark.parametrize("agent", AGENTS)
def test_each_agent_is_guarded_from_edit_to_stop(shop, agent):
    assert refusal(agent, shop, write(agent, shop, ORDER, CLEAN_ORDER + "LIMIT = 1\n")) is None
    reason = refusal(agent, shop, write(agent, shop, ORDER, BAD_IMPORT + CLEAN_ORDER))
    assert f"{ORDER}:1" in reason and "dependency-direction" in reason
    assert reason.rstrip().endswith("run `goalgate check`.")
    assert shop.read(ORDER) == CLEAN_ORDER
    assert refusal(agent, shop, shell(agent, shop, "goalgate status")) is None
    assert "person" in refusal(agent, shop, shell(agent, shop, "goalgate approve REVIEWED --reason ok"))
    assert refusal(agent, shop, stop(agent, shop)) is None
    shop.write({ORDER: BAD_IMPORT})
    assert f"{ORDER}:1" in refusal(agent, shop, stop(agent, shop))
    assert refusal(agent, shop, stop(agent, shop, again=True)) is None


def test_a_pass_says_nothing_and_a_last_stop_warns_the_user(shop):
    assert send("claude", shop, replace(shop, ORDER, "0", "1")).text == ""
    assert send("claude", shop, tool("claude", shop, "Read", file_path=ORDER)).text == ""
    assert send("codex", shop, stop("codex", shop)).data == {}
    shop.write({PORTS: None})
    assert "imports-resolve" in send("claude", shop, stop("claude", shop, again=True)).data["systemMessage"]


def test_old_violations_may_stay_and_move_but_not_multiply(shop):
    shop.write({ORDER: BAD_IMPORT + CLEAN_ORDER})
    assert refusal("claude", shop, replace(shop, ORDER, "from shop", "import os\n\nfrom shop")) is None
    copy = refusal("claude", shop, replace(shop, ORDER, "total = 0", "def load(self):\n        " + BAD_IMPORT))
    assert f"{ORDER}:4" in copy and f"{ORDER}:1" not in copy
    assert refusal("claude", shop, replace(shop, ORDER, "infrastructure import db", "application import place"))
    moved = patch(
        shop, f"*** Update File: {ORDER}\n*** Move to: src/shop/domain/sale.py\n@@\n-class Order:\n+class Sale:\n"
    )
    assert refusal("codex", shop, moved) is None


def test_fixing_a_syntax_error_may_uncover_old_violations_only(shop):
    assert "parses" in refusal("claude", shop, replace(shop, ORDER, "Order:", "Order("))
    shop.write({ORDER: BAD_IMPORT + "class Order(\n"})
    assert refusal("claude", shop, replace(shop, ORDER, "Order(", "Order: ...")) is None
    assert refusal("claude", shop, replace(shop, ORDER, "Order(", "Order: ...\nimport shop.application.place"))


def test_one_step_of_a_change_to_several_files_goes_through(shop):
    assert refusal("claude", shop, replace(shop, PORTS, "class Orders", "class OrderStore")) is None
    assert refusal("claude", shop, write("claude", shop, ORDER, "from shop.domain.tax import Rate\n")) is None


def test_completing_a_forbidden_chain_is_refused_where_it_is_completed(shop):
    reason = refusal("claude", shop, write("claude", shop, "src/shop/money.py", BAD_IMPORT))
    assert "src/shop/domain/__init__.py:1" in reason


def test_replacements_are_applied_as_the_agent_would(shop):
    shop.write({ORDER: b"\xef\xbb\xbf'''import os'''\r\nimport os\r\nx = 1\r\n"})
    bad = "import shop.infrastructure.db"
    assert refusal("claude", shop, replace(shop, ORDER, "import os", bad)) is None
    assert refusal("claude", shop, replace(shop, ORDER, "import os", bad, replace_all=True))
    assert refusal("claude", shop, replace(shop, ORDER, "import os\nx", bad + "\nx"))
    assert refusal("claude", shop, replace(shop, ORDER, "not there", bad)) is None
    assert refusal("claude", shop, replace(shop, "src/shop/domain/new/né w.py", "", bad))
    steps = [{"old_string": "x = 1", "new_string": "x = 2"}, {"old_string": "x = 2", "new_string": bad}]
    assert refusal("claude", shop, tool("claude", shop, "MultiEdit", file_path=ORDER, edits=steps))
    assert refusal("gemini", shop, tool("gemini", shop, "replace", file_path=ORDER, **steps[0] | {"new_string": bad}))


def test_a_patch_is_judged_whole(shop):
    hunk = f"*** Update File: {ORDER}\n@@ class Order:\n-total = 0\n+    from shop import store\n*** End of File\n"
    assert refusal("codex", shop, patch(shop, hunk + "*** Add File: src/shop/store.py\n+import os\n")) is None
    assert f"{ORDER}:2" in refusal("codex", shop, patch(shop, hunk + f"*** Add File: src/shop/store.py\n+{BAD_IMPORT}"))
    shop.write({"src/shop/infrastructure/cache.py": BAD_IMPORT})
    inward = "*** Update File: src/shop/infrastructure/cache.py\n*** Move to: src/shop/domain/cache.py\n"
    assert "src/shop/domain/cache.py:1" in refusal("codex", shop, patch(shop, inward))
    assert refusal("codex", shop, patch(shop, f"*** Delete File: {ORDER}\n")) is None


def test_an_edit_that_could_not_be_foreseen_is_judged_afterwards(shop):
    shop.write({ORDER: BAD_IMPORT})
    arguments = {"tool_input": {"file_path": ORDER}}
    gemini = send("gemini", shop, event("gemini", shop, "AfterTool", tool_name="replace", **arguments)).data
    assert "decision" not in gemini and ORDER in gemini["hookSpecificOutput"]["additionalContext"]
    cursor = send("cursor", shop, event("cursor", shop, "postToolUse", tool_name="Write", **arguments)).data
    assert ORDER in cursor["additional_context"]


def test_cursor_may_call_the_hook_in_claude_settings(shop):
    assert send("claude", shop, shell("cursor", shop, "git commit -n")).data["permission"] == "deny"
    shop.write({ORDER: BAD_IMPORT})
    assert refusal("cursor", shop, stop("cursor", shop) | {"status": "aborted"}) is None


def test_state_and_baseline_are_not_for_agents_to_write(shop):
    assert ".goalgate/" in refusal("claude", shop, write("claude", shop, "src/../.goalgate/trace.jsonl", "{}"))
    baseline = f"version: 1\nviolations:\n  {ORDER}:\n    dependency-direction:\n      a: 1\n      b: 1\n"
    assert "person" in refusal("claude", shop, write("claude", shop, "goalgate-baseline.yaml", baseline))
    shop.write({"goalgate-baseline.yaml": baseline})
    assert refusal("claude", shop, replace(shop, "goalgate-baseline.yaml", "      a: 1\n", "")) is None


def test_a_broken_config_blocks_but_can_be_fixed(shop):
    shop.replace("goalgate.yaml", "layers", "layres")
    assert "goalgate.yaml:1" in refusal("claude", shop, replace(shop, ORDER, "0", "1"))
    assert refusal("claude", shop, replace(shop, "goalgate.yaml", "layres", "layers")) is None
    assert refusal("claude", shop, shell("claude", shop, "git checkout goalgate.yaml")) is None
    assert "layres" in refusal("claude", shop, stop("claude", shop))
    assert refusal("claude", shop, stop("claude", shop, again=True)) is None


def test_a_layer_that_matches_nothing_is_fixed_by_writing_it(shop):
    shop.write({"goalgate.yaml": shop.read("goalgate.yaml") + "  presentation: [shop.api]\n"})
    assert "shop.api" in refusal("claude", shop, replace(shop, ORDER, "0", "1"))
    assert refusal("claude", shop, write("claude", shop, "src/shop/api.py", "")) is None


def test_each_file_is_judged_by_its_own_project(shop, tmp_path):
    shop.write({"goalgate.yaml": shop.read("goalgate.yaml") + "exclude: [generated]\n", ".gitignore": "scratch/\n"})
    shop.commit().git("worktree", "add", "-q", ".claude/worktrees/one")
    assert refusal("claude", shop, write("claude", shop, f".claude/worktrees/one/{ORDER}", BAD_IMPORT))
    for unjudged in (tmp_path / "elsewhere.py", "generated/a.py", "scratch/a.py", ".venv/lib/a.py"):
        assert refusal("claude", shop, write("claude", shop, unjudged, "def (")) is None, unjudged
    elsewhere = Repo(tmp_path / "elsewhere")
    assert refusal("claude", elsewhere, write("claude", shop, ORDER, BAD_IMPORT))


def test_feedback_is_short_and_stays_text(shop):
    lines = "".join(f"import shop.infrastructure.db  # \x1b[2J{'x' * 5000}\n" for _ in range(40))
    shop.write({ORDER: lines, "src/shop/z.py": "def ("})
    reason = refusal("claude", shop, stop("claude", shop))
    assert len(reason) < 10_000 and "\x1b" not in reason and "more." in reason
    assert reason.splitlines()[1].startswith("src/shop/z.py:1")


@pytest.mark.parametrize("stdin", ["", "[1]", "{", "[" * 100_000, '{"hook_event_name": "PreToolUse"}'], ids=len)
def test_input_that_cannot_be_read_blocks(shop, stdin):
    result = shop.run("hook", "claude", stdin=stdin)
    assert result.code == 2 and "could not read" in result.stderr


def test_an_unknown_agent_gets_a_suggestion(shop):
    result = shop.run("hook", "claud")
    assert result.code == 2 and "did you mean 'claude'" in result.stderr


def test_an_edit_imports_nothing_heavy(shop):
    payload = json.dumps(replace(shop, ORDER, "0", "1"))
    shop.run("check")
    imported = shop.run("hook", "claude", stdin=payload, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "goalgate.api.hooks.verdicts" in imported
    assert not {"typer", "rich", "yaml", "libcst", "dataclasses"} & set(imported)


def test_a_change_in_progress_refuses_edits_out_of_turn(shop):
    assert shop.commit().run("start", "discounts").code == 0
    behaviour = replace(shop, ORDER, "total = 0", "def total(self):\n        return sum(self.lines) * 2")
    reason = refusal("claude", shop, behaviour)
    assert "edit-allowed" in reason and "INTENT_DEFINED" in reason
    assert reason.rstrip().endswith("run `goalgate status`.")
    skeleton = replace(shop, ORDER, "total = 0", "def total(self) -> int:\n        raise NotImplementedError")
    assert refusal("claude", shop, skeleton) is None
    assert refusal("claude", shop, write("claude", shop, "specs/discounts.md", "# Intent\n")) is None
    assert refusal("claude", shop, stop("claude", shop)) is None


def test_a_violation_that_an_edit_leaves_elsewhere_is_a_note_until_the_stop(shop):
    test = "from unittest.mock import patch\n\n\ndef test_it():\n    with patch('shop.money.CENTS', 1) as cents:\n"
    shop.write({"tests/test_money.py": test + "        assert cents == 1\n"})
    result = send("claude", shop, replace(shop, "src/shop/money.py", "CENTS", "PENCE"))
    assert result.code == 0 and "tests/test_money.py" in result.data["hookSpecificOutput"]["additionalContext"]
    shop.replace("src/shop/money.py", "CENTS", "PENCE")
    assert "mocks-match-reality" in refusal("claude", shop, stop("claude", shop))
