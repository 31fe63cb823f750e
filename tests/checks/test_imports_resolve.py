from support.marked import assert_marks
from support.overlays import PORTS_AND_ADAPTERS
from support.results import messages_and_remedies
from support.sample import FLAT_SHOP

CHECK = "imports-resolve"


def test_only_a_certain_absence_counts(repo):
    repo.write({".gitignore": "secret.py", "shop/domain/fast.cpython-311-x86_64-linux-gnu.so": b""}).commit()
    listing = """
        # shop/infrastructure/use.py
        from shop.domain.ports import Mailers  # error
        from shop.domain.gone import One, Two  # error
        import shop.domain.absent  # error
        from shop.domain.stars import Mailer, first, counter, looped
        from shop.domain.stars import Nothing  # error
        from shop.domain import fast, secret, order_pb2
        from shop.domain.lazy import anything
        from shop.domain.filled import something
        from shop.domain.broken import whatever
        from shop.infrastructure.gone import Outer
        try:
            from shop.domain.extra import Extra
        except ImportError:
            pass
        # shop/domain/stars.py
        from .ports import *
        first, *others = 1, 2
        for looped in (): pass
        def start():
            global counter
            counter = 0
        # shop/domain/lazy.py
        def __getattr__(name): ...
        # shop/domain/filled.py
        globals().update(something=1)
        # shop/domain/broken.py
        def whatever(:  # error
        # tests/test_new.py
        from shop.domain.ports import NotYet
    """
    assert "import `Mailer` instead" in messages_and_remedies(assert_marks(repo, CHECK, listing))


def test_deleting_a_port_is_noticed_after_a_pass(repo):
    assert repo.write(FLAT_SHOP | PORTS_AND_ADAPTERS).run("check", "--check", CHECK).code == 0
    repo.write({"shop/domain/ports.py": None, "shop/domain/other.py": ""})
    assert repo.json("check", "--check", CHECK).places() == [
        ("shop/application/place.py", 1),
        ("shop/infrastructure/adapters.py", 2),
    ]
