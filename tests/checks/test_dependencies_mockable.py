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
    repo.write({clock: "class Clock:\n    def now(self): return 1"})
    assert repo.json("validate-edit", clock).places(CHECK) == [("shop/application/checkout.py", 3)]


def test_an_adapter_may_build_its_own_parts(repo):
    listing = """
    # shop/infrastructure/mail/parts.py
    from dataclasses import dataclass
    class Layout:
        def render(self, text): return text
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
