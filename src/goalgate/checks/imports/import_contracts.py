"""The project's own import-linter contracts, and its tach.toml, hold.

If setup.cfg, .importlinter, pyproject.toml or importlinter.toml has contracts, import-linter's own contract classes
judge them, with nothing of the project installed or run. Each broken import is reported at its line, with its chain.
A module or an ignored import that no longer exists is reported too. A custom contract type is project code, so it
cannot be judged: that is exit 2 until the contract is listed under `left_to_lint_imports`. Files that .gitignore or
`exclude` leave out are not in the graph.

A tach.toml, or `[tool.tach]` in pyproject.toml, is judged by tach's own engine, as `tach check` would judge it.
Where one of its source roots holds another, a file belongs to the inner one.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from goalgate.checks.check import Examples, Input, ProjectCheck
from goalgate.checks.imports import tach_rules
from goalgate.config import schemas
from goalgate.config.policy import IMPORT_LINTER_FILES, Options
from goalgate.core.digests import digest
from goalgate.core.errors import CannotJudge
from goalgate.core.files import read_bytes, read_text
from goalgate.core.violation import Violation
from goalgate.source.project import Project

if TYPE_CHECKING:
    from goalgate.config.contracts import Breach, Contracts
    from goalgate.source.architecture.import_graph import ImportGraph

_OPTIONS = {"left_to_lint_imports": schemas.texts("Contracts, by name or id, that only lint-imports judges.")}
_FAILS = """
# pyproject.toml
[tool.importlinter]
root_package = "shop"
contracts = [{name = "Pure", type = "layers", layers = ["shop.infrastructure", "shop.domain"]}]
# shop/infrastructure/db.py
def connect(): ...
# shop/domain/order.py
from shop.infrastructure import db
"""
_PASSES = """
# pyproject.toml
[tool.importlinter]
root_package = "shop"
contracts = [{name = "Pure", type = "layers", layers = ["shop.infrastructure", "shop.domain"]}]
# shop/infrastructure/db.py
from shop.domain import order
# shop/domain/order.py
class Order: ...
"""


def check_project(project: Project, options: Options) -> Iterator[Violation]:
    yield from _by_import_linter(project, options)
    if tach_file := tach_rules.config_file_of(project):
        yield from tach_rules.broken_rules(project, tach_file)


def _by_import_linter(project: Project, options: Options) -> Iterator[Violation]:
    files = {name: read_bytes(f"{project.root}/{name}") for name in IMPORT_LINTER_FILES}
    if not any(_may_hold_contracts(name, content) for name, content in files.items()):
        return
    from goalgate.config.contracts import read_contracts
    from goalgate.source.architecture.import_graph import ImportGraph

    config = project.store.remember("contracts", digest(*files.values()), lambda: read_contracts(project.root))
    if config is None:
        return
    externals = config.flag("include_external_packages")
    type_checking = not config.flag("exclude_type_checking_imports")
    graph = ImportGraph(project, config.roots, externals, type_checking)
    if missing := [root for root in config.roots if root not in graph.paths]:
        raise CannotJudge(f"the root package '{missing[0]}' is in none of the source roots", config.path)
    for breach in _breaches(graph, config, options.get("left_to_lint_imports", [])):
        yield from _violations(graph, config, breach)


def _may_hold_contracts(name: str, content: bytes | None) -> bool:
    return content is not None and ("importlinter" in name or b"importlinter" in content)


def _breaches(graph: "ImportGraph", config: "Contracts", left_out: list[str]) -> "list[Breach]":
    store = graph.project.store

    def by_edges() -> "list[Breach]":
        def judge() -> "list[Breach]":
            from goalgate.checks.imports.contract_verdicts import breaches

            return breaches(config, edges, left_out)

        # Importing one more name from the same module changes what is written, and no edge.
        edges = graph.edges()
        return store.remember("breaches by edges", digest(config, left_out, edges), judge)

    return store.remember("breaches", digest(config, left_out, graph.version()), by_edges)


def _violations(graph: "ImportGraph", config: "Contracts", breach: "Breach") -> Iterator[Violation]:
    chain = breach.chain
    message = f"contract '{breach.contract}': {breach.rule}"
    if not chain:
        yield _in_contract_file(graph.project, config, breach, message)
        return
    importer = graph.project.module(graph.paths[chain[0]])
    symbol = f"{breach.contract}: {chain[-1]}"
    if len(chain) == 1:
        yield importer.violation(1, symbol, message, breach.remediation)
        return
    if len(chain) == 2:
        removal = f"Remove the import of {chain[1]} from {chain[0]}."
    else:
        removal = f"Remove one import of the chain, such as that of {chain[-1]} in {graph.paths[chain[-2]]}."
    steps = [removal, *breach.remediation]
    causes = (config.path, *(graph.paths[name] for name in chain[1:-1]))
    for statement in graph.statements(chain[0], chain[1]):
        found = importer.violation(statement, symbol, f"{message}: {' -> '.join(chain)}", steps)
        yield found._replace(causes=causes)


def _in_contract_file(project: Project, config: "Contracts", breach: "Breach", message: str) -> Violation:
    """For a module or an ignored import that no longer exists."""
    from goalgate.checks.locating import in_text, line_holding

    lines = (read_text(project.root, config.path) or "").split("\n")
    # import-linter's warning ends with the entry: `importer -> imported`.
    entry = " ".join(breach.rule.split()[-3:])
    line = line_holding(lines, entry, breach.contract)
    symbol = f"{breach.contract}: {entry}"
    return in_text(config.path, lines, line, symbol, message, breach.remediation, breach.severity, entry)


CHECK = ProjectCheck(check_project, Examples(_FAILS, _PASSES), _OPTIONS, reads=(Input.CODE,))
