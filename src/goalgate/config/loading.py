"""Reads goalgate.yaml, and gathers the whole Policy."""

import os
import posixpath

from goalgate.config import schemas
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
    layers = config.get("layers", Located())
    lines = {pattern: layers.places[layer][1] for layer in layers for pattern in layers[layer]}
    roots = [posixpath.normpath(folder.replace("\\", "/")) for folder in config.get("source_roots", ())]
    lines.update(dict.fromkeys(roots, config.places.get("source_roots", config.place)[1]))
    lines["workflow"] = config.places.get("workflow", ("", 0))[1]
    config.require_patterns("exclude")
    config.require_patterns("docs")
    config.refuse_comma_list("io_packages")
    for key in ("io_packages", "source_roots"):
        config.refuse_exceptions(key)
    for table in (layers, *config.get("checks", {}).values()):
        for key in table:
            if isinstance(table[key], list):
                table.refuse_exceptions(key)
    checks: dict[str, Options] = plain(config.get("checks", {}))
    return Policy(
        config_file=config_file,
        source_roots=tuple(roots) or None,
        layers=None if "layers" not in config else {layer: tuple(patterns) for layer, patterns in layers.items()},
        detect_layers=config.get("detect_layers", False),
        exclude=tuple(config.get("exclude", ())),
        io_packages=tuple(config.get("io_packages", ())),
        docs=tuple(config["docs"]) if "docs" in config else None,
        workflow=config.get("workflow", "sdlc"),
        python=config.get("python"),
        timeout=config.get("timeout", 1800),
        checks=checks,
        gates=gates,
        rules=rules,
        baseline=read_baseline(root),
        test_naming=test_naming(root),
        lines=lines,
    )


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
    strict = schemas.record(**{check: schemas.check_options(built_in.options_of(check)) for check in named})
    return (read_yaml(root, path, schemas.config(strict)) if named else None) or loose
