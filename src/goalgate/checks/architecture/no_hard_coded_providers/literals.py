"""Tells whether a string literal names a model, a provider or a provider's URL."""

import ast
import re
from itertools import pairwise
from typing import NamedTuple

from goalgate.core.names import words
from goalgate.source.architecture import providers
from goalgate.source.architecture.class_queries import has_behaviour, last_word
from goalgate.source.architecture.providers import MODEL, PROVIDER, URL
from goalgate.source.architecture.roles import is_creating
from goalgate.source.semantics.symbols import Class
from goalgate.source.syntax.literals import ASSIGNED, Literal, Use, Uses
from goalgate.source.syntax.nodes import last_name, string_of, unpacked, walk

CONFIGURATION_WORDS = ("config", "configs", "configuration", "conf", "settings", "setting", "env")
_PROSE = ("help", "description", "example", "examples", "title", "label", "placeholder", "doc", "prefix", "metavar")
# What goes with a model is named after it, as in `chat_template="llama-3"`, and chooses none.
_MODEL_PROPERTIES = ("template", "format", "family", "architecture", "encoding")
# `model_name` and `model_id` both mean a model.
_FILLER_WORDS = ("name", "id", "type", "key", "str")
# Calls that look at, look up, list or log a string.
_READING_CALLS = (
    *("startswith", "endswith", "removeprefix", "removesuffix", "replace", "split", "find", "index", "count"),
    *("match", "search", "fullmatch", "compile"),
    *("get", "pop", "append", "add", "remove", "discard", "register"),
    *("print", "echo", "debug", "info", "warning", "error", "exception", "getLogger"),
)


class Named(NamedTuple):
    # MODEL, PROVIDER or URL.
    kind: str
    # False for a text that is only given as a `model`, as those of cars, devices and ORMs are too.
    is_known: bool = True


def is_declaration(literal: Literal) -> bool:
    """In a settings class or an enum, in an example, or one of several in a table."""
    for parent, node in pairwise(literal.above):
        match node:
            case ast.ClassDef() if _is_settings_or_enum(node):
                return True
            case ast.keyword(arg=str(name)) if name.endswith(("example", "examples", "schema_extra")):
                return True
            case ast.Dict() | ast.List() | ast.Tuple() | ast.Set() if not unpacked(parent) and _lists_several(node):
                return True
    return False


def _is_settings_or_enum(node: ast.ClassDef) -> bool:
    names = [node.name, *map(last_name, node.bases)]
    return any(last_word(name) in (*CONFIGURATION_WORDS, "enum", "choices") for name in names)


def _lists_several(collection: ast.AST) -> bool:
    """Several models, several providers or several providers' URLs."""
    texts = {string_of(node) or "" for node in walk(collection)}
    for is_of_kind in (providers.is_model, providers.is_provider, providers.providers_at):
        if len([text for text in texts if is_of_kind(text)]) > 1:
            return True
    return False


def named_by(literal: Literal, use: Use, uses: Uses) -> Named | None:
    if noun_of(use.receiver) in (*_PROSE, *_MODEL_PROPERTIES):
        return None
    called = last_name(use.call)
    is_only_read = not use.receiver and called in _READING_CALLS
    if providers.providers_at(literal.text):
        # `get` of a URL is a request.
        return None if is_only_read and called != "get" else Named(URL)
    if is_only_read or isinstance(literal.node, ast.JoinedStr):
        return None
    if providers.is_model(literal.text):
        return None if _only_labels_model(literal, use) else Named(MODEL)
    if noun_of(use.receiver) in ("model", "llm") and _is_meant_as_model(literal, use, uses):
        return Named(MODEL)
    if providers.is_provider(literal.text) and _asks_for_provider(use):
        return Named(PROVIDER)
    is_like_an_id = re.fullmatch(r"[\w.:/@-]+", literal.text)
    return Named(MODEL, is_known=False) if noun_of(use.receiver) == "model" and is_like_an_id else None


def noun_of(name: str) -> str:
    """The last word of a name that says what it holds; empty if there is none."""
    meaningful = [word for word in words(name) if word not in _FILLER_WORDS]
    return meaningful[-1] if meaningful else ""


def _only_labels_model(literal: Literal, use: Use) -> bool:
    """`GPT_4 = "gpt-4"` gives a model a name, and a key such as "fast" maps to one; neither chooses it."""
    receiver_words = set(words(use.receiver))
    if use.how == ASSIGNED and receiver_words - {"model"} and receiver_words <= {"model", *words(literal.text)}:
        return True
    return isinstance(literal.above[-1], ast.Dict) and "model" not in receiver_words


def _asks_for_provider(use: Use) -> bool:
    """As `provider="openai"`, `create("openai")` and `get_client("openai")` do."""
    if noun_of(use.receiver) in ("provider", "vendor", "backend", "llm"):
        return True
    called = last_name(use.call)
    is_bare_creating_verb = is_creating(called) and len(words(called)) == 1
    selects = is_bare_creating_verb or noun_of(called) in ("provider", "client", "llm")
    return selects and use.receiver in ("", "name", "kind")


def _is_meant_as_model(literal: Literal, use: Use, uses: Uses) -> bool:
    """For a word such as "default" or "mistral"."""
    if literal.text == "default":
        callee = uses.callee(use.call, literal.above) if use.call else None
        is_record = isinstance(callee, Class) and not has_behaviour(callee)
        may_be_other_model = use.receiver == "model" and (use.call is None or is_record)
        return not may_be_other_model or providers.mentions_llms(uses.module.source)
    return providers.may_be_model(literal.text) and providers.mentions_llms(uses.module.source)
