"""Where each built-in check is. A check's module is imported only when it has work to do."""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType

from goalgate.checks.check import Check, Runs, Schema, Scope, Traits, traits_from
from goalgate.config.policy import Policy
from goalgate.config.rules import parts_of, runs_commands
from goalgate.core.errors import CannotJudge, unknown
from goalgate.source.cache.store import Store

# Each check's id, and its folder. Its module is named after the id.
CHECKS = {
    "parses": "imports",
    "imports-resolve": "imports",
    "import-contracts": "imports",
    "no-import-cycles": "imports",
    "module-boundaries": "architecture",
    "all-code-in-layers": "architecture",
    "dependency-direction": "architecture",
    "container-injects-abstractions": "architecture",
    "factories-return-interfaces": "architecture",
    "factory-names-match-purpose": "architecture",
    "no-hard-coded-providers": "architecture",
    "dependencies-mockable": "architecture",
    "domain-is-pure": "architecture",
    "factory-interfaces-in-domain": "architecture",
    "acl-interfaces-exist": "architecture",
    "container-specified": "architecture",
    "tests-assert-something": "test_quality",
    "mocks-match-reality": "test_quality",
    "no-test-doubles-in-production": "test_quality",
    "intent-stated": "spec",
    "specification-complete": "spec",
    "domain-types-defined": "spec",
    "scenarios-defined": "spec",
    "scenarios-run": "spec",
    "tests-failing": "proof",
    "tests-passing": "proof",
    "tests-not-weakened": "proof",
    "tests-prove-change": "proof",
    "tests-catch-gutting": "proof",
    "tests-catch-mutants": "proof",
    "code-not-fitted-to-tests": "proof",
    "failures-not-hidden": "proof",
    "no-stubs": "proof",
    "pytest": "tools",
    "mypy": "tools",
    "ruff": "tools",
    "formatter": "tools",
    "docs-match-code": "docs",
    "policy-not-weakened": "policy",
}


def _module_of(check: str) -> ModuleType:
    return import_module(f"goalgate.checks.{CHECKS[check]}.{check.replace('-', '_')}")


def load(check: str) -> Check:
    found: Check = _module_of(check).CHECK
    return found


def description_of(check: str) -> str:
    return docstring_of(_module_of(check))


def docstring_of(module: ModuleType) -> str:
    """Read from its source, since PYTHONOPTIMIZE=2 strips it from the module."""
    import ast
    import inspect

    return ast.get_docstring(ast.parse(inspect.getsource(module))) or ""


def options_of(check: str) -> Mapping[str, Schema]:
    return load(check).options if check in CHECKS else {}


def traits_of(check: str, policy: Policy, store: Store) -> Traits:
    """For a built-in check or a user's rule. The cache saves importing a check only to learn these."""
    if check in CHECKS:
        return store.remember(f"traits {check}", None, lambda: traits_from(load(check)))
    if check not in policy.rules:
        raise CannotJudge(unknown("check", check, [*CHECKS, *policy.rules]))
    rule = policy.rules[check]
    if runs_commands(check, policy.rules):
        return Traits(Scope.CHANGE, reads=(), runs=Runs.TOOLS)
    if not all(traits_of(part, policy, store).is_static for part in parts_of(rule)):
        return Traits(Scope.CHANGE, reads=())
    return Traits(Scope.PROJECT if parts_of(rule) or "plugin" in rule else Scope.MODULE)
