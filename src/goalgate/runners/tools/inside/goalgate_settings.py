"""Has mypy or pytest work out its settings, and writes them as JSON: `goalgate_settings TOOL REQUEST ANSWER`.

None of the project's code is imported.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Generator
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

NOT_INSTALLED = 97


def _plain(value: Any) -> Any:
    """None for what is no setting."""
    if isinstance(value, (set, frozenset)):
        return sorted(str(getattr(item, "code", item)) for item in value)
    if isinstance(value, (list, tuple)):
        return [str(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.path.relpath(value)
    return value if isinstance(value, (bool, int, float, str)) else None


def _table(values: dict[str, Any]) -> dict[str, Any]:
    return {name: _plain(value) for name, value in values.items()}


def _of_mypy(request: dict[str, Any], answer: Path) -> None:
    # With a module to check, mypy does not go looking for the files that its settings name.
    arguments = [*request["arguments"], "--module", "builtins"]
    _, options = import_module("mypy.main").process_options(arguments)
    if hasattr(options, "process_error_codes"):
        # An unknown code may be a plugin's.
        options.process_error_codes(error_callback=lambda _: None)
    everywhere = _table(options.snapshot())
    modules = {}
    for name in request["modules"]:
        own = _table(options.clone_for_module(name).snapshot())
        modules[name] = {key: value for key, value in own.items() if value != everywhere.get(key)}
    answer.write_text(json.dumps({"everywhere": everywhere, "modules": modules}), encoding="utf-8")


def _of_pytest(request: dict[str, Any], answer: Path) -> None:
    import pytest

    class Reporter:
        @pytest.hookimpl(hookwrapper=True, tryfirst=True)
        def pytest_load_initial_conftests(self, early_config: Any, parser: Any, args: list[str]) -> Generator[None]:
            options, unknown = parser.parse_known_and_unknown_args(args)
            ini = {}
            for name in parser._inidict:
                with suppress(ValueError, TypeError):
                    ini[name] = early_config.getini(name)
            file = _plain(early_config.inipath)
            found = {"file": file, "ini": _table(ini), "options": _table(vars(options)), "unknown": unknown}
            found["arguments"] = request["arguments"]
            answer.write_text(json.dumps(found), encoding="utf-8")
            os._exit(0)
            yield

    # `-p` may name a module of the project.
    setattr(pytest.PytestPluginManager, "consider_pluginarg", lambda *_: None)  # noqa: B010
    sys.exit(pytest.main(request["arguments"], plugins=[Reporter()]))


def main() -> None:
    tool, request, answer = sys.argv[1], json.loads(Path(sys.argv[2]).read_bytes()), Path(sys.argv[3])
    if not find_spec(tool):
        sys.exit(NOT_INSTALLED)
    if tool == "mypy":
        _of_mypy(request, answer)
    else:
        _of_pytest(request, answer)


if __name__ == "__main__":
    main()
