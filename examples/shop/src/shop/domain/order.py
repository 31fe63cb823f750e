from dataclasses import dataclass

from shop.infrastructure.tax_rates import VAT_PERCENT


@dataclass(frozen=True)
class Order:
    customer: str
    product: str
    net_cents: int

    def total_cents(self) -> int:
        return self.net_cents * (100 + VAT_PERCENT) // 100
