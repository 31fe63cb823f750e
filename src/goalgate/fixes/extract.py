"""Extracts a Protocol for an adapter that has no port, from what its users ask of it."""

import ast
import os
import re
from collections.abc import Sequence

import libcst as cst

from goalgate.config.layers import INNER_ROLES, Role
from goalgate.core.names import words
from goalgate.fixes.draft import Draft
from goalgate.fixes.edit import Declined, Edit, place
from goalgate.fixes.flow import Flow
from goalgate.fixes.import_lines import spaced
from goalgate.fixes.index import Index
from goalgate.fixes.port_compatibility import require_retypable
from goalgate.fixes.protocol import protocol_text
from goalgate.fixes.retype import rewrite
from goalgate.source.architecture.io_packages import IO_PACKAGES
from goalgate.source.module import Module
from goalgate.source.semantics.hierarchy import methods
from goalgate.source.semantics.symbols import Class, classes_in

_TECHNOLOGIES = (
    "sql sqlite postgres postgresql pg mysql mongo mongodb dynamo s3 http smtp rest csv json inmemory openrouter"
)
_PORT_MODULES = ("ports", "interfaces", "protocols")


def extract(flows: Sequence[Flow]) -> Edit:
    """One Protocol serves all these flows, which are of one adapter."""
    index, adapter = flows[0].index, flows[0].adapters[0]
    uses = [use for flow in flows for use in flow.uses if not hasattr(object, use.member)]
    used = {use.member for use in uses}
    if not used & methods(adapter).keys():
        raise Declined(f"no method of {adapter.name} is used, so there is nothing to make a Protocol of")
    slots = list(dict.fromkeys(slot for flow in flows for slot in flow.slots))
    name = _port_name(index, adapter)
    users = [slot.scope.module for slot in slots]
    home = _home(adapter, used, users, name)
    draft = Draft(home, users[0])
    if home.path not in home.project.files:
        draft.tree = draft.tree.with_changes(default_newline=Draft(users[0]).tree.default_newline)
    if not home.source.strip() and any(known.module == "__future__" for known in adapter.module.imports):
        draft.outside("__future__.annotations")
    assigned = {use.member for use in uses if isinstance(getattr(use.node, "ctx", None), ast.Store)}
    protocol = cst.parse_statement(protocol_text(index, draft, name, adapter, used, assigned))
    body = [*draft.tree.body, spaced(protocol, 2 if draft.tree.body else 0)]
    draft.tree = draft.tree.with_changes(body=body, has_trailing_newline=True)
    files = rewrite(slots, [adapter], lambda user, like: user.spell(home, name, like))
    summary = f"extract {home.name}.{name} from {adapter.name}, and retype {', '.join(map(str, slots))}"
    return Edit(summary, {home.path: draft.finish(), **files})


def require_extractable(flow: Flow) -> None:
    adapter = flow.adapters[0]
    require_retypable(flow, None)
    if flow.accepted_as:
        raise Declined(f"it is passed on as {flow.accepted_as[0][1]}, which would not take a new Protocol")
    for use in flow.uses:
        if use.member.startswith("_") and not use.member.endswith("__"):
            raise Declined(f"{place(use.scope.module, use.node)} uses the private `{use.member}` of {adapter.name}")


def _port_name(index: Index, adapter: Class) -> str:
    """`SmtpMailer` gives `Mailer`; where that is taken, or there is nothing to strip, `Port` is added."""
    name = re.sub(r"(?<=.)(Impl|Adapter)$", "", adapter.name.rpartition(".")[2])
    known = (*_TECHNOLOGIES.split(), *IO_PACKAGES)
    cuts = [cut for cut in range(1, len(name) - 1) if name[:cut].lower() in known and name[cut].isupper()]
    name = name[max(cuts, default=0) :]
    for candidate in (name, f"{name}Port"):
        if not any(module.definition(candidate) for module in index.mentioning(candidate)):
            return candidate
    raise Declined(f"the names {name} and {name}Port are both taken")


def _home(adapter: Class, used: set[str], users: list[Module], name: str) -> Module:
    """The domain's module of ports; the application's, if the signatures name its types or the domain is one file."""
    project, user = adapter.module.project, users[0]
    signatures = [method for member, method in methods(adapter).items() if member in used]
    named = [
        kind.module.role
        for method in signatures
        for annotation in (method.facts.returns, *(taken.annotation for taken in method.facts.parameters))
        for kind in classes_in(method.module, annotation)
    ]
    layers = (
        [Role.APPLICATION] if Role.APPLICATION in named else [Role.DOMAIN] if user.role == Role.DOMAIN else INNER_ROLES
    )
    places = {
        project.layout.name_of(place): place for place, layer in project.layout.layer_paths.items() if layer in layers
    }
    packages = [place for place in places.values() if place in project.folders]
    if not places:
        raise Declined("the project has no inner layer to hold a port")
    place = places[project.layout.nearest(packages or places.values(), user.stem)]
    if packages:
        existing = next(filter(None, (project.at(f"{place}/{module}") for module in _PORT_MODULES)), None)
        if existing and existing.is_package:
            return project.module(f"{existing.stem}/{'_'.join(words(name))}.py")
        place = existing.stem if existing else f"{place}/{_PORT_MODULES[0]}"
    home = project.module(f"{place}.py")
    if home.path not in project.files and os.path.lexists(os.path.join(project.root, home.path)):
        raise Declined(f"the place for the port is {home.path}, which is excluded or ignored")
    if home in users:
        raise Declined(f"the only place for the port is {home.path} itself")
    return home
