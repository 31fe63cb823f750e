"""Reads YAML by a schema, keeping line numbers.

A scalar stays text until the schema asks for a number or a truth value, so a bare `off`, `no` or `10` means
what its author meant.
"""

import re
from typing import Any

import yaml

from goalgate.config.schemas import Schema
from goalgate.core.errors import CannotJudge, unknown
from goalgate.core.files import read_text
from goalgate.core.names import matches_path

MAX_BYTES = 1_000_000
MAX_DEPTH = 50
# How many more values than it has characters a file's aliases may expand to.
_MAX_EXTRA_VALUES = 10_000
_MERGE = "tag:yaml.org,2002:merge"
_NULL = "tag:yaml.org,2002:null"
_KINDS: dict[type, str] = {yaml.MappingNode: "object", yaml.SequenceNode: "array"}
_KIND_NAMES = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a number",
    "boolean": "true or false",
}


class Located(dict[str, Any]):
    """A mapping that knows where each of its keys was written."""

    def __init__(self, path: str = "", line: int = 1) -> None:
        self.place = path, line
        self.places: dict[str, tuple[str, int]] = {}

    @property
    def path(self) -> str:
        path, _ = self.place
        return path

    def line_of(self, key: str) -> int:
        _, line = self.places[key]
        return line

    def error(self, key: str, message: str) -> CannotJudge:
        return CannotJudge(message, *self.places.get(key, self.place))

    def refuse_comma_list(self, key: str) -> None:
        """`a, b` without brackets is one string, which would match nothing and say nothing."""
        for value in self.get(key, ()):
            if ", " in value:
                raise self.error(key, f"'{value}' is one value; for a list, write `{key}: [{value}]`")

    def refuse_exceptions(self, key: str) -> None:
        """For a list in which `!name` does not mean "except name"."""
        for value in self.get(key, ()):
            if isinstance(value, str) and value.startswith("!"):
                raise self.error(key, f"`{key}` takes no exceptions such as '{value}'; list only what it should hold")

    def require_patterns(self, key: str) -> None:
        """The key, if it is there, must hold path patterns written as in .gitignore."""
        self.refuse_comma_list(key)
        if self.get(key) and self[key][0].startswith("!"):
            problem = f"'{self[key][0]}' is an exception to nothing; it must come after a pattern that covers it"
            raise self.error(key, problem)
        for pattern in self.get(key, ()):
            try:
                matches_path("", [pattern])
            except (ValueError, re.error):
                raise self.error(key, f"'{pattern}' is not a valid .gitignore-style pattern") from None
            if pattern.startswith("./") or re.search(r"\w\\[\w*]", pattern):
                fixed = pattern.replace("\\", "/").removeprefix(".")
                raise self.error(key, f"'{pattern}' would match nothing; write it as in .gitignore: {fixed}")

    def merge(self, other: "Located") -> None:
        self.update(other)
        self.places.update(other.places)


def read_yaml(root: str, path: str, schema: Schema, limit: int = MAX_BYTES) -> Located | None:
    content = read_text(root, path, limit)
    return None if content is None else parse_yaml(content, path, schema)


def parse_yaml(content: str, path: str, schema: Schema) -> Located:
    result: Located = _Reader(path, content).read(_compose(content, path), schema, "the file", 0)
    return result


def text_at_key(content: str, path: str, key: str) -> str | None:
    """One value of a mapping whose other keys are not goalgate's to judge."""
    reader = _Reader(path, content)
    node = _compose(content, path)
    entries = reader.entries(node, 0) if isinstance(node, yaml.MappingNode) else []
    values = [reader.read(value, {"type": "string"}, key, 1) for name, value in entries if name.value == key]
    return values[-1] if values else None


def _compose(content: str, path: str) -> yaml.Node:
    try:
        # The pure-Python loader is used because libyaml's overflows the C stack on deep nesting.
        node: yaml.Node | None = yaml.compose(content, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise CannotJudge(f"not valid YAML: {_explain(error, content)}", path, line) from None
    except yaml.reader.ReaderError as error:
        line = content.count("\n", 0, error.position) + 1
        raise CannotJudge("not valid YAML: it contains a control character; save it as UTF-8", path, line) from None
    except (RecursionError, ValueError, OverflowError):
        raise CannotJudge(f"not valid YAML: a bad escape, or nested deeper than {MAX_DEPTH} levels", path, 1) from None
    if node is None or node.tag == _NULL:
        node = yaml.MappingNode("", [], yaml.Mark(path, 0, 0, 0, None, 0))
    return node


def _explain(error: yaml.MarkedYAMLError, content: str) -> str:
    """The parser's own words, with a hint for each common cause that fits."""
    problem = ", ".join(filter(None, (error.context, error.problem)))
    hints = ""
    if "'\\t'" in str(error.problem):
        hints += " (indent with spaces, not tabs)"
    if "\xa0" in content:
        hints += " (the file contains no-break spaces; retype them)"
    if "alias" in problem:
        hints += " (put a value that begins with * in quotes)"
    return problem + hints


class _Reader:
    def __init__(self, path: str, content: str) -> None:
        self.path = path
        self.values_left = len(content) + _MAX_EXTRA_VALUES

    def error(self, node: yaml.Node, message: str) -> CannotJudge:
        return CannotJudge(message, self.path, node.start_mark.line + 1)

    def check_limits(self, node: yaml.Node, depth: int) -> None:
        """Counts one more value."""
        self.values_left -= 1
        if self.values_left < 0:
            raise self.error(node, "the aliases expand to more values than the limit allows")
        if depth > MAX_DEPTH:
            raise self.error(node, f"nested deeper than the limit of {MAX_DEPTH} levels")

    def read(self, node: yaml.Node, schema: Schema, name: str, depth: int) -> Any:
        self.check_limits(node, depth)
        kind = _KINDS.get(type(node), "string")
        if node.tag.startswith("!"):
            raise self.error(node, f"YAML reads '{node.tag}' as a tag; put the value in quotes")
        if node.tag == _NULL:
            if schema.get("default") == {}:
                return Located(self.path, node.start_mark.line + 1)
            raise self.error(node, f"'{name}' has no value; give it one, or remove the key")
        if options := schema.get("anyOf"):
            return self.one_of(node, options, name, depth)
        wanted = schema.get("type", kind)
        # Numbers and truth values are still text here.
        wanted_kind = wanted if wanted in ("object", "array") else "string"
        if kind != wanted_kind:
            raise self.error(node, f"'{name}' must be {_KIND_NAMES[wanted]}, not {_KIND_NAMES[kind]}")
        if kind == "object":
            return self.mapping(node, schema, depth)
        if kind == "array":
            return [self.read(item, schema.get("items", {}), name, depth + 1) for item in node.value]
        return self.scalar(node, schema, name)

    def one_of(self, node: yaml.Node, options: list[Schema], name: str, depth: int) -> Any:
        """Read by the option of the node's own kind, else by the first."""
        kind = _KINDS.get(type(node), "string")
        chosen = next((option for option in options if option["type"] == kind), options[0])
        value = self.read(node, chosen, name, depth)
        is_single_item = options[0]["type"] == "array" and kind == "string"
        return [value] if is_single_item else value

    def scalar(self, node: yaml.Node, schema: Schema, name: str) -> Any:
        value = node.value
        if schema.get("type") == "integer":
            if not (value.isdecimal() and len(value) < 10 and int(value) >= schema.get("minimum", 0)):
                raise self.error(node, f"'{name}' must be a whole number from 1 up, not '{value}'")
            value = int(value)
        elif schema.get("type") == "boolean":
            value = yaml.SafeLoader.bool_values.get(value.lower())
            if value is None:
                raise self.error(node, f"'{name}' must be true or false, not '{node.value}'")
        elif "\0" in value:
            raise self.error(node, f"'{name}' contains a null character")
        if "enum" in schema and value not in schema["enum"]:
            raise self.error(node, unknown(f"value of '{name}':", node.value, map(str, schema["enum"])))
        return value

    def mapping(self, node: yaml.Node, schema: Schema, depth: int) -> Located:
        result = Located(self.path, node.start_mark.line + 1)
        known = schema.get("properties", {})
        others = schema.get("additionalProperties", {})
        for key, value in self.entries(node, depth):
            if key.value not in known and others is False:
                hint = f". {schema['$comment']}" if "$comment" in schema else ""
                raise self.error(key, unknown("key", key.value, known).rstrip(".") + hint)
            result[key.value] = self.read(value, known.get(key.value, others), key.value, depth + 1)
            result.places[key.value] = self.path, key.start_mark.line + 1
        for required in schema.get("required", ()):
            if required not in result:
                raise self.error(node, f"the key '{required}' is missing")
        return result

    def entries(self, node: yaml.Node, depth: int) -> list[tuple[yaml.Node, yaml.Node]]:
        """A mapping's entries, after those that it takes in with `<<`."""
        self.check_limits(node, depth)
        if not isinstance(node, yaml.MappingNode):
            raise self.error(node, "only a mapping can be merged with <<")
        merged = []
        own = []
        lines: dict[str, int] = {}
        for key, value in node.value:
            self.check_limits(key, depth)
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(key, "a key must be plain text")
            if key.value in lines:
                raise self.error(key, f"duplicate key '{key.value}', first given on line {lines[key.value]}")
            lines[key.value] = key.start_mark.line + 1
            if key.tag == _MERGE:
                sources = value.value if isinstance(value, yaml.SequenceNode) else [value]
                # In YAML the first of them wins, and here the last entry does.
                for source in reversed(sources):
                    merged += self.entries(source, depth + 1)
            else:
                own.append((key, value))
        return merged + own


def plain(value: Any) -> Any:
    """The same data without its line numbers, fit to compare and to cache."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value
