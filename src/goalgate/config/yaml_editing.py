"""Adds to another tool's YAML file in place. Dumping it again would drop its comments."""

import json
import re
import textwrap
from typing import Any

import yaml

from goalgate.core.errors import CannotJudge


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


def extended(text: str, path: str, key: str, addition: list[Any] | dict[str, Any]) -> str:
    """The text with more items in the list, or more entries in the mapping, under a top-level key."""
    data = loaded(text, path)
    old: Any = data.get(key) or type(addition)()
    if type(old) is not type(addition):
        raise CannotJudge(f"'{key}' must be {'a list' if isinstance(addition, list) else 'a mapping'}", path)
    result = _inserted(text if text.endswith("\n") or not text else text + "\n", key, addition)
    expected = {**data, key: [*old, *addition] if isinstance(addition, list) else dict(old) | addition}
    try:
        if loaded(result, path) == expected:
            return result
    except CannotJudge:
        pass
    raise CannotJudge(f"goalgate cannot add to this layout; put this under '{key}':\n{dumped(addition)}", path)


def _inserted(text: str, key: str, addition: list[Any] | dict[str, Any]) -> str:
    root = yaml.compose(text, yaml.SafeLoader)
    entries, is_all_flow = (root.value, root.flow_style) if isinstance(root, yaml.MappingNode) else ([], False)
    name, node = next(((name, node) for name, node in reversed(entries) if name.value == key), (None, None))
    if name is None or node is None:
        return text + dumped({key: addition})
    start, end = node.start_mark.index, node.end_mark.index
    if isinstance(node, yaml.CollectionNode) and node.flow_style and (node.value or is_all_flow):
        last = node.value[-1] if node.value else None
        place = (last[1] if isinstance(last, tuple) else last).end_mark.index if last else start + 1
        return text[:place] + ", " * bool(last) + json.dumps(addition)[1:-1] + text[place:]
    if isinstance(node, yaml.ScalarNode) or not node.value:
        line_end = text.index("\n", end) + 1
        block = textwrap.indent(dumped(addition), " " * (name.start_mark.column + 2))
        return text[:start].rstrip(" ") + text[end:line_end] + block + text[line_end:]
    # A block ends where the next key begins; the comments just above that key belong to it.
    lines = text[: text.rfind("\n", 0, end) + 1].splitlines(keepends=True)
    while not lines[-1].strip() or lines[-1].startswith("#"):
        lines.pop()
    head = "".join(lines)
    first = re.compile(r"(?m)^( *)[^\s#]").search(text, text.index("\n", name.end_mark.index))
    return head + textwrap.indent(dumped(addition), first[1] if first else "") + text[len(head) :]
