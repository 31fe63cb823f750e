"""`fix` spells modules as the project does, and declines what it cannot finish."""

import re
import sys

import pytest
from support.harness import Repo, files_in

APP = """
# app/domain/__init__.py
# app/domain/ports.py
from typing import Protocol


class Loans(Protocol):
    def overdue(self) -> list[str]: ...
# app/domain/ticket.py
class Ticket:
    def price(self):
        return 1
# app/infrastructure/__init__.py
# app/infrastructure/sql.py
from app.domain.ports import Loans
from app.domain.ticket import Ticket


class SqlLoans(Loans):
    def overdue(self) -> list[str]:
        return []


class VoyageFactory:
    def create(self) -> Ticket:
        return Ticket()
# app/application/__init__.py
# app/application/reminders.py
from app.infrastructure.sql import SqlLoans


class Reminders:
    def __init__(self, loans: SqlLoans) -> None:
        self._loans = loans

    def due(self) -> list[str]:
        return self._loans.overdue()
"""
USE = "from app.infrastructure.sql import VoyageFactory"


@pytest.mark.parametrize(
    ("folder", "spelling", "run_from"),
    [("services/api/", "app", "services/api"), ("src/", "src.app", "."), ("backend/", "backend.app", ".")],
)
def test_the_imports_that_it_writes_import(repo, folder, spelling, run_from):
    repo.write({folder + path: text.replace("from app", f"from {spelling}") for path, text in files_in(APP).items()})
    assert repo.run("fix").code == 0
    assert f"from {spelling}.domain.ports import Loans" in repo.read(f"{folder}app/application/reminders.py")
    assert repo.call(sys.executable, "-c", f"import {spelling}.application.reminders", cwd=run_from).code == 0


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("bin/sell", f"#!/usr/bin/env python3\n{USE}\n"),
        ("deploy/app.wsgi", f"{USE}\n"),
        ("notes.ipynb", f'{{"cells": [{{"source": ["{USE}"]}}]}}\n'),
        ("Makefile", f"sell:\n\tpython -c '{USE}'\n"),
        ("README.md", f">>> {USE}\n"),
        ("local_settings.py", f"{USE}\n"),
        ("../other/job.py", f"{USE}\n"),
    ],
)
def test_a_rename_is_declined_where_code_that_it_cannot_rewrite_uses_the_name(tmp_path, path, content):
    project = (
        Repo(tmp_path / "top/project").write(APP).write({"goalgate.yaml": "", ".gitignore": "local_*\n", path: content})
    )
    Repo(tmp_path / "top").commit()
    result = project.run("fix")
    assert result.code == 1 and f"not fixed: {path} uses VoyageFactory" in result.stdout
    assert "VoyageFactory" in project.read("app/infrastructure/sql.py")


def test_an_import_that_a_script_takes_from_the_module_is_kept(repo):
    repo.write(APP).write({"bin/run": "#!/usr/bin/env python\nfrom app.application.reminders import SqlLoans\n"}).run(
        "fix"
    )
    assert repo.call(sys.executable, "bin/run", env={"PYTHONPATH": "."}).code == 0


def test_records_of_the_past_keep_the_names_of_their_day(repo):
    entry = "Added `app.infrastructure.sql.VoyageFactory`.\n"
    past = ("CHANGELOG.md", "HISTORY.rst", "NEWS", "changelog.d/12.added.md", "docs/adr/0003-factories.md")
    assert repo.write(APP).write(dict.fromkeys((*past, "docs/usage.md"), entry)).run("fix").code == 0
    assert {repo.read(path) for path in past} == {entry}
    assert "sql.TicketFactory" in repo.read("docs/usage.md")


def test_so_does_a_changelog_inside_a_readme(repo):
    name = "`app.infrastructure.sql.VoyageFactory`"
    repo.write(APP).write({"README.md": f"# App\n{name}\n## Changelog\n### 1.0\n{name}\n## Usage\n{name}\n"}).run("fix")
    assert re.findall(r"(\w+)Factory", repo.read("README.md")) == ["Ticket", "Voyage", "Ticket"]
