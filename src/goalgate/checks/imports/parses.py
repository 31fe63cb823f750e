"""Every Python file parses.

No other check can see into a file that does not, so leaving it out would be a pass for code that nobody judged.
Syntax up to Python 3.15 is read on any supported Python. A broken sample among test data or in `examples/` is not shown
by default, nor is a Jinja template or a shell script in a `templates` or `hooks` folder outside the layers.
"""

from collections.abc import Iterator
from shlex import quote

from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config.policy import Options
from goalgate.core.violation import Severity, Violation
from goalgate.source.module import Module

_FAILS = "# shop/domain/order.py\ndef total(:\n    return 0\n"
_PASSES = "# shop/domain/order.py\ntype Lines[T] = list[T]\n"

_DATA_FOLDERS = ("fixtures", "data", "resources", "example", "examples", "samples", "cases", "files", "projects")


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if problem := module.syntax_problem:
        violation = module.violation(
            problem.line,
            module.name,
            f"this file does not parse: {problem.message}",
            [f"Fix the file, then run `goalgate validate-edit {quote(module.path)}`."],
            Severity.MINOR if _is_sample(module) or _is_template(module) else Severity.ERROR,
        )
        yield violation._replace(column=problem.column, end_column=problem.column + 1)


def _folders(module: Module) -> list[str]:
    return module.path.split("/")[:-1]


def _is_sample(module: Module) -> bool:
    """A project that reads Python may keep broken samples among its test data or its examples."""
    if module.path.startswith("examples/") and not module.is_production and not module.is_test:
        return True
    is_collected = module.project.layout.holds_tests(module.path)
    return module.is_test and not is_collected and any(folder.endswith(_DATA_FOLDERS) for folder in _folders(module))


def _is_template(module: Module) -> bool:
    is_among_templates = any("template" in folder for folder in _folders(module))
    is_test_support = module.is_test and not module.project.layout.holds_tests(module.path)
    if module.layer is not None or not (is_among_templates or is_test_support or "hooks" in _folders(module)):
        return False
    first_line = module.source.partition(b"\n")[0].rstrip()
    is_shell = b"#!" in first_line and first_line.endswith(b"sh")
    return is_shell or b"{{" in module.source or b"{%" in module.source


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES))
