"""Every tool that `goalgate install` sets up."""

from collections.abc import Callable
from functools import partial

from goalgate.agents.registry import AGENTS
from goalgate.install import agent_hooks, github, just, pre_commit
from goalgate.install.plan import Plan, Site

INSTALLERS: dict[str, Callable[[Site], Plan]] = {
    "just": just.plan,
    "pre-commit": pre_commit.plan,
    "github": github.plan,
    **{agent: partial(agent_hooks.plan, agent) for agent in AGENTS},
}
