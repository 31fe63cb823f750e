"""Models, providers and their URLs come from configuration, not from literals in the code.

A literal decides for every deployment, and is found only when the provider retires the model. It is an error to pass
or assign a model name, a provider name or a known provider's URL, by keyword or by position; `"default"` given as a
model name counts. A default is a warning, except that a default model in the inner layers is an error. The fallback
for a setting is a warning; so, outside the inner layers, are a `constants` module and a payment or mail provider's URL.
In an `examples` folder that belongs to no layer, nothing is more than a warning.

Settings modules and classes, tests, help text, enums, tables of several models, comparisons, prefix tests and
dispatch on a configured provider are left alone, as is a provider's own adapter giving its own name or URL. Models
are known by family (GPT, Claude, Gemini, Llama and so on); any other counts only as an LLM library's `model=`.
"""

import ast
from collections.abc import Iterator

from goalgate.checks.check import Examples, ModuleCheck
from goalgate.config import schemas
from goalgate.config.policy import Options
from goalgate.core.names import matches_path, words
from goalgate.core.violation import Severity, Violation
from goalgate.source.architecture import providers
from goalgate.source.architecture.io_packages import io_kind
from goalgate.source.architecture.providers import MODEL, PROVIDER, URL
from goalgate.source.architecture.roles import has_behaviour, is_creating
from goalgate.source.module import Module
from goalgate.source.project import Project
from goalgate.source.semantics.symbols import Class, Defined, External
from goalgate.source.syntax.literals import ASSIGNED, DEFAULT, PASSED, RETURNED, Literal, Use, Uses, literals_on
from goalgate.source.syntax.nodes import FunctionNode, is_main_guard, last_name, string_of, unpacked, walk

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

_CONFIGURATION = ("config", "configs", "configuration", "conf", "settings", "setting", "env")
_PROSE = ("help", "description", "example", "examples", "title", "label", "placeholder", "doc", "prefix", "metavar")
# What goes with a model is named after it, as in `chat_template="llama-3"`, and chooses none.
_ACCESSORIES = ("template", "format", "family", "architecture", "encoding")
# Calls that look at, look up, list or log a string.
_READERS = """startswith endswith removeprefix removesuffix replace split find index count match search fullmatch
    compile get pop append add remove discard register print echo debug info warning error exception getLogger"""


def check_module(module: Module, options: Options) -> Iterator[Violation]:
    if not module.is_production or _is_configuration(module, options):
        return
    source, search = module.source.lower(), providers.candidates().search
    if not search(source):
        return
    uses = Uses(module)
    for literal in literals_on(module, [number for number, line in enumerate(source.splitlines(), 1) if search(line)]):
        if not search(f'"{literal.text.lower()}"'.encode(errors="replace")) and not _is_model_keyword(literal):
            continue
        use = None if _is_declaration(literal) else uses.of(literal.node, literal.above)
        kind = use and _kind(literal, use, uses)
        if use and kind and (severity := _severity(module, literal, use, kind)):
            yield _violation(uses, literal, use, kind, severity)


def _is_configuration(module: Module, options: Options) -> bool:
    parts = [words(part) for part in module.name.split(".")]
    # `config_loader` reads the settings, unless it is in a layer that should only receive them.
    said = [
        *(word for part in parts for word in part[-1:]),
        *(parts[-1] if not module.is_inner else ()),
    ]
    return any(word in _CONFIGURATION for word in said) or matches_path(module.path, options.get("configuration", ()))


def _is_model_keyword(literal: Literal) -> bool:
    return getattr(literal.above[-1], "arg", "") in ("model", "model_name")


def _is_declaration(literal: Literal) -> bool:
    """In a settings class or an enum, in an example, or one of several in a table."""
    for parent, node in zip(literal.above, literal.above[1:], strict=False):
        if isinstance(node, ast.ClassDef):
            ends = [word for name in (node.name, *map(last_name, node.bases)) for word in words(name)[-1:]]
            if any(end in (*_CONFIGURATION, "enum", "choices") for end in ends):
                return True
        elif isinstance(node, ast.keyword) and (node.arg or "").endswith(("example", "examples", "schema_extra")):
            return True
        elif isinstance(node, ast.Dict | ast.List | ast.Tuple | ast.Set) and not unpacked(parent):
            texts = {text for inner in walk(node) if (text := string_of(inner))}
            kinds = (providers.is_model, providers.is_provider, providers.providers_at)
            if any(sum(bool(is_kind(text)) for text in texts) > 1 for is_kind in kinds):
                return True
    return False


def _names(receiver: str, *nouns: str) -> bool:
    said = [word for word in words(receiver) if word not in ("name", "id", "type", "key", "str")]
    return bool(said) and said[-1] in nouns


def _kind(literal: Literal, use: Use, uses: Uses) -> str | None:
    text, called = literal.text, last_name(use.call)
    if _names(use.receiver, *_PROSE, *_ACCESSORIES):
        return None
    if providers.providers_at(text):
        return None if not use.receiver and called in _READERS.split() and called != "get" else URL
    if isinstance(literal.node, ast.JoinedStr) or (not use.receiver and called in _READERS.split()):
        return None
    if _names(use.receiver, "model", "llm") and _is_meant_as_model(literal, use, uses):
        return MODEL
    if providers.is_model(text):
        # `GPT_4 = "gpt-4"` gives a model a name, and a key such as "fast" maps to one; neither chooses it.
        is_named = (
            use.how == ASSIGNED and set(words(use.receiver)) - {"model"} <= set(words(text)) and bool(use.receiver)
        )
        is_mapped = isinstance(literal.above[-1], ast.Dict) and "model" not in words(use.receiver)
        return None if is_named or is_mapped else MODEL
    selects = (is_creating(called) and len(words(called)) == 1) or _names(called, "provider", "client", "llm")
    is_chosen = selects and use.receiver in ("", "name", "kind")
    is_asked_for = is_chosen or _names(use.receiver, "provider", "vendor", "backend", "llm")
    return PROVIDER if providers.is_provider(text) and is_asked_for else None


def _is_meant_as_model(literal: Literal, use: Use, uses: Uses) -> bool:
    """Cars, devices and ORMs have models too."""
    if providers.is_model(literal.text):
        return True
    callee = uses.callee(use.call, literal.above) if use.call else None
    if isinstance(callee, External):
        return io_kind(callee, ()) == "LLM"
    if literal.text == "default":
        is_record = isinstance(callee, Class) and not has_behaviour(callee)
        is_plain = use.receiver != "model" or (use.call is not None and not is_record)
        return is_plain or providers.speaks_of_llms(uses.module.source)
    if providers.may_be_model(literal.text):
        return providers.speaks_of_llms(uses.module.source)
    path = {last_name(node) for node in walk(use.call.func)} if use.call else set()
    return use.how == PASSED and not path.isdisjoint(("completions", "embeddings"))


def _severity(module: Module, literal: Literal, use: Use, kind: str) -> Severity | None:
    tests = [node.test for node in literal.above if isinstance(node, ast.If | ast.IfExp)]
    patterns = [node.pattern for node in literal.above if isinstance(node, ast.match_case)]
    is_dispatch = any(map(_tests_provider, (*tests, *patterns)))
    if kind != MODEL and (is_dispatch or _is_own(module, literal)):
        return None
    if use.how == RETURNED:
        return None if is_dispatch or kind == PROVIDER else Severity.WARNING
    is_example = module.layer is None and "examples" in module.path.split("/")
    if is_example or any(map(is_main_guard, literal.above)) or _is_excusable(module, literal, use, kind):
        return Severity.WARNING
    is_inner_default = use.how == DEFAULT and kind == MODEL and module.is_inner
    return Severity.ERROR if use.how in (PASSED, ASSIGNED) or is_inner_default else Severity.WARNING


def _is_excusable(module: Module, literal: Literal, use: Use, kind: str) -> bool:
    in_class = any(isinstance(node, ast.ClassDef) for node in literal.above)
    if kind != MODEL and use.how == ASSIGNED and in_class and "default" in words(use.receiver):
        return True
    # A provider named in an exception, or as "OpenAI" in a report, is for people to read.
    is_displayed = isinstance(literal.above[-1], ast.Dict) and not literal.text.islower()
    if kind == PROVIDER and (is_displayed or any(isinstance(node, ast.Raise) for node in literal.above)):
        return True
    # A payment or mail provider's own adapter is often named for its job alone.
    is_other_service = kind == URL and not providers.is_provider(providers.providers_at(literal.text)[0])
    is_gathered = use.how == ASSIGNED and module.name.rpartition(".")[2] in ("const", "consts", "constants", "defaults")
    return not module.is_inner and (is_other_service or is_gathered)


def _tests_provider(test: ast.AST) -> bool:
    texts = [text for node in walk(test) for text in (string_of(node), last_name(node)) if text]
    return any(
        text == "startswith" or providers.is_model(text) or any(map(providers.is_provider, (text, *words(text))))
        for text in texts
    )


def _is_own(module: Module, literal: Literal) -> bool:
    """Whether the code around a provider's name or URL is named for that provider."""
    if module.is_inner:
        return False
    names = [node.name for node in literal.above if isinstance(node, ast.ClassDef | FunctionNode)]
    if not any(isinstance(node, ast.ClassDef) for node in literal.above):
        names += [node.name for node in module.tree.body if isinstance(node, ast.ClassDef)]
    spelt = [words(name) for name in (*names, *module.name.split(".")[-3:])]
    runs = {
        "".join(said[start : start + length]) for said in spelt for start in range(len(said)) for length in (1, 2, 3)
    }
    return not runs.isdisjoint(providers.providers_at(literal.text) or ["".join(words(literal.text))])


def _settings_module(project: Project) -> str:
    named = [module for module in project.modules() if module.stem.endswith(("settings", "config"))]
    paths = [module.path for module in named if module.is_production and not module.is_inner]
    return min(paths, key=lambda path: (path.endswith("__init__.py"), path.count("/")), default="a settings module")


def _violation(uses: Uses, literal: Literal, use: Use, kind: str, severity: Severity) -> Violation:
    module, text = uses.module, literal.text
    around = ".".join(node.name for node in literal.above if isinstance(node, ast.ClassDef | FunctionNode))
    role = "is hard-coded" if use.how in (PASSED, ASSIGNED, RETURNED) else "is the default"
    message = f"the {kind} {text!r} {role}" + (f" for `{use.receiver}`" if use.receiver else "")
    home = module.project.tracker.memoised("@settings module", lambda: _settings_module(module.project))
    steps = [
        f"Add a setting for this {kind} to {home}.",
        f"Have {around or module.name} take it as a parameter, and pass the setting in from the composition root.",
    ]
    # An argument given by position gets its meaning from the callee's signature.
    callee = uses.callee(use.call, literal.above) if use.call and use.call is literal.above[-1] else None
    causes = [callee.module] if isinstance(callee, Defined) else []
    return module.violation(literal.node, f"{around} {text}".strip(), message, steps, severity, causes)


CHECK = ModuleCheck(check_module, Examples(_FAILS, _PASSES), _OPTIONS)
