import os
import sys

from shop.application.place_order import PlaceOrder
from shop.application.thank_customer import ThankCustomer
from shop.cli import buy
from shop.infrastructure.llm import HttpLLMClient
from shop.infrastructure.orders import SqliteOrderRepository
from shop.infrastructure.receipts import TextReceiptFactory


def main() -> None:
    place = PlaceOrder(SqliteOrderRepository(os.environ["SHOP_DATABASE"]))
    thank = ThankCustomer(HttpLLMClient(os.environ["SHOP_LLM_URL"]))
    buy(sys.argv[1:], place, thank, TextReceiptFactory())


if __name__ == "__main__":
    main()
