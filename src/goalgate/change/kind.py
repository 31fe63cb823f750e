"""Works out the kind of a change from its code and its tests. The kind decides what the change owes."""

import ast
from enum import StrEnum
from typing import NamedTuple

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import behaviour_changed, changed_functions, rebound_names
from goalgate.change.diff.pairing import pairing_of
from goalgate.change.diff.units import MODULE_CODE
from goalgate.change.logic.lost_effects import lost_effects
from goalgate.change.logic.novelty import novelty_of
from goalgate.change.logic.public_names import new_public_names
from goalgate.change.logic.value_edits import value_edits
from goalgate.change.reverts import reverted_commit
from goalgate.change.test_diff.inventory import changed_tests, edited_paths
from goalgate.change.test_diff.proof import READS_SOURCE, failing_on_base
from goalgate.change.test_runs.red_run import JudgedTest
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import shown

_MOST_NAMES = 8
_FOR_WANT_OF_A_NAME = frozenset(("ImportError", "AttributeError", "NameError", "NotImplementedError"))


class Kind(StrEnum):
    NO_CHANGE = "no production change"
    REFACTOR = "refactor"
    REMOVAL = "removal"
    FIX = "fix"
    FEATURE = "feature"
    # A change in progress that has nothing yet to tell by. It is taken through the whole workflow.
    UNKNOWN = "not known yet"


class KindOfChange(NamedTuple):
    kind: Kind
    reason: str

    def __str__(self) -> str:
        return f"kind of change: {self.kind} ({self.reason})"


class Claim(NamedTuple):
    """Code that is new behaviour whatever the tests say, and so needs one that fails without it."""

    module: Module
    node: ast.AST
    name: str
    description: str


def kind_of(change: Change) -> KindOfChange:
    """Runs the changed tests on the base, unless the code alone decides."""
    return change.once("kind", lambda: kind_without_running(change) or _by_tests(change))


def kind_without_running(change: Change) -> KindOfChange | None:
    is_started = change.intent.new_behaviour
    if is_started and _spec_has_scenarios(change):
        return KindOfChange(Kind.FEATURE, "its spec has scenarios")
    # In a change in progress, a new type or port that nothing uses yet is the start of a feature.
    unused = [name for name in new_public_names(change) if not name.is_used and (name.has_behaviour or is_started)]
    if unused and not reverted_commit(change):
        return KindOfChange(Kind.FEATURE, f"{unused[0].name} is new and public")
    if changed_tests(change) and (is_started or behaviour_changed(change)):
        return None
    return _with_no_failing_test(change)


def claims_of(change: Change) -> list[Claim]:
    return change.once("claims", lambda: _find_claims(change))


def _find_claims(change: Change) -> list[Claim]:
    claims = [
        Claim(name.module, name.node, name.name, f"{name.name} is new and public")
        for name in new_public_names(change)
        if name.has_behaviour and not name.is_used
    ]
    claims += [Claim(edit.module, edit.node, edit.name, edit.description) for edit in value_edits(change)]
    now = {function.node: function for function in changed_functions(change)}
    for lost in lost_effects(change):
        if function := now.get(lost.function.counterpart or lost.function.node):
            description = f"{function.name} no longer does `{shown(lost.node)}`"
            claims.append(Claim(function.module, function.node, function.name, description))
    for module, name in rebound_names(pairing_of(change)):
        imports = [node for node in module.nodes if isinstance(node, ast.alias) and name in (node.asname, node.name)]
        if imports and imports[0].asname:
            claims.append(Claim(module, imports[0], name, f"{name} now stands for {imports[0].name}"))
    return claims


def _by_tests(change: Change) -> KindOfChange:
    failing = failing_on_base(change).tests
    if not failing and READS_SOURCE in failing_on_base(change).objections and behaviour_changed(change):
        return KindOfChange(Kind.FIX, "a test expects new text in the source")
    if not failing:
        return _with_no_failing_test(change)
    reason = f"{failing[0].test.name} fails on the base"
    if public := new_public_names(change):
        return KindOfChange(Kind.FEATURE, f"{reason}, and {public[0].name} is new and public")
    if not behaviour_changed(change) and (wanting := [each for each in failing if _wants_a_name(each)]):
        return KindOfChange(Kind.FEATURE, f"{wanting[0].test.name} uses a name that does not exist yet")
    return KindOfChange(Kind.FIX, f"{reason}, and nothing public is new")


def _wants_a_name(judged: JudgedTest) -> bool:
    failure = judged.result.failure if judged.result else None
    if failure is None:
        return False
    # An error that the project's code raises is a bug in it, whatever its type.
    is_in_test = all(path == judged.test.path for path, _ in failure.frames)
    return is_in_test and (not _FOR_WANT_OF_A_NAME.isdisjoint(failure.kinds) or "unexpected keyword" in failure.message)


def _with_no_failing_test(change: Change) -> KindOfChange:
    pairing = pairing_of(change)
    removed = [unit.name for unit in pairing.removed if unit.name != MODULE_CODE]
    listed = ", ".join(removed[:_MOST_NAMES]) + (", …" if len(removed) > _MOST_NAMES else "")
    if not behaviour_changed(change):
        if removed:
            return KindOfChange(Kind.REMOVAL, f"it removes {listed}")
        if change.intent.new_behaviour and not any(map(change.project.layout.is_production, edited_paths(change))):
            return KindOfChange(Kind.UNKNOWN, "no production code is edited, and no new test fails")
        return KindOfChange(Kind.NO_CHANGE, "the production code does what it did")
    if commit := reverted_commit(change):
        return KindOfChange(Kind.REMOVAL, f"it reverts {commit[:10]}" + (f", and removes {listed}" if removed else ""))
    if claims := claims_of(change):
        return KindOfChange(Kind.FIX, claims[0].description)
    if removed and only_takes_away(change):
        return KindOfChange(Kind.REMOVAL, f"it removes {listed}")
    return KindOfChange(Kind.REFACTOR, "production code differs, and no test fails on the base")


def only_takes_away(change: Change) -> bool:
    """Whether it adds no definition and no logic. It may shorten the statements that used what it removes."""
    has_new_logic = any(found.part.kind.is_logic for found in novelty_of(change).new)
    return not has_new_logic and not pairing_of(change).added


def _spec_has_scenarios(change: Change) -> bool:
    from goalgate.change.spec.spec_scenarios import scenarios_in_spec

    return bool(scenarios_in_spec(change))
