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
    if "dir_info" in record and os.path.exists(os.path.join(checkout, ".git")):
        return _remote_of(checkout)
    return None


def _remote_of(checkout: str) -> Origin | None:
    """Only a commit that the remote has is of use to another machine."""
    url = try_git(checkout, "remote", "get-url", "origin")
    commit = try_git(checkout, "merge-base", "HEAD", "origin/HEAD")
    if not url or not commit:
        return None
    origin = Origin(_without_secrets(url), commit)
    return None if origin.is_on_this_machine else origin


def _given(source: str) -> Origin:
    # An `@` before the path belongs to a user name.
    match = re.fullmatch(r"(?P<url>(?:[\w+]+://[^/]*|[^/:]+:)?[^@]*)(?:@(?P<ref>.+))?", source)
    if not match or not match["url"] or not source.isprintable():
        raise CannotJudge(f"--from takes a git URL, with an optional @REF; {source!r} is not one")
    url = match["url"]
    if os.path.isdir(url):
        url = os.path.abspath(url)
    return Origin(_without_secrets(url), _commit_of(url, match["ref"] or "HEAD"))


def _commit_of(url: str, ref: str) -> str:
    if re.fullmatch(r"[0-9a-f]{40}", ref):
        return ref
    lines = git(".", "ls-remote", "--", url, ref, ref + "^{}").splitlines()
    if not lines:
        raise CannotJudge(f"{_without_secrets(url)} has no branch or tag '{ref}'; give one, or a whole commit id")
    # For an annotated tag, the last line is the commit that it points at.
    line = lines[0] if ref == "HEAD" else lines[-1]
    return line.split()[0]


def _without_secrets(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)
