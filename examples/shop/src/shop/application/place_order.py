from shop.domain.order import Order
from shop.domain.ports import OrderRepository


class PlaceOrder:
    def __init__(self, orders: OrderRepository) -> None:
        self._orders = orders

    def execute(self, customer: str, product: str, net_cents: int) -> Order:
        if net_cents <= 0:
            raise ValueError("an order must cost something")
        order = Order(customer, product, net_cents)
        self._orders.add(order)
        return order
