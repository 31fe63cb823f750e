import pytest

# The domain module, the infrastructure module, how the one imports the other, and further files.
LAYOUTS = {
    "src": ("src/shop/domain/a.py", "src/shop/infrastructure/b.py", "shop.infrastructure.b", "src/shop/__init__.py"),
    "flat": ("shop/domain/a.py", "shop/infra/b.py", "shop.infra.b", "shop/__init__.py"),
    "layers at the top": ("domain/a.py", "adapters/b.py", "adapters.b"),
    "layers in src": ("src/domain/a.py", "src/adapters/b.py", "adapters.b"),
    "src is the package": ("src/domain/a.py", "src/adapters/b.py", "src.adapters.b", "src/__init__.py"),
    "src has no __init__": ("src/domain/a.py", "src/adapters/b.py", "src.adapters.b"),
    "subfolder": ("backend/app/domain/a.py", "backend/app/infra/b.py", "app.infra.b", "backend/app/__init__.py"),
    "namespace packages": ("backend/app/domain/a.py", "backend/app/infra/b.py", "app.infra.b"),
    "contexts": ("src/modules/bids/domain/a.py", "src/modules/iam/infra/b.py", "modules.iam.infra.b"),
    "single files": ("shop/domain.py", "shop/adapters.py", "shop.adapters"),
    "single application file": ("shop/application.py", "shop/infrastructure.py", "shop.infrastructure"),
    "mixed files and packages": ("shop/application.py", "shop/adapters/b.py", "shop.adapters.b", "shop/domain.py"),
    "usecase": ("shop/usecase/a.py", "shop/entrypoints/b.py", "shop.entrypoints.b"),
    "use_cases": ("shop/use_cases/a.py", "shop/presentation/b.py", "shop.presentation.b"),
    "service_layer": ("shop/service_layer/a.py", "shop/bootstrap.py", "shop.bootstrap"),
    "interfaces": ("shop/domain/a.py", "shop/interfaces/api/b.py", "shop.interfaces.api.b"),
    "core with entities": ("shop/core/entities/a.py", "shop/infra/b.py", "shop.infra.b"),
    "uv workspace": (
        "packages/core/src/shop_domain/a.py",
        "packages/db/src/shop_infrastructure/b.py",
        "shop_infrastructure.b",
        "packages/core/pyproject.toml",
        "packages/db/pyproject.toml",
    ),
    "members named for layers": (
        "packages/domain/src/shop_core/a.py",
        "packages/infrastructure/src/shop_db/b.py",
        "shop_db.b",
        "packages/domain/pyproject.toml",
        "packages/infrastructure/pyproject.toml",
    ),
    "poetry workspace": (
        "libs/shop/shop/domain/a.py",
        "libs/shop_infrastructure/shop_infrastructure/b.py",
        "shop_infrastructure.b",
        "libs/shop/pyproject.toml",
        "libs/shop_infrastructure/pyproject.toml",
    ),
    "one namespace in two roots": ("a/src/shop/domain/a.py", "b/src/shop/infra/b.py", "shop.infra.b"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_breach_is_found_with_no_config(repo, layout):
    inner, outer, name, *others = LAYOUTS[layout]
    result = repo.write({inner: f"import {name}", outer: "", **dict.fromkeys(others, "")}).json("check")
    assert result.places("dependency-direction") == [(inner, 1)], result


def test_configured_roots_and_patterns(repo):
    config = """
        source_roots: [one, libs/*]
        layers: {domain: [shop.*.model], infrastructure: [store, shop.bids.model.orm]}
    """
    files = {"one/shop/bids/model/bid.py": "import store.sql\nfrom . import orm", "one/shop/bids/model/orm.py": ""}
    repo.write({"goalgate.yaml": config, "libs/db/store/sql.py": "", **files})
    assert repo.json("check").places() == [("one/shop/bids/model/bid.py", 1), ("one/shop/bids/model/bid.py", 2)]


def test_what_is_unsure_is_said_and_not_guessed(repo):
    repo.write({"shop/services/a.py": "import shop.db.b", "shop/db/b.py": ""})
    result = repo.run("check")
    assert result.code == 0
    assert "found no layers, so no import was judged by its direction" in result.text
    result = repo.write({"shop/domain/c.py": ""}).run("check")
    assert result.code == 0
    assert "2 modules in no layer" in result.text


def test_a_pattern_that_matches_nothing_is_an_error(repo):
    result = repo.write({"goalgate.yaml": "layers:\n  domain: [shop.domian]", "shop/domain/a.py": ""}).run("check")
    assert result.code == 2
    assert "did you mean 'shop.domain'" in result.text


def test_a_package_hides_the_library_of_its_name_but_a_plain_folder_does_not(repo):
    files = {"shop/domain/a.py": "import redis\nimport email", "shop/infra/redis/b.py": "", "shop/infra/email.py": ""}
    files |= {"shop/domain/b.py": "import instructor", "instructor/__init__.py": ""}
    result = repo.write({**files, "redis/seed.py": "import shop.infra"}).json("check")
    assert (result.blocked_by, result.places()) == ({"domain-is-pure"}, [("shop/domain/a.py", 1)])


def test_ignored_and_excluded_files_are_left_out_unless_tracked(repo):
    breach = "import shop.infra"
    repo.write({"shop/infra/b.py": "", "shop/domain/tracked_gen.py": breach}).commit()
    repo.write(dict.fromkeys(["shop/domain/a_gen.py", "shop/domain/kept_gen.py", "shop/domain/old/a.py"], breach))
    repo.write({".gitignore": "*_gen.py", "shop/.gitignore": "!kept_gen.py", "goalgate.yaml": "exclude: [old/]"})
    repo.write({"env/pyvenv.cfg": "", "env/lib/broken.py": "def ("})
    assert repo.json("check").places() == [("shop/domain/kept_gen.py", 1), ("shop/domain/tracked_gen.py", 1)]


def test_odd_paths_and_links(repo, tmp_path):
    odd = ["shop/domain/my file [1].py", "shop/domain/-x.y.py", "shop/domain/größe/__init__.py"]
    repo.write({"shop/infra/b.py": "", "shop/domain/folder.py/empty.py": "", **dict.fromkeys(odd, "import shop.infra")})
    (tmp_path / "outside.py").write_text("import shop.infra")
    links = {"up": "..", "loop": "loop", "loop.py": "loop.py", "gone.py": "nowhere", "in.py": tmp_path / "outside.py"}
    for name, target in links.items():
        (repo.root / "shop/domain" / name).symlink_to(target)
    assert repo.json("check").places() == [(path, 1) for path in sorted([*odd, "shop/domain/in.py"])]


def test_without_an_inner_layer_the_other_checks_still_give_a_verdict(repo):
    repo.write({"shop/adapters/sql.py": "", "shop/core/order.py": "import shop.adapters.sql"})
    result = repo.write({"tests/test_order.py": "def test_it():\n    assert True"}).json("check")
    assert result.blocked_by == {"tests-assert-something"}
    assert [note for note in result.data["notes"] if "layer" in note] == [result.data["notes"][0]]


def test_a_lone_application_package_is_the_app_itself(repo):
    result = repo.write({"application/mail.py": "import requests\ndef send():\n    requests.post('u')"}).run("check")
    assert (result.code, "found no layers" in result.text) == (0, True)


def test_routes_under_application_are_taken_for_what_they_are(repo):
    uses_database = "from shop.infrastructure import db\n"
    route = "from fastapi import APIRouter\nrouter = APIRouter()\n"
    files = {"shop/domain/a.py": "", "shop/infrastructure/db.py": "", "shop/application/place.py": uses_database}
    files |= {"shop/application/api/orders.py": uses_database + route, "shop/application/api/start.py": uses_database}
    result = repo.write(files).json("check")
    assert result.places() == [("shop/application/place.py", 1)]
    assert "took shop.application.api for presentation" in " ".join(result.data["notes"])
    layers = "layers: {application: [shop.application], infrastructure: [shop.infrastructure]}"
    assert len(repo.write({"goalgate.yaml": layers}).json("check").places()) == 3


def test_orm_models_in_a_guessed_domain_are_its_design_unless_there_are_others(repo):
    table = "from django.db import models\nclass Order(models.Model): ...\n"
    repo.write({"shop/domain/order.py": table, "shop/domain/report.py": "from django.db import connection"})
    assert repo.json("check").places() == [("shop/domain/report.py", 1)]
    assert len(repo.write({"shop/infrastructure/rows.py": table}).json("check").places()) == 2
