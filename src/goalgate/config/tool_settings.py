"""The project's settings for pytest, mypy, ruff, black and import-linter, from the files that each tool reads."""

import posixpath
from typing import Any

from goalgate.config.policy import IMPORT_LINTER_FILES, PYTEST_FILES
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_text

# In each tool's own order of preference.
FILES = {
    "pytest": PYTEST_FILES,
    "mypy": ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"),
    "ruff": (".ruff.toml", "ruff.toml", "pyproject.toml"),
    "black": ("pyproject.toml",),
    "importlinter": IMPORT_LINTER_FILES,
}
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
        if content is not None and (tool in content or name not in _SHARED_FILES):
            settings = _from_toml(content, path, tool) if name.endswith(".toml") else _from_ini(content, path, tool)
            if settings is not None or name not in _SHARED_FILES:
                return path, settings or {}
    return None


def extended_settings(root: str, path: str, settings: Settings) -> list[Settings]:
    """ruff's settings after those of the project's files that they `extend`, the furthest first."""
    chain = {path: settings}
    while isinstance(extended := settings.get("extend"), str):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), extended))
        if path in chain or path.startswith(("/", "..")):
            break
        chain[path] = settings = _from_toml(read_text(root, path) or "", path, "ruff") or {}
    return list(chain.values())[::-1]


def as_list(value: Any) -> list[str]:
    """INI files give as one string what TOML gives as a list."""
    return [str(item) for item in value] if isinstance(value, list) else str(value).replace(",", " ").split()


def test_naming(root: str) -> dict[str, tuple[str, ...]]:
    _, settings = tool_settings(root, "pytest") or ("", {})
    return {key: tuple(as_list(settings[key])) if key in settings else usual for key, usual in DEFAULT_NAMING.items()}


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
    extra = {name: dict(parser[name]) for name in parser if name.startswith((f"{tool}-", f"{tool}:"))}
    return {**(parser[main] if main else {}), **extra} if main or extra else None
