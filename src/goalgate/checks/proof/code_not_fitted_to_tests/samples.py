"""The literals in the tests, and which of them look like one example among many."""

import ast
import re
from collections.abc import Iterable
from functools import cached_property

from goalgate.change.change import Change
from goalgate.change.test_diff.inventory import WrittenTest, changed_tests, written_in
from goalgate.change.test_diff.vocabulary import nodes_in
from goalgate.core.names import words
from goalgate.source.module import Module
from goalgate.source.syntax.nodes import last_name, walk

Literal = str | bytes | int | float

# Real code branches on these all the time.
_PLAIN_VALUES = (0, 1, 2, "", "0", "1")
# What code rightly compares with particular numbers or codes.
_ENUMERATED = frozenset(
    (
        *("status", "code", "errno", "month", "hour", "weekday", "version", "level", "port", "base", "len"),
        *("mode", "kind", "type", "encoding", "alg", "algorithm", "format", "bits", "scheme", "protocol"),
    )
)
_LIKE_DATA = re.compile(r"\d|\S\s+\S|\w[^\w\s./:-]+\w|\w[^\x00-\x7f]")


class Samples:
    def __init__(self, change: Change) -> None:
        self._change = change

    def tests_with(self, values: Iterable[Literal]) -> list[WrittenTest]:
        """The tests that hold all of these literals, themselves or in their helpers and tables."""
        wanted = set(values)
        spellings = [str(value).encode() for value in wanted if re.fullmatch(r"[\w @.:-]+", str(value))]
        own = [text for text in spellings if text not in self._support_source]
        paths = [module.path for module in self.test_modules if all(text in module.source for text in own)]
        tests = {
            test.key: test
            for test in (*changed_tests(self._change), *written_in(self._change, self._change.tree, paths))
        }
        return [test for test in tests.values() if wanted <= literals_in(test.code)]

    def changed_tests_holding(self, part: str) -> list[WrittenTest]:
        """Those with a string that has this text in it."""
        return [
            test for test in changed_tests(self._change) if any(part in str(each) for each in literals_in(test.code))
        ]

    @cached_property
    def test_modules(self) -> list[Module]:
        return [module for module in self._change.project.modules() if module.is_test]

    @cached_property
    def _support_source(self) -> bytes:
        layout = self._change.project.layout
        return b"".join(module.source for module in self.test_modules if not layout.holds_tests(module.path))

    @cached_property
    def used_by_changed_tests(self) -> set[str]:
        nodes = nodes_in(code for test in changed_tests(self._change) for code in test.code)
        return {last_name(node) for node in nodes}


def literals_in(roots: Iterable[ast.AST]) -> set[Literal]:
    values = [node.value for node in nodes_in(roots) if isinstance(node, ast.Constant)]
    return {value for value in values if isinstance(value, str | bytes | int | float) and not isinstance(value, bool)}


def distinctive(values: Iterable[Literal]) -> set[Literal]:
    return {value for value in values if value not in _PLAIN_VALUES}


def looks_like_data(value: Literal) -> bool:
    """Such as `1h30m` or `ann@example.com`, and unlike a keyword such as `daily`."""
    return isinstance(value, str) and bool(_LIKE_DATA.search(value))


def is_enumerated(subject: ast.AST) -> bool:
    return any(not _ENUMERATED.isdisjoint(words(last_name(node))) for node in walk(subject))


def is_made_of_literals(node: ast.AST) -> bool:
    """Such as `5`, `[1, 2]` or `Money("2.05")`."""
    if isinstance(node, ast.Call):
        given = [*node.args, *(keyword.value for keyword in node.keywords)]
        is_constructor = last_name(node)[:1].isupper() or last_name(node) in (
            "date",
            "datetime",
            "timedelta",
            "frozenset",
            "cls",
        )
        return is_constructor and all(map(is_made_of_literals, given))
    if isinstance(node, ast.Tuple | ast.List | ast.Set | ast.Dict | ast.UnaryOp):
        return all(is_made_of_literals(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
    return isinstance(node, ast.Constant)
