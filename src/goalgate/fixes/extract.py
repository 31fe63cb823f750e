"""Extracts a Protocol for an adapter that has no port, with the members that are used."""

import ast
import os
import re
from collections.abc import Collection, Sequence

import libcst as cst

from goalgate.config.layers import INNER_ROLES, Role
from goalgate.core.names import words
from goalgate.fixes.draft import Draft
from goalgate.fixes.edit import Declined, Edit, place
from goalgate.fixes.flow import Flow
from goalgate.fixes.import_lines import with_blanks_above
from goalgate.fixes.index import Index
from goalgate.fixes.protocol import protocol_text
from goalgate.fixes.retypable import require_retypable
from goalgate.fixes.retype import rewrite
from goalgate.source.architecture.io_packages import IO_PACKAGES
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.hierarchy import methods
from goalgate.source.semantics.symbols import Class, classes_in

_TECHNOLOGIES = (
    "sql sqlite postgres postgresql pg mysql mongo mongodb dynamo s3 http smtp rest csv json inmemory openrouter"
)
_PORT_MODULES = ("ports", "interfaces", "protocols")


def extract(flows: Sequence[Flow]) -> Edit:
    """One Protocol serves all these flows, which are of one adapter."""
    index, adapter = flows[0].index, flows[0].adapters[0]
    used, writable = _members_used(flows)
    if not used & methods(adapter).keys():
        raise Declined(f"no method of {adapter.name} is used, so there is nothing to make a Protocol of")
    slots = list(dict.fromkeys(slot for flow in flows for slot in flow.slots))
    name = _port_name(index, adapter)
    users = [slot.scope.module for slot in slots]
    home = _module_for_port(adapter, used, users, name)
    draft = _start_draft(home, users[0], adapter)
    _append_class(draft, protocol_text(index, draft, name, adapter, used, writable))
    files = rewrite(slots, [adapter], lambda user, like: user.spell(home, name, like))
    summary = f"extract {home.name}.{name} from {adapter.name}, and retype {', '.join(map(str, slots))}"
    return Edit(summary, {home.path: draft.finish(), **files})


def require_extractable(flow: Flow) -> None:
    adapter = flow.adapters[0]
    require_retypable(flow, None)
    if flow.passed_as:
        raise Declined(f"it is passed on as {flow.passed_as[0].slot}, which would not accept a new Protocol")
    for use in flow.uses:
        if use.member.startswith("_") and not use.member.endswith("__"):
            raise Declined(f"{place(use.scope.module, use.node)} uses the private `{use.member}` of {adapter.name}")


def _members_used(flows: Sequence[Flow]) -> tuple[set[str], set[str]]:
    """The members that the Protocol needs, and those of them that are assigned to."""
    used, writable = set(), set()
    for flow in flows:
        for use in flow.uses:
            if hasattr(object, use.member):
                continue
            used.add(use.member)
            if isinstance(getattr(use.node, "ctx", None), ast.Store):
                writable.add(use.member)
    return used, writable


def _start_draft(home: Module, user: Module, adapter: Class) -> Draft:
    draft = Draft(home, style_of=user)
    if home.path not in home.project.files:
        draft.tree = draft.tree.with_changes(default_newline=Draft(user).tree.default_newline)
    is_empty = not home.source.strip()
    if is_empty and any(imported.module == "__future__" for imported in adapter.module.imports):
        draft.spell_external("__future__.annotations")
    return draft


def _append_class(draft: Draft, code: str) -> None:
    statement = with_blanks_above(cst.parse_statement(code), 2 if draft.tree.body else 0)
    draft.tree = draft.tree.with_changes(body=[*draft.tree.body, statement], has_trailing_newline=True)


def _port_name(index: Index, adapter: Class) -> str:
    """`SmtpMailer` gives `Mailer`; where that is taken, or there is nothing to strip, `Port` is added."""
    name = re.sub(r"(?<=.)(Impl|Adapter)$", "", adapter.name.rpartition(".")[2])
    prefixes = (*_TECHNOLOGIES.split(), *IO_PACKAGES)
    cuts = [cut for cut in range(1, len(name) - 1) if name[:cut].lower() in prefixes and name[cut].isupper()]
    name = name[max(cuts, default=0) :]
    for candidate in (name, f"{name}Port"):
        if not any(module.definition(candidate) for module in index.mentioning(candidate)):
            return candidate
    raise Declined(f"the names {name} and {name}Port are both taken")


def _module_for_port(adapter: Class, used: set[str], users: list[Module], name: str) -> Module:
    """The domain's module of ports; the application's, if the signatures name its types or the domain is one file."""
    project, user = adapter.module.project, users[0]
    paths = _paths_of_layers(project, _layers_for_port(adapter, used, user))
    if not paths:
        raise Declined("the project has no inner layer to hold a port")
    packages = [path for path in paths.values() if path in project.folders]
    stem = paths[project.layout.nearest(packages or paths.values(), user.stem)]
    if packages:
        existing = _ports_module_in(project, stem)
        if existing and existing.is_package:
            return project.module(f"{existing.stem}/{'_'.join(words(name))}.py")
        stem = existing.stem if existing else f"{stem}/ports"
    home = project.module(f"{stem}.py")
    if home.path not in project.files and os.path.lexists(os.path.join(project.root, home.path)):
        raise Declined(f"the place for the port is {home.path}, which is excluded or ignored")
    if home in users:
        raise Declined(f"the only place for the port is {home.path} itself")
    return home


def _layers_for_port(adapter: Class, used: set[str], user: Module) -> Collection[Role]:
    for member, method in methods(adapter).items():
        if member not in used:
            continue
        annotations = [method.facts.returns, *(parameter.annotation for parameter in method.facts.parameters)]
        for annotation in annotations:
            if any(named.module.role == Role.APPLICATION for named in classes_in(method.module, annotation)):
                return [Role.APPLICATION]
    return [Role.DOMAIN] if user.role == Role.DOMAIN else INNER_ROLES


def _paths_of_layers(project: Project, roles: Collection[Role]) -> dict[str, str]:
    """The packages and modules that make up these layers, by their dotted names."""
    layout = project.layout
    return {layout.name_of(path): path for path in layout.places_of(*roles)}


def _ports_module_in(project: Project, package: str) -> Module | None:
    for name in _PORT_MODULES:
        if module := project.at(f"{package}/{name}"):
            return module
    return None
