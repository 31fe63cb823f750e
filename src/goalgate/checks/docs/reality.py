"""What the project really has, for a doc's names and paths to be looked up in."""

import ast
import enum
from collections.abc import Sequence
from functools import cached_property

from goalgate.core.names import singular, words
from goalgate.source.project import folders_of
from goalgate.source.semantics.glossary import Glossary
from goalgate.source.semantics.hierarchy import external_bases, members, methods, parameters
from goalgate.source.semantics.symbols import Class, Function
from goalgate.source.syntax.facts import FunctionFacts
from goalgate.source.syntax.nodes import last_name, string_of

_PRODUCTS = frozenset(
    """PostgreSQL Postgres MySQL MariaDB SQLite MongoDB DynamoDB Redis RabbitMQ Kafka Celery Docker Dockerfile Makefile
    Kubernetes GitHub GitLab OpenAI OpenRouter Anthropic LiteLLM LangChain OpenAPI GraphQL OAuth WebSocket FastAPI
    Starlette Django Flask SQLAlchemy SQLModel Alembic Pydantic PyPI PyYAML NumPy JavaScript TypeScript Python Stripe
    Authorization Bearer Given When Then And But Scenario Feature PascalCase CamelCase CapWords Depends APIRouter Field
    HTTPException Request Response Session AsyncSession AsyncClient TestClient Engine DeclarativeBase Unchanged
    BackgroundTasks JSONResponse QuerySet DeclarativeContainer Singleton Factory Provide""".split()  # noqa: SIM905
)
_ROLES = frozenset(
    """factory service repository gateway port adapter client handler case provider store manager notifier sender
    processor controller validator builder publisher policy strategy bus impl orchestrator calculator""".split()  # noqa: SIM905
)
# Outside bases whose members are known, so that a class that extends one can still be said to lack a member.
_KNOWN_BASES = (
    "Enum",
    "StrEnum",
    "IntEnum",
    "str",
    "BaseModel",
    "BaseSettings",
    "NamedTuple",
    "TypedDict",
    "Exception",
)
_THEIR_MEMBERS = frozenset((*dir(str), *dir(dict), *dir(Exception), *dir(enum.Enum), "name", "value", "json", "dict"))


class Reality:
    def __init__(self, glossary: Glossary, paths: Sequence[str]) -> None:
        self.glossary, self.project = glossary, glossary.project
        self.paths = [*paths, *(f"{folder}/" for folder in folders_of(paths) if folder)]
        self.class_names = set(glossary.class_names)
        self._by_last_part: dict[str, list[str]] = {}
        for path in self.paths:
            self._by_last_part.setdefault(last_part(path), []).append(path)
        self._used: dict[str, bool] = {}
        # A library with no layers documents its users' files and classes as much as its own.
        self.is_application = bool(self.project.layout.layer_paths)

    def paths_ending(self, path: str) -> list[str]:
        """Docs give a path from the root, from a source root, or from a package."""
        wanted = f"/{path}".rstrip("/")
        return [real for real in self._by_last_part.get(last_part(path), ()) if f"/{real}".rstrip("/").endswith(wanted)]

    def holds_python(self, folder: str) -> bool:
        return any(real.rstrip("/") in self.project.folders for real in self.paths_ending(folder))

    def knows(self, name: str) -> bool:
        glossary = self.glossary
        if name in glossary.defined or name in glossary.foreign or name in glossary.members or name in _PRODUCTS:
            return True
        if name not in self._used:
            self._used[name] = name.lower() in self.packages or self._is_used(name)
        return self._used[name]

    @cached_property
    def packages(self) -> set[str]:
        """Other people's packages and products, in lower case."""
        imports = [(module, known) for module in self.project.modules() for known in module.imports if not known.level]
        outside = {
            known.module.partition(".")[0] for module, known in imports
        } - self.project.layout.import_roots.keys()
        return {name.lower() for name in (*outside, *_PRODUCTS)}

    def _is_used(self, name: str) -> bool:
        """As an attribute of something else, or as a whole string. A stale comment or docstring proves nothing."""
        likely = (module for module in self.project.modules() if name.encode() in module.source)
        return any(
            string_of(node) == name or (isinstance(node, ast.Attribute) and last_name(node) == name)
            for module in likely
            for node in module.nodes
        )

    @cached_property
    def _vocabulary(self) -> set[str]:
        return {singular(word) for name in self.class_names for word in words(name)}

    def sounds_like_ours(self, name: str) -> bool:
        spoken = [singular(word) for word in words(name)]
        return len(spoken) > 1 and (names_a_role(name) or not self._vocabulary.isdisjoint(spoken))

    def classes(self, name: str) -> list[Class]:
        return [found for found in self.glossary.classes(name) if not found.module.is_test]

    def functions(self, name: str) -> list[Function]:
        found = [f for f in self.glossary.defined.get(name, ()) if isinstance(f, Function) and not f.module.is_test]
        return found + self._methods.get(name, [])

    @cached_property
    def _methods(self) -> dict[str, list[Function]]:
        index: dict[str, list[Function]] = {}
        for owner in (found for name in self.class_names for found in self.classes(name)):
            for name in owner.facts.methods:
                index.setdefault(name, []).append(methods(owner)[name])
        return index


def names_a_role(name: str) -> bool:
    return len(words(name)) > 1 and singular(words(name)[-1]) in _ROLES


def last_part(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def lacks(owner: Class, name: str) -> bool:
    known = members(owner)
    if name in known or "__getattr__" in known or name.startswith("_"):
        return False
    outside = [base.rpartition(".")[2] for base in external_bases(owner)]
    inherited = name in _THEIR_MEMBERS or name.startswith(("model_", "parse_", "from_orm", "schema"))
    return not outside or (all(base in _KNOWN_BASES for base in outside) and not inherited)


def callables(owners: Sequence[Class], name: str) -> list[Function]:
    """Empty where the signature cannot be known."""
    if name != "__init__":
        return [methods(owner)[name] for owner in owners if name in methods(owner)]
    found = []
    for owner in owners:
        if "__init__" in methods(owner):
            found.append(methods(owner)[name])
        elif owner.facts.decorators and not external_bases(owner):
            fields = tuple(field for field, _ in parameters(owner))
            found.append(Function(owner.module, owner.name, FunctionFacts(fields, False, (), (), False, "code")))
    return found
