from support.marked import assert_marks
from support.results import messages_and_remedies

CHECK = "factory-names-match-purpose"
PRODUCTS = """
    # shop/domain/products.py
    from typing import Protocol
    class LLMClient(Protocol):
        def ask(self) -> str: ...
    class Parser: ...
    class Json(Parser): ...
    class IClientsExporter: ...
    class Report: ...
    class Strategy: ...
    class Status: ...
    class UnitOfWork: ...
    class OrderRepository: ...
    class PostgresOrderRepository(OrderRepository): ...
    class ListOrdersQuery: ...
    # shop/application/place_order.py
    class PlaceOrder:
        def run(self): return 1
"""


def test_each_method_is_judged_by_words(repo):
    listing = """
        # shop/infrastructure/making.py
        import httpx
        from shop.domain.products import *
        class OutputParserFactory:
            def create_client(self) -> LLMClient: ...  # error
            def create_parser(self) -> Json: ...
            def create_report(self): return Report()  # error
            def create_http(self) -> httpx.Client: ...  # error
            def create_url(self) -> httpx.URL: ...  # warning
            def get_client(self) -> LLMClient: ...
        class ClientParserFactory:
            def create(self) -> LLMClient | None: ...  # error
        class PortFactory:
            def create(self) -> Report: ...  # error
        class InfrastructureFactory:
            def create(self) -> LLMClient: ...  # warning
        class OCRReport(Report): ...
        class OCRFactory:
            def create(self) -> Report: return OCRReport()  # warning
        class EmbeddingEncoder: ...
        class EmbedderFactory:
            def create(self) -> EmbeddingEncoder: ...  # warning
        class CommandFactory:
            def create(self) -> ListOrdersQuery: ...  # warning
    """
    text = messages_and_remedies(assert_marks(repo, CHECK, listing, PRODUCTS))
    assert "Rename `ClientParserFactory` to `LLMClientFactory`" in text
    assert "Move `create_client` to a factory of its own, `LLMClientFactory`" in text


def test_fitting_names_pass(repo):
    listing = """
        # shop/infrastructure/making.py
        from pathlib import Path
        from typing import Any, TypeVar
        from shop.application.place_order import PlaceOrder
        from shop.domain.products import *
        T = TypeVar("T")
        Backend = LLMClient
        class ExporterFactory:
            def create(self) -> IClientsExporter: ...
        class LLMClientFactoryImpl:
            def create_all(self) -> dict[Strategy, LLMClient]: ...
            def build_path(self) -> Path: ...
            def build_headers(self) -> dict[str, Any]: ...
            def create(self, kind: type[T]) -> T: ...
        class StrategiesFactory:
            def create(self) -> list[Strategy]: ...
        class StatusesFactory:
            def create(self) -> Status: ...
        class UoWFactory:
            def __call__(self) -> UnitOfWork: ...
        class RepoFactory:
            def create(self) -> OrderRepository: ...
        class PostgresFactory(RepoFactory):
            def create(self) -> OrderRepository: return PostgresOrderRepository()
        class BackendFactory:
            def create(self) -> Backend: ...
        class UseCaseFactory:
            def create(self) -> PlaceOrder: ...
        class ParserV2Factory:
            def create(self) -> Parser: ...
        class AbstractFactory:
            def create(self) -> Report: ...
    """
    assert_marks(repo, CHECK, listing, PRODUCTS)


def test_a_technology_or_a_lone_third_party_client_is_a_warning(repo):
    listing = """
        # shop/infrastructure/ocr/making.py
        import httpx
        from shop.domain.products import *
        class Paddle(Parser): ...
        class OCRFactory:
            def create(self) -> Parser: return Paddle()  # warning
        class GatewayFactory:
            def create(self) -> httpx.Client: ...  # warning
    """
    assert_marks(repo, CHECK, listing, PRODUCTS)


def test_a_function_named_for_one_port_makes_no_other(repo):
    listing = """
        # shop/wiring.py
        from shop.domain.ports import Mailer, Orders
        def build_receipt_mailer() -> Orders: ...  # error
        def make_mailer():  # error
            from shop.infrastructure.adapters import SqlOrders
            return SqlOrders()
        def build_mailer() -> Mailer: ...
        def build_archive() -> Orders: ...
        def get_orders_mailer() -> Mailer: ...
    """
    assert_marks(repo, "factory-names-match-purpose", listing)


def test_a_provider_is_not_named_for_another_action(repo):
    listing = """
        # shop/application/sessions.py
        class GetSession:
            def run(self): return 1
        # shop/dependencies.py
        from shop.application.sessions import GetSession
        def get_delete_session() -> GetSession: ...  # error
        def get_fetch_session() -> GetSession: ...
    """
    assert_marks(repo, "factory-names-match-purpose", listing)


def test_a_container_is_held_to_its_names_and_a_check_may_be_a_checker(repo):
    listing = """
        # shop/application/models.py
        class UnloadModel:
            def run(self): return 1
        class HealthChecker:
            def run(self): return 1
        class HealthCheckFactory:
            def create(self) -> HealthChecker: ...
        # shop/container.py
        from shop.application.models import UnloadModel
        class Container:
            def create_delete_model(self) -> UnloadModel: ...  # error
            def create_unload_model(self) -> UnloadModel: ...
    """
    assert_marks(repo, "factory-names-match-purpose", listing)


def test_a_builder_is_not_named_for_another_vendor(repo):
    listing = """
        # shop/infrastructure/groq.py
        class GroqMailer:
            def send(self, text: str) -> None: print(text)
        # shop/container.py
        from shop.domain.ports import Mailer
        from shop.infrastructure.adapters import SmtpMailer
        from shop.infrastructure.groq import GroqMailer
        def build_mistral_mailer() -> Mailer:  # error
            return GroqMailer()
        def build_smtp_mailer() -> Mailer:  # error
            return GroqMailer()
        def build_ollama_mailer(settings) -> Mailer:
            return GroqMailer(settings.ollama_url)
        def build_digest_mailer() -> Mailer:
            return GroqMailer()
    """
    assert_marks(repo, "factory-names-match-purpose", listing)


def test_a_copied_provider_builds_the_use_case_that_it_is_named_for(repo):
    services = "".join(
        f"class {name}:\n    def run(self): return 1\n" for name in ("AddTask", "ListTasks", "CloseTask")
    )
    listing = """
        # shop/container.py
        from dependency_injector import containers, providers
        from shop.application.tasks import AddTask, CloseTask, ListTasks
        class Container(containers.DeclarativeContainer):
            add_task = providers.Factory(AddTask)
            list_tasks = providers.Factory(ListTasks)
            list_old_tasks = providers.Factory(ListTasks)
            close_task = providers.Factory(CloseTask)
            reopen_task = providers.Factory(CloseTask)  # error
    """
    assert_marks(repo.write({"shop/application/tasks.py": services}), "factory-names-match-purpose", listing)
