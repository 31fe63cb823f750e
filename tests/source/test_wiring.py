"""Each style is judged on an example that really runs with its library."""

import sys

import pytest

PROJECT = """
# shop/domain/ports.py
from abc import ABC, abstractmethod
class Orders(ABC):
    @abstractmethod
    def count(self) -> int: ...
# shop/infrastructure/sql.py
from shop.domain.ports import Orders
{adapter_head}
class SqlOrders(Orders):
    def count(self) -> int:
        return 3
# shop/application/report.py
from {home} import {taken}
{service_head}
class Report:
    {constructor_head}
    def __init__(self, orders: {taken}) -> None:
        self.orders = orders
    def run(self) -> int:
        return self.orders.count()
# shop/main.py
from shop.application.report import Report
from shop.domain.ports import Orders
from shop.infrastructure.sql import SqlOrders
{wiring}
print(report.run())
"""
FACTORY = """
# shop/domain/factory.py
from typing import Protocol
from shop.domain.ports import Orders
class OrdersFactory(Protocol):
    def create(self) -> Orders: ...
"""
# KEY is the type under which the adapter is offered. The unwired form lacks the lines that end in `#!`.
STYLES = {
    "by hand": """
report = Report(
    SqlOrders(),  #!
)""",
    "dependency-injector": """
from dependency_injector import containers, providers
class Gateways(containers.DeclarativeContainer):
    orders = providers.Singleton(SqlOrders)
class Container(containers.DeclarativeContainer):
    gateways = providers.Container(Gateways)
    report = providers.Factory(
        Report,
        orders=gateways.orders,  #!
    )
report = Container().report()""",
    "dishka": """
from dishka import Provider, Scope, make_container, provide
class Shop(Provider):
    scope = Scope.APP
    orders = provide(SqlOrders, provides=KEY)  #!
    report = provide(Report)
report = make_container(Shop()).get(Report)""",
    "dishka methods": """
from dishka import Provider, Scope, make_container, provide
class Shop(Provider):
    @provide(scope=Scope.APP)  #!
    def orders(self) -> KEY:  #!
        return SqlOrders()  #!
    @provide(scope=Scope.APP)
    def report(self, orders: KEY) -> Report:
        return Report(orders)
report = make_container(Shop()).get(Report)""",
    "dishka object": """
import dishka
provider = dishka.Provider(scope=dishka.Scope.APP)
provider.provide_all(Report, SqlOrders)
if KEY is Orders: provider.alias(source=SqlOrders, provides=KEY)  #!
report = dishka.make_container(provider).get(Report)""",
    "injector": """
from injector import Injector
def configure(binder):
    binder.bind(KEY, to=SqlOrders)  #!
    pass
report = Injector([configure]).get(Report)""",
    "injector module": """
import injector
class Shop(injector.Module):
    @injector.provider  #!
    def orders(self) -> KEY:  #!
        return SqlOrders()  #!
    pass
report = injector.Injector([Shop()]).get(Report)""",
    "punq": """
import punq
container = punq.Container()
container.register(KEY, SqlOrders)  #!
container.register(Report)
report = container.resolve(Report)""",
    "lagom": """
from lagom import Container, Singleton
container = Container()
container[KEY] = Singleton(lambda: SqlOrders())  #!
report = container[Report]""",
    "kink": """
from kink import di
di[KEY] = lambda di: SqlOrders()  #!
report = Report()""",
    "kink by name": """
import kink
kink.di["orders"] = SqlOrders()  #!
report = Report()""",
    "svcs": """
import svcs
registry = svcs.Registry()
registry.register_factory(KEY, SqlOrders)  #!
def make_report(svcs_container):
    return Report(svcs_container.get(KEY))
registry.register_factory(Report, make_report)
report = svcs.Container(registry).get(Report)""",
    "svcs autowire": """
import svcs
registry = svcs.Registry()
registry.register_value(KEY, SqlOrders())  #!
registry.register_factory(Report, svcs.autowire(Report))
report = svcs.Container(registry).get(Report)""",
    "wireup": """
import wireup
injectables = [Report]
@wireup.injectable  #!
def orders() -> KEY:  #!
    return SqlOrders()  #!
injectables.append(orders)  #!
report = wireup.create_sync_container(injectables=injectables).get(Report)""",
    "fastapi": """
from typing import Annotated
from fastapi import Depends, FastAPI
from fastapi.testclient import TestClient
def get_orders() -> KEY:
    return SqlOrders()  #!
    raise NotImplementedError
OrdersDep = Annotated[KEY, Depends(get_orders)]
def get_report(orders: OrdersDep) -> Report:
    return Report(orders)
app = FastAPI()
@app.get("/")
def show(found: Report = Depends(get_report)):
    global report
    report = found
TestClient(app).get("/")""",
}
HEADS = {
    "injector": {"service_head": "from injector import inject", "constructor_head": "@inject"},
    "kink": {"service_head": "from kink import inject\n@inject"},
    "wireup": {"service_head": "from wireup import injectable\n@injectable"},
}
CHECKS = ("--check", "container-injects-abstractions", "--check", "container-specified")


def build(repo, style, key="Orders", wired=True):
    lines = [line for line in STYLES[style].split("\n") if wired or not line.endswith("#!")]
    heads = {"adapter_head": "", "service_head": "", "constructor_head": "", **HEADS.get(style.split()[0], {})}
    home = "shop.domain.ports" if key == "Orders" else "shop.infrastructure.sql"
    return repo.write(PROJECT.format(wiring="\n".join(lines).replace("KEY", key), taken=key, home=home, **heads))


def run(repo):
    return repo.call(sys.executable, "-B", "-m", "shop.main")


@pytest.mark.parametrize("style", STYLES)
def test_style(repo, style):
    assert run(build(repo, style)).stdout == "3\n"
    assert repo.json("check", *CHECKS).errors == []

    pinned = repo.write(FACTORY).json("check", *CHECKS)
    assert [(v["path"], "bypassing OrdersFactory" in v["message"]) for v in pinned.errors] == [("shop/main.py", True)]
    repo.write({"shop/domain/factory.py": None})

    assert run(build(repo, style, key="SqlOrders")).stdout == "3\n"
    concrete = repo.json("check", *CHECKS)
    assert concrete.blocked_by == {"container-injects-abstractions"}
    assert "shop/main.py" in dict(concrete.places())
    assert "shop.domain.ports.Orders" in concrete.errors[0]["remediation"][0]

    assert run(build(repo, style, wired=False)).code != 0
    assert repo.json("check", *CHECKS).blocked_by == {"container-specified"}


def test_decorated_adapters_are_bindings(repo):
    for style, library, decorator in (
        ("kink", "inject", "inject(alias=Orders)"),
        ("wireup", "injectable", "injectable(as_type=Orders)"),
    ):
        build(repo, style, wired=False)
        repo.replace(
            "shop/infrastructure/sql.py", "class Sql", f"from {style} import {library}\n@{decorator}\nclass Sql"
        )
        repo.replace("shop/main.py", "print(", "print(SqlOrders and ")
        repo.write({"shop/main.py": repo.read("shop/main.py").replace("[Report]", "[Report, SqlOrders]")})
        assert run(repo).stdout == "3\n"
        assert repo.json("check", *CHECKS).errors == []


def test_what_is_no_pin(repo):
    build(repo, "by hand").write(FACTORY).write("""
        # shop/infrastructure/more.py
        from shop.domain.ports import Orders
        class CachedOrders(Orders):
            def __init__(self, inner: Orders): ...
            def count(self) -> int:
                return 1
        class SqlOrdersFactory:
            def __init__(self, default: Orders): ...
            def create(self) -> Orders:
                return CachedOrders(self.default)
        # shop/main.py
        import os
        from shop.application.report import Report
        from shop.infrastructure.more import CachedOrders, SqlOrdersFactory
        from shop.infrastructure.sql import SqlOrders
        cached = CachedOrders(SqlOrders())
        factory = SqlOrdersFactory(SqlOrders())
        chosen = Report(factory.create())
        configured = Report(cached if os.environ.get("CACHE") else SqlOrders())
    """)
    assert repo.json("check", *CHECKS).errors == []


def test_a_pin_is_followed_into_other_modules_and_their_edits(repo):
    build(repo, "by hand").write(FACTORY).write("""
        # shop/infrastructure/choice.py
        from shop.infrastructure.sql import SqlOrders
        def orders(factory):
            return SqlOrders()
        # shop/main.py
        from shop.application.report import Report
        from shop.infrastructure import choice
        report = Report(choice.orders(None))
    """)
    assert repo.json("check", *CHECKS).places() == [("shop/main.py", 3)]
    repo.replace("shop/infrastructure/choice.py", "return SqlOrders()", "return factory.create()")
    assert repo.json("check", "--check", "container-injects-abstractions").errors == []


def test_a_skeleton_is_wired_in_production_code_or_not_at_all(repo):
    build(repo, "by hand").replace("shop/infrastructure/sql.py", "return 3", "raise NotImplementedError")
    wiring = repo.read("shop/main.py")
    repo.write({"shop/main.py": None, "tests/test_report.py": wiring})
    assert repo.json("check", *CHECKS).places() == [("shop/application/report.py", 5)]
    for path in ("shop/presentation/console.py", "shop/application/facade.py"):
        assert repo.write({path: wiring}).json("check", *CHECKS).errors == []
        repo.write({path: None})


INJECTOR = "from dependency_injector import providers\norders = providers.Singleton(SqlOrders)\n"
# Each is the style whose decorators the service has, and wiring whose verdict must agree with a real run.
VARIANTS = [
    ("", INJECTOR + "report = providers.Factory(Report).add_kwargs(orders=orders)()"),
    ("", INJECTOR + "report = providers.Factory(providers.Factory, Report)(orders=orders)()"),
    ("", INJECTOR + "report = providers.Factory(provides=Report, orders=orders)()"),
    ("", INJECTOR + "report = providers.Factory(provides=Report)()"),
    ("", INJECTOR.replace("(SqlOrders)", "('.infrastructure.sql.SqlOrders')") + "report = Report(orders())"),
    ("kink", "from kink import di\ndi['sql'] = SqlOrders()\ndi.add_alias(Orders, 'sql')\nreport = Report()"),
    (
        "injector",
        "from injector import Injector\n"
        "report = Injector().create_object(Report, additional_kwargs={'orders': SqlOrders()})",
    ),
    ("", "from injector import Injector\nreport = Injector(lambda b: b.bind(Orders, to=SqlOrders)).get(Report)"),
]


@pytest.mark.parametrize(("style", "wiring"), VARIANTS)
def test_the_verdict_on_rarer_forms_agrees_with_a_run(repo, style, wiring):
    heads = {"adapter_head": "", "service_head": "", "constructor_head": "", **HEADS.get(style, {})}
    repo.write(PROJECT.format(wiring=wiring, taken="Orders", home="shop.domain.ports", **heads))
    assert repo.json("check", *CHECKS).blocked_by == (set() if run(repo).code == 0 else {"container-specified"})


def test_a_port_may_come_from_wireups_config_or_from_security(repo):
    marked = "Annotated[Orders, Inject(config='orders')]"
    head = "from typing import Annotated\nfrom wireup import Inject, injectable\n@injectable"
    wiring = (
        "import wireup\n"
        "container = wireup.create_sync_container(injectables=[Report], config={'orders': SqlOrders()})\n"
        "report = container.get(Report)"
    )
    heads = {"adapter_head": "", "service_head": head, "constructor_head": ""}
    repo.write(PROJECT.format(wiring=wiring, taken="Orders", home="shop.domain.ports", **heads))
    repo.replace("shop/application/report.py", "orders: Orders", f"orders: {marked}")
    assert (run(repo).stdout, repo.json("check", *CHECKS).errors) == ("3\n", [])
    secured = "from typing import Annotated\nfrom fastapi import Security\n"
    secured += "def report(o: Annotated[Orders, Security(SqlOrders)]):"
    heads["service_head"] = ""
    repo.write(
        PROJECT.format(wiring=secured + "\n    return Report(o)", taken="Orders", home="shop.domain.ports", **heads)
    )
    assert repo.json("check", *CHECKS).errors == []


def test_an_adapter_built_on_the_spot_bypasses_the_function_that_chooses_one(repo):
    build(repo, "by hand").write("""
        # shop/infrastructure/choice.py
        from shop.domain.ports import Orders
        from shop.infrastructure.sql import SqlOrders
        class NoOrders(Orders):
            def count(self) -> int:
                return 0
        def orders_for(kind) -> Orders:
            return SqlOrders() if kind == "sql" else NoOrders()
    """)
    [found] = repo.json("check", *CHECKS).errors
    assert "bypassing orders_for" in found["message"]
    repo.replace("shop/main.py", "SqlOrders(),", "orders_for('sql'),")
    repo.replace("shop/main.py", "sql import SqlOrders", "choice import orders_for")
    assert repo.json("check", *CHECKS).errors == []
