"""What is said of a surviving mutant: the fault that was made, and what a test should try."""

import ast

from goalgate.change.mutants.mutant import FORCED, Fault, Mutant
from goalgate.change.mutants.trials import Trials
from goalgate.checks.proof.mutation_limits import names_of
from goalgate.core.violation import Severity, Violation
from goalgate.source.syntax.nodes import contrasted, shown

_RESULTS = (Fault.WRONG_RESULTS, Fault.OTHER_RESULT)


def violation_for(mutant: Mutant, trials: Trials, severity: Severity) -> Violation:
    tests = trials.tests_of(mutant)
    fault, situation = _fault_and_situation(mutant)
    if trials.is_reached(mutant):
        message = f"every test still passes when {fault}"
        step = _sharper_test(mutant, situation) + (f" These reach it already: {names_of(tests)}." if tests else "")
    else:
        message = f"no test runs {mutant.name} {situation}"
        if mutant.fault not in FORCED:
            message += f", so all pass when {fault}"
        step = f"Add a test that runs {mutant.name} {situation}, and assert the exact outcome."
    is_edit = mutant.fault is Fault.EDIT_UNDONE
    steps = [step, "Or take the edit back." if is_edit else "Or delete this code, if nothing needs it."]
    at = mutant.node.pattern if isinstance(mutant.node, ast.match_case) else mutant.node
    return mutant.module.violation(at, mutant.name, message, steps, severity)


def _fault_and_situation(mutant: Mutant) -> tuple[str, str]:
    node, code = mutant.node, f"`{shown(mutant.node)}`"
    if mutant.fault is Fault.ALWAYS_TRUE:
        return f"{code} is always true", f"with {code} false"
    if mutant.fault is Fault.ALWAYS_FALSE:
        return f"{code} is always false", f"with {code} true"
    if mutant.fault in _RESULTS:
        return f"{mutant.name} returns a wrong value of the right type", "to its end"
    if isinstance(node, ast.match_case):
        return "that case is skipped", f"with a value that matches `{shown(node.pattern)}`"
    if isinstance(node, ast.ExceptHandler):
        return "that `except` is dropped", f"with {shown(node.type) if node.type else 'an error'} raised in its `try`"
    if mutant.fault is Fault.OTHER_ERROR:
        return f"{mutant.name} raises an error of another type here", "as far as this line"
    if mutant.fault is Fault.OPERATOR_SWAPPED and mutant.replacement:
        return (
            f"the `{_operator_of(node)}` in {code} becomes `{_operator_of(mutant.replacement)}`",
            "as far as this line",
        )
    if mutant.replacement:
        written, mutated = contrasted(node, mutant.replacement)
        return f"`{written}` becomes `{mutated}`", "as far as this line"
    return f"{code} is dropped", "as far as this line"


def _operator_of(node: ast.AST) -> str:
    assert isinstance(node, ast.BinOp | ast.AugAssign)
    return ast.unparse(ast.BinOp(ast.Name("a"), node.op, ast.Name("b"))).split()[1]


def _sharper_test(mutant: Mutant, situation: str) -> str:
    if mutant.fault in _RESULTS:
        return f"Compare what {mutant.name} returns with the exact value that you expect, using `==`."
    if mutant.fault is Fault.EFFECT_DROPPED:
        return "Assert on what this statement changes."
    if mutant.fault in (Fault.RAISE_DROPPED, Fault.OTHER_ERROR):
        return "Expect this very error, with `pytest.raises` and its type."
    if mutant.replacement:
        return "Add a test with an input for which the two differ, and assert the exact outcome."
    return f"Assert the exact outcome of {mutant.name} {situation}."
