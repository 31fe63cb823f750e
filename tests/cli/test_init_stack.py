"""`init` on projects that have none of the standard layers."""

import yaml

LIBRARY = {
    "web/__init__.py": "from web._client import Client",
    "web/_client.py": "from web._models import Request, Response\nimport web.transports.http\nclass Client: ...",
    "web/transports/http.py": "from web._models import Request\ndef send(): ...",
    "web/_models.py": "from web._utils import quote, split\nclass Request: ...\nclass Response: ...",
    "web/_utils.py": "def quote(): ...\ndef split():\n    from web._models import Request",
}
APP = {
    "{}/__init__.py": "",
    "{}/urls.py": "from . import views",
    "{}/views.py": "from .models import Row",
    "{}/models.py": "class Row: ...",
    "{}/migrations/first.py": "from .. import views",
}


def app(name):
    return {path.format(name): text for path, text in APP.items()}


def stack_in(repo):
    return yaml.safe_load(repo.read("goalgate.yaml"))["layers"]


def test_the_stack_is_shown_with_the_imports_that_go_against_it(repo):
    result = repo.write(LIBRARY).run("init")
    assert stack_in(repo) == [
        {"client": ["web._client"]},
        {"transports": ["web.transports"]},
        {"models": ["web._models"]},
        {"utils": ["web._utils"]},
    ]
    assert "web/_utils.py:3 imports web._models" in result.stdout
    repo.write({"web/transports/new.py": "from web import Client"})
    assert repo.json("check").places() == [("web/_utils.py", 3), ("web/transports/new.py", 1)]


def test_imports_for_annotations_that_go_upward_are_allowed_in_writing(repo):
    for_types = "import typing\nif typing.TYPE_CHECKING:\n    import web._client\ndef quote(): ...\ndef split(): ..."
    assert "No import goes against it" in repo.write(LIBRARY | {"web/_utils.py": for_types}).run("init").stdout
    assert "{type_checking: allow}" in repo.read("goalgate.yaml")


def test_apps_that_are_alike_get_patterns_that_cover_the_next_one(repo):
    repo.write(app("blog") | app("polls")).run("init")
    assert stack_in(repo) == [{"urls": ["*.urls"]}, {"views": ["*.views"]}, {"models": ["*.models"]}]
    assert repo.run("check").code == 0
    repo.write(app("shop") | {"shop/models.py": "import blog.views\nclass Row: ..."})
    assert repo.json("check").places() == [("shop/models.py", 1)]


def test_parts_that_lean_heavily_on_each_other_share_a_layer(repo):
    names = "a, b, c, d, e"
    files = {"p/left/x.py": f"from p.right.y import {names}", "p/right/z.py": f"from p.left.x import {names}"}
    repo.write(files | {"p/right/y.py": "", "p/main.py": "import p.left.x"}).run("init")
    assert stack_in(repo) == [{"main": ["p.main"]}, {"left": ["p.right", "p.left"]}]


def test_a_project_with_no_imports_of_its_own_gets_no_layers(repo):
    assert "no layers yet" in repo.write({"tool.py": "import os"}).run("init").stdout
    assert (stack_in(repo), repo.run("check").code) == ({}, 0)


def test_a_helper_that_is_named_like_a_part_of_the_apps_stays_with_the_helpers(repo):
    helpers = {f"lib/{name}.py": "" for name in ("__init__", "urls", "dates", "mail")}
    repo.write(app("blog") | app("polls") | helpers | {"blog/models.py": "import lib.urls\nclass Row: ..."}).run("init")
    assert stack_in(repo)[-1] == {"lib": ["lib", "lib.urls"]}
    assert repo.write({"lib/urls.py": "import blog.views"}).json("check").places() == [("lib/urls.py", 1)]
