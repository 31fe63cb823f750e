"""The use cases, as a server would call them: in one process, from any folder, again and again."""

import os

import pytest
from support.sample import BAD_IMPORT, ORDER, SHOP

from goalgate.api.check import check, validate_content
from goalgate.api.session import Session
from goalgate.api.start import start
from goalgate.api.status import status
from goalgate.core.verdict import Verdict


def test_a_refreshed_session_sees_what_changed_on_disk(repo):
    with Session(str(repo.write(SHOP).root)) as session:
        assert validate_content(session, ORDER, BAD_IMPORT.encode()).verdict == Verdict.RETRY
        assert check(session).verdict == Verdict.PASS
        repo.write({ORDER: BAD_IMPORT})
        session.refresh()
        assert check(session).verdict == Verdict.RETRY
        repo.write({"goalgate.yaml": "checks: {dependency-direction: {severity: off}}\n"})
        session.refresh()
        assert check(session).verdict == Verdict.PASS


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="it counts open files as Linux lists them")
def test_a_session_closes_what_it_opens(repo):
    root, before = str(repo.write(SHOP).commit().root), len(os.listdir("/proc/self/fd"))
    with Session(root) as session:
        start(session, "work", workflow=None, base=None, again=False)
        for _ in range(3):
            assert status(session).state == [] and check(session).verdict == Verdict.PASS
            session.refresh()
        status(session)
    assert len(os.listdir("/proc/self/fd")) == before
