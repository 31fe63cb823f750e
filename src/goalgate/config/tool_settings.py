"""The project's settings for pytest, mypy, ruff, black and import-linter, from the files that each tool reads."""

import posixpath
from typing import Any

from goalgate.config.policy import IMPORT_LINTER_FILES, PYTEST_FILES, folders_above
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_text

# In each tool's own order of preference.
FILES = {
    "pytest": PYTEST_FILES,
    "mypy": ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"),
    "ruff": (".ruff.toml", "ruff.toml", "pyproject.toml"),
    "black": ("pyproject.toml",),
    "importlinter": IMPORT_LINTER_FILES,
    "coverage": (".coveragerc", ".coveragerc.toml", "setup.cfg", "tox.ini", "pyproject.toml"),
    "tach": ("tach.toml", "pyproject.toml"),
}
SETTINGS_FILES = frozenset[str]().union(*FILES.values())
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini")
DEFAULT_NAMING = {
    "python_files": ("test_*.py", "*_test.py"),
    "python_classes": ("Test",),
    "python_functions": ("test",),
}

Settings = dict[str, Any]


def tool_settings(root: str, tool: str, folder: str = "") -> tuple[str, Settings] | None:
    """The file that configures a tool in a folder, and what it says."""
    for name in FILES[tool]:
        path = posixpath.join(folder, name)
        content = read_text(root, path)
        if content is None:
            continue
        settings = _settings_in(content, path, tool)
        if settings is not None:
            return path, settings
    return None


def _settings_in(content: str, path: str, tool: str) -> Settings | None:
    is_shared = posixpath.basename(path) in _SHARED_FILES
    if is_shared and tool not in content:
        return None
    settings = _from_toml(content, path, tool) if path.endswith(".toml") else _from_ini(content, path, tool)
    if settings is None and not is_shared:
        # A file that is the tool's own configures it even when it is empty.
        return {}
    return settings


def leaves_tools_alone(path: str, old: str, new: str) -> bool:
    """Whether an edit to a file such as pyproject.toml is only to what no checker reads, such as the dependencies."""
    if posixpath.basename(path) not in ("pyproject.toml", "setup.cfg"):
        return False
    try:
        return all(_settings_in(old, path, tool) == _settings_in(new, path, tool) for tool in FILES)
    except CannotJudge:
        return False


def settings_in_force(root: str, tool: str) -> tuple[str, Settings] | None:
    """The nearest settings, in the project's folder or in one above it in the repository."""
    for folder in ("", *folders_above(root)):
        if found := tool_settings(root, tool, folder):
            return found
    return None


def as_list(value: Any) -> list[str]:
    """INI files give as one string what TOML gives as a list."""
    if isinstance(value, list):
        return [str(item) for item in value]
    return str(value).replace(",", " ").split()


def test_naming(root: str) -> dict[str, tuple[str, ...]]:
    _, settings = settings_in_force(root, "pytest") or ("", {})
    configured = {key: tuple(as_list(settings[key])) for key in DEFAULT_NAMING if key in settings}
    return {**DEFAULT_NAMING, **configured}


def _from_toml(content: str, path: str, tool: str) -> Settings | None:
    import tomllib

    try:
        data = tomllib.loads(content)
    except tomllib.TOMLDecodeError as error:
        raise CannotJudge(f"not valid TOML: {error}", path) from None
    tools = data.get("tool", {})
    settings = tools.get(tool) if isinstance(tools, dict) else None
    if settings is None and not path.endswith("pyproject.toml"):
        settings = data.get(tool, data)
    return settings.get("ini_options", settings) if isinstance(settings, dict) else None


def _from_ini(content: str, path: str, tool: str) -> Settings | None:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(content, path)
    except configparser.Error as error:
        raise CannotJudge(f"not a valid INI file: {error.message}", path) from None
    main = next((name for name in (tool, f"tool:{tool}") if name in parser), None)
    # The sections of a .coveragerc have no prefix.
    prefixes = ("",) if path.endswith(".coveragerc") else (f"{tool}-", f"{tool}:")
    extra = {name: dict(parser[name]) for name in parser.sections() if name.startswith(prefixes)}
    if main is None:
        return extra or None
    return {**parser[main], **extra}
