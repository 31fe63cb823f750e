"""For `no-test-doubles-in-production`: the project's own fakes and switches."""

import ast
import re
from collections.abc import Iterator

from goalgate.config.layers import Role
from goalgate.core.names import words
from goalgate.core.violation import Violation
from goalgate.source.architecture.layout import TEST_FOLDERS
from goalgate.source.architecture.roles import adapters_with_ports
from goalgate.source.module import Module
from goalgate.source.semantics.symbols import classes_of
from goalgate.source.syntax.nodes import last_name, questions_in, shown, string_of, walk

_FAKES = frozenset(("fake", "fakes", "stub", "stubs", "mock", "mocks", "dummy", "spy", "doubles", "fixtures"))
_SWITCHES = (("testing",), ("is", "testing"), ("test", "mode"), ("is", "test"), ("under", "test"))
_SIGN_OF_A_SWITCH = rb"""TEST|[tT]esting\b|_test\b|test_mode|["']test(?:client)?["']"""
_ENVIRONMENTS = frozenset(("env", "environment", "stage"))


def imported_fakes(module: Module) -> Iterator[Violation]:
    """A library may ship a `testing` package and name it, so outside the layers only what is plainly a fake counts."""
    reported = set()
    for imported in module.imports:
        if "test" not in f"{imported.module}.{imported.name}" or "type_checking" in imported.context:
            continue
        target, name = module.project.target_of(module, imported) or (module, "")
        *folders, file = target.path.split("/")
        is_in_tests = not TEST_FOLDERS.isdisjoint(folders) or file == "conftest.py"
        if target.path not in module.project.files or imported.position in reported:
            continue
        if not is_in_tests:
            if module.project.layout.holds_tests(target.path) and _slips_past_the_layers(module, target):
                reported.add(imported.position)
                message = f"production code imports {target.name}, which is named as a test file, so no layer holds it"
                yield module.violation(imported, target.name, message, [f"Rename {target.path}, if it is no test."])
            continue
        is_fake = not _FAKES.isdisjoint(words(f"{file} {name}")) and not module.is_package
        if is_fake or module.is_inner or target.name.partition(".")[0] in ("tests", "conftest"):
            reported.add(imported.position)
            what = f"{target.name}.{name}".rstrip(".")
            steps = [
                f"Take the collaborator as a parameter, and let only the tests pass `{name or target.name}`.",
                f"Or, if {module.name} really needs it, move it out of the tests.",
            ]
            yield module.violation(imported, what, f"production code imports {what}, which is test code", steps)


def _slips_past_the_layers(importer: Module, target: Module) -> bool:
    """Whether an import would go the wrong way, were the target in the layer of its folder."""
    project = importer.project
    layer = project.layout.layer_of(f"{target.path.rpartition('/')[0]}/__init__.py")
    located = filter(None, (project.target_of(target, imported) for imported in target.imports))
    goes_outward = any(found.layer in project.layout.forbidden_to(layer) for found, _ in located)
    return goes_outward or layer in project.layout.forbidden_to(importer.layer)


def switches_for_tests(module: Module) -> Iterator[Violation]:
    for node in module.nodes if module.is_inner and b"pytest" in module.source else ():
        if isinstance(node, ast.Call) and last_name(node) == "startswith" and "pytest" in map(string_of, walk(node)):
            yield _switch(module, node)
    # Starlette's test client gives that as its address.
    if not re.search(_SIGN_OF_A_SWITCH, module.source):
        return
    is_logic = module.is_inner or _holds_an_adapter(module)
    for node in module.nodes if is_logic or b"testclient" in module.source else ():
        for question in questions_in(node.test) if isinstance(node, ast.If | ast.IfExp) else ():
            if (is_logic and _asks_if_under_test(question)) or _asks_for_test_client(question):
                yield _switch(module, question)


def _holds_an_adapter(module: Module) -> bool:
    """Wiring and settings may choose by the environment. What they choose may not."""
    return module.role == Role.INFRASTRUCTURE and bool(adapters_with_ports(list(classes_of(module))))


def _switch(module: Module, question: ast.expr) -> Violation:
    message = f"production code behaves differently under test: `{shown(question)}`"
    steps = ["Remove that branch, and let the tests pass a fake for what it avoids."]
    return module.violation(question, shown(question), message, steps)


def _asks_for_test_client(question: ast.expr) -> bool:
    return isinstance(question, ast.Compare) and any(string_of(node) == "testclient" for node in walk(question))


def _asks_if_under_test(question: ast.expr) -> bool:
    nodes = walk(question)
    spoken = [words(string_of(node) or last_name(node)) for node in nodes]
    reads_settings = any(each[-1:] in (("getenv",), ("environ",), ("settings",), ("config",)) for each in spoken)
    if not reads_settings:
        return False
    is_named_test = any(string_of(node) in ("test", "testing") for node in nodes)
    is_environment = is_named_test and any(not _ENVIRONMENTS.isdisjoint(each[-1:]) for each in spoken)
    return is_environment or any(each[-len(switch) :] == switch for each in spoken for switch in _SWITCHES)
