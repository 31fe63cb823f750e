"""Events in the shapes that each agent documents, and how each agent reads a reply."""

import json

AGENTS = ("claude", "codex", "gemini", "cursor")
_BEFORE_TOOL_EVENT = {"claude": "PreToolUse", "codex": "PreToolUse", "gemini": "BeforeTool", "cursor": "preToolUse"}
_SHELL_TOOL = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command", "cursor": "Shell"}


def event(agent, repo, name, **fields):
    if agent == "cursor":
        common = {"conversation_id": "c", "cursor_version": "2.4.0", "workspace_roots": [str(repo.root)]}
    else:
        common = {"session_id": "s", "cwd": str(repo.root)}
    return {**common, "hook_event_name": name, **fields}


def tool(agent, repo, name, **arguments):
    return event(agent, repo, _BEFORE_TOOL_EVENT[agent], tool_name=name, tool_input=arguments)


def patch(repo, body):
    return tool("codex", repo, "apply_patch", command=f"*** Begin Patch\n{body}*** End Patch\n")


def write(agent, repo, path, content):
    if agent == "codex":
        return patch(repo, f"*** Add File: {path}\n" + "".join(f"+{line}\n" for line in content.splitlines()))
    name = "write_file" if agent == "gemini" else "Write"
    return tool(agent, repo, name, file_path=str(repo.root / path), content=content)


def replace(repo, path, old, new, **more):
    return tool("claude", repo, "Edit", file_path=str(repo.root / path), old_string=old, new_string=new, **more)


def shell(agent, repo, command):
    return tool(agent, repo, _SHELL_TOOL[agent], command=command)


def stop(agent, repo, again=False):
    if agent == "cursor":
        return event(agent, repo, "stop", status="completed", loop_count=3 if again else 0)
    return event(agent, repo, "AfterAgent" if agent == "gemini" else "Stop", stop_hook_active=again)


def send(agent, repo, payload):
    return repo.run("hook", agent, stdin=json.dumps(payload))


def refusal(agent, repo, payload):
    """What the agent is told if it is blocked; None if it goes on."""
    result = send(agent, repo, payload)
    if agent in ("claude", "codex"):
        assert result.code in (0, 2), result
        assert "permissionDecision" not in result.stdout
        return result.stderr if result.code else None
    assert result.code == 0, result
    if agent == "gemini":
        return result.data["reason"] if result.data.get("decision") == "deny" else None
    if result.data.get("permission") == "deny":
        return result.data["agent_message"]
    return result.data.get("followup_message")
