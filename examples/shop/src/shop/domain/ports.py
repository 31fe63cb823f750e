from typing import Protocol

from shop.domain.order import Order


class OrderRepository(Protocol):
    def add(self, order: Order) -> None: ...

    def placed_by(self, customer: str) -> list[Order]: ...


class LLMClient(Protocol):
    def complete(self, prompt: str, model: str) -> str: ...


class ReceiptFactory(Protocol):
    def create_receipt(self, order: Order) -> str: ...
