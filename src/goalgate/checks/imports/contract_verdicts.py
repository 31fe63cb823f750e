"""Asks import-linter's own contract classes about a graph. Importing this is slow, so its answers are cached."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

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


class _Finding(NamedTuple):
    rule: str
    remedy: str
    # The modules, each of which imports the next.
    chain: tuple[str, ...]


def breaches(config: Contracts, edges: Mapping[str, Sequence[str]], left_out: Sequence[str]) -> list[Breach]:
    configuration.configure()
    graph = _graph_of(edges)
    found: set[Breach] = set()
    for options in config.contracts:
        if options["name"] not in left_out and options.get("id") not in left_out:
            # A contract removes its ignored imports from the graph that it is given.
            found.update(_judge(config, options, deepcopy(graph)))
    return sorted(found)


def _graph_of(edges: Mapping[str, Sequence[str]]) -> grimp.ImportGraph:
    graph = grimp.ImportGraph()
    for name in edges:
        graph.add_module(name)
    imported = {target for targets in edges.values() for target in targets}
    for external in sorted(imported - edges.keys()):
        graph.add_module(external, is_squashed=True)
    for name, targets in edges.items():
        for target in targets:
            graph.add_import(importer=name, imported=target)
    return graph


def _contract_class(config: Contracts, name: str, kind: str) -> Any:
    custom_kinds = [entry.partition(":")[0] for entry in as_list(config.session.get("contract_types", ""))]
    if kind in custom_kinds:
        raise CannotJudge(
            f"contract '{name}' has the custom type '{kind}', which cannot be judged without running the project's "
            "code. Run lint-imports for it, and say so in goalgate.yaml: "
            f"`checks: {{import-contracts: {{left_to_lint_imports: [{name!r}]}}}}`",
            config.path,
        )
    if kind not in _CLASSES:
        raise CannotJudge(unknown("contract type", kind, _CLASSES), config.path)
    return _CLASSES[kind]


def _judge(config: Contracts, options: dict[str, Any], graph: grimp.ImportGraph) -> Iterator[Breach]:
    name, kind = options["name"], options["type"]
    contract_class = _contract_class(config, name, kind)
    try:
        contract = contract_class(name, config.session, options)
        stale_ignore_level = contract.unmatched_ignored_imports_alerting
        # As an error, one stale ignore would hide every broken import.
        contract.unmatched_ignored_imports_alerting = AlertLevel.WARN
        check = contract.check(graph, verbose=False)
    except InvalidContractOptions as error:
        problems = " ".join(f"{option}: {problem}" for option, problem in error.errors.items())
        raise CannotJudge(f"contract '{name}': {problems}", config.path) from None
    except ValueError as error:
        # As when it names a module that is gone. The other contracts and checks can still be judged.
        steps = ("Correct the contract, or restore the module that it names. Until then it guards nothing.",)
        yield Breach(name, f"it does not fit the code: {str(error).rstrip('.')}", steps, ())
        return
    except (TypeError, AttributeError, GrimpException) as error:
        raise CannotJudge(f"contract '{name}': {error}", config.path) from None
    yield from _stale_ignores(name, check.warnings, stale_ignore_level)
    findings = [*_forbidden_chains(check.metadata), *_other_findings(kind, check.metadata)]
    if not check.kept and not findings:
        raise CannotJudge(f"contract '{name}' is broken, but import-linter does not say where", config.path)
    guidance = (contract.broken_contract_guidance,) if contract.broken_contract_guidance else ()
    for finding in findings:
        yield Breach(name, finding.rule, (*guidance, finding.remedy), finding.chain)


def _stale_ignores(contract: str, warnings: Sequence[str], level: AlertLevel) -> list[Breach]:
    if level is AlertLevel.NONE:
        return []
    severity = Severity.ERROR if level is AlertLevel.ERROR else Severity.WARNING
    step = "Remove that entry from the contract: the import that it excused is gone."
    return [Breach(contract, warning.rstrip("."), (step,), (), severity) for warning in warnings]


def _forbidden_chains(metadata: Mapping[str, Any]) -> Iterator[_Finding]:
    """From forbidden, independence and layers contracts, which name the same things by different keys."""
    for pair in (*metadata.get("invalid_chains", ()), *metadata.get("invalid_dependencies", ())):
        source = pair.get("downstream_module") or pair["importer"]
        target = pair.get("upstream_module") or pair["imported"]
        step = f"Move what {source} needs out of {target}, to a module that both may import; or have it passed in."
        for route in pair.get("chains") or pair["routes"]:
            for chain in _chains(route):
                yield _Finding(f"{source} may not import {target}", step, chain)


def _other_findings(kind: str, metadata: Mapping[str, Any]) -> Iterator[_Finding]:
    for name in metadata.get("undeclared_modules", ()):
        step = f"Move the code of {name} into one of the layers."
        yield _Finding(f"{name} is in none of its layers", step, (name,))
    for entry in metadata.get("illegal_imports", ()):
        if kind == "protected":
            for link in entry.illegal_links:
                yield _not_public(link["importer"], link["imported"], "protected")
        else:
            yield _not_public(entry["importer"], entry["imported"], "private")
    for package, links in metadata.get("cycle_breakers_by_package", {}).items():
        for importer, imported in links:
            step = f"Move what {importer} needs from {imported} to a module that imports neither."
            rule = f"the children of {package} may not import each other in a cycle"
            yield _Finding(rule, step, (importer, imported))


def _not_public(importer: str, imported: str, access: str) -> _Finding:
    step = f"Use a public module that offers what {importer} needs from {imported}."
    return _Finding(f"{imported} is {access}", step, (importer, imported))


def _chains(route: Any) -> Iterator[tuple[str, ...]]:
    links = route if isinstance(route, list) else route["chain"]
    chain = (links[0]["importer"], *(link["imported"] for link in links))
    yield chain
    if not isinstance(route, list):
        yield from ((link["importer"], *chain[1:]) for link in route["extra_firsts"])
        yield from ((*chain[:-1], link["imported"]) for link in route["extra_lasts"])
