from support.branches import ci, with_order_model

DESIGN = ("intent-stated", "specification-complete", "domain-types-defined", "scenarios-defined")
SPEC = """
# Discounts
## Intent
Loyal customers pay too much.
## Domain model
An `Order` with an `OrderId` is `Pending`; `Order.total(currency) -> Decimal` uses `MAX_RATE`.
## Ubiquitous language
Unchanged
## Behaviours
Given an order, when it is paid, then it costs less.
"""
PATH = "specs/discounts.md"
DISCOUNT = {"shop/domain/discount.py": "class Discount: ...\n"}
FEATURE = "Feature: Pay\n  Scenario: Cash\n    Given an order\n    Then it is paid\n"
PROMPT = "What problem does this change solve, and for whom?"
SECTIONS = f"""
spec:
  Intent: {PROMPT}
  Domain model: Name the types.
  Ubiquitous language: Define the terms.
  Behaviours: Write them.
"""


def with_spec_checks(repo, *checks, base=None):
    return with_order_model(repo, ", ".join(checks), base=base, workflow_keys=SECTIONS)


def test_a_filled_spec_passes(repo):
    result = ci(with_spec_checks(repo, *DESIGN), {PATH: SPEC})
    assert (result.code, result.data["violations"]) == (0, []), result


def test_with_no_spec_each_check_says_how_to_begin(repo):
    result = ci(with_spec_checks(repo, *DESIGN), DISCOUNT)
    assert result.blocked_by == set(DESIGN), result
    assert all("goalgate start NAME" in violation["remediation"][0] for violation in result.errors)


def test_the_template_passes_nothing(repo):
    assert with_spec_checks(repo, *DESIGN).run("start", "discounts").code == 0
    result = ci(repo, {PATH: repo.read(PATH).replace(f"<!-- {PROMPT} -->", PROMPT)})
    assert result.blocked_by == set(DESIGN), result
    assert len(result.places("specification-complete")) == 3


def test_named_types_must_be_in_the_domain(repo):
    spec = SPEC.replace("An `Order`", "`list[Discount]`, `Ordr`,\n`SqlOrderRepository` and an `Order`")
    result = ci(with_spec_checks(repo, "domain-types-defined"), {PATH: spec})
    assert [(v["symbol"], v["line"]) for v in result.errors] == [
        ("Discount", 5),
        ("Ordr", 5),
        ("SqlOrderRepository", 6),
    ]
    assert "`Order`" in result.errors[1]["remediation"][1]


def test_unchanged_does_not_cover_a_new_type(repo):
    spec = SPEC.replace("An `Order`", "Unchanged.\nAn `Order`")
    assert ci(with_spec_checks(repo, "domain-types-defined"), {PATH: spec}).code == 0
    assert ci(repo, DISCOUNT).places() == [(PATH, 4)]


def test_a_type_that_the_change_removes_may_be_named(repo):
    with_spec_checks(repo, "domain-types-defined", base=DISCOUNT)
    spec = SPEC.replace("An `Order`", "`Discount` is removed.\nAn `Order`")
    assert ci(repo, {PATH: spec, "shop/domain/discount.py": None}).code == 0


def test_only_the_changes_own_scenarios_count(repo):
    old = FEATURE + "  Scenario: Old and unfinished\n    Given an order\n"
    with_spec_checks(repo, "scenarios-defined", base={"features/pay.feature": old})
    assert ci(repo, {"features/pay.feature": "@slow\n" + old}).code == 1
    added = old + "  Scenario: Card\n    When I pay by card\n"
    assert ci(repo, {"features/pay.feature": added}).places() == [("features/pay.feature", 7)]
    assert ci(repo, {"features/pay.feature": added + "    Then it is paid\n"}).code == 0


def test_feature_files_in_other_languages_and_broken_ones(repo):
    french = "# language: fr\r\nFonctionnalité: F\r\n Scénario: S\r\n  Soit a\r\n  Alors b\r\n".encode("utf-8-sig")
    assert ci(with_spec_checks(repo, "scenarios-defined"), {"a.feature": french}).code == 0
    assert ci(repo, {"b.feature": FEATURE + "  nonsense\n"}).places() == [("b.feature", 5)]


STEPS = '@given("an order")\ndef order({0}): ...\n@then("it is paid")\ndef paid({0}): import shop.domain.order\n'
SECOND = "  Scenario: Card\n    Given an order\n    Then it is paid\n"


def test_pytest_bdd_must_run_every_scenario(repo):
    test = "from pytest_bdd import given, scenario, scenarios, then\n" + STEPS.format("")
    with_spec_checks(repo, "scenarios-run", base={"pytest.ini": "[pytest]\naddopts = -p pytest_bdd.plugin\n"})
    one = test + '@scenario("pay.feature", "Cash")\ndef test_cash(): ...\n'
    result = ci(repo, {"tests/pay.feature": FEATURE + SECOND, "tests/test_pay.py": one})
    assert result.places() == [("tests/pay.feature", 5)], result
    assert ci(repo, {"tests/test_pay.py": test + 'scenarios("pay.feature")\n'}).code == 0
    assert "skipped" in ci(repo, {"tests/pay.feature": FEATURE + "  @skip\n" + SECOND}).errors[0]["message"]


def test_behave_must_run_and_pass_every_scenario(repo):
    outline = (
        "  Scenario Outline: Any\n    Given an order\n    Then it is <state>\n  Examples:\n   |state|\n   |paid|\n"
    )
    with_spec_checks(repo, "scenarios-run", base={"behave.ini": "[behave]\nformat = plain\n"})
    steps = {"features/steps/pay.py": "from behave import given, then\n" + STEPS.format("context")}
    result = ci(repo, {**steps, "features/pay.feature": FEATURE + outline})
    assert result.code == 0, result
    result = ci(repo, {"features/pay.feature": FEATURE + outline + "   |lost|\n"})
    assert result.places() == [("features/pay.feature", 5)] and "undefined" in result.errors[0]["message"], result
