"""Calls the agent's command with a prompt."""

import os
import shlex
from typing import NamedTuple

from goalgate.core.errors import CannotJudge
from goalgate.runners.process import Finished, run
from goalgate.runners.scratch import scratch_folder

PROMPT_PLACEHOLDER = "{prompt_file}"


class Agent(NamedTuple):
    command: str
    timeout: int

    def call(self, prompt: str, folder: str, goal: str, number: int, spec: str) -> Finished:
        with scratch_folder() as scratch:
            path = os.path.join(scratch, "prompt.md")
            with open(path, "w", encoding="utf-8", errors="replace") as file:
                file.write(prompt)
            env = {
                "GOALGATE_PROMPT_FILE": path,
                "GOALGATE_GOAL": goal,
                "GOALGATE_ATTEMPT": str(number),
                "GOALGATE_SPEC": spec,
            }
            command = self.command.replace(PROMPT_PLACEHOLDER, f'"{path}"' if os.name == "nt" else shlex.quote(path))
            finished = run(command, folder, self.timeout, env, prompt)
        if finished.status in (126, 127):
            raise CannotJudge(f"the agent's command cannot be run: {finished.tail(3)}")
        return finished
