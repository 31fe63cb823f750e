"""Effects that a function had, and that no changed code has now."""

import ast

from goalgate.change.change import Change
from goalgate.change.diff.behaviour import changed_functions
from goalgate.change.logic.library_code import declared_names
from goalgate.change.logic.novelty import FoundPart, novelty_of
from goalgate.change.logic.parts import PartKind, effect_target
from goalgate.change.test_diff.vocabulary import deleted_words
from goalgate.source.syntax.nodes import dotted, last_name, walk


def lost_effects(change: Change) -> list[FoundPart]:
    """Calls on a collaborator, and updates of a field, in business logic. What they called or set still exists."""
    mentioned = {last_name(node) for function in changed_functions(change) for node in walk(function.node)}
    deleted = deleted_words(change)
    found = []
    for gone in novelty_of(change).gone:
        if gone.part.kind is not PartKind.EFFECT or gone.function.counterpart is None or gone.gist in mentioned:
            continue
        target = effect_target(gone.node)
        is_of_an_object = "." in dotted(getattr(target, "func", target))
        is_own = gone.gist in declared_names(change) or not isinstance(target, ast.Call)
        goes_with_its_code = any(last_name(node) in deleted for node in walk(gone.node))
        if gone.function.module.is_inner and is_of_an_object and is_own and not goes_with_its_code:
            found.append(gone)
    return found
