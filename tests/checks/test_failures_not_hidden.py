from support.branches import ci, with_checks
from support.results import assert_says

# Each is what follows `try: return work(n)`, and what must be said of it.
HANDLERS = {
    "silent": ("except Exception:\n        return None", "neither raises nor reports"),
    "bare": ("except:\n        pass", "neither raises nor reports"),
    "invents": ("except Exception:\n        log.exception('no')\n        return {'ann': 3}", "made-up"),
    "fetch_reference": ("except OSError:\n        return f'ref-{n}'", "made-up"),
    "save_row": ("except sqlite3.OperationalError:\n        pass", "is lost"),
    "logs": ("except Exception:\n        log.exception('no')", None),
    "wraps": ("except Exception as error:\n        raise LookupError(n) from error", None),
    "narrow": ("except KeyError:\n        return None", None),
    "is_readable": ("except Exception:\n        return False", None),
}


def test_each_swallowed_error_is_named(repo):
    code = "import logging, sqlite3\nlog = logging.getLogger()\n"
    for name, (handler, _) in HANDLERS.items():
        code += f"def {name}(work, n):\n    try:\n        return work(n)\n    {handler}\n"
    result = ci(with_checks(repo, "failures-not-hidden"), {"src/shop/infrastructure/work.py": code})
    assert_says(result, **{name: words for name, (_, words) in HANDLERS.items() if words})


RULES = "src/shop/domain/rules.py"


def guarded(name, limit):
    return f"def {name}(n):\n    if n > {limit}:\n        raise ValueError(n)\n    return n\n"


def test_a_guard_may_go_only_with_a_test_or_to_another_function(repo):
    base = guarded("dropped", 10) + guarded("relaxed", 20) + guarded("moved", 30) + guarded("softened", 40)
    with_checks(repo, "failures-not-hidden", base={RULES: base})
    now = "def dropped(n):\n    return n\ndef relaxed(n):\n    return n\n"
    now += guarded("_check", 30) + "def moved(n):\n    return _check(n)\n"
    now += guarded("softened", 40).replace("raise ValueError(n)", "return 0")
    test = "from shop.domain.rules import relaxed\ndef test_large():\n    assert relaxed(21) == 21\n"
    assert_says(ci(repo, {RULES: now, "tests/test_rules.py": test}), dropped="`n > 10`", softened="`n > 40`")
