"""The `type_checking` option, which each rule about imports has for itself."""

from collections.abc import Iterable, Iterator

from goalgate.config.policy import Options
from goalgate.core.violation import Severity
from goalgate.source.syntax.facts import Import


def setting_of(options: Options, default: str = "forbid") -> str:
    return str(options.get("type_checking", default))


def counted_imports(imports: Iterable[Import], setting: str) -> Iterator[tuple[Import, Severity]]:
    """Those that the rule judges, each with what it counts as if it breaks the rule."""
    for imported in imports:
        if "type_checking" not in imported.context or setting == "forbid":
            yield imported, Severity.ERROR
        elif setting == "warn":
            yield imported, Severity.WARNING
