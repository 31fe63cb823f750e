from support.marked import assert_marks

CHECK = "no-test-doubles-in-production"


def test_mocks_and_questions_about_testing(repo):
    listing = """
    # shop/domain/a.py
    from unittest import mock as doubles  # error
    def client():
        from unittest.mock import MagicMock, Mock  # error
        return Mock()
    # shop/domain/b.py
    import os, sys, unittest
    from os import environ
    FLAG = "PYTEST_CURRENT_TEST"
    def ask(client):
        unittest.mock.Mock()  # error
        "pytest" in sys.modules  # error
        sys.modules.get("unittest")  # error
        "pytest" in sys.argv[0]  # error
        any("pytest" in word for word in sys.argv)  # error
        os.getenv(FLAG)  # error
        "PYTEST_VERSION" not in environ  # error
        hasattr(client, "_mock_name")  # error
        type(client).__name__ in ("Mock", "MagicMock")  # error
    """
    assert_marks(repo, CHECK, listing)


def test_code_that_is_about_tests_is_left_alone(repo):
    listing = """
    # shop/infrastructure/runner.py
    "Runs pytest, and never imports unittest.mock."
    import os, subprocess, sys
    from shop.infrastructure import mock
    def run(tool, node):
        os.environ.pop("PYTEST_CURRENT_TEST", None)
        if tool == "pytest" or node.name in ("Mock", "MagicMock"):
            subprocess.run([sys.executable, "-m", "pytest"])
    # shop/infrastructure/mock.py
    class MockGateway: ...
    # shop/plugin.py
    import os
    from unittest.mock import patch
    def pytest_configure(config):
        os.environ.get("PYTEST_XDIST_WORKER")
    # shop/testing/fakes.py
    from unittest.mock import Mock
    # examples/demo.py
    from unittest.mock import Mock
    """
    assert_marks(repo, CHECK, listing)


def test_an_adapters_demonstration_is_a_warning(repo):
    listing = """
    # shop/infrastructure/monitor.py
    if __name__ == "__main__":
        from unittest.mock import Mock  # warning
    else:
        from unittest.mock import MagicMock  # error
    # shop/main.py
    import os
    if __name__ == "__main__":
        "pytest" in os.environ.get("_", "")  # error
    """
    assert_marks(repo, CHECK, listing)


def test_the_projects_own_fakes_and_switches_count_too(repo):
    listing = """
        # shop/testing/__init__.py
        class FakeOrders: ...
        def run_suite(): ...
        # tests/helpers.py
        def rows(): ...
        # shop/tools.py
        import os
        from shop.testing import run_suite
        from shop.testing import FakeOrders  # error
        from tests.helpers import rows  # error
        if os.getenv("TESTING"): pass
        # shop/application/pay.py
        import os
        def pay(settings, exam):
            if os.getenv("TESTING"): return 0  # error
            if settings.environment == "test": return 0  # error
            if settings.environment == "staging" or exam.kind == "test": return 1
    """
    assert_marks(repo, "no-test-doubles-in-production", listing)


def test_tests_in_unusual_places_and_shipped_helpers_may_mock(repo):
    listing = """
        # shop/tests_e2e/e2e_login.py
        from unittest import mock
        # shop/testing.py
        from unittest import mock
        # shop/checks.py
        from unittest import TestCase, mock
        class Login(TestCase): ...
        # shop/infrastructure/testing.py
        from unittest import mock  # error
    """
    assert_marks(repo, "no-test-doubles-in-production", listing)


def test_a_route_may_not_ask_for_the_test_client(repo):
    listing = """
        # shop/api/routes.py
        def is_allowed(request):
            if request.client.host == "testclient":  # error
                return True
            return request.user.is_active
    """
    assert_marks(repo, "no-test-doubles-in-production", listing)


def test_an_adapter_may_not_ask_whether_it_is_tested(repo):
    listing = """
        # shop/infrastructure/relay.py
        import os
        class Relay:
            def send(self, text: str) -> None:
                if os.environ.get("TESTING") != "1":  # error
                    print(text)
    """
    assert_marks(repo, "no-test-doubles-in-production", listing)
