"""Models, providers and their URLs come from configuration, not from literals in the code.

A literal makes the choice for every deployment, and is often found only when the provider retires the model. It is an
error to pass or assign a model name, a provider name or a known provider's URL, by keyword or by position; `"default"`
given as a model name counts. A default is a warning, except that a default model in the inner layers is an error. The
fallback for a setting is a warning; so, outside the inner layers, are a `constants` module and a payment or mail
provider's URL. In an `examples` folder that belongs to no layer, nothing is more than a warning.

Settings modules and classes, tests, help text, enums, tables of several models, comparisons, prefix tests and
dispatch on a configured provider are left alone, as is a provider's own adapter giving its own name or URL. Models
are known by family (GPT, Claude, Gemini, Llama and so on); any other counts only as an LLM library's `model=`.
"""

import ast
from collections.abc import Iterator

from goalgate.checks.architecture.provider_literals import CONFIGURATION_WORDS, is_declaration, kind_chosen
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config import schemas
from goalgate.config.policy import Options
from goalgate.core.names import matches_path, words
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture import providers
from goalgate.source.architecture.class_queries import last_word
from goalgate.source.architecture.providers import MODEL, PROVIDER, URL
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import Defined
from goalgate.source.syntax.literals import ASSIGNED, DEFAULT, PASSED, RETURNED, Literal, Use, Uses, literals_on
from goalgate.source.syntax.nodes import FunctionNode, is_main_guard, last_name, string_of, walk

_OPTIONS = {"configuration": schemas.texts("More paths that hold configuration, written as in .gitignore.")}
_FAILS = """
# shop/application/summary.py
def summarise(llm, text):
    return llm.complete(text, model="gpt-4o")
"""
_PASSES = """
# shop/settings.py
MODEL = "gpt-4o"
# shop/application/summary.py
def summarise(llm, text, model):
    return llm.complete(text, model=model)
"""

_CONSTANTS_MODULES = ("const", "consts", "constants", "defaults")


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if not module.is_production or _is_configuration(module, options):
        return
    uses = Uses(module)
    for literal in _candidate_literals(module):
        if is_declaration(literal):
            continue
        use = uses.of(literal.node, literal.above)
        if use is None:
            continue
        kind = kind_chosen(literal, use, uses)
        if kind is None:
            continue
        if severity := _severity(module, literal, use, kind):
            yield _violation(uses, literal, use, kind, severity)


def _is_configuration(module: Module, options: Options) -> bool:
    parts = module.name.split(".")
    if any(last_word(part) in CONFIGURATION_WORDS for part in parts):
        return True
    # `config_loader` reads the settings, unless it is in a layer that should only receive them.
    if not module.is_inner and any(word in CONFIGURATION_WORDS for word in words(parts[-1])):
        return True
    return matches_path(module.path, options.get("configuration", ()))


def _candidate_literals(module: Module) -> Iterator[Literal]:
    """A search of the text comes first, so that most modules are never parsed."""
    source = module.source.lower()
    search = providers.candidates().search
    if not search(source):
        return
    lines = [number for number, line in enumerate(source.splitlines(), 1) if search(line)]
    for literal in literals_on(module, lines):
        quoted = f'"{literal.text.lower()}"'.encode(errors="replace")
        is_model_keyword = getattr(literal.above[-1], "arg", "") in ("model", "model_name")
        if search(quoted) or is_model_keyword:
            yield literal


def _severity(module: Module, literal: Literal, use: Use, kind: str) -> Severity | None:
    """None where the literal is fine."""
    is_dispatch = _is_in_branch_on_provider(literal)
    if kind != MODEL and (is_dispatch or _is_in_providers_own_code(module, literal)):
        return None
    if use.how == RETURNED:
        return None if is_dispatch or kind == PROVIDER else Severity.WARNING
    if _is_in_demo(module, literal) or _is_minor(module, literal, use, kind):
        return Severity.WARNING
    return Severity.ERROR if _is_error(module, use, kind) else Severity.WARNING


def _is_error(module: Module, use: Use, kind: str) -> bool:
    """A default can be overridden, but the inner layers should not know of a model even so."""
    if use.how == DEFAULT:
        return kind == MODEL and module.is_inner
    return use.how in (PASSED, ASSIGNED)


def _is_in_demo(module: Module, literal: Literal) -> bool:
    is_example = module.layer is None and "examples" in module.path.split("/")
    return is_example or any(map(is_main_guard, literal.above))


def _is_minor(module: Module, literal: Literal, use: Use, kind: str) -> bool:
    is_class_default = use.how == ASSIGNED and _is_inside(literal, ast.ClassDef) and "default" in words(use.receiver)
    if kind != MODEL and is_class_default:
        return True
    if kind == PROVIDER and _is_for_people_to_read(literal):
        return True
    if module.is_inner:
        return False
    # A payment or mail provider's own adapter is often named for its job alone.
    if kind == URL and not providers.is_provider(providers.providers_at(literal.text)[0]):
        return True
    return use.how == ASSIGNED and module.name.rpartition(".")[2] in _CONSTANTS_MODULES


def _is_for_people_to_read(literal: Literal) -> bool:
    """A provider that is named in an exception, or as "OpenAI" in a report."""
    is_displayed = isinstance(literal.above[-1], ast.Dict) and not literal.text.islower()
    return is_displayed or _is_inside(literal, ast.Raise)


def _is_inside(literal: Literal, node_type: type[ast.AST]) -> bool:
    return any(isinstance(node, node_type) for node in literal.above)


def _enclosing_names(literal: Literal) -> list[str]:
    return [node.name for node in literal.above if isinstance(node, ast.ClassDef | FunctionNode)]


def _is_in_branch_on_provider(literal: Literal) -> bool:
    for node in literal.above:
        if isinstance(node, ast.If | ast.IfExp) and _tests_provider(node.test):
            return True
        if isinstance(node, ast.match_case) and _tests_provider(node.pattern):
            return True
    return False


def _tests_provider(condition: ast.AST) -> bool:
    for node in walk(condition):
        text = string_of(node) or last_name(node)
        if not text:
            continue
        if text == "startswith" or providers.is_model(text) or any(map(providers.is_provider, (text, *words(text)))):
            return True
    return False


def _is_in_providers_own_code(module: Module, literal: Literal) -> bool:
    """Whether the code around a provider's name or URL is named for that provider."""
    if module.is_inner:
        return False
    names = _enclosing_names(literal) + module.name.split(".")[-3:]
    if not _is_inside(literal, ast.ClassDef):
        names += [node.name for node in module.tree.body if isinstance(node, ast.ClassDef)]
    provider_names = providers.providers_at(literal.text) or ["".join(words(literal.text))]
    return any(not _joined_words(name).isdisjoint(provider_names) for name in names)


def _joined_words(name: str) -> set[str]:
    """Each run of up to three words, so that `AzureOpenAIClient` gives "openai" and "azureopenai"."""
    parts = words(name)
    return {"".join(parts[start : start + length]) for start in range(len(parts)) for length in (1, 2, 3)}


def _settings_module(project: Project) -> str:
    named = [module for module in project.modules() if module.stem.endswith(("settings", "config"))]
    paths = [module.path for module in named if module.is_production and not module.is_inner]
    return min(paths, key=lambda path: (path.endswith("__init__.py"), path.count("/")), default="a settings module")


def _violation(uses: Uses, literal: Literal, use: Use, kind: str, severity: Severity) -> Violation:
    module, text = uses.module, literal.text
    enclosing = ".".join(_enclosing_names(literal))
    problem = "is hard-coded" if use.how in (PASSED, ASSIGNED, RETURNED) else "is the default"
    message = f"the {kind} {text!r} {problem}"
    if use.receiver:
        message += f" for `{use.receiver}`"
    settings = module.project.tracker.memoised("@settings module", lambda: _settings_module(module.project))
    steps = [
        f"Add a setting for this {kind} to {settings}.",
        f"Have {enclosing or module.name} take it as a parameter, and pass the setting in from the composition root.",
    ]
    causes = []
    # An argument given by position gets its meaning from the callee's signature.
    if use.call and use.call is literal.above[-1]:
        callee = uses.callee(use.call, literal.above)
        if isinstance(callee, Defined):
            causes.append(callee.module)
    return module.violation(literal.node, f"{enclosing} {text}".strip(), message, steps, severity, causes)


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), _OPTIONS)
