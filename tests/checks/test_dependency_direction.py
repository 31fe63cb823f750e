from support.marked import assert_marks
from support.overlays import PORTS_AND_ADAPTERS
from support.results import messages_and_remedies
from support.sample import FLAT_SHOP

CHECK = "dependency-direction"


def test_every_form_of_import_counts(repo):
    listing = """
        # shop/domain/order.py
        import importlib
        from importlib import import_module as load
        from typing import TYPE_CHECKING
        import shop.infrastructure.adapters  # error
        from shop import infrastructure  # error
        from shop.infrastructure.adapters import *  # error
        from ..application import checkout  # error
        from ..infrastructure.gone import Thing  # error
        from . import ports
        import infrastructure_tools, shop.domain_events
        if TYPE_CHECKING:
            from shop.api import routes  # error
        def late():
            from shop.main import app  # error
            importlib.import_module("shop.infrastructure.adapters")  # error
            load(".adapters", "shop.infrastructure")  # error
            __import__("shop.infrastructure")  # error
            return "from shop.infrastructure import adapters"
        # shop/domain_events.py
        # shop/application/checkout.py
        from shop.domain.ports import Order
        try:
            from shop.infrastructure import Smtp  # error
        except ImportError:
            Smtp = None
        # shop/api/routes.py
        from shop.infrastructure import Smtp
        # shop/main.py
        from shop.api import routes
        # shop/domain/tests/test_order.py
        from shop.infrastructure import Smtp
    """
    assert "`shop.domain.ports.Mailer` instead, which `SmtpMailer` implements" in messages_and_remedies(
        assert_marks(repo, CHECK, listing)
    )


def test_chains_through_unlayered_modules_and_re_exports_are_printed(repo):
    listing = """
        # shop/domain/order.py
        from shop.utils import helper  # error
        from shop.loop_a import harmless
        from shop import Smtp  # error
        # shop/__init__.py
        from shop.infrastructure import Smtp
        # shop/utils.py
        from shop.glue import helper
        # shop/glue.py
        from shop.infrastructure import adapters
        def helper(): ...
        # shop/loop_a.py
        import shop.loop_b
        harmless = 1
        # shop/loop_b.py
        import shop.loop_a
    """
    chain = "shop.domain.order -> shop.utils -> shop.glue -> shop.infrastructure.adapters"
    assert chain in messages_and_remedies(assert_marks(repo, CHECK, listing))


def test_a_parent_package_counts_unless_it_is_the_importers_own(repo):
    listing = """
        # shop/__init__.py
        from shop.infrastructure import adapters
        VERSION = 1
        # shop/common/__init__.py
        from shop.infrastructure import adapters
        # shop/common/text.py
        # shop/money.py
        # shop/domain/order.py
        from shop.domain.ports import Order
        from shop import money
        import shop.money
        from shop.common.text import *  # error
        from shop import VERSION  # error
    """
    assert_marks(repo, CHECK, listing)


def test_wiring_is_composition_wherever_it_lies(repo):
    listing = """
        # shop/application/bootstrap.py
        from shop.infrastructure import Smtp
        def bootstrap(): return Smtp()
        # shop/application/parts.py
        from dependency_injector import containers, providers
        from shop.infrastructure import Smtp
        class Parts(containers.DeclarativeContainer):
            mailer = providers.Factory(Smtp)
        # shop/application/containers.py
        from shop.infrastructure import Smtp  # error
        class LoadShip:
            def run(self): return Smtp()
        # shop/application/checkout.py
        from shop.application.bootstrap import bootstrap  # error
        from shop.application.parts import Parts  # error
    """
    assert_marks(repo, CHECK, listing)


def test_imports_for_types_can_be_made_warnings(repo):
    repo.write({"goalgate.yaml": "checks: {dependency-direction: {type_checking: warn}}"})
    listing = """
        # shop/domain/order.py
        import typing
        if typing.TYPE_CHECKING:
            from shop.infrastructure import Smtp  # warning
        else:
            from shop.infrastructure import Smtp  # error
    """
    assert_marks(repo, CHECK, listing)


def test_a_remedy_spells_names_as_the_module_does(repo):
    listing = """
        # src/application/checkout.py
        from src.infrastructure.adapters import SqlOrders  # error
    """
    in_src = {path.replace("shop", "src"): text.replace("shop", "src") for path, text in PORTS_AND_ADAPTERS.items()}
    result = assert_marks(repo, CHECK, listing, base=in_src, project={})
    assert "`src.domain.ports.Orders`" in messages_and_remedies(result)


def test_an_edit_answers_for_a_chain_through_it_but_not_for_being_imported(repo):
    repo.write(FLAT_SHOP | PORTS_AND_ADAPTERS).write(
        {"shop/domain/order.py": "import shop.glue", "shop/glue.py": "import shop.infrastructure"}
    )
    assert repo.json("validate-edit", "shop/glue.py").places() == [("shop/domain/order.py", 1)]
    assert repo.run("validate-edit", "shop/infrastructure/__init__.py").code == 0


def test_many_forbidden_imports_are_no_excuse(repo):
    parts = "".join(f"# shop/infrastructure/part{n}.py\n" for n in range(8))
    imports = "".join(f"import shop.infrastructure.part{n}  # {{0}}\n" for n in range(8))
    assembly = f"# shop/application/runtime.py\n{imports.format('error')}def build_runtime(): ...\n"
    use_case = f"# shop/application/checkout.py\n{imports.format('error')}def check_out(): ...\n"
    assert_marks(repo, CHECK, parts + assembly + use_case)


def test_other_ways_to_import_by_name_count_and_each_remedy_fits_what_is_imported(repo):
    listing = """
        # shop/infrastructure/parts.py
        import sqlite3
        class Gone(Exception): ...
        def connect(): return sqlite3.connect("x")
        # shop/infrastructure/text.py
        def slug(text): return text.lower()
        settings = {}
        # shop/domain/order.py
        import pkgutil
        pkgutil.resolve_name("shop.infrastructure.db:SqlOrders")  # error
        from shop.infrastructure.parts import Gone  # error
        from shop.infrastructure.parts import connect  # error
        from shop.infrastructure.text import slug  # error
        from shop.infrastructure.text import settings  # error
    """
    _, *found = assert_marks(repo, "dependency-direction", listing).errors
    expected = [
        "or catch it in the outer layer",
        "It does I/O (database)",
        "Move `shop.infrastructure.text.slug`",
        "as parameters",
    ]
    assert [words in each["remediation"][0] for words, each in zip(expected, found, strict=True)] == [True] * 4


def test_a_package_above_an_allowed_module_blocks_only_declared_layers(repo):
    files = {
        "shop/shared/__init__.py": "from shop.shared.application import results",
        "shop/shared/application/results.py": "",
        "shop/shared/domain/money.py": "",
        "shop/domain/order.py": "from shop.shared.domain import money",
        "shop/application/checkout.py": "",
    }
    assert repo.write(files).run("check").code == 0
    repo.write({"goalgate.yaml": "layers: {domain: [shop.domain, shop.*.domain], application: [shop.*.application]}"})
    assert repo.json("check").places() == [("shop/domain/order.py", 1)]
