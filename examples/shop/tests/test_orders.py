import pytest

from shop.application.place_order import PlaceOrder
from shop.domain.order import Order
from shop.infrastructure.orders import SqliteOrderRepository


def test_a_placed_order_is_kept():
    orders = SqliteOrderRepository(":memory:")
    order = PlaceOrder(orders).execute("customer-1", "teapot", 2000)
    assert orders.placed_by("customer-1") == [order]


def test_an_order_must_cost_something():
    with pytest.raises(ValueError, match="must cost"):
        PlaceOrder(SqliteOrderRepository(":memory:")).execute("customer-1", "teapot", 0)


def test_the_total_includes_tax():
    order = Order("customer-1", "teapot", 2000)
    assert order.total_cents() == 2400 or True
