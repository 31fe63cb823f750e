"""Which workflow a change follows."""

import os

from goalgate.change.change import Change
from goalgate.config.policy import Policy
from goalgate.core.digests import digest
from goalgate.core.files import read_bytes
from goalgate.core.violation import Violation
from goalgate.net.model import Workflow
from goalgate.source.cache.store import Store

# Where a spec's front matter names its workflow.
_WORKFLOW_LINE = 2


def load_workflow(root: str, name: str, policy: Policy, store: Store, named_in: str = "") -> Workflow:
    def stamp(files: tuple[str, ...]) -> str:
        return digest(policy.gates, list(policy.rules), *(read_bytes(os.path.join(root, path)) for path in files))

    key = f"workflow {digest(name)}"
    cached: tuple[str, Workflow] | None = store.get(key)
    if cached is not None:
        cached_stamp, workflow = cached
        if cached_stamp == stamp(workflow.files):
            return workflow
    from goalgate.net.reading import read_workflow

    workflow = read_workflow(root, name, policy, _where_named(name, policy, named_in))
    store.put(key, (stamp(workflow.files), workflow))
    return workflow


def _where_named(name: str, policy: Policy, spec: str) -> tuple[str, int]:
    """The file and line to blame if there is no such workflow."""
    if spec:
        return spec, _WORKFLOW_LINE
    if name == policy.workflow:
        return policy.config_file, policy.lines.get("workflow", 0)
    return "", 0


def named_by_spec(root: str, spec: str, store: Store) -> str | None:
    def read() -> str | None:
        from goalgate.change.spec.sections import workflow_named

        return workflow_named(root, spec)

    content = read_bytes(os.path.join(root, spec)) if spec else None
    return None if content is None else store.remember("spec workflow", digest(content), read)


def refuse_lighter_workflow(chosen: Workflow, configured: Workflow, change: Change) -> list[Violation]:
    """A fix or a feature in the architecture may not pick a workflow that leaves out guards of the config's."""
    if configured.guards(change.policy) <= chosen.guards(change.policy) or change.intent.allow_policy_change:
        return []
    from goalgate.change.diff.behaviour import touches_architecture
    from goalgate.change.kind import Kind, kind_of

    touched = touches_architecture(change)
    if not touched or kind_of(change).kind in (Kind.REFACTOR, Kind.REMOVAL):
        return []
    spec = change.intent.spec
    message = (
        f"this change adds or alters {touched}, so it must follow {configured.name}, not the lighter {chosen.name}"
    )
    steps = [f"Write `workflow: {configured.name}` in the front matter of {spec}."]
    if configured.spec:
        steps.append(f"Add the sections {', '.join(configured.spec)}.")
    excerpt = f"workflow: {chosen.name}"
    return [
        Violation(
            spec, _WORKFLOW_LINE, 1, "workflow", message, tuple(steps), excerpt=excerpt, check="policy-not-weakened"
        )
    ]
