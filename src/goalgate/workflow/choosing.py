"""Which workflow a change follows."""

import os

from goalgate.change.change import Change
from goalgate.config.policy import Policy
from goalgate.core.files import digest, read_bytes
from goalgate.core.violation import Violation
from goalgate.net.model import Workflow
from goalgate.source.cache.store import Store


def load_workflow(root: str, name: str, policy: Policy, store: Store, named_in: str = "") -> Workflow:
    def stamp(files: tuple[str, ...]) -> str:
        return digest(policy.gates, list(policy.rules), *(read_bytes(os.path.join(root, path)) for path in files))

    key = f"workflow {digest(name)}"
    known: tuple[str, Workflow] | None = store.get(key)
    if known is None or known[0] != stamp(known[1].files):
        from goalgate.net.reading import read_workflow

        named_at = (named_in, 2) if named_in else (policy.config_file, policy.lines.get("workflow", 0))
        workflow = read_workflow(root, name, policy, named_at if named_in or name == policy.workflow else ("", 0))
        store.put(key, known := (stamp(workflow.files), workflow))
    return known[1]


def named_by_spec(root: str, spec: str, store: Store) -> str | None:
    def read() -> str | None:
        from goalgate.change.spec.sections import workflow_named

        return workflow_named(root, spec)

    content = read_bytes(os.path.join(root, spec)) if spec else None
    return None if content is None else store.remember("spec workflow", digest(content), read)


def too_light(chosen: Workflow, configured: Workflow, change: Change) -> list[Violation]:
    """A change to the architecture may not pick a workflow that leaves out guards of the config's."""
    if configured.guards(change.policy) <= chosen.guards(change.policy) or change.intent.allow_policy_change:
        return []
    from goalgate.change.diff.behaviour import touches_architecture

    if not (touched := touches_architecture(change)):
        return []
    spec = change.intent.spec
    message = (
        f"this change adds or alters {touched}, so it must follow {configured.name}, not the lighter {chosen.name}"
    )
    steps = [f"Write `workflow: {configured.name}` in the front matter of {spec}."]
    steps += [f"Add the sections {', '.join(configured.spec)}."] if configured.spec else []
    excerpt = f"workflow: {chosen.name}"
    return [Violation(spec, 2, 1, "workflow", message, tuple(steps), excerpt=excerpt, check="policy-not-weakened")]
