import pytest
from support.branches import ci, new_branch
from support.results import messages_and_remedies

CONFIG = """
workflow: tdd
require_layer: true
layers:
  - api: [shop.*.api]
  - services: [shop.*.services]
  - models: {modules: [shop.*.models], role: domain, may_use: [stdlib]}
modules:
  shop.*: {public: [api], may_import: []}
checks:
  no-import-cycles: {between_files: true}
"""
BASE = {f"shop/{app}/{part}.py": "VALUE = 1\n" for app in ("orders", "mail") for part in ("api", "services", "models")}
LOOSER = [
    (
        "  - api: [shop.*.api]\n  - services: [shop.*.services]",
        "  - api: [shop.*.api, shop.*.services]",
        "may now import",
    ),
    (
        "[shop.*.api]\n  - services: [shop.*.services]",
        "[shop.*.services]\n  - services: [shop.*.api]",
        "may now import",
    ),
    ("  - services: [shop.*.services]\n", "", "from services to no layer"),
    ("role: domain, ", "", "would go from models"),
    ("[stdlib]", "[stdlib, requests]", "gains requests"),
    (", may_use: [stdlib]", "", "gains everything"),
    ("public: [api]", "public: [api, models]", "gains models"),
    ("may_import: []", "may_import: [shop.mail]", "shop.orders may now import shop.mail"),
    ("  shop.*: {", "  shop.mail: {", "shop.orders is no longer one of `modules`"),
    ("require_layer: true", "", "`require_layer` is turned off"),
    ("between_files: true", "between_files: false", "`between_files`"),
]
AS_STRICT = [
    ("- services:", "- use_cases:"),
    ("[stdlib]", "[]"),
    ("public: [api]", "public: []"),
    ("between_files: true", "between_files: true, type_checking: forbid, packages: [shop.*]"),
]


@pytest.mark.parametrize(("old", "new", "words"), LOOSER)
def test_a_looser_architecture_needs_a_person(repo, old, new, words):
    result = ci(new_branch(repo, BASE | {"goalgate.yaml": CONFIG}).replace("goalgate.yaml", old, new))
    assert result.blocked_by == {"policy-not-weakened"}
    assert words in messages_and_remedies(result)


def test_renaming_and_tightening_are_free(repo):
    new_branch(repo, BASE | {"goalgate.yaml": CONFIG})
    for old, new in AS_STRICT:
        repo.replace("goalgate.yaml", old, new)
    assert ci(repo).code == 0
