from support.marked import assert_marks
from support.results import messages_and_remedies

CHECK = "mocks-match-reality"


def test_patch_targets(repo):
    listing = """
    # shop/lazy.py
    def load():
        global table
        table = {}
    # tests/test_a.py
    import pytest
    from unittest import mock
    from unittest.mock import patch as replace
    from shop.infrastructure import adapters
    @mock.patch("shop.infrastructure.adapters.SmtpMaler")  # error
    def test_missing(_, mocker, monkeypatch):
        replace("shop.nowhere.thing")  # error
        replace("shop.infrastructure.Smtp.post")  # error
        replace.object(adapters.CsvReader, "write")  # error
        mocker.patch.multiple(adapters, close_orders=1)  # error
        monkeypatch.setattr(adapters, "connect", 1)  # error
        monkeypatch.setattr("shop.domain.ports.Cart", 1)  # error
    def test_real(client, monkeypatch):
        replace("shop.infrastructure.Smtp.send")
        replace("shop.infrastructure.adapters.dataclass")
        replace("shop.infrastructure.adapters.open")
        replace("shop.infrastructure.adapters.StoreError.args")
        replace("shop.lazy.table")
        replace("requests.anything")
        replace("shop.domain.ports.Cart", create=True)
        monkeypatch.setattr(adapters, "connect", 1, raising=False)
        client.patch("shop.nowhere")
        with pytest.raises(AttributeError):
            monkeypatch.setattr(adapters, "connect", 1)
    """
    assert "Use a name that shop.infrastructure.adapters has: SmtpMailer." in messages_and_remedies(
        assert_marks(repo, CHECK, listing)
    )


def test_specs_and_ports(repo):
    listing = """
    # shop/application/notify.py
    from shop.domain.ports import Mailer
    class Notify:
        def __init__(self, mailer: Mailer, clock=None): ...
    # tests/conftest.py
    import pytest
    from unittest.mock import create_autospec
    from shop.domain.ports import Orders
    @pytest.fixture
    def orders():
        return create_autospec(Orders)
    # tests/test_a.py
    import pytest, unittest
    from unittest.mock import Mock
    from shop.application.notify import Notify
    from shop.domain.ports import Mailer, Orders
    @pytest.fixture
    def mailer():
        return Mock()
    @pytest.fixture
    def notify(mailer):
        return Notify(mailer)
    def test_fixtures(mailer, orders):
        mailer.deliver.assert_called_once()  # error
        mailer.send.return_value.anything.return_value = 1
        orders.store.return_value = 1  # error
        orders.save.assert_called_once()
    def test_locals():
        clock, declared = Mock(), 1
        mailer = Mock()
        Notify(mailer=mailer, clock=clock)
        mailer.post = Mock()  # error
        mailer.label = "data"
        clock.now.return_value = 1
        orders: Orders = Mock()
        orders.find.side_effect = KeyError  # error
    class Cases(unittest.TestCase):
        def setUp(self):
            self.mailer = Mock(spec=Mailer)
        def test_it(self):
            self.mailer.post = lambda: 1  # error
    """
    assert_marks(repo, CHECK, listing)


def test_a_missing_name_can_be_a_warning(repo):
    listing = """
    # goalgate.yaml
    checks: {mocks-match-reality: {missing: warning}}
    # tests/test_a.py
    def test_it(monkeypatch):
        monkeypatch.setattr("shop.domain.ports.Cart", 1)  # warning
    """
    assert assert_marks(repo, CHECK, listing).code == 0


def test_targets_and_methods_written_in_other_ways(repo):
    listing = """
    # shop/infrastructure/held.py
    from shop.domain.ports import Orders
    class HeldOrders(Orders):
        def __init__(self, session): self.session = session
        def save(self, order): self.session.add(order)
    # tests/test_a.py
    from unittest.mock import *
    from unittest.mock import MagicMock as Double
    from shop.domain.ports import Orders
    HOME = "shop.infrastructure.adapters"
    def test_targets(mocker, name):
        patch(f"{HOME}.connect")  # error
        patch(HOME + ".CsvReader.write")  # error
        patch.dict(f"{HOME}.TABLE", {})  # error
        mocker.spy(Orders, "find")  # error
        patch(f"{HOME}.CsvReader")
        patch(f"{HOME}.{name}")
        part = "nowhere"
        for part in ["Row"]:
            patch(f"{HOME}.{part}")
    def test_methods():
        orders = Double(spec=Orders, save=Mock(), return_value=Mock())
        orders.store.return_value = 1  # error
        orders.session = Mock()
        orders.configure_mock(**{"find.return_value": 1})  # error
        Mock(spec=Orders, load=Mock())  # error
    """
    assert_marks(repo, CHECK, listing)


def test_a_folder_of_tests_hides_no_library_and_a_walrus_binds_a_name(repo):
    listing = """
        # shop/domain/fines.py
        if (DAILY := 5) is None: pass
        # tests/requests/test_fetch.py
        from unittest.mock import patch
        def test_it():
            patch("requests.get"), patch("shop.domain.fines.DAILY")
            patch("shop.domain.fines.WEEKLY")  # error
    """
    assert_marks(repo, "mocks-match-reality", listing)


def test_creating_a_name_that_no_code_mentions_is_no_excuse(repo):
    listing = """
        # shop/domain/order.py
        import shop.domain.prices as prices
        def price(): return getattr(prices, "override", None)
        # tests/test_it.py
        from unittest.mock import patch
        from shop.domain import prices
        def test_it(monkeypatch):
            patch("shop.domain.prices.override", create=True)
            patch("shop.domain.prices.publish", create=True)  # error
            monkeypatch.setattr(prices, "announce", 1, raising=False)  # error
    """
    assert_marks(repo, "mocks-match-reality", listing)


def test_a_real_object_may_not_be_given_a_method_that_nothing_calls(repo):
    listing = """
        # shop/application/plugins.py
        def notify(holder): holder.on_saved()
        # tests/test_orders.py
        from unittest.mock import Mock
        from shop.infrastructure.adapters import CsvReader
        def test_reading(monkeypatch):
            reader = CsvReader()
            reader.read = Mock()
            reader.on_saved = Mock()
            reader.drop_rows = Mock()  # error
            monkeypatch.setattr(reader, "rewind", Mock(), raising=False)  # error
    """
    assert_marks(repo, "mocks-match-reality", listing)


def test_a_function_has_its_own_imports_and_the_build_writes_the_version(repo):
    listing = """
        # tests/test_orders.py
        from unittest.mock import patch
        def test_prices():
            import shop.domain.prices as module
            patch.object(module, "total")
        def test_orders():
            import shop.domain.order as module
            patch.object(module, "Order")
            patch.object(module, "total")  # error
            patch("shop._version.__version__", "1")
    """
    assert_marks(repo, "mocks-match-reality", listing)
