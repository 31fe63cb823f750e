from shop.domain.order import Order
from shop.infrastructure.llm import HttpLLMClient


class ThankCustomer:
    def __init__(self, llm: HttpLLMClient) -> None:
        self._llm = llm

    def execute(self, order: Order) -> str:
        prompt = f"Thank {order.customer} for buying {order.product}."
        return self._llm.complete(prompt, model="gpt-4o-mini")
