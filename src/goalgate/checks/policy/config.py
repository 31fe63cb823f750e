"""goalgate.yaml and the baseline."""

import shlex
from collections import Counter
from collections.abc import Iterator

from goalgate.checks.docs.selection import selected
from goalgate.checks.policy.options import looser_options
from goalgate.checks.policy.sides import Sides
from goalgate.config.layers import is_own_stack
from goalgate.config.policy import BASELINE_FILE, Options, Policy
from goalgate.core.names import counted
from goalgate.core.violation import Violation


def loosened_config(sides: Sides) -> Iterator[Violation]:
    old, new = sides.old.policy, sides.new.policy
    path = new.config_file
    for pattern in _wider_exclusions(sides):
        yield sides.violation(path, f"exclude.{pattern}", f"`exclude` hides more: {pattern}", ("exclude", pattern))
    for package in sorted(set(old.io_packages) - set(new.io_packages)):
        yield sides.violation(path, f"io_packages.{package}", f"{package} is gone from `io_packages`", ("io_packages",))
    if new.python != old.python:
        message = f"`python` now names another interpreter for the tools: {new.python or 'the default'}"
        yield sides.violation(path, "python", message, ("python",))
    if new.layers == {} and old.layers != {} and sides.old.project and sides.old.project.layout.layer_paths:
        yield sides.violation(path, "layers", "`layers: {}` turns off every check that needs layers", ("layers",))
    # A stack of the project's own cannot be detected, and is compared with the old layers file by file.
    if old.detect_layers and not new.detect_layers and new.layers is not None and not is_own_stack(new.stack):
        message = "without `detect_layers`, a package that no pattern covers is in no layer"
        yield sides.violation(path, "detect_layers", message, ("detect_layers",))
    yield from loosened_checks(sides)
    yield from _dropped_docs(sides)


def _wider_exclusions(sides: Sides) -> Iterator[str]:
    """The patterns that `exclude` gains, and the exceptions, written with `!`, that it loses."""
    old, new = sides.old.policy.exclude, sides.new.policy.exclude
    for pattern in new:
        if pattern not in old and not pattern.startswith("!") and not sides.follows_a_move(old, pattern):
            yield pattern
    for pattern in old:
        if pattern.startswith("!") and pattern not in new:
            yield pattern


def _dropped_docs(sides: Sides) -> Iterator[Violation]:
    old, new = sides.old.policy, sides.new.policy
    if old.docs == new.docs:
        return
    has_layers = sides.change.project.layout.has_roles
    still_selected = selected(sides.new.paths, new, has_layers)
    for old_path in selected(sides.old.paths, old, has_layers):
        path = sides.moves.now_at(old_path)
        if path and path not in still_selected:
            yield sides.violation(new.config_file, "docs", f"`docs` no longer selects {path}", ("docs",))
            return


def loosened_checks(sides: Sides) -> Iterator[Violation]:
    old, new = sides.old.policy, sides.new.policy
    for check in sorted({*old.checks, *new.checks}):
        is_new_rule = check in new.rules and check not in old.rules
        if is_new_rule:
            continue
        for option, how in looser_options(check, _configured(old, check), _configured(new, check)):
            message = f"{check} is loosened: {how}"
            yield sides.violation(new.config_file, f"checks.{check}.{option}", message, (check, option))


def _configured(policy: Policy, check: str) -> Options:
    """A check's options in the config. A rule may also set its severity where it is defined."""
    options = dict(policy.checks.get(check, {}))
    rule = policy.rules.get(check, {})
    if "severity" in rule:
        options.setdefault("severity", rule["severity"])
    return options


def grown_baseline(sides: Sides) -> Iterator[Violation]:
    baseline = sides.new.policy.baseline
    allowed = sides.moves.follow_entries(sides.old.policy.baseline, baseline)
    for (check, path, symbol), count in (Counter(baseline) - allowed).items():
        message = f"the baseline grows by {counted(count, 'violation')} of {check} in {path}: {symbol}"
        command = shlex.join(["goalgate", "check", path])
        step = f"Take the entry out of {BASELINE_FILE}, and fix the violation; `{command}` then shows it."
        yield sides.violation(BASELINE_FILE, f"{check} {path} {symbol}", message, (path, check, symbol), step)
