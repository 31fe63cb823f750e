"""No literal decides which model or provider a call uses, with no setting able to change it.

Such a literal makes the choice for every deployment, and is often found only when the provider retires the model. It
is an error when a model's name, a provider's name or a known provider's URL is passed to a call that uses it, or is put
in a request: directly, or by way of a variable or an attribute that nothing else sets. In a project with no
layers, a function of its own counts only if it calls an LLM library, itself or at one remove.

A catalogue, a label in a record or a log, a comparison, an adapter's own name or URL, and a branch that a setting picks
decide nothing. Nor does a fallback, written in place or given a name, though one in a factory, or a default model in
an inner layer, is a warning. Settings modules and classes, tests, examples and `constants` modules are left alone.
Models are known by family (GPT, Claude, Gemini, Llama and so on); any other name counts where it goes to an LLM library
or into a request.
"""

# literals    which strings name a model, a provider or a URL
# deciding    whether one reaches a call that it decides
# own_code    where naming a provider is no choice

import ast
from collections.abc import Iterator

from goalgate.checks.architecture.no_hard_coded_providers.deciding import Deciding, Weight
from goalgate.checks.architecture.no_hard_coded_providers.literals import (
    CONFIGURATION_WORDS,
    Named,
    is_declaration,
    named_by,
)
from goalgate.checks.architecture.no_hard_coded_providers.own_code import enclosing_names, is_chosen_elsewhere
from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config import schemas
from goalgate.config.policy import Options
from goalgate.core.names import matches_path, words
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture import providers
from goalgate.source.architecture.class_queries import last_word
from goalgate.source.architecture.providers import MODEL
from goalgate.source.architecture.reach import joins_layers
from goalgate.source.architecture.scripts import is_side_script
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import Defined
from goalgate.source.syntax.literals import Literal, Use, Uses, literals_on
from goalgate.source.syntax.nodes import FunctionNode, is_main_guard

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

_SETTINGS_MODULES = ("settings", "config", "configuration")
_BESIDE_THE_PRODUCT = frozenset(
    (
        "example",
        "examples",
        "demo",
        "demos",
        "evals",
        "benchmark",
        "benchmarks",
        "experiments",
        "notebooks",
        "cookbook",
        "docker",
    )
)
_CONSTANTS_MODULES = ("const", "consts", "constants", "defaults")


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if not module.is_production or _is_configuration(module, options):
        return
    uses = Uses(module)
    deciding = Deciding(uses)
    for literal in _candidate_literals(module):
        use = None if is_declaration(literal) else uses.of(literal.node, literal.above)
        named = named_by(literal, use, uses) if use else None
        if use is None or named is None or is_chosen_elsewhere(module, literal, named.kind):
            continue
        if severity := _severity(module, literal, named, deciding.weight_of(named, use, literal.above)):
            yield _violation(uses, literal, use, named.kind, severity)


def _is_configuration(module: Module, options: Options) -> bool:
    parts = module.name.split(".")
    if matches_path(module.path, options.get("configuration", ())):
        return True
    # A package of settings may also hold the wiring, which should read them.
    if any(last_word(part) in CONFIGURATION_WORDS for part in parts):
        return last_word(parts[-1]) in CONFIGURATION_WORDS or not joins_layers(module)
    # `config_loader` reads the settings, unless it is in a layer that should only receive them.
    return not module.is_inner and any(word in CONFIGURATION_WORDS for word in words(parts[-1]))


def _candidate_literals(module: Module) -> Iterator[Literal]:
    """A search of the text comes first, so that most modules are never parsed."""
    source = module.source.lower()
    search = providers.candidates().search
    if search(source):
        yield from literals_on(module, [number for number, line in enumerate(source.splitlines(), 1) if search(line)])


def _severity(module: Module, literal: Literal, named: Named, weight: Weight) -> Severity | None:
    """None where the literal is fine."""
    if weight is Weight.NOTHING or (weight is not Weight.DECIDES and not named.is_known):
        return None
    is_example = module.layer is None and not _BESIDE_THE_PRODUCT.isdisjoint(words(module.stem.replace("/", "_")))
    is_constants = module.name.rpartition(".")[2] in _CONSTANTS_MODULES
    if is_example or is_constants or is_side_script(module) or any(map(is_main_guard, literal.above)):
        return Severity.MINOR
    if weight is Weight.DECIDES:
        # A payment or mail provider's own adapter is often named for its job alone.
        is_of_another_trade = not all(map(providers.is_provider, providers.providers_at(literal.text)[:1]))
        return Severity.MINOR if is_of_another_trade and not module.is_inner else Severity.ERROR
    # A factory is there to leave the choice open.
    is_in_factory = any(last_word(name) == "factory" for name in enclosing_names(literal))
    return Severity.WARNING if is_in_factory or (module.is_inner and named.kind == MODEL) else Severity.MINOR


def _settings_modules(project: Project) -> list[str]:
    named = [module for module in project.modules() if module.stem.rpartition("/")[2] in _SETTINGS_MODULES]
    paths = [module.path for module in named if module.is_production and not module.is_inner]
    return sorted(paths, key=lambda path: (path.endswith("__init__.py"), path.count("/")))


def _settings_for(module: Module) -> str:
    """That of its own top folder, if there is one."""
    paths = module.project.tracker.memoised("@settings modules", lambda: _settings_modules(module.project))
    top = module.path.partition("/")[0]
    return min(paths, key=lambda path: not path.startswith(f"{top}/"), default="a settings module")


def _violation(uses: Uses, literal: Literal, use: Use, kind: str, severity: Severity) -> Violation:
    module, text = uses.module, literal.text
    enclosing = ".".join(enclosing_names(literal))
    message = f"the {kind} {text!r} " + ("is hard-coded" if severity is Severity.ERROR else "is set here")
    if use.receiver:
        message += f" for `{use.receiver}`"
    settings = _settings_for(module)
    steps = [f"Use a setting for this {kind}, from {settings}; add one if there is none.", _how_to_pass(literal, kind)]
    causes = []
    # An argument given by position gets its meaning from the callee's signature.
    if use.call and use.call is literal.above[-1]:
        callee = uses.callee(use.call, literal.above)
        if isinstance(callee, Defined):
            causes.append(callee.module)
    steps = steps if module.is_inner else steps[:1]
    return module.violation(literal.node, f"{enclosing} {text}".strip(), message, steps, severity, causes)


def _how_to_pass(literal: Literal, kind: str) -> str:
    """An inner layer is given its settings."""
    if any(isinstance(node, ast.arguments) for node in literal.above):
        return "Take this default away, and pass the setting in from the composition root."
    owners = [node.name for node in literal.above if isinstance(node, ast.ClassDef | FunctionNode)]
    taker = f"`{owners[0]}`" if owners else "the code that uses it"
    return f"Give {taker} the {kind} as a parameter, and pass the setting in from the composition root."


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), _OPTIONS)
