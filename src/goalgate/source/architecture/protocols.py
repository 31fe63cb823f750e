"""Matches classes to the project's Protocols by their methods, since a class need not inherit from one."""

from collections import Counter

from goalgate.source.architecture.class_queries import has_behaviour, head_of, is_property, is_protocol
from goalgate.source.project import Project
from goalgate.source.semantics.hierarchy import lineage, members, methods
from goalgate.source.semantics.symbols import Class, Function, classes_in, classes_of
from goalgate.source.syntax.facts import FunctionFacts


def matching_protocols(subject: Class) -> list[Class]:
    """The Protocols that a class satisfies without inheriting from them."""
    index = _protocols_by_rarest_method(subject.module.project)
    candidates = [protocol for name in methods(subject) for protocol in index.get(name, ())]
    return [protocol for protocol in candidates if protocol not in lineage(subject) and satisfies(subject, protocol)]


def _protocols_by_rarest_method(project: Project) -> dict[str, list[Class]]:
    """A class must have all of a Protocol's methods, so looking up the rarest one rules out the most."""

    def build() -> dict[str, list[Class]]:
        protocols: list[Class] = []
        for module in project.mentioning(b"Protocol"):
            if not module.is_test:
                protocols += filter(is_protocol, classes_of(module))
        counts = Counter(name for protocol in protocols for name in methods(protocol))
        index: dict[str, list[Class]] = {}
        for protocol in filter(has_behaviour, protocols):
            rarest = min(methods(protocol), key=lambda name: counts[name])
            index.setdefault(rarest, []).append(protocol)
        return index

    return project.tracker.memoised("@protocols", build)


def satisfies(subject: Class, protocol: Class) -> bool:
    """A Protocol without methods says too little to be matched."""
    offered, attributes = methods(subject), members(subject)
    for name, wanted in methods(protocol).items():
        if is_property(wanted):
            if name not in attributes:
                return False
        elif name != "__init__" and (name not in offered or not _signatures_match(offered[name], wanted)):
            return False
    return bool(methods(protocol))


def _signatures_match(offered: Function, wanted: Function) -> bool:
    if not _awaited_alike(offered.facts, wanted.facts) or not _arities_match(offered.facts, wanted.facts):
        return False
    pairs = []
    for ours, theirs in zip(offered.facts.parameters, wanted.facts.parameters, strict=False):
        if not ours.keyword_only:
            pairs.append((ours.annotation, theirs.annotation))
    pairs.append((offered.facts.returns, wanted.facts.returns))
    return all(
        _may_be_compatible(classes_in(offered.module, ours), classes_in(wanted.module, theirs))
        for ours, theirs in pairs
    )


def _awaited_alike(offered: FunctionFacts, wanted: FunctionFacts) -> bool:
    if offered.is_async == wanted.is_async:
        return True
    # An `async def` generator implements a plain `def` that returns an AsyncIterator.
    return "Async" in head_of(offered.returns) or "Async" in head_of(wanted.returns)


def _arities_match(offered: FunctionFacts, wanted: FunctionFacts) -> bool:
    if len(offered.parameters) < len(wanted.parameters) and not offered.variadic:
        return False
    required = sum(not parameter.has_default for parameter in offered.parameters)
    return required <= len(wanted.parameters) or wanted.variadic


def _may_be_compatible(ours: list[Class], theirs: list[Class]) -> bool:
    """Types that are not the project's classes are not compared."""
    if not ours or not theirs:
        return True
    return any(_are_related(one, other) for one in ours for other in theirs)


def _are_related(one: Class, other: Class) -> bool:
    return one in lineage(other) or other in lineage(one) or is_protocol(one) or is_protocol(other)
