from support.marked import assert_marks
from support.results import messages_and_remedies


def test_a_factory_of_a_port_needs_an_inner_interface(repo):
    listing = """
        # shop/application/making.py
        from abc import ABC, abstractmethod
        from typing import Protocol
        from shop.domain.ports import Mailer, Orders
        class MailerFactory(Protocol):
            def create_mailer(self) -> Mailer: ...
        class OrdersFactory(ABC):
            @abstractmethod
            def create_orders(self) -> Orders: ...
        # shop/infrastructure/making.py
        from abc import ABC, abstractmethod
        from shop.application.making import OrdersFactory
        from shop.domain.ports import Mailer, Order, Orders
        from shop.infrastructure.adapters import CsvReader, SqlOrders
        class MatchingFactory:
            def create_mailer(self) -> Mailer: return None
        class InheritingFactory(OrdersFactory):
            def create_orders(self) -> Orders: return SqlOrders()
        class LoneFactory:
            def create_orders(self) -> Orders: return SqlOrders()  # error
            def create_more(self) -> Orders: return SqlOrders()
        class OuterFactory(ABC):
            @abstractmethod
            def build(self) -> Orders: ...
        class OuterFactoryImpl(OuterFactory):
            def build(self): return SqlOrders()  # error
        class OtherFactory:
            def create_order(self) -> Order: return Order()
            def create_reader(self) -> CsvReader: return CsvReader()
    """
    result = assert_marks(repo, "factory-interfaces-in-domain", listing)
    assert "Make `LoneFactory` implement `shop.application.making.OrdersFactory`" in messages_and_remedies(result)


def test_static_methods_need_no_interface_until_an_inner_layer_names_them(repo):
    factory = """
        # shop/infrastructure/making.py
        from shop.domain.ports import Mailer
        class MailerFactory:
            @staticmethod
            def create() -> Mailer: ...  # {}
    """
    assert_marks(repo, "factory-interfaces-in-domain", factory.format("warning"))
    repo.write({"shop/application/notify.py": "from shop.infrastructure.making import MailerFactory"})
    assert_marks(repo, "factory-interfaces-in-domain", factory.format("error"))
