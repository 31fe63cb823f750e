import json

import pytest
from support.branches import ci, with_checks
from support.harness import Repo
from support.overlays import ORDER_MODEL
from support.sample import FLAT_SHOP

RULES = """
rules:
  no-clock:
    forbid: {calls: [datetime.now, time.*, print, "*.commit"], imports: [random, shop.helpers.dice]}
    in: {layers: domain}
    reason: time is passed in
    remediation: Take a Clock.
  sql-stays-out:
    confine: {imports: sqlalchemy, literals: '(?i)^select '}
    to: {layers: [infrastructure], paths: [shop/legacy.py]}
  errors-are-named:
    require: {extending: Exception, name: "*Error"}
  handlers:
    require: {classes: "*Handler", base: shop.domain.Base}
"""
CODE = {
    "shop/helpers/__init__.py": "from .dice import roll\n",
    "shop/helpers/dice.py": "import random\ndef roll(): ...\n",
    "shop/legacy.py": "import sqlalchemy\n",
    "tests/test_x.py": "import sqlalchemy\n",
    "shop/domain/__init__.py": "from .bad import Base\n",
    "shop/domain/bad.py": '''
        """select is only a word here."""
        import randomize
        from datetime import datetime as moment
        from time import sleep as nap
        from random import choice, seed  # no-clock
        from ..helpers import roll  # no-clock
        import sqlalchemy.orm  # sql-stays-out
        def work(session, log):
            moment.now()  # no-clock
            later = lambda: nap(1)  # no-clock
            print(1)  # no-clock
            log.print(1)
            session.commit()  # no-clock
            return f"SELECT * FROM {log}"  # sql-stays-out
        def other(print):
            print(1)
        class Base: ...
        class FineError(Exception): ...
        class Oops(FineError): ...  # errors-are-named
        class Missing(KeyError): ...  # errors-are-named
        class GoodHandler(Base): ...
        class BadHandler: ...  # handlers
    ''',
}


def test_forbid_confine_and_require(repo):
    result = repo.write(FLAT_SHOP | ORDER_MODEL).write({**CODE, "gates/own.yaml": RULES}).json("check")
    lines = enumerate(repo.read("shop/domain/bad.py").split("\n"), 1)
    own = [violation for violation in result.errors if violation["check"] in RULES]
    assert [(v["line"], v["check"]) for v in own] == [(n, line.split("# ")[1]) for n, line in lines if "# " in line]
    assert "time is passed in" in own[0]["message"] and own[0]["remediation"] == ["Take a Clock."]
    assert "time is passed in" in repo.run("explain", "no-clock").stdout


def test_a_rule_that_selects_no_file_is_refused(repo):
    rule = "rules:\n  r: {forbid: {calls: print}, in: {paths: shop/domian/}}\n"
    result = repo.write(FLAT_SHOP | ORDER_MODEL).write({"gates/own.yaml": rule}).run("check")
    assert result.code == 2 and "shop/domian/" in result.text


def test_all_any_and_not(repo):
    rules = """
        rules:
          fails: {forbid: {calls: print}}
          holds: {forbid: {calls: eval}}
          either: {any: [fails, holds]}
          neither: {any: [fails, inverse]}
          both: {all: [fails, holds, dependency-direction]}
          inverse: {not: holds}
          present: {not: fails}
    """
    result = repo.write(FLAT_SHOP | ORDER_MODEL).write({"gates/own.yaml": rules}).json("check")
    assert result.blocked_by == {"neither", "both"}
    assert result.places("neither") == [("gates/own.yaml", 7), ("shop/infrastructure/sql.py", 6)]


def test_a_plugin_is_found_through_its_entry_point(repo, tmp_path):
    plugin = """
        def check_module(module, options):
            if options["word"].encode() in module.source:
                yield module.violation(1, "word", "it has the word", ["Remove it."])
    """
    installed = {"own.py": plugin, "own-1.dist-info/METADATA": "Name: own\nVersion: 1\n"}
    Repo(tmp_path / "site").write({**installed, "own-1.dist-info/entry_points.txt": "[goalgate.checks]\nw = own\n"})
    env = {"PYTHONPATH": str(tmp_path / "site")}
    repo.write(FLAT_SHOP | ORDER_MODEL).write(
        {"gates/own.yaml": "rules:\n  words: {plugin: w, options: {word: Mapped}}\n"}
    )
    assert repo.json("check", env=env).places("words") == [("shop/infrastructure/sql.py", 1)]
    assert repo.run("check").code == 2
    result = repo.write({"gates/own.yaml": "rules:\n  words: {plugin: w}\n"}).run("check", env=env)
    assert result.code == 2 and "KeyError" in result.text


def says(**answer):
    return f"echo working; echo '{json.dumps(answer)}'"


@pytest.mark.parametrize(
    ("command", "code", "said"),
    [
        ('grep -q "^+RATE" && git cat-file -e $GOALGATE_BASE && test -f $GOALGATE_SPEC && python -V', 0, ""),
        ("echo too slow; exit 4", 1, "exited with 4: too slow"),
        (says(verdict="retry", feedback="fix it"), 1, "fix it"),
        (says(verdict="retry", violations=[{"path": "shop/rate.py", "line": 1, "message": "low"}]), 1, "RATE = 1"),
        (says(verdict="pass") + "; exit 1", 1, "exited with 1"),
        (says(verdict="fatal", feedback="a key leaked"), 3, "a key leaked"),
        (says(verdict="ok"), 2, "must be pass, retry or fatal"),
        ("no-such-program", 2, "could not run"),
        ("sleep 30", 2, "timed out"),
    ],
)
def test_a_command_gives_the_verdict(repo, command, code, said):
    rule = {"run": command, "timeout": 1 if "sleep" in command else 60}
    with_checks(
        repo, "guard", base={"gates/own.yaml": json.dumps({"goalgate": 1, "rules": {"guard": rule}})}, project=FLAT_SHOP
    )
    result = ci(repo, {"shop/rate.py": "RATE = 1\n", "specs/rate.md": "# Rate\n"})
    assert result.code == code and said in result.text, result


def test_check_runs_no_command_and_any_stops_at_the_first_that_holds(repo):
    rules = "rules:\n  first: {run: 'true'}\n  second: {run: touch ran}\n  either: {any: [first, second]}\n"
    with_checks(repo, "either", base={"gates/own.yaml": rules}, project=FLAT_SHOP)
    assert [repo.run("check").code, repo.run("check", "--check", "second").code] == [0, 2]
    assert ci(repo, {"shop/rate.py": "RATE = 1\n"}).code == 0
    assert not (repo.root / "ran").exists()


def test_a_wildcard_lets_each_package_import_its_own_parts(repo):
    repo.write({"gates/own.yaml": "rules:\n  private: {forbid: {imports: [shop.*.internal]}}"})
    repo.write({f"shop/{app}/internal/b.py": "" for app in ("mail", "pay")})
    repo.write({"shop/mail/internal/a.py": "import shop.mail.internal.b\nimport shop.pay.internal.b"})
    assert repo.json("check").places("private") == [("shop/mail/internal/a.py", 2)]
