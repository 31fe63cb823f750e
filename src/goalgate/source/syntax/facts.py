"""What other modules may know of a module. Facts depend on the file's content alone, and are cached by it."""

from typing import NamedTuple

from goalgate.source.syntax.nodes import TypeExpression


class Import(NamedTuple):
    level: int
    module: str
    # The name taken by `from module import name`; empty for `import module`.
    name: str
    alias: str
    # Any of: "type_checking", "local" (inside a function), "guarded" (by try), "dynamic" (import_module).
    context: tuple[str, ...]
    # The line, and the byte columns of the start and the end; dependants must not rely on it.
    position: tuple[int, int, int]


class Parameter(NamedTuple):
    name: str
    annotation: TypeExpression
    has_default: bool
    keyword_only: bool = False


class FunctionFacts(NamedTuple):
    # Without `self` or `cls`.
    parameters: tuple[Parameter, ...]
    # Takes *args or **kwargs.
    variadic: bool
    returns: TypeExpression
    decorators: tuple[str, ...]
    is_async: bool
    # "code", "empty" or "raises" (NotImplementedError)
    body: str


class ClassFacts(NamedTuple):
    bases: tuple[TypeExpression, ...]
    decorators: tuple[str, ...]
    methods: dict[str, FunctionFacts]
    # Annotated class attributes, as the parameters that a data class makes of them.
    fields: tuple[Parameter, ...]
    # The type of each class or instance attribute, as far as the code makes it plain.
    attributes: dict[str, TypeExpression]


class VariableFacts(NamedTuple):
    # What it is another name for, if its value is a name or a type.
    alias_of: TypeExpression
    # Its annotation, or else what is called to make it.
    type: TypeExpression


Definition = Import | FunctionFacts | ClassFacts | VariableFacts
