"""Which parts of the changed functions' logic are new, and which of the base's are gone. A moved part is neither."""

import ast
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import ChangedFunction, changed_functions, former_functions
from goalgate.change.logic.incidental import incidental_nodes
from goalgate.change.logic.parts import Part, PartKind, effect_target, parts_of
from goalgate.change.logic.platform_conditions import asks_about_platform
from goalgate.change.logic.signatures import Signer
from goalgate.change.test_diff.vocabulary import renamed_words
from goalgate.source.syntax.nodes import last_name, walk


class FoundPart(NamedTuple):
    function: ChangedFunction
    part: Part
    # The same for the two versions of one function.
    lineage: object
    # Its signature with the variables that both versions have.
    exact: str
    # The same with each constant's value in its place, since a literal may be given a name that is in use already.
    with_values: str
    # With no variables, and with no attributes either.
    renamed: str
    moved: str
    # What it does, whatever it is given: the name that it calls, raises or changes.
    gist: str
    # The signature of the condition that it stands under.
    under: str

    @property
    def node(self) -> ast.AST:
        return self.part.node


# From the surest to the loosest. Each is tried on the parts that the earlier ones left unmatched.
_SAME_PART: tuple[Callable[[FoundPart], Hashable], ...] = (
    lambda found: (found.lineage, found.exact, found.under),
    lambda found: (found.lineage, found.exact),
    lambda found: (found.lineage, found.with_values),
    lambda found: (found.lineage, found.gist or found),
)
# These hold only from one function to another: within one, another variable is another meaning.
_MOVED_PART: tuple[Callable[[FoundPart], Hashable], ...] = (
    lambda found: found.renamed,
    lambda found: found.moved,
    lambda found: found.gist or found,
)


class Novelty:
    def __init__(self, change: Change) -> None:
        now, before = changed_functions(change), former_functions(change)
        renames = renamed_words(change)
        self.new = [found for function in now for found in _found_parts(function, {})]
        self.gone = [found for function in before for found in _found_parts(function, renames)]
        all_moved = list(self.gone)
        # What has stayed or moved word for word is claimed before anything that only looks like it.
        self._match(lambda found: (found.lineage, ast.dump(found.node), found.under), across=False)
        self._match(lambda found: (found.lineage, ast.dump(found.node)), across=False)
        self._match(lambda found: ast.dump(found.node), across=True)
        for key in _SAME_PART:
            self._match(key, across=False)
        self._match_with_new_variables()
        for key in _MOVED_PART:
            self._match(key, across=True)
        # A helper that is inlined twice has moved twice.
        moved = {(found.part.kind, found.renamed) for found in all_moved if found.function.counterpart is None}
        self.new = [found for found in self.new if (found.part.kind, found.renamed) not in moved]
        # Code that stood in a branch for one Python version is no newer for having lost that branch.
        was_guarded = {ast.dump(node) for function in before for node in _guarded_code(function)}
        self.new = [found for found in self.new if ast.dump(found.node) not in was_guarded]
        self._new_nodes = {(found.part.kind, found.node) for found in self.new}

    def _match(self, key: Callable[[FoundPart], Hashable], across: bool) -> None:
        candidates: dict[Hashable, list[FoundPart]] = {}
        for old in self.gone:
            candidates.setdefault((old.part.kind, key(old)), []).append(old)
        unmatched = []
        for new in self.new:
            alike = candidates.get((new.part.kind, key(new)), [])
            match = next((old for old in alike if not across or old.lineage is not new.lineage), None)
            if match:
                alike.remove(match)
            else:
                unmatched.append(new)
        self.new = unmatched
        self.gone = [old for alike in candidates.values() for old in alike]

    def _match_with_new_variables(self) -> None:
        """A variable that the function did not have may carry on from one that it still has."""
        others = [found for found in self.new if not _uses_only_new_variables(found)]
        self.new = [found for found in self.new if _uses_only_new_variables(found)]
        self._match(lambda found: (found.lineage, found.renamed), across=False)
        self.new += others

    def is_new(self, kind: PartKind, node: ast.AST) -> bool:
        return (kind, node) in self._new_nodes

    def new_in(self, function: ChangedFunction) -> list[FoundPart]:
        return [found for found in self.new if found.function.node is function.node]


def _uses_only_new_variables(found: FoundPart) -> bool:
    return found.function.counterpart is not None and found.exact == found.renamed


def novelty_of(change: Change) -> Novelty:
    return change.once("novelty", lambda: Novelty(change))


def _guarded_code(function: ChangedFunction) -> list[ast.AST]:
    module = function.module
    guards = [node for node in module.nodes if isinstance(node, ast.If) and node in incidental_nodes(module)]
    own = set(walk(function.node))
    return [node for guard in guards if asks_about_platform(module, guard.test) for node in walk(guard) if node in own]


def shared_names(one: ast.AST, other: ast.AST | None) -> set[str]:
    return _names_in(one) & _names_in(other) if other else set()


def _names_in(code: ast.AST) -> set[str]:
    return {node.id for node in walk(code) if isinstance(node, ast.Name)}


def _found_parts(function: ChangedFunction, renames: Mapping[str, str]) -> Iterable[FoundPart]:
    module = function.module
    shared = shared_names(function.node, function.counterpart)
    exact = Signer(module, renames, shared)
    variables = {name for name in shared if not name.isupper()}
    with_values = Signer(module, renames, variables)
    renamed = Signer(module, renames)
    moved = Signer(module, renames, keeps_attributes=False)
    lineage = min(function.node, function.counterpart or function.node, key=id)
    for part in parts_of(module, function.node):
        yield FoundPart(
            function,
            part,
            lineage,
            exact=_signature(part, exact),
            with_values=_signature(part, with_values),
            renamed=_signature(part, renamed),
            moved=_signature(part, moved),
            gist=exact.word(_gist(part)),
            under=exact.of_question(part.under) if part.under else "",
        )


def _signature(part: Part, signer: Signer) -> str:
    match part.node:
        case ast.expr() as question if part.kind is PartKind.QUESTION:
            return signer.of_question(question)
        case ast.match_case(pattern=pattern):
            return signer.of(pattern)
        case ast.ExceptHandler(type=caught):
            return signer.of(caught)
        case ast.BinOp(left=left, op=op, right=right) | ast.AugAssign(target=left, op=op, value=right):
            sides = [signer.of(left), signer.of(right)]
            return f"{type(op).__name__} {sorted(sides) if isinstance(op, ast.Mult) else sides}"
        case ast.Return(value=value) | ast.Assign(targets=[ast.Name()], value=value):
            # A result that gets a name of its own, or becomes a helper's, is the same result.
            return signer.of(value)
    return signer.of(part.node)


def _gist(part: Part) -> str:
    if isinstance(part.node, ast.Raise) and part.kind is PartKind.RAISE:
        return last_name(part.node.exc)
    return last_name(effect_target(part.node)) if part.kind is PartKind.EFFECT else ""
