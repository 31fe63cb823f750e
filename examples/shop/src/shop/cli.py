from collections.abc import Sequence

from shop.application.place_order import PlaceOrder
from shop.application.thank_customer import ThankCustomer
from shop.domain.ports import ReceiptFactory


def buy(arguments: Sequence[str], place: PlaceOrder, thank: ThankCustomer, receipts: ReceiptFactory) -> None:
    customer, product, net_cents = arguments
    order = place.execute(customer, product, int(net_cents))
    print(receipts.create_receipt(order))
    print(thank.execute(order))
