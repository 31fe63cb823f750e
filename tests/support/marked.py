"""Listings that say what they expect: a line that ends in `# error` or `# warning` gets one, and no other does."""

import re

from support.harness import files_in
from support.overlays import PORTS_AND_ADAPTERS
from support.sample import FLAT_SHOP


def marks_in(listing):
    marks = set()
    for path, text in files_in(listing).items():
        for number, line in enumerate(text.split("\n"), 1):
            mark = re.search(r"# (error|warning)$", line)
            if mark:
                marks.add((path, number, mark[1]))
    return marks


def reported(result):
    return {(found["path"], found["line"], found["severity"]) for found in result.data["violations"]}


def assert_marks(repo, check, listing, base=PORTS_AND_ADAPTERS, project=FLAT_SHOP):
    """Lay `base` and then the listing over the sample project, and assert that the check reports just the marks."""
    result = repo.write(project).write(base).write(listing).json("check", "--check", check)
    assert result.code in (0, 1), result
    assert reported(result) == marks_in(listing), reported(result) ^ marks_in(listing)
    return result
