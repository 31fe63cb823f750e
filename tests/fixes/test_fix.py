import subprocess
import sys

import pytest
from support.harness import ENV, Repo

FIXABLE = '''
# shop/__init__.py
# shop/domain/__init__.py
# shop/application/__init__.py
# shop/domain/order.py
class Order:
    total = 1
# shop/domain/ports.py
from typing import Protocol

from shop.domain.order import Order


class Orders(Protocol):
    def load(self, key: str) -> Order: ...
# shop/infrastructure/__init__.py
from .sql import ParserFactory

__all__ = ["ParserFactory"]
# shop/infrastructure/sql.py
from decimal import Decimal

from ..domain.order import Order


class SqlOrders:
    def load(self, key: str) -> Order:
        return Order()

    def vacuum(self) -> None:
        print("clean")


class SmtpMailer:
    def __init__(self, host: str = "mail") -> None:
        self.host = host

    def send(self, order: Order, *, fee: Decimal = Decimal(1)) -> bool:
        return bool(order.total + fee)

    def close(self) -> None:
        print("bye")


class ParserFactory:
    """A ParserFactory."""

    def create(self) -> SqlOrders:
        return SqlOrders()
# shop/application/checkout.py
"""Café."""

from dataclasses import dataclass

from shop.infrastructure.sql import SmtpMailer, SqlOrders


class Checkout:
    def __init__(self, orders: SqlOrders, mailer:  "SmtpMailer | None") -> None:  # kept
        self._orders = orders
        self._mailer = mailer

    def run(self) -> bool:
        return self._mailer is not None and self._mailer.send(self._orders.load("é"))


@dataclass
class Status:
    mailer: SmtpMailer

    def show(self) -> str:
        return self.mailer.host
# shop/main.py
import shop.infrastructure
from shop.application.checkout import Checkout
from shop.infrastructure import ParserFactory as Maker
from shop.infrastructure.sql import SmtpMailer

LABEL = "ParserFactory"


def build(maker: "shop.infrastructure.ParserFactory | None" = None) -> Checkout:
    return Checkout((maker or Maker()).create(), SmtpMailer())
# shop/other.py
class ParserFactory:
    pass
# pyproject.toml
[project.entry-points.shop]
orders = "shop.infrastructure.sql:ParserFactory"
# tests/test_shop.py
from unittest.mock import patch

from shop import main
from shop.infrastructure import sql


def test_checkout() -> None:
    assert main.build().run()


def test_patching() -> None:
    with patch("shop.infrastructure.sql.ParserFactory.create") as create:
        assert sql.ParserFactory().create() is create()
    with patch.object(sql, "ParserFactory") as factory:
        assert sql.ParserFactory is factory
    assert sql.ParserFactory.__name__ == "ParserFactory"
'''
PORT = """
# shop/domain/ports.py
from typing import Protocol
class Orders(Protocol):
    def load(self, key: str) -> str: ...
# shop/infrastructure/sql.py
class SqlOrders:
    def load(self, key: str, lock: bool = False) -> str:
        return key
    def vacuum(self) -> None:
        print()
"""
SERVICE = "shop/application/report.py"
REPORT = """from shop.infrastructure.sql import SqlOrders
class Report:
    def __init__(self, orders: SqlOrders):
        self.orders = orders
    def run(self):
        self.orders.load("a")
"""


def snapshot(repo):
    files = {}
    for path in repo.root.rglob("*"):
        if path.is_file() and ".goalgate" not in path.parts and ".git" not in path.parts:
            files[str(path.relative_to(repo.root))] = path.read_bytes()
    return files


def test_all_remedies_leave_tests_and_mypy_clean(repo, tmp_path):
    def verify():
        assert repo.call(sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider").code == 0
        typed = repo.call("mypy", "--strict", "--cache-dir", str(tmp_path / "mypy"), "shop", "tests")
        assert typed.code == 0, typed

    repo.write(FIXABLE)
    verify()
    result = repo.run("fix")
    assert result.code == 0, result
    verify()
    assert repo.json("check", "--gate", "10").errors == []
    checkout = repo.read("shop/application/checkout.py")
    assert "dataclass\n\nfrom shop.domain.ports import Mailer, Orders\n\n\nclass Checkout" in checkout
    assert 'orders: Orders, mailer:  "Mailer | None") -> None:  # kept' in checkout
    ports = repo.read("shop/domain/ports.py")
    assert ports.startswith("from decimal import Decimal\nfrom typing import Protocol\n\nfrom shop")
    assert "def send(self, order: Order, *, fee: Decimal = ...) -> bool: ..." in ports
    assert "close" not in ports
    assert "from ..domain.ports import Orders\n" in repo.read("shop/infrastructure/sql.py")
    assert {path for path, text in snapshot(repo).items() if b"ParserFactory" in text} == {
        "shop/main.py",
        "shop/other.py",
    }
    assert 'LABEL = "ParserFactory"' in repo.read("shop/main.py")
    fixed = snapshot(repo)
    assert repo.run("fix").code == 0
    assert snapshot(repo) == fixed


def test_diff_writes_nothing_and_applies(repo):
    before = snapshot(repo.write(FIXABLE).commit())
    patch = repo.run("fix", "--diff").stdout
    assert patch.startswith(repo.json("fix", "--diff").data["diff"])
    assert snapshot(repo) == before
    assert repo.call("git", "apply", stdin=patch).code == 0
    assert "would change 0 files" in repo.run("fix", "--diff").stdout


def test_bom_coding_and_line_endings_are_kept(repo):
    def files(source):
        return {
            "shop/application/bom.py": b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode(),
            "shop/application/latin.py": f"# coding: latin-1\n{source}# café".encode("latin-1"),
            "shop/application/tabs.py": source.replace("    ", "\t").encode(),
            "shop/application/new syntax.py": source.replace("Report:", "Report[T]:").encode(),
        }

    assert repo.write(PORT).write(files(REPORT)).run("fix").code == 0
    expected = files(REPORT.replace("infrastructure.sql", "domain.ports").replace("SqlOrders", "Orders"))
    assert {path: snapshot(repo)[path] for path in expected} == expected


def test_imports_follow_each_files_style(repo):
    body = "\n\nclass Report:\n    def __init__(self, orders: {}):\n        orders.load('a')\n"
    guard = "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    "
    styles = [
        (
            "import shop.infrastructure.sql\n",
            "shop.infrastructure.sql.SqlOrders",
            "import shop.domain.ports\n",
            "shop.domain.ports.Orders",
        ),
        ("from ..infrastructure import sql\n", "sql.SqlOrders", "from ..domain import ports\n", "ports.Orders"),
        (
            guard + "from shop.infrastructure.sql import SqlOrders as S\n",
            "'S'",
            guard + "from shop.domain.ports import Orders\n",
            "'Orders'",
        ),
        (
            "from shop.domain.ports import Orders as O\n" + guard + "from shop.infrastructure.sql import SqlOrders\n",
            "'SqlOrders'",
            "from shop.domain.ports import Orders as O\n",
            "'O'",
        ),
        (
            "from shop.domain.ports import (\n    A,  # first\n)\nfrom shop.infrastructure.sql import SqlOrders\n",
            "SqlOrders",
            "from shop.domain.ports import (\n    A,  # first\n    Orders,\n)\n",
            "Orders",
        ),
    ]
    repo.write(PORT).replace("shop/domain/ports.py", "class", "A = 1\nclass")
    repo.write({f"shop/application/s{n}.py": style[0] + body.format(style[1]) for n, style in enumerate(styles)})
    assert repo.run("fix").code == 0
    assert [repo.read(f"shop/application/s{n}.py") for n in range(len(styles))] == [
        s[2] + body.format(s[3]) for s in styles
    ]


def test_a_value_is_followed_through_helpers_subclasses_and_collections(repo):
    source = (
        REPORT
        + """
class Weekly(Report):
    def __init__(self, orders: SqlOrders, spares: Sequence[SqlOrders]):
        super().__init__(orders)
        for spare in spares:
            warm(spare)
def warm(orders: SqlOrders):
    orders.load("a")
"""
    )
    repo.write(PORT).write({SERVICE: "from collections.abc import Sequence\n" + source})
    assert repo.run("fix").code == 0
    assert "SqlOrders" not in repo.read(SERVICE)


def test_functions_generic_ports_and_context_managers(repo):
    repo.write("""
        # shop/domain/model.py
        from abc import ABC, abstractmethod
        from typing import Generic, TypeVar
        T = TypeVar("T")
        class User: ...
        class Store(ABC, Generic[T]):
            @abstractmethod
            def get(self) -> T: ...
        # shop/infrastructure/db.py
        from shop.domain.model import Store, User
        class SqlUsers(Store[User]):
            def get(self) -> User:
                return User()
        class SqlUnitOfWork:
            def __enter__(self) -> "SqlUnitOfWork":
                return self
            def __exit__(self, *details: object) -> None:
                print()
            def commit(self) -> None:
                print()
        # shop/application/handlers.py
        from shop.infrastructure.db import SqlUnitOfWork, SqlUsers
        def promote(users: SqlUsers, work: SqlUnitOfWork) -> None:
            store, unit = users, work
            with unit as entered:
                print(store.get())
                entered.commit()
    """)
    assert repo.run("fix").code == 0
    assert "def promote(users: Store[User], work: UnitOfWork)" in repo.read("shop/application/handlers.py")
    assert "def commit(self) -> None: ..." in repo.read("shop/domain/ports.py")
    assert repo.json("check").errors == []
    assert repo.call(sys.executable, "-m", "shop.application.handlers").code == 0


def test_implementations_are_renamed_with_their_interface(repo):
    source = """from typing import Optional, Protocol
class Client: ...
class ParserFactory(Protocol):
    def create(self) -> Client: ...
class ParserFactoryImpl(ParserFactory):
    def create(self) -> Client: ...
class FakeParserFactory(ParserFactoryImpl): ...
Maybe = Optional["ParserFactory"]
"""
    shadowed = "def other(ParserFactory):\n    return dict(ParserFactory=ParserFactory)\n"
    assert repo.write({SERVICE: source + shadowed}).run("fix").code == 0
    assert repo.read(SERVICE) == source.replace("Parser", "Client") + shadowed


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({SERVICE: REPORT.replace('load("a")', "vacuum()")}, "`vacuum`, which Orders lacks"),
        ({SERVICE: REPORT.replace('"a"', '"a", lock=True')}, "signature of `load`"),
        ({SERVICE: REPORT + "class Orders: ...\n"}, "already means something else"),
        (
            {
                "shop/domain/more.py": "from typing import Protocol\nclass Loader(Protocol):\n"
                "    def load(self, key): ...\n"
            },
            "ambiguous",
        ),
        (
            {
                "shop/main.py": "import punq\nfrom shop.application.report import Report\n"
                "punq.Container().register(Report)\n"
            },
            "bind Orders to SqlOrders first",
        ),
        (
            {
                "shop/main.py": "from shop.application.report import Report\ndef clean(r: Report):\n"
                "    r.orders.vacuum()\n"
            },
            "shop/main.py:3 uses `vacuum`",
        ),
        (
            {
                "shop/domain/ports.py": None,
                "shop/infrastructure/sql.py": "import httpx\nclass SqlOrders:\n"
                "    def load(self, key) -> httpx.Response:\n        return key\n",
            },
            "httpx.Response",
        ),
        (
            {
                SERVICE: "class A: ...\nclass B: ...\nclass ParserFactory:\n"
                "    def make(self) -> A: ...\n    def build(self) -> B: ...\n"
            },
            "creates several things",
        ),
        (
            {SERVICE: "class A: ...\nclass AFactory: ...\nclass ParserFactory:\n    def make(self) -> A: ...\n"},
            "already taken",
        ),
    ],
)
def test_declines_and_says_why(repo, files, reason):
    before = snapshot(repo.write(PORT).write({SERVICE: REPORT}).write(files))
    result = repo.json("fix")
    assert result.code == 1
    assert reason in result.errors[0]["message"]
    assert snapshot(repo) == before


def test_a_killed_run_is_completed_by_the_next(repo, tmp_path):
    expected = Repo(tmp_path / "whole").write(FIXABLE)
    expected.run("fix")
    before = snapshot(repo.write(FIXABLE))
    # The process kills itself as it is about to replace this file, which is neither the first nor the last.
    dying = """
import os, sys
from goalgate.cli.main import main
sys.addaudithook(lambda event, given: event == "os.rename" and given[1].endswith("sql.py") and os.kill(os.getpid(), 9))
sys.argv[1:] = ["fix"]
main()"""
    assert subprocess.run([sys.executable, "-c", dying], cwd=repo.root, env=ENV).returncode == -9
    assert snapshot(repo) not in (before, snapshot(expected))
    assert repo.run("fix", "--diff").code == 2

    repo.write({"shop/main.py": before["shop/main.py"] + b"# edited\n"})
    assert "edited after" in repo.run("fix").text
    repo.write({"shop/main.py": before["shop/main.py"]})
    assert repo.run("fix").code == 0
    assert snapshot(repo) == snapshot(expected)


def test_a_file_that_cannot_be_written_leaves_all_unchanged(repo):
    before = snapshot(repo.write(FIXABLE))
    (repo.root / "shop/main.py.goalgate-unfinished").mkdir()
    assert repo.run("fix").code == 2
    assert snapshot(repo) == before
