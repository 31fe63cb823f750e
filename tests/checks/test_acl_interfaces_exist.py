def test_adapters_without_ports_and_ports_that_leak(repo):
    repo.write("""
        # shop/domain/ports.py
        from collections.abc import Callable
        from typing import Protocol
        import sqlalchemy.orm as orm
        class Store(Protocol):
            def load(self, key: str) -> bytes: ...
        class Leaky(Protocol):
            def open(self) -> "list[orm.Session] | None": ...
            def each(self, visit: Callable[[orm.Query], None]) -> None: ...
        # shop/infrastructure/adapters.py
        from typing import Protocol
        import httpx
        class DiskStore:
            def load(self, key: str) -> bytes:
                raise NotImplementedError
        class Mailer:
            def send(self) -> None:
                print()
        class Clients(Protocol):
            def client(self) -> httpx.Client: ...
        class SharedClients:
            def client(self) -> httpx.Client:
                return httpx.Client()
        # shop/application/services.py
        from shop.infrastructure import adapters
        class Signup:
            def __init__(self, store: adapters.DiskStore,
                         mailer: adapters.Mailer): ...
        class Digest:
            def __init__(self, mailer): ...
        # shop/main.py
        from shop.application.services import Digest
        from shop.infrastructure.adapters import Mailer
        digest = Digest(Mailer())
    """)
    result = repo.json("check", "--check", "acl-interfaces-exist")
    ports = "shop/domain/ports.py"
    assert result.places() == [("shop/application/services.py", 4), (ports, 7), (ports, 8), ("shop/main.py", 3)]
    assert result.places(severity="warning") == [("shop/infrastructure/adapters.py", 10)]
