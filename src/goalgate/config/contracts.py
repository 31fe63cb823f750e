"""The project's import-linter config, in the form that import-linter's contract classes take."""

from typing import Any, NamedTuple

from goalgate.config.tool_settings import as_list, tool_settings
from goalgate.core.errors import CannotJudge
from goalgate.core.violation import Severity


class Contracts(NamedTuple):
    path: str
    session: dict[str, Any]
    contracts: list[dict[str, Any]]

    @property
    def roots(self) -> list[str]:
        return list(self.session["root_packages"])

    def flag(self, option: str) -> bool:
        value = str(self.session.get(option, False)).lower()
        if value not in ("true", "false"):
            raise CannotJudge(f"'{option}' must be true or false, not '{value}'", self.path)
        return value == "true"


class Breach(NamedTuple):
    """How a contract is broken, without line numbers, so that it outlives edits that change no import."""

    contract: str
    rule: str
    remediation: tuple[str, ...]
    # From the importer on. One module alone is itself the offender; with none, the config is.
    chain: tuple[str, ...]
    severity: Severity = Severity.ERROR


def read_contracts(root: str) -> Contracts | None:
    configured = tool_settings(root, "importlinter")
    if configured is None:
        return None
    path, settings = configured
    is_ini = not path.endswith(".toml")
    contracts = _pop_ini_contracts(settings) if is_ini else _pop_toml_contracts(settings, path)
    if not contracts:
        raise CannotJudge("import-linter is configured here, but has no contracts", path)
    roots = as_list(settings.get("root_packages") or settings.get("root_package") or "")
    if not roots:
        raise CannotJudge("import-linter's config needs 'root_package' or 'root_packages'", path)
    for contract in contracts:
        if not isinstance(contract.get("name"), str) or not isinstance(contract.get("type"), str):
            raise CannotJudge("each import contract needs a 'name' and a 'type'", path)
    session = {**_normalised(settings, is_ini), "root_packages": roots}
    return Contracts(path, session, [_normalised(contract, is_ini) for contract in contracts])


def _pop_ini_contracts(settings: dict[str, Any]) -> list[dict[str, Any]]:
    """Each is a section such as `[importlinter:contract:ID]`."""
    sections = [name for name in settings if name.startswith("importlinter:")]
    return [{"id": name.rpartition(":")[2], **settings.pop(name)} for name in sections]


def _pop_toml_contracts(settings: dict[str, Any], path: str) -> list[dict[str, Any]]:
    contracts = settings.pop("contracts", [])
    if not isinstance(contracts, list) or not all(isinstance(contract, dict) for contract in contracts):
        raise CannotJudge("'contracts' must be an array of tables: [[tool.importlinter.contracts]]", path)
    return contracts


def _normalised(options: dict[str, Any], is_ini: bool) -> dict[str, Any]:
    """import-linter takes every value as a string or a list. In an INI file, a list has one item on each line."""
    if is_ini:
        return {key: value.strip().split("\n") if "\n" in value else value for key, value in options.items()}
    return {key: value if isinstance(value, list | str) else str(value) for key, value in options.items()}
