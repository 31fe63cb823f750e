from support.marked import assert_marks
from support.overlays import PORTS_AND_ADAPTERS
from support.results import messages_and_remedies
from support.sample import FLAT_SHOP

CHECK = "dependencies-mockable"


def test_a_service_neither_takes_nor_builds_anything_concrete(repo):
    listing = """
        # shop/application/checkout.py
        import sqlite3
        from dataclasses import dataclass, field
        from typing import TYPE_CHECKING, Annotated, Callable
        import boto3, httpx
        from sqlalchemy.ext.asyncio import AsyncSession
        from shop.domain.ports import Mailer, Order, Orders
        from shop.infrastructure import Smtp, adapters
        if TYPE_CHECKING:
            from shop.infrastructure.adapters import SqlOrders
        @adapters.CsvReader()
        class Checkout:
            shared = Smtp()  # error
            def __init__(
                self,
                orders: "SqlOrders",  # error
                mailer: Annotated[Smtp | None, "x"],  # error
                session: AsyncSession,  # error
                port: Orders, order: Order, row: adapters.Row, url: httpx.URL, clock: Callable[[], Smtp], bare,
                other: Mailer = Smtp(),  # error
            ):
                self.mailer = mailer or Smtp()  # error
                self.orders = adapters.SqlOrders.from_url("x")  # error
                self.opened = adapters.open_orders()  # error
                self.s3 = boto3.client("s3")  # error
                self.timeout = httpx.Timeout(3)
            async def run(self, Smtp):
                async with httpx.AsyncClient() as client:  # error
                    sqlite3.connect("x")  # error
                self.orders.from_url("y"), Smtp()
                raise adapters.StoreError(adapters.Row(1))
        @dataclass
        class Refund:
            orders: adapters.SqlOrders  # error
            mailer: Mailer = field(default_factory=Smtp)  # error
            def run(self): return 1
        class MailerFactory:
            def create(self) -> Mailer: return Smtp()  # warning
    """
    text = messages_and_remedies(assert_marks(repo, CHECK, listing))
    assert "Annotate `orders` as `shop.domain.ports.Orders`, which `SqlOrders` implements" in text


def test_an_infrastructure_service_errs_only_by_building_an_adapter_in_its_constructor(repo):
    listing = """
        # shop/infrastructure/services.py
        import httpx
        from shop.infrastructure.adapters import CsvReader, SmtpMailer
        try:
            from vectors import Encoder
        except ImportError:
            class Encoder:
                def encode(self): return []
        class ImportService:
            def __init__(self, mailer: SmtpMailer, reader=None):
                self.encoder = Encoder()
                self.client = httpx.Client()
                self.own = CsvReader()  # error
                self.reader = reader or CsvReader()  # warning
            def run(self): return CsvReader()
        class Importer:
            def __init__(self): self.reader = CsvReader()
            def run(self): return 1
    """
    assert_marks(repo, CHECK, listing)


def test_an_edit_to_the_adapter_reports_the_service_that_it_breaks(repo):
    service = "from shop.infrastructure.clock import Clock\nclass Checkout:\n    def __init__(self, clock: Clock): ..."
    clock = "shop/infrastructure/clock.py"
    repo.write(FLAT_SHOP | PORTS_AND_ADAPTERS).write(
        {"shop/application/checkout.py": service, clock: "class Clock: ..."}
    )
    assert CHECK not in repo.json("validate-edit", clock).blocked_by
    repo.write({clock: "class Clock:\n    def now(self): return input()"})
    assert repo.json("validate-edit", clock).places(CHECK) == [("shop/application/checkout.py", 3)]


def test_an_adapter_may_build_its_own_parts(repo):
    listing = """
    # shop/infrastructure/mail/parts.py
    from dataclasses import dataclass
    class Layout:
        def render(self, text): return input(text)
    @dataclass
    class RelayGateway:
        host: str
        def relay(self, text): print(self.host, text)
    # shop/infrastructure/mail/service.py
    from shop.infrastructure.adapters import CsvReader
    from .parts import Layout, RelayGateway
    class MailService:
        def __init__(self):
            self.layout = Layout()  # warning
            self.reader = CsvReader()  # error
            self.relay = RelayGateway("localhost")  # error
        def send(self, text: str) -> None: print(text)
    class PreviewService:
        def __init__(self):
            self.layout = Layout()  # error
    # shop/application/notify.py
    from shop.infrastructure.mail.parts import RelayGateway
    class Notify:
        def __init__(self, relay: RelayGateway): ...  # error
    """
    assert_marks(repo, CHECK, listing)


HELPERS = """
# shop/util.py
import logging, sqlite3, urllib.request
from functools import cache
import redis
shared = redis.Redis()
def fetch(url): return _download(url).decode()
def _download(url): return urllib.request.urlopen(url).read()
def slug(text): return slug(text[1:]) if text[0] == " " else text.lower()
def load(path): return open(path).read()
def get_logger(): return logging.StreamHandler(open("log", "a"))
@cache
def connection(): return sqlite3.connect("x")
class Archive:
    def keep(self, title): connection().execute("insert", title)
class Counter:
    def add(self): return 1
"""


def test_the_application_does_no_io_by_name(repo):
    listing = """
        # shop/application/alerts.py
        import functools, sqlite3, subprocess, tempfile
        from pathlib import Path
        import celery, httpx, litellm, requests
        from anthropic import Anthropic
        from shop import util
        from shop.util import Archive, Counter, shared
        app = celery.Celery()
        db = sqlite3.connect("x")  # error
        REPORTS = Path("/var/reports")
        @functools.cache
        def client():
            return Anthropic()  # error
        @app.task
        def notify(text, requests_sent, folder, http=None):
            requests.post("u", data=text)  # error
            litellm.completion(messages=[text])  # error
            subprocess.run(["lp"])  # error
            db.execute("x"), httpx.Request("GET", "u"), requests_sent.post(1)
            http = http or httpx.Client()  # warning
            (REPORTS / f"{text}.txt").write_text(text)  # error
            open("audit.log", "a")  # error
            open(folder, "w"), (folder / "x").write_text(text), open("prompt.txt"), util.load("prompt.txt")
        class Weeding:
            def __init__(self, given=None):
                self.archive = Archive()  # error
                self.counter = Counter()
            def run(self, url):
                util.slug(url), util.get_logger(), self.archive.keep(url)
                shared.set("k", 1)  # error
                return util.fetch(url)  # error
    """
    text = messages_and_remedies(assert_marks(repo.write(HELPERS), CHECK, listing))
    assert "shop.util.fetch -> shop.util._download -> urllib.request.urlopen" in text
    assert "Take that default away, so that `http` is required" in text


def test_an_edit_that_gives_a_helper_io_reports_its_caller(repo):
    repo.write(FLAT_SHOP | {"shop/util.py": "def rate(): return _rate()\ndef _rate(): return 1"})
    repo.write({"shop/application/quote.py": "from shop.util import rate\ndef quote(): return rate()"})
    assert repo.json("validate-edit", "shop/util.py").code == 0
    repo.replace("shop/util.py", "return 1", "return os.system('rate')\nimport os")
    assert repo.json("validate-edit", "shop/util.py").places(CHECK) == [("shop/application/quote.py", 2)]


def test_the_time_comes_from_its_port_if_there_is_one(repo):
    listing = """
        # shop/application/expiry.py
        from datetime import datetime
        def is_late(due):
            return datetime.now() > due  # error
        def stamp(at=None):
            return at or datetime.now()
    """
    assert_marks(repo, CHECK, listing.replace("  # error", ""))
    repo.write({"shop/domain/clock.py": "import typing\nclass Clock(typing.Protocol):\n    def now(self): ..."})
    assert_marks(repo, CHECK, listing)


def test_presentation_does_not_go_round_the_wiring(repo):
    listing = """
        # shop/main.py
        from shop.infrastructure.adapters import SqlOrders
        from shop.infrastructure.ledger import Ledger
        # shop/infrastructure/ledger.py
        import sqlite3
        from shop.domain.ports import Orders
        class Ledger(Orders):
            def save(self, order): sqlite3.connect("x")
        # shop/application/desk.py
        from shop.domain.ports import Orders
        class Desk:
            def __init__(self, orders: Orders): self._orders, self._count = orders, 0
        # shop/cli.py
        import redis, sqlite3
        from shop.application.desk import Desk
        def show(desk: Desk):
            sqlite3.connect("x").execute("select")  # error
            desk._orders.save(1)  # error
            print(desk._count, redis.Redis().ping())
        from shop.application.place import PlaceOrder
        from shop.infrastructure.adapters import SmtpMailer, SqlOrders
        def place_order():
            orders = SqlOrders()
            return PlaceOrder(orders)
        def add(amount):
            SqlOrders().save(amount)  # error
            SmtpMailer().send("not wired anywhere")
    """
    assert_marks(repo, CHECK, listing)


def test_a_class_in_services_that_takes_ports_is_a_use_case(repo):
    listing = """
        # shop/services/history.py
        import sqlite3
        from shop.domain.ports import Mailer
        class History:
            def __init__(self, mailer: Mailer): ...
            def keep(self): sqlite3.connect("x")  # error
        class Store:
            def keep(self): sqlite3.connect("x")
    """
    assert_marks(repo, CHECK, listing)


def test_a_helper_that_only_computes_needs_no_fake(repo):
    listing = """
        # shop/infrastructure/helpers.py
        import math, carrier_sdk
        class Pages:
            def __init__(self, size: int): self.size = size
            def count(self, rows): return math.ceil(len(rows) / self.size)
        class Parcels:
            def send(self): return carrier_sdk.send()
        class Rows:
            def __init__(self, session): self.session = session
            def all(self): return self.session.query()
        # shop/application/listing.py
        from shop.infrastructure.helpers import Pages, Parcels, Rows
        class Listing:
            def run(self, session):
                Pages(10).count([])
                Parcels().send()  # error
                Rows(session).all()  # error
    """
    assert_marks(repo, CHECK, listing)


def test_an_unknown_library_counts_where_an_adapter_wraps_it(repo):
    listing = """
        # shop/infrastructure/pigeons.py
        from pigeon_post import Loft
        from pydantic import TypeAdapter
        class PigeonMailer:
            def send(self, text: str) -> None: Loft().release(TypeAdapter(str).dump_json(text))
        # shop/application/notify.py
        from pigeon_post import Loft, Ring
        from pydantic import TypeAdapter
        from shop.domain.ports import Mailer
        class Notify:
            def __init__(self, mailer: Mailer): ...
            def run(self):
                Loft().release("hello")  # error
                return Ring(), TypeAdapter(int)
    """
    assert_marks(repo, CHECK, listing)


def test_only_the_branch_without_the_parameter_is_its_default(repo):
    listing = """
        # shop/application/archive.py
        import httpx
        class Archive:
            def run(self, table=None, client=None):
                if table:
                    httpx.Client().post(table)  # error
            def fetch(self, client=None):
                if client is None:
                    client = httpx.Client()  # warning
    """
    assert_marks(repo, CHECK, listing)


def test_a_use_case_does_not_reach_through_its_port(repo):
    listing = """
        # shop/application/notify.py
        from shop.domain.ports import Mailer
        class Notify:
            def __init__(self, mailer: Mailer): self._mailer = mailer
            def run(self):
                self._mailer.send("hello")
                self._mailer._connection.quit()  # error
    """
    assert_marks(repo, CHECK, listing)
