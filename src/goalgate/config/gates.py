"""Reads the shipped gates and the project's own, with its rules."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from goalgate.config import schemas
from goalgate.config.policy import DEFAULT_GATE, Gate, Options, shipped, yaml_files
from goalgate.config.rules import parts_of, validate_rule
from goalgate.config.yaml_reader import MAX_BYTES, Located, parse_yaml, plain
from goalgate.core.errors import unknown
from goalgate.core.files import read_bytes, read_text

MAX_PARTS = 100


class BuiltInChecks(NamedTuple):
    """What reading a policy must know of goalgate's own checks. Asking about one imports it."""

    ids: list[str]
    is_static: Callable[[str], bool]
    options_of: Callable[[str], Mapping[str, schemas.Schema]]


def read_gates(root: str, built_in: BuiltInChecks) -> tuple[dict[str, Gate], dict[str, Options]]:
    definitions: list[tuple[str, Located]] = []
    rules = Located()
    for file in (*_gate_files(shipped("")), *_gate_files(root)):
        definitions += file.get("gates", {}).items()
        for name, rule in file.get("rules", {}).items():
            if name in built_in.ids or name in rules:
                raise file["rules"].error(name, f"there is already a check named '{name}'")
            validate_rule(name, rule)
        rules.merge(file.get("rules", Located()))

    check_ids, gate_ids = [*built_in.ids, *rules], [name for name, _ in definitions]
    gates: dict[str, Gate] = {}
    for name, definition in definitions:
        _require_known(definition, "checks", "check", definition.get("checks", ()), check_ids)
        _require_known(definition, "gates", "gate", definition.get("gates", ()), gate_ids)
        known = gates.get(name, Gate(definition.get("title", ""), (), ()))
        gates[name] = known._replace(
            checks=tuple(dict.fromkeys((*known.checks, *definition.get("checks", ())))),
            gates=tuple(dict.fromkeys((*known.gates, *definition.get("gates", ())))),
        )
        if not gates[name].checks + gates[name].gates:
            raise definition.error("checks", f"gate '{name}' has no checks, so it would pass everything")
    for rule in rules.values():
        _require_known(rule, "", "check", parts_of(rule), check_ids)
    _refuse_cycles("gate", {name: gate.gates for name, gate in gates.items()}, dict(definitions))
    _refuse_cycles("rule", {name: parts_of(rule) for name, rule in rules.items()}, rules)

    parts = {part for rule in rules.values() for part in parts_of(rule)}
    is_static = _static_checks(built_in, rules)
    for name in rules:
        if not (is_static[name] or name in parts or any(name in gate.checks for gate in gates.values())):
            hint = f"add it to one, as in `gates: {{9: {{checks: [{name}]}}}}`"
            raise rules.error(name, f"rule '{name}' is in no gate, so it would never run; {hint}")
    everyday = tuple(name for name in rules if name not in parts and is_static[name])
    default = gates[DEFAULT_GATE]
    gates[DEFAULT_GATE] = default._replace(checks=tuple(dict.fromkeys(default.checks + everyday)))
    return gates, plain(rules)


def _static_checks(built_in: BuiltInChecks, rules: Located) -> dict[str, bool]:
    """Whether each rule, and each check that is part of one, is static."""
    is_static: dict[str, bool] = {}
    sizes: dict[str, int] = {}
    for name in TopologicalSorter({name: parts_of(rule) for name, rule in rules.items()}).static_order():
        if name not in rules:
            is_static[name], sizes[name] = built_in.is_static(name), 1
        else:
            is_static[name] = "run" not in rules[name] and all(is_static[part] for part in parts_of(rules[name]))
            sizes[name] = 1 + sum(sizes[part] for part in parts_of(rules[name]))
            if sizes[name] > MAX_PARTS:
                raise rules.error(name, f"rule '{name}' combines more checks than the limit of {MAX_PARTS}")
    return is_static


def _gate_files(root: str) -> Iterator[Located]:
    for path in yaml_files(root, "gates"):
        if _is_ours(read_bytes(f"{root}/{path}", MAX_BYTES) or b""):
            yield parse_yaml(read_text(root, path, MAX_BYTES) or "", path, schemas.GATES)


def _is_ours(content: bytes) -> bool:
    """Other tools keep files in folders named gates too; ours say `goalgate: 1`, or hold only our keys."""
    text = content.replace(b"\0", b"").decode("ascii", errors="ignore").replace("\r", "\n")
    keys = re.findall(r"""^( *)(?:\{\s*)?["']?([\w-]+)["']? *:""", text, re.MULTILINE)
    top = {key.lower() for indent, key in keys if indent == keys[0][0]}
    return "goalgate" in top or set() < top - {"version"} <= {"gates", "gate", "rules", "rule"}


def _require_known(owner: Located, key: str, kind: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise owner.error(key, unknown(kind, name, known))


def _refuse_cycles(kind: str, graph: Mapping[str, Collection[str]], written: Mapping[str, Located]) -> None:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise written[cycle[0]].error("", f"{kind} '{cycle[0]}' contains itself: {' -> '.join(cycle)}") from None
