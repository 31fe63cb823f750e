"""Adds to another tool's YAML file in place. Dumping it again would drop its comments."""

import json
import re
import textwrap
from contextlib import suppress
from typing import Any

import yaml

from goalgate.core.errors import CannotJudge

# Items for a list, or entries for a mapping.
_Addition = list[Any] | dict[str, Any]


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Indents a list under its key, as people do."""
        super().increase_indent(flow, False)

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def dumped(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)


def loaded(text: str, path: str) -> dict[Any, Any]:
    try:
        data = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", error)
        raise CannotJudge(f"not valid YAML: {problem}", path, mark.line + 1 if mark else 0) from None
    if not isinstance(data, dict | None):
        raise CannotJudge("the file must be a YAML mapping", path)
    return data or {}


def extended(text: str, path: str, key: str, addition: _Addition) -> str:
    """The text with more items in the list, or more entries in the mapping, under a top-level key."""
    data = loaded(text, path)
    old: Any = data.get(key) or type(addition)()
    if type(old) is not type(addition):
        wanted = "a list" if isinstance(addition, list) else "a mapping"
        raise CannotJudge(f"'{key}' must be {wanted}", path)
    if text and not text.endswith("\n"):
        text += "\n"
    result = _inserted(text, key, addition)
    # YAML can be written in too many ways to edit them all, so the result is read back.
    combined = [*old, *addition] if isinstance(addition, list) else dict(old) | addition
    with suppress(CannotJudge):
        if loaded(result, path) == {**data, key: combined}:
            return result
    problem = f"goalgate cannot safely edit this file as it is written; put this under '{key}':\n{dumped(addition)}"
    raise CannotJudge(problem, path)


def _inserted(text: str, key: str, addition: _Addition) -> str:
    root = yaml.compose(text, yaml.SafeLoader)
    if not isinstance(root, yaml.MappingNode):
        root = yaml.MappingNode("", [])
    matching = [(key_node, value) for key_node, value in root.value if key_node.value == key]
    if not matching:
        return text + dumped({key: addition})
    key_node, value = matching[-1]
    is_in_brackets = isinstance(value, yaml.CollectionNode) and value.flow_style
    if is_in_brackets and (value.value or root.flow_style):
        return _added_inside_brackets(text, value, addition)
    if isinstance(value, yaml.ScalarNode) or not value.value:
        return _added_in_place_of_empty_value(text, key_node, value, addition)
    return _added_after_block(text, key_node, value, addition)


def _added_inside_brackets(text: str, collection: yaml.Node, addition: _Addition) -> str:
    items = json.dumps(addition)[1:-1]
    if not collection.value:
        place = collection.start_mark.index + 1
        return text[:place] + items + text[place:]
    if isinstance(collection, yaml.MappingNode):
        _, last = collection.value[-1]
    else:
        last = collection.value[-1]
    place = last.end_mark.index
    return f"{text[:place]}, {items}{text[place:]}"


def _added_in_place_of_empty_value(text: str, key: yaml.Node, value: yaml.Node, addition: _Addition) -> str:
    """A value such as `[]` or `null` is removed. A comment after it stays on the key's line."""
    start, end = value.start_mark.index, value.end_mark.index
    line_end = text.index("\n", end) + 1
    block = textwrap.indent(dumped(addition), " " * (key.start_mark.column + 2))
    return text[:start].rstrip(" ") + text[end:line_end] + block + text[line_end:]


def _added_after_block(text: str, key: yaml.Node, block: yaml.Node, addition: _Addition) -> str:
    # A block ends where the next key begins; the comments just above that key belong to it.
    block_end = text.rfind("\n", 0, block.end_mark.index) + 1
    lines = text[:block_end].splitlines(keepends=True)
    while not lines[-1].strip() or lines[-1].startswith("#"):
        lines.pop()
    head = "".join(lines)
    key_line_end = text.index("\n", key.end_mark.index)
    first_item = re.compile(r"(?m)^( *)[^\s#]").search(text, key_line_end)
    indent = first_item[1] if first_item else ""
    return head + textwrap.indent(dumped(addition), indent) + text[len(head) :]
