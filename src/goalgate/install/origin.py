"""Where other machines can get this goalgate. It is not on PyPI, so a bare name would fetch a stranger's package."""

import json
import os
import re
from importlib.metadata import distribution
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from goalgate.core.errors import CannotJudge
from goalgate.core.git import git, try_git


class Origin(NamedTuple):
    url: str
    commit: str

    @property
    def is_on_this_machine(self) -> bool:
        return self.url.startswith("file:") or os.path.isabs(self.url)


def find_origin(given: str | None) -> Origin | None:
    """From `--from URL[@REF]`, or else from the record that pip and uv keep of a direct install."""
    if given:
        return _given(given.removeprefix("git+"))
    record = json.loads(distribution("goalgate").read_text("direct_url.json") or "{}")
    if "vcs_info" in record:
        return Origin(_without_secrets(record["url"]), record["vcs_info"]["commit_id"])
    checkout = url2pathname(urlsplit(record.get("url", "")).path)
    if "dir_info" not in record or not os.path.exists(os.path.join(checkout, ".git")):
        return None
    # Only a commit that the remote has is of use to another machine.
    remote = try_git(checkout, "remote", "get-url", "origin")
    commit = try_git(checkout, "merge-base", "HEAD", "origin/HEAD")
    found = Origin(_without_secrets(remote), commit) if remote and commit else None
    return None if found is None or found.is_on_this_machine else found


def _given(source: str) -> Origin:
    # An `@` before the path belongs to a user name.
    match = re.fullmatch(r"((?:[\w+]+://[^/]*|[^/:]+:)?[^@]*)(?:@(.+))?", source)
    if not match or not match[1] or not source.isprintable():
        raise CannotJudge(f"--from takes a git URL, with an optional @REF; {source!r} is not one")
    url, ref = os.path.abspath(match[1]) if os.path.isdir(match[1]) else match[1], match[2] or "HEAD"
    if not re.fullmatch(r"[0-9a-f]{40}", ref):
        listed = git(".", "ls-remote", "--", url, ref, ref + "^{}").split()
        if not listed:
            raise CannotJudge(f"{_without_secrets(url)} has no branch or tag '{ref}'; give one, or a whole commit id")
        # For an annotated tag, the last line is the commit that it points at.
        ref = listed[0 if ref == "HEAD" else -2]
    return Origin(_without_secrets(url), ref)


def _without_secrets(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)
