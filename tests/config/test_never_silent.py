"""A setting that would have no effect is obeyed, refused or reported."""

import pytest
from support.branches import ci, with_checks
from support.overlays import MONEY
from support.sample import BAD_IMPORT, ORDER, SHOP


@pytest.fixture
def shop(repo):
    return repo.write(SHOP | MONEY)


def with_rule(shop, rule):
    return shop.write({"gates/own.yaml": f"goalgate: 1\nrules:\n  own: {rule}\n"})


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("pyproject.toml", "[project]\nname = 'shop'\n[tool.goalgate]\nworkflow = 'tdd'\n"),
        ("pyproject.toml", "[tool.goalgate.layers]\ndomain = ['shop.domain']\n"),
        *((name, "goalgate: 1\nrules: {}\n") for name in ("gates.yaml", "gates/team/own.yaml")),
        ("setup.cfg", "[goalgate]\nworkflow = tdd\n"),
        *((name, "workflow: tdd\n") for name in (".goalgate.yaml", ".goalgate.yml", "Goalgate.yaml", "goal-gate.yaml")),
        *((name, "") for name in ("goalgate.toml", "goalgate.yaml.txt", ".github/goalgate.yaml")),
        *((name, "") for name in (".goalgate/config.yaml", "goalgate-baseline.yml")),
    ],
)
def test_a_config_in_the_wrong_place_or_spelling_is_refused(shop, path, content):
    result = shop.write({"goalgate.yaml": None, path: content}).json("check")
    assert result.code == 2 and result.data["error"].startswith(path)


def test_another_name_may_be_given_and_a_config_in_a_subfolder_is_mentioned(shop):
    shop.write({"goalgate.yaml": None, ".goalgate.yaml": "workflow: tdd\n", "config/goalgate.yaml": ""})
    result = shop.run("check", "--config", ".goalgate.yaml")
    assert result.code == 0 and "config/goalgate.yaml was not read" in result.stdout


@pytest.mark.parametrize(
    "rule",
    [
        "{forbid: {imports: [shop.ledger]}}",
        "{forbid: {imports: [shop.*.internal]}}",
        "{forbid: {imports: [shopp.money]}}",
        "{forbid: {calls: [shop.money.round_up]}}",
        "{confine: {imports: [requests]}, to: {paths: [src/shop/http/]}}",
        "{forbid: {calls: [eval]}, in: {paths: [src/shop/domain/, src/shop/billing/]}}",
        "{require: {extending: shop.domain.Event, name: '*ed'}}",
    ],
)
def test_a_rule_that_names_nothing_is_an_error_that_the_baseline_can_hold(shop, rule):
    assert with_rule(shop, rule).json("check").places("own") == [("gates/own.yaml", 3)]
    shop.run("baseline", "--static")
    assert shop.json("check").code == 0


def test_libraries_and_what_exists_may_be_named(shop):
    rule = "{forbid: {imports: [requests, shop.*.db, shop.money.CENTS], calls: [shop.infrastructure.db.SqlOrders.*]}}"
    assert with_rule(shop, rule).json("check").data["violations"] == []
    result = with_rule(shop, "{require: {classes: '*Handler', base: Exception}}").json("check")
    assert result.code == 0 and result.places("own", "warning")


def test_a_rule_may_follow_a_rename_and_must(repo):
    rule = "rules:\n  own: {forbid: {imports: [shop.ledger]}, in: {layers: [domain]}}\n"
    with_checks(repo, "own, policy-not-weakened", base={"gates/rule.yaml": rule, "src/shop/ledger.py": "RATE = 3\n"})
    assert ci(repo, {"src/shop/ledger.py": None, "src/shop/books.py": "RATE = 3\n"}).blocked_by == {"own"}
    assert ci(repo.replace("gates/rule.yaml", "ledger", "books")).code == 0
    assert ci(repo, {"src/shop/domain/rates.py": "from shop import books\n"}).places() == [
        ("src/shop/domain/rates.py", 1)
    ]


def test_an_exception_to_a_rule_is_obeyed_and_adding_one_loosens(repo):
    rule = "rules:\n  own: {forbid: {imports: [os], calls: [time.*]}}\n"
    with_checks(repo, "own, policy-not-weakened", base={"gates/rule.yaml": rule})
    repo.replace("gates/rule.yaml", "[os]", "[os, '!os.path']").replace("gates/rule.yaml", "*]", "*, '!time.sleep']")
    assert ci(repo).blocked_by == {"policy-not-weakened"}
    code = "from os import path\nfrom os import system\nimport time\ntime.sleep(1)\ntime.time()\n"
    assert [line for _, line in repo.write({"src/shop/x.py": code}).json("check").places("own")] == [2, 5]


@pytest.mark.parametrize(
    "files",
    [
        {"gates/own.yaml": "rules:\n  own: {forbid: {imports: ['!os']}}\n"},
        {"gates/own.yaml": "rules:\n  own: {forbid: {calls: [eval]}, in: {layers: [domain], paths: ['!a.py']}}\n"},
        {"gates/own.yaml": "rules:\n  own: {require: {classes: '!Base*', base: Exception}}\n"},
        {"goalgate.yaml": "io_packages: ['!requests']\n"},
        {"goalgate.yaml": "layers: {domain: [shop.domain, '!shop.domain.order']}\n"},
    ],
    ids=range(5),
)
def test_an_exception_that_could_have_no_effect_is_refused(shop, files):
    result = shop.write(files).json("check")
    assert result.code == 2 and "!" in result.data["error"] and ".yaml:" in result.data["error"]


def test_an_exception_brings_back_a_file_in_an_excluded_folder(shop):
    config = f"exclude: [src/shop/domain/, '!{ORDER}']\n"
    shop.write({"goalgate.yaml": config, ORDER: BAD_IMPORT, "src/shop/domain/other.py": BAD_IMPORT})
    assert shop.json("check").places() == [(ORDER, 1)]


@pytest.mark.parametrize(
    "next_context",
    ["src/shop/billing/domain/bill.py", "src/shop/billing/application/pay.py", "src/mail/domain/letter.py"],
)
@pytest.mark.parametrize("beside", [{}, {"main.py": "print('hello')\n"}], ids=["", "as uv init leaves it"])
def test_the_config_that_init_writes_covers_the_next_context(shop, beside, next_context):
    assert shop.write({"goalgate.yaml": None, **beside}).run("init").code == 0
    assert shop.json("check").code == 0
    assert shop.write({next_context: BAD_IMPORT}).json("check").places() == [(next_context, 1)]


def test_a_config_without_detection_says_what_it_leaves_out(shop):
    result = shop.write({"src/shop/billing/domain/bill.py": BAD_IMPORT}).run("check")
    assert "`layers` does not cover domain: shop.billing.domain" in result.stdout


def test_a_module_named_setup_is_no_project(repo):
    repo.write({"quill/__init__.py": "", "quill/rules/limits.py": "", "quill/telemetry/setup.py": ""}).run("init")
    assert repo.replace("goalgate.yaml", "layers: {}", "layers: {domain: [quill.rules]}").run("check").code == 0


def test_an_unknown_workflow_is_reported_at_its_line(shop):
    assert (
        "goalgate.yaml:2"
        in shop.write({"goalgate.yaml": "timeout: 9\nworkflow: tddd\n"}).commit().run("start", "x").text
    )


@pytest.mark.parametrize("command", ["explain", "explain TESTS_PASSING", "explain parses", "check --format sarif"])
def test_stripped_docstrings_change_no_answer(shop, command):
    shop.write({ORDER: BAD_IMPORT})
    assert shop.run(*command.split(), env={"PYTHONOPTIMIZE": "2"}).text == shop.run(*command.split()).text


def test_a_rule_may_spell_a_module_from_above_its_source_root(shop):
    with_rule(shop, "{forbid: {imports: [src.shop.money]}}")
    assert shop.json("check").places("own") == [("src/shop/domain/__init__.py", 1)]


def test_the_config_that_init_writes_covers_the_next_service(repo):
    def service(folder, package, code):
        paths = [f"{package}/{part}__init__.py" for part in ("", "domain/", "infrastructure/")]
        return {**{f"{folder}/{path}": "" for path in paths}, f"{folder}/{package}/domain/model.py": code}

    repo.write(service("services/a", "shop", "")).run("init")
    repo.write(service("services/b", "billing", "import billing.infrastructure\n"))
    assert repo.json("check").places() == [("services/b/billing/domain/model.py", 1)]
