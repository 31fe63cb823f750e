"""What the two checks that try mutants share: their time limit, and how they name tests."""

from collections.abc import Mapping, Sequence

from goalgate.checks.check import Schema
from goalgate.config import schemas
from goalgate.core.errors import CannotJudge
from goalgate.runners.tools.pytest_run import Result

SECONDS = 300
OPTIONS: Mapping[str, Schema] = {
    "seconds": {
        **schemas.number(f"How long this check's runs may take in all; {SECONDS} by default."),
        "default": SECONDS,
    }
}


def more_time(check: str) -> str:
    return f"Raise `seconds` under `checks: {check}:` in goalgate.yaml, or split the change"


def out_of_time(check: str, seconds: int, untried: Sequence[str]) -> CannotJudge:
    names = ", ".join(list(dict.fromkeys(untried))[:5])
    return CannotJudge(f"{check} ran out of its {seconds} s before it had tried {names}. {more_time(check)}")


def names_of(tests: Sequence[Result]) -> str:
    return ", ".join(list(dict.fromkeys(test.scenario or test.name for test in tests))[:3])
