from shop.domain.order import Order
from shop.domain.ports import LLMClient, ReceiptFactory
from shop.infrastructure.llm import HttpLLMClient


class TextReceiptFactory(ReceiptFactory):
    def create_receipt(self, order: Order) -> str:
        return f"{order.product}: {order.total_cents() / 100:.2f}"

    def create_client(self, url: str) -> LLMClient:
        return HttpLLMClient(url)
