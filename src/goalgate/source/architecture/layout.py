"""Where a project's packages, layers and tests are. It is worked out from paths alone."""

from collections.abc import Container, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from goalgate.config.layers import STANDARD_LAYERS, Boundary, Layer, Role, is_own_stack

_KINDS_OF_TESTS = ("unit", "integration", "e2e", "functional", "acceptance", "smoke", "system", "regression", "ui")
TEST_FOLDERS = frozenset(
    (
        *("tests", "test", "testing", "__tests__", "e2e", "unittests", "testsuite", "test_suite"),
        *(name for kind in _KINDS_OF_TESTS for name in (f"{kind}_tests", f"tests_{kind}", f"{kind}-tests")),
    )
)
WIRING_NAMES = ("bootstrap", "container", "containers", "composition", "composition_root", "di", "ioc", "wiring")
FRONT_ENDS = ("api", "cli", "web", "webapp", "web_app", "ui", "rest", "controllers", "routers", "routes")
WEB_HANDLERS = ("controllers", "routers", "router", "routes", "views", "urls")
USER_INTERFACES = (*FRONT_ENDS, *WEB_HANDLERS, "http")
_AUXILIARY_FOLDERS = frozenset(
    (
        *(
            "docs",
            "doc",
            "examples",
            "example",
            "samples",
            "scripts",
            "benchmarks",
            "notebooks",
            "migrations",
            "alembic",
        ),
        # Tests that only a type checker reads.
        *("typing_tests", "typing-tests", "type_tests", "typetests", "typing_examples", "typesafety", "test_typing"),
    )
)
# A package may have one of these names, but would then be under src/.
_AUXILIARY_BESIDE_SRC = ("performance", "perf", "bench", "benchmark", "profiling", "fuzz", "fuzzer", "tools", "ci")
_AUXILIARY_FILES = ("setup.py", "noxfile.py", "tasks.py", "fabfile.py")
_DEMO_PREFIXES = ("demo_", "demo.", "example_", "example.")


class Layout(NamedTuple):
    # Each is empty, for the project root, or ends in a slash; the deepest come first.
    source_roots: tuple[str, ...]
    # The layer of each package or module, by its path without `.py`.
    layer_paths: Mapping[str, str]
    # The folders in which each top-level name can be imported.
    import_roots: Mapping[str, tuple[str, ...]]
    test_files: tuple[str, ...]
    layers: tuple[Layer, ...] = STANDARD_LAYERS
    # The rules of each module that the config declares, by its path without `.py`.
    boundaries: Mapping[str, Boundary] = {}
    # The places whose layer was only guessed from their names.
    guessed: tuple[str, ...] = ()

    @property
    def is_own_stack(self) -> bool:
        return is_own_stack(self.layers)

    @property
    def has_roles(self) -> bool:
        return bool(self.places_of(*Role))

    def name_of(self, path: str) -> str:
        root = next((root for root in self.source_roots if path.startswith(root)), "")
        return stem_of(path[len(root) :]).replace("/", ".")

    def layer_of(self, path: str) -> str | None:
        place = self._nearest_of(self.layer_paths, path)
        return self.layer_paths[place] if place else None

    def declared_module_of(self, path: str) -> str | None:
        """Its path without `.py`."""
        return self._nearest_of(self.boundaries, path) or None

    def is_guessed(self, path: str) -> bool:
        return self._nearest_of(self.layer_paths, path) in self.guessed

    def _nearest_of(self, places: Container[str], path: str) -> str:
        """Empty if none holds the path, and for test code."""
        place = stem_of(path)
        while place and place not in places:
            place = place.rpartition("/")[0]
        return place if place and not self.is_test(path) else ""

    def layer_named(self, name: str | None) -> Layer | None:
        return next((layer for layer in self.layers if layer.name == name), None)

    def role_of(self, path: str) -> Role | None:
        layer = self.layer_named(self.layer_of(path))
        return layer.role if layer else None

    def places_of(self, *roles: Role) -> list[str]:
        """The packages and modules of the layers with these roles, as paths without `.py`."""
        names = [layer.name for layer in self.layers if layer.role in roles]
        return [place for place, name in self.layer_paths.items() if name in names]

    def forbidden_to(self, name: str | None) -> tuple[str, ...]:
        """The names of the layers that a layer may not import."""
        layer = self.layer_named(name)
        if layer is None or layer.may_import is None:
            return ()
        return tuple(other.name for other in self.layers if other.name not in (layer.name, *layer.may_import))

    def nearest(self, places: Iterable[str], stem: str) -> str:
        """The name of the place that shares most of its path with a module; the domain wins a tie."""

        def distance(place: str) -> tuple[int, bool, str]:
            folders = place.split("/")[:-1]
            shared = sum(ours == theirs for ours, theirs in zip(folders, stem.split("/"), strict=False))
            return -shared, place not in self.places_of(Role.DOMAIN), place

        return self.name_of(min(places, key=distance, default=""))

    def is_test(self, path: str) -> bool:
        """Tests and what supports them."""
        *folders, name = path.split("/")
        is_behave = "features" in folders and (folders[-1] == "steps" or name == "environment.py")
        return not TEST_FOLDERS.isdisjoint(folders) or is_behave or name == "conftest.py" or self.holds_tests(path)

    def holds_tests(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return name == "tests.py" or any(
            fnmatchcase(f"/{path}", f"*/{pattern}") if "/" in pattern else fnmatchcase(name, pattern)
            for pattern in self.test_files
        )

    def is_production(self, path: str) -> bool:
        """Python that ships: not tests, and not the scripts and examples beside the packages."""
        if not path.endswith(".py") or self.is_test(path):
            return False
        return not self._is_auxiliary(path) or self.layer_of(path) is not None

    def _is_auxiliary(self, path: str) -> bool:
        if path in _AUXILIARY_FILES or ("/" not in path and path.startswith(_DEMO_PREFIXES)):
            return True
        top_folder = path.partition("/")[0]
        top_package = self.name_of(path).partition(".")[0]
        if top_folder in _AUXILIARY_BESIDE_SRC and "src/" in self.source_roots:
            return True
        return top_folder in _AUXILIARY_FOLDERS or top_package in _AUXILIARY_FOLDERS


def stem_of(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")
