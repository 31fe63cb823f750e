"""One Python file of the project. Its content, tree and facts are read only when something asks."""

import ast
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from goalgate.config.layers import INNER_ROLES, Role
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture.layout import stem_of
from goalgate.source.syntax.extraction import extract_definitions, extract_imports
from goalgate.source.syntax.facts import Definition, Import
from goalgate.source.syntax.nodes import position_of, walk
from goalgate.source.syntax.parsing import SyntaxProblem, parse, source_lines, surely_parses

if TYPE_CHECKING:
    from goalgate.source.project import Project

Value = TypeVar("Value")

IMPORTS = "<imports>"
DEFINITIONS = "<definitions>"
_MAX_EXCERPT_LENGTH = 500


class Module:
    """A check may read anything of the module that it is judging, but of any other only the tracked facts:
    `imports` (not their positions), `definition`, `definitions` and `derived`. Otherwise a cached result could
    outlive what it was computed from.
    """

    def __init__(self, project: "Project", path: str) -> None:
        self.project, self.path = project, path
        self.is_package = path.rpartition("/")[2] == "__init__.py"
        self.layer = project.layout.layer_of(path)
        self._derived: dict[str, Any] = {}
        # Set by whatever tells its nodes apart by their identity, which a second parse would not keep.
        self.keeps_tree = False

    def __repr__(self) -> str:
        return f"Module({self.path!r})"

    @cached_property
    def name(self) -> str:
        return self.project.layout.name_of(self.path)

    @cached_property
    def declared_module(self) -> str | None:
        """The path, without `.py`, of the module under `modules` in the config that it is a part of."""
        return self.project.layout.declared_module_of(self.path)

    @cached_property
    def role(self) -> Role | None:
        layer = self.project.layout.layer_named(self.layer)
        return layer.role if layer else None

    @property
    def is_inner(self) -> bool:
        """Whether it is business logic: in the domain or the application layer."""
        return self.role in INNER_ROLES

    @cached_property
    def is_test(self) -> bool:
        return self.project.layout.is_test(self.path)

    @cached_property
    def is_production(self) -> bool:
        return self.layer is not None or self.project.layout.is_production(self.path)

    @property
    def stem(self) -> str:
        return stem_of(self.path)

    @cached_property
    def source(self) -> bytes:
        return self.project.read(self.path)

    @cached_property
    def lines(self) -> list[str]:
        return source_lines(self.source)

    @cached_property
    def _parsed(self) -> ast.Module | SyntaxProblem:
        self.project.note_parsed(self)
        return parse(self.source)

    @property
    def tree(self) -> ast.Module:
        """Empty if the file does not parse, which the `parses` check reports."""
        return self._parsed if isinstance(self._parsed, ast.Module) else ast.Module([], [])

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return walk(self.tree)

    @property
    def syntax_problem(self) -> SyntaxProblem | None:
        is_parsed = "_parsed" in vars(self)
        # A file that does not parse has no imports, so cached imports show that it parses.
        if not is_parsed and (self._stored(IMPORTS) or surely_parses(self.source)):
            return None
        return self._parsed if isinstance(self._parsed, SyntaxProblem) else None

    def release(self) -> None:
        """Free what is large and can be read again."""
        if self.keeps_tree:
            return
        for name in ("source", "lines", "_parsed", "nodes"):
            vars(self).pop(name, None)

    def facts(self, kind: str, extract: Callable[[], Value]) -> Value:
        """Something computed from this file's content alone, cached by that content."""
        if self.path not in self.project.files:
            return extract()
        stored: Value | None = self._stored(kind)
        if stored is None:
            stored = extract()
            self.project.store.put(f"{self.project.files[self.path]}/{kind}", stored)
        return stored

    def _stored(self, kind: str) -> Any:
        return self.project.store.get(f"{self.project.files.get(self.path)}/{kind}")

    def derived(self, kind: str, extract: Callable[[], Value]) -> Value:
        """Like `facts`, for use from another module's check, which any edit to this file then invalidates."""
        self.project.tracker.reading.add(f"!{self.path}")
        if kind not in self._derived:
            self._derived[kind] = self.facts(kind, extract)
        value: Value = self._derived[kind]
        return value

    @cached_property
    def _imports(self) -> tuple[Import, ...]:
        return self.facts(IMPORTS, lambda: extract_imports(self.tree, self.source))

    @cached_property
    def _definitions(self) -> dict[str, Definition]:
        return self.facts(DEFINITIONS, lambda: extract_definitions(self.tree, self._imports))

    def _note_read(self, name: str) -> None:
        self.project.tracker.reading.update((self.path, f"{self.path}:{name}"))

    @property
    def imports(self) -> tuple[Import, ...]:
        self.project.tracker.reading.add(f"{self.path}:{IMPORTS}")
        return self._imports

    def has_imports_of(self, earlier: str) -> bool:
        """Whether the content with that id is known to have had the same imports, on whatever lines."""
        old = self.project.store.get(f"{earlier}/{IMPORTS}")
        return old is not None and _without_positions(old) == _without_positions(self._imports)

    @property
    def definitions(self) -> dict[str, Definition]:
        self._note_read(DEFINITIONS)
        return self._definitions

    def definition(self, name: str) -> Definition | None:
        self._note_read(name)
        return self._definitions.get(name)

    def violation(
        self,
        at: Any,
        symbol: str,
        message: str,
        remediation: Iterable[str],
        severity: Severity = Severity.ERROR,
        causes: Iterable["Module"] = (),
    ) -> Violation:
        """A violation at a syntax node, at an Import, or at a line number."""
        line, start, end = _span(at)
        text = self.lines[line - 1].rstrip() if 0 < line <= len(self.lines) else ""
        indent = len(text) - len(text.lstrip())
        column = indent if start is None else _characters_before(text, start)
        end_column = _characters_before(text, end) if end else len(text)
        other_paths = tuple(sorted({module.path for module in causes} - {self.path}))
        excerpt = text[:_MAX_EXCERPT_LENGTH]
        steps = tuple(remediation)
        return Violation(
            self.path, line, column + 1, symbol, message, steps, severity, excerpt, end_column + 1, other_paths
        )


def _without_positions(imports: Iterable[Import]) -> list[tuple[object, ...]]:
    return [(known.level, known.module, known.name, known.alias, known.context) for known in imports]


def _span(at: Any) -> tuple[int, int | None, int]:
    """The line, and the byte columns of the start (None if unknown) and of the end (0 for the end of the line)."""
    if isinstance(at, int):
        return at, None, 0
    if isinstance(at, Import):
        return at.position
    return position_of(at)


def _characters_before(text: str, byte_column: int) -> int:
    """`ast` counts bytes; people and editors count characters."""
    return len(text.encode()[:byte_column].decode(errors="ignore"))
