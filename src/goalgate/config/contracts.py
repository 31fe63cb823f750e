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
    path, settings = tool_settings(root, "importlinter") or ("", {})
    if not path:
        return None
    if path.endswith(".toml"):
        contracts = settings.pop("contracts", [])
    else:
        sections = [name for name in settings if name.startswith("importlinter:")]
        contracts = [{"id": name.rpartition(":")[2], **settings.pop(name)} for name in sections]
    if not isinstance(contracts, list) or not all(isinstance(contract, dict) for contract in contracts):
        raise CannotJudge("'contracts' must be an array of tables: [[tool.importlinter.contracts]]", path)
    if not contracts:
        raise CannotJudge("import-linter is configured here, but has no contracts", path)
    roots = as_list(settings.get("root_packages") or settings.get("root_package") or "")
    if not roots:
        raise CannotJudge("import-linter's config needs 'root_package' or 'root_packages'", path)
    if not all(isinstance(contract.get(key), str) for contract in contracts for key in ("name", "type")):
        raise CannotJudge("each import contract needs a 'name' and a 'type'", path)
    is_ini = not path.endswith(".toml")
    session = {**_normalised(settings, is_ini), "root_packages": roots}
    return Contracts(path, session, [_normalised(contract, is_ini) for contract in contracts])


def _normalised(options: dict[str, Any], is_ini: bool) -> dict[str, Any]:
    if is_ini:
        return {key: value.strip().split("\n") if "\n" in value else value for key, value in options.items()}
    return {key: value if isinstance(value, list | str) else str(value) for key, value in options.items()}
