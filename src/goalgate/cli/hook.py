"""`hook`: answers one event of a coding agent."""

import sys
from typing import NoReturn

from goalgate.agents import payload, registry
from goalgate.agents.events import AFTER_EDIT, BEFORE_EDIT, BEFORE_SHELL, OTHER, STOP, Answer, Event, Reply
from goalgate.core.errors import CannotJudge


def hook(agent: str, config: str | None = None) -> NoReturn:
    try:
        reply = _reply(agent, config)
    except Exception as error:
        from goalgate.cli.output import explained

        # Every agent takes status 2 as a refusal, whatever the event was.
        problem = f"could not read this event: {explained(error)}"
        reply = Reply(stderr=_say(problem, "tell the user; they can run `goalgate install --help`.") + "\n", status=2)
    sys.stdout.write(reply.stdout)
    sys.stderr.write(reply.stderr)
    sys.exit(reply.status)


def _reply(name: str, config: str | None) -> Reply:
    agent = registry.load(name)
    if sys.stdin.isatty():
        raise CannotJudge("an agent runs this command, and sends it JSON on stdin")
    fields = payload.parse(sys.stdin.buffer.read(payload.MAX_BYTES + 1))
    # Cursor also runs the hooks in Claude Code's settings, and sends them its own events.
    if name == "claude" and "cursor_version" in fields and payload.text(fields, "hook_event_name")[:1].islower():
        agent = registry.load("cursor")
    event = agent.read(fields)._replace(config=config)
    return agent.reply(event.kind, Answer() if event.kind == OTHER else _answer(event))


def _answer(event: Event) -> Answer:
    try:
        if event.kind == BEFORE_SHELL:
            return _before_shell(event)
        # Most events are shell commands, which need none of the project.
        from goalgate.api.hooks import verdicts
        from goalgate.api.session import Session

        judges = {BEFORE_EDIT: verdicts.before_edit, AFTER_EDIT: verdicts.after_edit, STOP: verdicts.at_stop}
        with Session(event.folder, event.config) as session:
            return judges[event.kind](session, event)
    except Exception as error:
        from goalgate.cli.output import explained

        next_step = "fix that (the config can still be edited), or tell the user; then run `goalgate check`."
        return Answer(not event.last_stop, _say(f"could not judge: {explained(error)}", next_step))


def _before_shell(event: Event) -> Answer:
    from goalgate.agents.reserved import why_reserved

    if reason := why_reserved(event.command, event.folder):
        next_step = "fix what is reported, or ask the user to run it; to see what is left, run `goalgate status`."
        return Answer(True, _say(f"this command is refused: {reason}.", next_step))
    return Answer()


def _say(headline: str, next_step: str) -> str:
    from goalgate.agents.feedback import message

    return message(headline, next_step)
