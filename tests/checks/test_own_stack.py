"""Layers that the project lists itself."""

import pytest
from support.marked import assert_marks
from support.results import messages_and_remedies

STACK = """
layers:
  - api: [shop.api]
  - services: {modules: [shop.services], role: application}
  - repositories: [shop.repositories]
  - models: {modules: [shop.models], role: domain, may_use: [stdlib, pydantic, sqlalchemy.orm]}
"""
PROJECT = {
    "goalgate.yaml": STACK,
    "shop/__init__.py": "from shop import api\nNAME = 'shop'",
    "shop/api.py": "import shop.models.order, shop.services\ndef route(): ...",
    "shop/services.py": "",
    "shop/repositories.py": "import sqlite3\ndef load(): return sqlite3.connect('x')",
    "shop/models/order.py": "",
}


def test_each_layer_imports_only_those_below_it_and_only_the_libraries_that_it_may_use(repo):
    listing = """
        # shop/glue.py
        import shop.api
        from yaml import safe_load
        # shop/services.py
        from shop import NAME, repositories
        from shop.api import route  # error
        # shop/models/order.py
        from __future__ import annotations
        import decimal, os.path
        from pydantic import BaseModel
        from sqlalchemy.orm import Mapped
        from sqlalchemy import create_engine  # error
        import attrs  # error
        from .. import repositories  # error
        import shop.glue  # error
    """
    text = messages_and_remedies(assert_marks(repo, "dependency-direction", listing, {}, PROJECT))
    assert "the services layer imports shop.api, from the api layer above it" in text
    assert "imports attrs, and may use only stdlib, pydantic, sqlalchemy.orm" in text
    assert "shop.models.order -> shop.glue -> shop.api" in text


def test_a_role_turns_on_its_checks_and_a_layer_below_may_be_called(repo):
    repo.write(PROJECT | {"shop/models/order.py": "from sqlalchemy.orm import Mapped\ndef f(): open('x')"})
    repo.write({"shop/services.py": "import requests, shop.repositories as r\ndef f():\n r.load()\n requests.get('u')"})
    assert repo.json("check").places() == [("shop/models/order.py", 2), ("shop/services.py", 4)]
    result = repo.write({"goalgate.yaml": "layers:\n- api: [shop.api]\n- rest: [shop.services, shop.models]"}).run(
        "check"
    )
    assert (result.code, "no layer has a `role`" in result.text) == (0, True)


@pytest.mark.parametrize(("setting", "found"), [("forbid", "error"), ("warn", "warning"), ("allow", None)])
def test_each_rule_has_its_own_say_on_type_checking(repo, setting, found):
    checks = ("dependency-direction", "domain-is-pure", "module-boundaries", "no-import-cycles", "no-api")
    for_types = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import httpx\n    from shop.api import route"
    rule = "rules:\n  no-api: {forbid: {imports: [shop.api]}, in: {layers: [models]}, type_checking: %s}"
    modules = "modules:\n  shop.api: {public: []}\n  shop.models:\nchecks:\n"
    options = "".join(f"  {check}: {{type_checking: {setting}}}\n" for check in checks[:-1])
    repo.write(PROJECT | {"shop/models/order.py": for_types, "gates/own.yaml": rule % setting})
    violations = repo.write({"goalgate.yaml": STACK + modules + options}).json("check").data["violations"]
    assert {(each["check"], each["severity"]) for each in violations} == {(check, found) for check in checks if found}


def test_all_code_can_be_required_to_be_in_a_layer(repo):
    repo.write(PROJECT | {"shop/helpers.py": "", "scripts/seed.py": "", "tests/fakes.py": ""})
    assert repo.run("check").code == 0
    repo.write({"goalgate.yaml": STACK + "require_layer: true"})
    assert repo.json("check").places("all-code-in-layers") == [("shop/helpers.py", 1)]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("layers:\n  api: [shop.api]", "write a list, outermost first"),
        ("layers: [shop.api]", "must be a mapping"),
        ("layers:\n- api: [shop.api]\n  role: domain", "each item of `layers` names one layer"),
        ("layers:\n- api: [shop.api]\n- api: [shop.models]", "listed twice"),
        ("layers:\n- api: []", "has no patterns"),
        ("layers:\n- api: {modules: shop.api, role: core}", "unknown value of 'role'"),
        ("layers:\n- api: {modules: shop.api, may_use: 'stdlib, attrs'}", "is one value"),
        ("layers:\n- api: {modules: shop.api, may_use: python-dateutil}", "as `import` spells them"),
        ("layers:\n- api: [shop.apo]", "did you mean 'shop.api'"),
        ("detect_layers: true\nlayers:\n- api: [shop.api]", "only the five standard layers"),
        ("modules:\n  shop.nowhere.*: {}", "matches no module"),
        ("modules:\n  shop.*: {may_import: [shop.modles]}", "did you mean 'shop.models'"),
    ],
)
def test_a_config_that_would_not_do_what_it_says_is_refused(repo, config, words):
    result = repo.write(PROJECT | {"goalgate.yaml": config}).run("check")
    assert (result.code, words in result.text, "goalgate.yaml:" in result.text) == (2, True, True), result


def test_the_diagram_and_the_baseline_know_the_stack(repo):
    repo.write(PROJECT | {"shop/models/order.py": "import attrs, shop.api"}).commit()
    diagram = repo.run("graph", "layers").stdout
    assert [name for name in ("api", "services", "repositories", "models", "attrs") if name not in diagram] == []
    assert "shop.models.order imports shop.api" in diagram
    assert repo.run("baseline", "--static").code == 0
    assert repo.run("check").code == 0


def test_a_package_that_is_imported_whole_is_judged_by_what_is_taken(repo):
    listing = """
        # shop/__init__.py
        from shop import api
        from shop.api import route
        NAME = "shop"
        # shop/api.py
        from shop.models.order import Order
        def route(): ...
        # shop/models/order.py
        import shop
        class Order: name = shop.NAME
        # shop/services.py
        import importlib
        import shop  # error
        from shop.api import Order  # error
        from typing import TYPE_CHECKING as ONLY_FOR_TYPES
        shop.route()
        # shop/repositories.py
        from shop import *  # error
        import importlib
        route()
        importlib.import_module(f"shop.services.{NAME}")  # error
    """
    result = assert_marks(repo, "dependency-direction", listing, {}, PROJECT)
    assert "Import `Order` from shop.models.order, which defines it." in messages_and_remedies(result)


def test_type_checking_may_have_another_name(repo):
    code = "from typing import TYPE_CHECKING as TYPES\nif TYPES:\n    import shop.api\n"
    config = STACK + "checks: {dependency-direction: {type_checking: allow}}"
    assert repo.write(PROJECT | {"goalgate.yaml": config, "shop/services.py": code}).run("check").code == 0


def test_an_edit_to_the_config_is_told_of_all_that_it_blocks(repo):
    repo.write(PROJECT | {"shop/services.py": "import shop.api"})
    assert repo.json("validate-edit", "goalgate.yaml").places() == [("shop/services.py", 1)]


def test_a_file_does_not_leave_its_layer_by_being_named_like_a_test(repo):
    repo.write(PROJECT | {"shop/models/ab_test.py": "import shop.api", "shop/api.py": "import shop.models.ab_test"})
    assert "Rename shop/models/ab_test.py" in messages_and_remedies(repo.json("check"))


def test_a_library_under_its_pypi_name_is_pointed_out(repo):
    repo.write(PROJECT | {"goalgate.yaml": STACK.replace("pydantic", "PyYAML"), "shop/models/order.py": "import yaml"})
    assert "write it as `yaml`" in messages_and_remedies(repo.json("check"))
