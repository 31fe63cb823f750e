"""Places where a literal names what has been chosen already."""

import ast

from goalgate.checks.architecture.no_hard_coded_providers.literals import noun_of
from goalgate.core.names import words
from goalgate.source.architecture import providers
from goalgate.source.architecture.class_queries import last_word
from goalgate.source.architecture.providers import MODEL, PROVIDER, URL
from goalgate.source.module import Module
from goalgate.source.syntax.literals import Literal
from goalgate.source.syntax.nodes import FunctionNode, assigned, last_name, string_of, walk


def is_chosen_elsewhere(module: Module, literal: Literal, kind: str) -> bool:
    """By the condition of its branch or, for a provider, by whatever picks this adapter."""
    conditions = [node.test for node in literal.above if isinstance(node, ast.If | ast.IfExp)]
    patterns = [node.pattern for node in literal.above if isinstance(node, ast.match_case)]
    subjects = [node.subject for node in literal.above if isinstance(node, ast.Match)]
    asked = [node for root in (*conditions, *patterns, *subjects) for node in walk(root)]
    if kind == MODEL:
        return any(providers.is_model(string_of(node) or "") or noun_of(last_name(node)) == "model" for node in asked)
    return any(map(_tests_provider, asked)) or _is_in_providers_own_code(module, literal, kind)


def enclosing_names(literal: Literal) -> list[str]:
    return [node.name for node in literal.above if isinstance(node, ast.ClassDef | FunctionNode)]


def _tests_provider(node: ast.AST) -> bool:
    text = string_of(node) or last_name(node)
    return text == "startswith" or providers.is_model(text) or any(map(providers.is_provider, (text, *words(text))))


def _is_in_providers_own_code(module: Module, literal: Literal, kind: str) -> bool:
    """Whether the code around a provider's name or URL is named for that provider, or wraps its library."""
    if module.is_inner or (kind == URL and _goes_round_given_url(literal)):
        return False
    names = enclosing_names(literal) + module.name.split(".")[-3:]
    if not any(isinstance(node, ast.ClassDef) for node in literal.above):
        names += [node.name for node in module.tree.body if isinstance(node, ast.ClassDef)]
    if module.role is None:
        names += [last_name(target) for node in literal.above for target, _ in assigned(node)]
    if kind == PROVIDER:
        libraries = [each.module for each in module.imports if not module.project.target_of(module, each)]
        names += libraries
    provider_names = providers.providers_at(literal.text) or ["".join(words(literal.text))]
    return any(not _joined_words(name).isdisjoint(provider_names) for name in names)


def _goes_round_given_url(literal: Literal) -> bool:
    """Whether a method hands it straight to a call, in a class whose constructor is told where to connect."""
    match [node for node in literal.above if isinstance(node, ast.ClassDef | FunctionNode)]:
        case [ast.ClassDef() as owner, method] if method.name != "__init__" and isinstance(literal.above[-1], ast.Call):
            constructors = [node for node in owner.body if getattr(node, "name", "") == "__init__"]
            given = [node.arg for each in constructors for node in walk(each) if isinstance(node, ast.arg)]
            return any(last_word(name) in ("url", "host", "endpoint", "base") for name in given)
    return False


def _joined_words(name: str) -> set[str]:
    """Each run of up to three words, so that `AzureOpenAIClient` gives "openai" and "azureopenai"."""
    parts = words(name)
    return {"".join(parts[start : start + length]) for start in range(len(parts)) for length in (1, 2, 3)}
