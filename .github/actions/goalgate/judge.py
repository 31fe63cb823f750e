"""Runs `goalgate ci` with the base and the grants that the GitHub event gives."""

import json
import os
import re
import subprocess
import sys
from typing import Any

LABEL_PREFIX = "goalgate:"
POLICY_WAIVER = "allow-policy-change"


def base_of(event: dict[str, Any]) -> str:
    if "pull_request" in event:
        # The event's base commit may be older than the one that the checked-out merge was made from.
        return f"origin/{event['pull_request']['base']['ref']}"
    # The first push of a branch has only zeros before it.
    before = event.get("merge_group", {}).get("base_sha") or event.get("before", "")
    return before if before.strip("0") else f"origin/{event['repository']['default_branch']}"


def grants(event: dict[str, Any], maintainers: list[str]) -> list[str]:
    """Only the label that started this run counts: any other may have been given to an earlier commit."""
    label = event["label"]["name"] if event.get("action") == "labeled" and "pull_request" in event else ""
    if not label.startswith(LABEL_PREFIX):
        return []
    if not is_maintainer(event["sender"], event["pull_request"], maintainers):
        print("::warning title=goalgate::The label was not added by a maintainer, so it grants nothing.", flush=True)
        return []
    items = listed(label.removeprefix(LABEL_PREFIX))
    return [f"--{item}" if item == POLICY_WAIVER else f"--approved={item}" for item in items]


def is_maintainer(sender: dict[str, Any], pull_request: dict[str, Any], maintainers: list[str]) -> bool:
    if maintainers:
        return sender["login"].lower() in maintainers
    is_author = sender["login"] == pull_request["user"]["login"]
    return sender["type"] == "User" and (not is_author or pull_request["author_association"] == "OWNER")


def listed(text: str) -> list[str]:
    return re.findall(r"[^\s,]+", text)


def main() -> int:
    with open(os.environ["GITHUB_EVENT_PATH"], encoding="utf-8") as file:
        event = json.load(file)
    base = os.environ["GOALGATE_BASE"] or base_of(event)
    granted = grants(event, listed(os.environ["GOALGATE_MAINTAINERS"].lower()))
    return subprocess.call(
        [sys.executable, "-I", "-m", "goalgate", "ci", f"--base={base}", *granted, "--format=github"]
    )


if __name__ == "__main__":
    sys.exit(main())
