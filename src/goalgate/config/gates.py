"""Reads the shipped gates and the project's own, with its rules."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from goalgate.config import schemas
from goalgate.config.policy import DEFAULT_GATE, Gate, shipped, yaml_files
from goalgate.config.rules import parts_of, validate_rule
from goalgate.config.yaml_reader import MAX_BYTES, Located, parse_yaml
from goalgate.core.errors import unknown
from goalgate.core.files import read_bytes, read_text

MAX_PARTS = 100


class BuiltInChecks(NamedTuple):
    """What reading a policy must know of goalgate's own checks. Asking about one imports it."""

    ids: list[str]
    is_static: Callable[[str], bool]
    options_of: Callable[[str], Mapping[str, schemas.Schema]]


def read_gates(root: str, built_in: BuiltInChecks) -> tuple[dict[str, Gate], Located]:
    """The gates, and the project's rules, each by its id."""
    definitions, rules = _read_definitions(root, built_in.ids)
    check_ids = [*built_in.ids, *rules]
    gates = _merge_gates(definitions, check_ids)
    for rule in rules.values():
        _require_known(rule, "", "check", parts_of(rule), check_ids)
    _refuse_cycles("gate", {name: gate.gates for name, gate in gates.items()}, dict(definitions))
    _refuse_cycles("rule", {name: parts_of(rule) for name, rule in rules.items()}, rules)
    gates[DEFAULT_GATE] = _extended(gates[DEFAULT_GATE], checks=_rules_for_default_gate(rules, gates, built_in))
    return gates, rules


def _read_definitions(root: str, built_in_ids: list[str]) -> tuple[list[tuple[str, Located]], Located]:
    """Every definition of a gate, the shipped ones first, and the rules."""
    definitions: list[tuple[str, Located]] = []
    rules = Located()
    for file in (*_gate_files(shipped("")), *_gate_files(root)):
        definitions += file.get("gates", {}).items()
        new_rules = file.get("rules", Located())
        for name, rule in new_rules.items():
            if name in built_in_ids or name in rules:
                raise new_rules.error(name, f"there is already a check named '{name}'")
            validate_rule(name, rule)
        rules.merge(new_rules)
    return definitions, rules


def _merge_gates(definitions: list[tuple[str, Located]], check_ids: list[str]) -> dict[str, Gate]:
    """A later definition of a gate adds to the earlier ones."""
    gate_ids = [name for name, _ in definitions]
    gates: dict[str, Gate] = {}
    for name, definition in definitions:
        checks, inner_gates = definition.get("checks", ()), definition.get("gates", ())
        _require_known(definition, "checks", "check", checks, check_ids)
        _require_known(definition, "gates", "gate", inner_gates, gate_ids)
        earlier = gates.get(name, Gate(definition.get("title", ""), checks=(), gates=()))
        gate = _extended(earlier, checks, inner_gates)
        if not gate.checks and not gate.gates:
            raise definition.error("checks", f"gate '{name}' has no checks, so it would pass everything")
        gates[name] = gate
    return gates


def _extended(gate: Gate, checks: Collection[str], gates: Collection[str] = ()) -> Gate:
    return gate._replace(
        checks=tuple(dict.fromkeys((*gate.checks, *checks))),
        gates=tuple(dict.fromkeys((*gate.gates, *gates))),
    )


def _rules_for_default_gate(rules: Located, gates: Mapping[str, Gate], built_in: BuiltInChecks) -> list[str]:
    """The static rules that are no part of another rule. A rule that is not static must be in some gate."""
    is_static = _static_checks(built_in, rules)
    parts: set[str] = set()
    for rule in rules.values():
        parts.update(parts_of(rule))
    found = []
    for name in rules:
        if name in parts:
            continue
        if is_static[name]:
            found.append(name)
        elif not any(name in gate.checks for gate in gates.values()):
            hint = f"add it to one, as in `gates: {{9: {{checks: [{name}]}}}}`"
            raise rules.error(name, f"rule '{name}' is in no gate, so it would never run; {hint}")
    return found


def _static_checks(built_in: BuiltInChecks, rules: Located) -> dict[str, bool]:
    """Whether each rule, and each check that is part of one, is static."""
    is_static: dict[str, bool] = {}
    sizes: dict[str, int] = {}
    parts = {name: parts_of(rule) for name, rule in rules.items()}
    for name in TopologicalSorter(parts).static_order():
        if name not in rules:
            is_static[name] = built_in.is_static(name)
            sizes[name] = 1
            continue
        is_static[name] = "run" not in rules[name] and all(is_static[part] for part in parts[name])
        sizes[name] = 1 + sum(sizes[part] for part in parts[name])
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
    if not keys:
        return False
    top_indent, _ = keys[0]
    top_keys = {key.lower() for indent, key in keys if indent == top_indent} - {"version"}
    if "goalgate" in top_keys:
        return True
    # The singulars are let in so that the schema can report them as misspelt.
    return bool(top_keys) and top_keys <= {"gates", "gate", "rules", "rule"}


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
