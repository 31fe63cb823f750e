"""Asks import-linter's own contract classes about a graph. Importing this is slow, so its answers are cached."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

import grimp
from grimp.exceptions import GrimpException
from importlinter import configuration
from importlinter.application.contract_utils import AlertLevel
from importlinter.contracts import acyclic_siblings, forbidden, independence, layers, private_modules, protected
from importlinter.domain.contract import InvalidContractOptions

from goalgate.config.contracts import Breach, Contracts
from goalgate.config.tool_settings import as_list
from goalgate.core.errors import CannotJudge, unknown
from goalgate.core.violation import Severity

_CLASSES: dict[str, Any] = {
    "forbidden": forbidden.ForbiddenContract,
    "layers": layers.LayersContract,
    "independence": independence.IndependenceContract,
    "protected": protected.ProtectedContract,
    "private_modules": private_modules.PrivateModulesContract,
    "acyclic_siblings": acyclic_siblings.AcyclicSiblingsContract,
}
# What a chain breaks, the step that fixes it, and its modules.
_Finding = tuple[str, str, tuple[str, ...]]


def breaches(config: Contracts, edges: Mapping[str, Sequence[str]], left_out: Sequence[str]) -> list[Breach]:
    configuration.configure()
    graph = grimp.ImportGraph()
    for name in edges:
        graph.add_module(name)
    for name in sorted({target for targets in edges.values() for target in targets} - edges.keys()):
        graph.add_module(name, is_squashed=True)
    for name, targets in edges.items():
        for target in targets:
            graph.add_import(importer=name, imported=target)
    wanted = [options for options in config.contracts if not {options["name"], options.get("id")} & {*left_out}]
    return sorted({breach for options in wanted for breach in _judge(config, options, deepcopy(graph))})


def _judge(config: Contracts, options: dict[str, Any], graph: grimp.ImportGraph) -> Iterator[Breach]:
    name, kind = options["name"], options["type"]
    if kind in [entry.partition(":")[0] for entry in as_list(config.session.get("contract_types", ""))]:
        raise CannotJudge(
            f"contract '{name}' has the custom type '{kind}', which cannot be judged without running the project's "
            "code. Run lint-imports for it, and say so in goalgate.yaml: "
            f"`checks: {{import-contracts: {{left_to_lint_imports: [{name!r}]}}}}`",
            config.path,
        )
    if kind not in _CLASSES:
        raise CannotJudge(unknown("contract type", kind, _CLASSES), config.path)
    try:
        contract = _CLASSES[kind](name, config.session, options)
        # As an error, one stale ignore would hide every broken import.
        level, contract.unmatched_ignored_imports_alerting = (
            contract.unmatched_ignored_imports_alerting,
            AlertLevel.WARN,
        )
        check = contract.check(graph, verbose=False)
    except InvalidContractOptions as error:
        problems = " ".join(f"{option}: {problem}" for option, problem in error.errors.items())
        raise CannotJudge(f"contract '{name}': {problems}", config.path) from None
    except (ValueError, TypeError, AttributeError, GrimpException) as error:
        raise CannotJudge(f"contract '{name}': {error}", config.path) from None
    for warning in check.warnings if level is not AlertLevel.NONE else ():
        step = "Remove that entry from the contract: the import that it excused is gone."
        yield Breach(
            name, warning.rstrip("."), (step,), (), Severity.ERROR if level is AlertLevel.ERROR else Severity.WARNING
        )
    findings = list(_findings(kind, check.metadata))
    if not check.kept and not findings:
        raise CannotJudge(f"contract '{name}' is broken, but import-linter does not say where", config.path)
    guidance = (contract.broken_contract_guidance,) if contract.broken_contract_guidance else ()
    for rule, step, chain in findings:
        yield Breach(name, rule, (*guidance, step), chain)


def _findings(kind: str, found: Mapping[str, Any]) -> Iterator[_Finding]:
    for pair in (*found.get("invalid_chains", ()), *found.get("invalid_dependencies", ())):
        source = pair.get("downstream_module") or pair["importer"]
        target = pair.get("upstream_module") or pair["imported"]
        step = f"Move what {source} needs out of {target}, to a module that both may import; or have it passed in."
        for route in pair.get("chains") or pair["routes"]:
            yield from ((f"{source} may not import {target}", step, chain) for chain in _chains(route))
    for name in found.get("undeclared_modules", ()):
        yield f"{name} is in none of its layers", f"Move the code of {name} into one of the layers.", (name,)
    for entry in found.get("illegal_imports", ()):
        for link in entry.illegal_links if kind == "protected" else [entry]:
            rule = f"{link['imported']} is {'protected' if kind == 'protected' else 'private'}"
            step = f"Use a public module that offers what {link['importer']} needs from {link['imported']}."
            yield rule, step, (link["importer"], link["imported"])
    for package, links in found.get("cycle_breakers_by_package", {}).items():
        for link in links:
            step = f"Move what {link[0]} needs from {link[1]} to a module that imports neither."
            yield f"the children of {package} may not import each other in a cycle", step, tuple(link)


def _chains(route: Any) -> Iterator[tuple[str, ...]]:
    links = route if isinstance(route, list) else route["chain"]
    chain = (links[0]["importer"], *(link["imported"] for link in links))
    yield chain
    if not isinstance(route, list):
        yield from ((link["importer"], *chain[1:]) for link in route["extra_firsts"])
        yield from ((*chain[:-1], link["imported"]) for link in route["extra_lasts"])
