from support.marked import assert_marks
from support.results import messages_and_remedies

CHECK = "container-injects-abstractions"


_NOTIFY = """
    # shop/application/notify.py
    from shop.domain.ports import Mailer
    class Notify:
        def __init__(self, mailer: Mailer): ...
    # shop/infrastructure/making.py
    from shop.domain.ports import Mailer
    class DummyMailer:
        def send(self, text: str) -> None: pass
    class MailerFactory:
        def create(self) -> Mailer: ...
"""


def test_a_branch_may_pin_a_stand_in(repo):
    listing = """
    # shop/main.py
    from shop.application.notify import Notify
    from shop.infrastructure import Smtp
    from shop.infrastructure.making import DummyMailer
    def wire(dry_run):
        if dry_run:
            return Notify(DummyMailer())  # warning
        else:
            return Notify(Smtp())  # error
    def wire_always():
        return Notify(DummyMailer())  # error
    """
    assert_marks(repo, CHECK, _NOTIFY + listing)


def test_providers_named_by_strings_and_lists_of_providers(repo):
    listing = """
    # shop/application/broadcast.py
    from shop.domain.ports import Mailer
    class Broadcast:
        def __init__(self, mailers: list[Mailer]): ...
    # shop/container.py
    from dependency_injector import containers, providers
    from shop.application.broadcast import Broadcast
    from shop.infrastructure.making import DummyMailer
    class Container(containers.DeclarativeContainer):
        smtp = providers.Singleton("shop.infrastructure.Smtp")
        notify = providers.Factory("shop.application.notify.Notify", mailer=smtp)  # error
        broadcast = providers.Factory(Broadcast, providers.List(smtp, providers.Factory(DummyMailer)))
    """
    assert_marks(repo, CHECK, _NOTIFY + listing)


def test_an_adapter_with_its_ports_name_is_told_apart(repo):
    listing = """
    # shop/infrastructure/mail.py
    class Mailer:
        def send(self, text: str) -> None: print(text)
    # shop/application/notify.py
    from shop.infrastructure.mail import Mailer
    class Notify:
        def __init__(self, mailer: Mailer): ...
    # shop/main.py
    from shop.application.notify import Mailer, Notify
    Notify(Mailer())  # error
    """
    assert "offer shop.infrastructure.mail.Mailer as shop.domain.ports.Mailer" in messages_and_remedies(
        assert_marks(repo, CHECK, listing)
    )


def test_among_ports_an_adapter_that_adds_nothing_is_not_offered_by_its_own_type(repo):
    listing = """
        # shop/infrastructure/relay.py
        class Relay:
            def send(self, text: str) -> None: ...
            def close(self): return 1
        class Batcher(Relay):
            def flush(self): return 1
        # shop/container.py
        from shop.domain.ports import Mailer, Orders
        from shop.infrastructure.relay import Batcher, Relay
        class Container:
            orders: Orders
            archive: Orders
            mailer: Mailer
            alerts: Relay  # error
            digest: Batcher
        def build_relay() -> Relay: ...
    """
    assert_marks(repo, "container-injects-abstractions", listing)


def test_a_fastapi_provider_may_name_adapters_if_that_is_the_modules_habit(repo):
    listing = """
        # shop/application/desk.py
        from shop.domain.ports import Mailer
        class Desk:
            def __init__(self, mailer: Mailer): ...
        # shop/infrastructure/relay.py
        class Relay:
            def send(self, text: str) -> None: ...
        # shop/dependencies.py
        from fastapi import Depends
        from shop.application.desk import Desk
        from shop.domain.ports import Mailer
        from shop.infrastructure.relay import Relay
        def desk(mailer: Relay = Depends(Relay)):
            return Desk(mailer)  # error
        def front(first: Mailer = Depends(Relay), second: Mailer = Depends(Relay)): ...
    """
    assert_marks(repo, "container-injects-abstractions", listing)
    assert_marks(
        repo, "container-injects-abstractions", listing.replace("  # error", "").replace(": Mailer =", ": Relay =")
    )


def test_code_that_joins_the_layers_is_wiring_under_any_name(repo):
    listing = """
        # shop/infrastructure/relay.py
        class Relay:
            def send(self, text: str) -> None: ...
        # shop/runtime.py
        from typing import Annotated
        from fastapi import Depends
        from shop.domain.ports import Mailer
        from shop.infrastructure.relay import Relay
        def build_mailer() -> Mailer: ...
        def build_digest_mailer() -> Mailer: ...
        def build_alerts() -> Relay: ...  # error
        def build_relay() -> Relay: ...
        Alerts = Annotated[Relay, Depends(build_mailer)]  # error
        Relaying = Annotated[Relay, Depends(build_relay)]
    """
    assert_marks(repo, "container-injects-abstractions", listing)


def test_among_ports_an_adapter_is_not_bound_only_to_itself(repo):
    listing = """
        # shop/infrastructure/relay.py
        class Relay:
            def send(self, text: str) -> None: ...
        # shop/container.py
        from dishka import Provider, provide
        from shop.domain.ports import Orders
        from shop.infrastructure.adapters import SqlOrders
        from shop.infrastructure.relay import Relay
        class Adapters(Provider):
            orders = provide(SqlOrders, provides=Orders)
            relay = provide(Relay)  # error
    """
    assert_marks(repo, "container-injects-abstractions", listing)


def test_a_parameter_may_not_narrow_what_its_provider_promises(repo):
    listing = """
        # shop/dependencies.py
        from fastapi import Depends
        from shop.domain.ports import Mailer
        from shop.infrastructure.adapters import SmtpMailer
        def get_mailer() -> Mailer: ...
        def get_user(mailer: SmtpMailer = Depends(get_mailer)): ...  # error
        def get_guest(mailer: Mailer = Depends(get_mailer)): ...
    """
    assert_marks(repo, "container-injects-abstractions", listing)
