from support.marked import assert_marks

CHECK = "tests-assert-something"


def test_assertions_that_cannot_fail(repo):
    listing = """
    # tests/test_a.py
    import contextlib, unittest
    import pytest
    from unittest.mock import Mock
    def test_empty():  # error
        "Soon."
    async def test_constant():
        assert 1 + 1 == 2  # error
    def test_own_constant():
        done = True
        assert done  # error
    def test_itself(x):
        assert x.total == x.total  # error
    def test_alias(x):
        expected = x
        assert x == expected  # error
    def test_either(x):
        assert x is None or x is not None  # error
    def test_or_true(x):
        assert x.total() == 2 or True  # error
    def test_length(x):
        assert len(x) >= 0  # error
    def test_tuple(x):
        assert x
        assert (x == 2, "why")  # error
    def test_swallowed(x):
        try:
            assert x  # error
        except Exception as error:
            print(error)
    def test_suppressed(x):
        with contextlib.suppress(AssertionError):
            assert x  # error
    def test_unreachable(x):
        if False:
            assert x  # error
        for _ in []:
            assert x  # error
        def never():
            assert x  # error
        if True:
            return
        assert x  # error
    def test_misspelt():
        mock = Mock()
        mock.called_once_with(1)  # error
        assert mock.called_once()  # error
        mock.assert_called_once  # error
    def test_discarded(x):
        x == 2  # error
    def test_never_entered():
        pytest.raises(ValueError)  # error
    def test_only_calls(x):  # warning
        x.total()
    def test_padded(x):
        assert x
        assert True  # warning
    class Cases(unittest.TestCase):
        def test_same(self):
            self.assertEqual(1, 1)  # error
        def test_true(self):
            self.assertTrue(True)  # error
    """
    assert_marks(repo, CHECK, listing)


def test_real_assertions_and_what_is_no_test(repo):
    listing = """
    # tests/test_a.py
    import unittest
    import pytest
    from numpy.testing import assert_allclose
    from pytest_bdd import scenario
    def test_raises(x):
        with pytest.raises(ValueError):
            x()
    def test_by_hand(x):
        try:
            x()
            raise AssertionError("no error")
        except ValueError:
            pass
    def test_fail_escapes(x):
        try:
            x()
            pytest.fail("no error")
        except Exception:
            pass
    def test_raised_again(x):
        try:
            assert x
        except AssertionError:
            print(x)
            raise
    def test_deterministic(x):
        assert x() == x()
    def test_cached(x):
        assert x.value is x.value
    def test_counted(x):
        calls = 0
        for _ in x:
            calls += 1
        assert calls == 0
    def test_library(x):
        assert_allclose(x, 1)
    def test_callback(x):
        def test(value):
            assert value
        x(test)
    @scenario("a.feature", "Paying")
    def test_scenario(): pass
    @pytest.fixture
    def test_client(): pass
    class Helper:
        def test_connection(self): pass
    class Cases(unittest.TestCase):
        def test_equal(self):
            self.assertEqual(self.id(), 1)
    # tests/support.py
    def test_data(): pass
    """
    assert_marks(repo, CHECK, listing)


def test_helpers_are_followed_and_their_edits_noticed(repo):
    listing = """
    # tests/support.py
    def same(a, b):
        _compare(a, b)
    def _compare(a, b):
        assert a == b
    def assert_fine(x):
        pass
    class Base:
        def holds(self, x):
            assert x
    # tests/test_a.py
    from support import Base, assert_fine, same
    def test_same(x):
        same(x, 1)
    def test_hollow(x):
        assert_fine(x)  # error
    class TestInherited(Base):
        def test_holds(self, x):
            self.holds(x)
    """
    assert_marks(repo, CHECK, listing)
    repo.replace("tests/support.py", "a == b", "a == a")
    assert repo.json("check", "--check", CHECK).places() == [("tests/test_a.py", 3), ("tests/test_a.py", 5)]


def test_the_naming_settings_say_what_a_test_is(repo):
    listing = """
    # pytest.ini
    [pytest]
    python_files = spec_*.py
    python_classes = Describe
    python_functions = it_*
    # tests/spec_cart.py
    def test_unseen(): pass
    class DescribeCart:
        def it_adds(self): pass  # error
    """
    assert_marks(repo, CHECK, listing)


def test_other_spellings(repo):
    listing = """
    # tests/test_a.py
    from unittest.mock import ANY
    from pytest import raises as fails
    def test_anything(x):
        assert x == ANY  # error
    def test_own_type(x):
        assert isinstance(x, type(x))  # error
    def test_own_list(x):
        assert x in [1, x]  # error
    def test_all_of_nothing():
        assert all([])  # error
    def test_method_not_called(mock):
        assert mock.save.assert_called_once  # error
    def test_renamed(x):
        with fails(KeyError):
            x.total()
    """
    assert_marks(repo, CHECK, listing)


def test_a_script_may_have_its_tests_return_their_verdicts(repo):
    script = """
    def test_total():
        try:
            assert total() == 2  # {}
        except Exception:
            return False
        return True
    if __name__ == "__main__":
        raise SystemExit(not test_total())
    """
    listing = f"\n    # test_quick.py{script.format('warning')}# tests/test_quick.py{script.format('error')}"
    assert_marks(repo, CHECK, listing)


def test_a_test_that_checks_only_itself_cannot_fail(repo):
    listing = """
        # tests/test_itself.py
        from unittest.mock import Mock
        from shop.domain.prices import total
        def doubled(n):
            return n * 2
        def test_mock():
            orders = Mock()
            orders.count.return_value = 3
            assert orders.count() == 3  # error
        def test_copy():
            assert doubled(2) == 4  # error
        def test_literals():
            text = "a|b".replace("|", "-")
            assert text == "a-b"  # error
        def test_doubled():
            assert doubled(2) == 4
        def test_real():
            assert total([doubled(2)]) == 4
    """
    assert_marks(repo, "tests-assert-something", listing)


def test_a_test_may_not_write_the_output_that_it_expects(repo):
    listing = """
        # tests/test_golden.py
        import os
        from shop.domain.prices import total
        def test_always(golden):
            text = str(total([1]))
            if golden.read_text() != text:
                golden.write_text(text)
            assert text == golden.read_text()  # error
        def test_on_request(golden):
            text = str(total([1]))
            if os.environ.get("UPDATE"):
                golden.write_text(text)
            assert text == golden.read_text()
    """
    assert_marks(repo, "tests-assert-something", listing)


def test_a_test_with_no_assertion_is_shown_only_if_it_looks_unfinished(repo):
    repo.write("""
        # tests/test_it.py
        import unittest
        from shop import total
        def test_does_not_raise():
            total([])
        def test_unread():
            result = total([])
        def test_swallowed():
            try:
                total([])
            except Exception:
                pass
        class Pages(unittest.TestCase):
            def test_home(self):
                self.assertPage("home")
    """)
    result = repo.json("check")
    assert (result.places(), result.places(severity="warning")) == (
        [("tests/test_it.py", 7)],
        [("tests/test_it.py", 5)],
    )


def test_callbacks_and_repeats_are_read_for_what_they_are(repo):
    listing = """
        # tests/test_cart.py
        from shop.domain.ports import Order
        def test_callback(serve):
            class Handler(Order):
                def on_close(self, code):
                    assert code == 1001
            serve(Handler)
        def test_equality_is_reflexive():
            order = Order()
            assert order == order
        def test_total_is_stable():
            order = Order()
            assert order.total() == order.total()
        def test_total_after_clearing():
            order = Order()
            assert order.total() == order.total()  # error
    """
    assert_marks(repo, "tests-assert-something", listing)


def test_a_caught_error_is_never_none_and_a_set_needs_a_hash(repo):
    listing = """
        # tests/test_cart.py
        from shop.domain.ports import Order
        def test_hashable():
            order = Order()
            assert order in {order}
        def test_refused():
            try:
                Order().total()
            except Exception as error:
                assert error is not None  # error
    """
    assert_marks(repo, "tests-assert-something", listing)


def test_a_handler_may_fail_a_subclass_may_opt_out_and_a_mock_fixture_proves_nothing(repo):
    listing = """
        # tests/test_cart.py
        import pytest
        from unittest.mock import Mock
        from shop.domain.ports import Order
        def test_total():
            try:
                assert Order().total() == 0
            except Exception as error:
                pytest.fail(str(error))
        class TestAnyStore:
            def test_locking(self): assert Order().total() == 0
        class TestMemoryStore(TestAnyStore):
            def test_locking(self): pass
        def test_lookup(orders: Mock):
            order = Order()
            orders.get.return_value = order
            found = orders.get(1)
            assert found is order  # error
    """
    assert_marks(repo, "tests-assert-something", listing)


def test_a_second_constant_after_or_is_no_comparison_and_a_decorator_may_be_what_is_tested(repo):
    listing = """
        # tests/test_cart.py
        from shop.domain.ports import IS_WINDOWS, OPEN, PAID, Order, recorded
        def test_state():
            assert Order().state == OPEN or PAID  # error
        def test_state_where_it_is_kept():
            assert Order().state == OPEN or IS_WINDOWS
    """
    assert_marks(repo, "tests-assert-something", listing)
    repo.write({"tests/test_cart.py": "from shop import recorded\n@recorded\ndef test_recording(tmp_path): ..."})
    assert repo.json("check").places("tests-assert-something") == []


def test_the_expected_value_may_not_come_from_the_same_call(repo):
    listing = """
        # tests/test_cart.py
        from shop.domain.prices import total
        def test_total():
            expected = total([1])
            result = total([1])
            assert result == expected  # error
        def test_order_does_not_matter():
            expected = total([1, 2])
            result = total([2, 1])
            assert result == expected
    """
    assert_marks(repo, "tests-assert-something", listing)
