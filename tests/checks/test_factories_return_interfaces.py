from support.marked import assert_marks
from support.results import messages_and_remedies

CHECK = "factories-return-interfaces"


def test_adapters_are_found_however_the_result_is_written(repo):
    listing = """
        # shop/infrastructure/making.py
        import typing as t
        from collections.abc import Awaitable
        from shop.domain.ports import Mailer, Orders
        from shop.infrastructure import Smtp, adapters
        Either = Smtp | None
        class MailerFactoryImpl:
            def create(self) -> Smtp: ...  # error
            def create_quoted(self) -> "adapters.SmtpMailer": ...  # error
            def build(self) -> t.Optional[Smtp]: ...  # error
            def make(self) -> Either: ...  # error
            def new(self) -> t.Annotated[Smtp, Mailer]: ...  # error
            def __call__(self) -> Awaitable[dict[str, list[Smtp]]]: ...  # error
            @staticmethod
            async def create_reader() -> adapters.CsvReader: ...  # error
            def create_plain(self):  # error
                mailer = Smtp()
                return mailer
            def create_port(self) -> Mailer: return Smtp()
            def create_unknown(self, kind): return kind()
            def _create_private(self) -> Smtp: ...
            def get_mailer(self) -> Smtp: ...  # error
            def from_path(self) -> adapters.CsvReader: ...
        def create_mailer() -> Smtp: ...  # error
        def create_reader() -> adapters.CsvReader: ...
        # shop/infrastructure/factories.py
        from shop.infrastructure import Smtp
        def mailer_for(settings) -> Smtp: ...  # error
    """
    assert "`shop.domain.ports.Mailer`, which `SmtpMailer` implements" in messages_and_remedies(
        assert_marks(repo, CHECK, listing)
    )


def test_values_and_other_peoples_factories_pass(repo):
    listing = """
        # shop/infrastructure/making.py
        import factory, httpx
        from fastapi import FastAPI
        from shop.domain.ports import Order
        from shop.infrastructure.adapters import Row, SmtpMailer, StoreError
        class Record:
            def to_entity(self): return Order()
        class User(db.Model):
            def check(self): return True
        class ThingFactory:
            def create_record(self) -> Record | User: ...
            def create_order(self) -> Order: ...
            def create_row(self) -> Row: ...
            def create_error(self) -> StoreError: ...
            def create_client(self) -> httpx.Client: ...
            @classmethod
            def create_default(cls) -> "ThingFactory": ...
        class SeedFactory(factory.Factory):
            def create(self) -> SmtpMailer: ...
        def create_app() -> FastAPI: ...
        # tests/making.py
        from shop.infrastructure import Smtp
        class MailerFactory:
            def create(self) -> Smtp: ...
    """
    assert_marks(repo, CHECK, listing)


def test_comprehensions_and_helper_methods_are_inferred(repo):
    listing = """
    # shop/infrastructure/making.py
    from shop.infrastructure.adapters import SqlOrders
    class OrdersFactory:
        def create_shards(self, names): return {name: SqlOrders() for name in names}  # error
        def create_copy(self, given): return [orders for orders in given]
        def create_one(self): return self._connect()  # error
        def _connect(self): return SqlOrders()
        def create_forever(self): return self.create_forever()
    """
    assert_marks(repo, CHECK, listing)


def test_adapters_picked_from_a_registry_are_inferred(repo):
    listing = """
    # shop/infrastructure/making.py
    from shop.domain.ports import Mailer, Order
    from shop.infrastructure.adapters import SmtpMailer
    MAILERS = {"smtp": SmtpMailer}
    DECLARED: dict[str, type[Mailer]] = {"smtp": SmtpMailer}
    ORDERS = {"plain": Order}
    class MailerFactory:
        _kinds = {"smtp": SmtpMailer}
        def create(self, kind): return MAILERS[kind]()  # error
        def create_own(self, kind): return self._kinds[kind]()  # error
        @classmethod
        def create_picked(cls, kind):  # error
            picked = cls._kinds.get(kind)
            return picked()
        def create_typed(self, kind) -> Mailer: return MAILERS[kind]()
        def create_declared(self, kind): return DECLARED[kind]()
        def create_given(self, MAILERS, kind): return MAILERS[kind]()
        def create_order(self, kind): return ORDERS[kind]()
    """
    assert_marks(repo, CHECK, listing)


def test_a_class_with_no_layer_and_no_port_may_be_returned(repo):
    listing = """
    # shop/runtime.py
    import sqlite3
    class Runtime:
        def start(self): sqlite3.connect("x")
    class RuntimeFactory:
        def build(self) -> Runtime: return Runtime()
    """
    assert_marks(repo, CHECK, listing)


def test_a_function_that_is_named_for_a_port_returns_the_port(repo):
    listing = """
    # shop/infrastructure/relay.py
    class Relay:
        def send(self, text: str) -> None: ...
    def create_mailer() -> Relay: return Relay()  # error
    """
    assert_marks(repo, CHECK, listing)
