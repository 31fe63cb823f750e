"""Reads goalgate.yaml, and gathers the whole Policy."""

import os
import posixpath

from goalgate.config import schemas
from goalgate.config.architecture import read_architecture, require_known_layers
from goalgate.config.baseline import read_baseline
from goalgate.config.gates import BuiltInChecks, read_gates
from goalgate.config.policy import CONFIG_FILE, Options, Policy
from goalgate.config.tool_settings import test_naming
from goalgate.config.yaml_reader import Located, plain, read_yaml
from goalgate.core.errors import CannotJudge, unknown


def read_policy(root: str, config_file: str, built_in: BuiltInChecks) -> Policy:
    if config_file == CONFIG_FILE and os.path.lexists(os.path.join(root, "goalgate.yml")):
        raise CannotJudge(f"rename this file to {CONFIG_FILE}", "goalgate.yml")
    gates, rules = read_gates(root, built_in)
    config = _read_config(root, config_file, [*built_in.ids, *rules], built_in)
    _validate_lists(config)
    roots = [posixpath.normpath(folder.replace("\\", "/")) for folder in config.get("source_roots", ())]
    architecture = read_architecture(config)
    require_known_layers(rules, architecture.stack)
    checks: dict[str, Options] = plain(config.get("checks", {}))
    return Policy(
        config_file=config_file,
        source_roots=tuple(roots) or None,
        layers=architecture.patterns,
        stack=architecture.stack,
        modules=architecture.modules,
        require_layer=config.get("require_layer", False),
        detect_layers=config.get("detect_layers", False),
        exclude=tuple(config.get("exclude", ())),
        io_packages=tuple(config.get("io_packages", ())),
        docs=tuple(config["docs"]) if "docs" in config else None,
        workflow=config.get("workflow", "sdlc"),
        python=config.get("python"),
        timeout=config.get("timeout", 1800),
        pytest_args=tuple(config.get("pytest_args", ())),
        checks=checks,
        gates=gates,
        rules=plain(rules),
        baseline=read_baseline(root),
        test_naming=test_naming(root),
        lines=architecture.lines | _line_numbers(config, roots),
    )


def _validate_lists(config: Located) -> None:
    """Refuse the lists that fit the schema, but would not do what their author meant."""
    config.require_patterns("exclude")
    config.require_patterns("docs")
    config.refuse_comma_list("io_packages")
    config.refuse_exceptions("io_packages")
    config.refuse_exceptions("source_roots")
    for table in config.get("checks", {}).values():
        for key, value in table.items():
            if isinstance(value, list):
                table.refuse_exceptions(key)


def _line_numbers(config: Located, roots: list[str]) -> dict[str, int]:
    """The line of each source root, and of the `workflow` key (0 if there is none)."""
    lines = {}
    for root in roots:
        lines[root] = config.line_of("source_roots")
    lines["workflow"] = config.line_of("workflow") if "workflow" in config else 0
    return lines


def _read_config(root: str, path: str, check_ids: list[str], built_in: BuiltInChecks) -> Located:
    # A first, loose reading shows which checks are named, so that only those are imported for their options.
    loose = read_yaml(root, path, schemas.config(schemas.table("", schemas.ANYTHING)))
    if loose is None:
        if path != CONFIG_FILE or os.path.lexists(os.path.join(root, path)):
            raise CannotJudge("no such config file", path)
        return Located(path)
    named = loose.get("checks", Located())
    for check in named:
        if check not in check_ids:
            raise named.error(check, unknown("check", check, check_ids))
        if isinstance(named[check], str):
            raise named.error(check, f"write the options as a mapping: `{check}: {{severity: {named[check]}}}`")
    if not named:
        return loose
    strict = schemas.record(**{check: schemas.check_options(built_in.options_of(check)) for check in named})
    return read_yaml(root, path, schemas.config(strict)) or loose
