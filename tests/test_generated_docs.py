import json
import re
import runpy

import jsonschema
import pytest
import yaml
from support.harness import CHECKOUT

from goalgate.checks.policy_cache import load_policy
from goalgate.source.cache.store import Store

DOCS = CHECKOUT / "docs"


def validate(kind, text):
    schema = json.loads((DOCS / f"schemas/{kind}.json").read_text(encoding="utf-8"))
    # The trip through JSON makes the keys text, as an editor has them.
    jsonschema.validate(json.loads(json.dumps(yaml.safe_load(text))), schema)


def test_the_generated_docs_are_current():
    for name, content in runpy.run_path(str(CHECKOUT / "scripts/generate_docs.py"))["generated"]().items():
        assert (DOCS / name).read_text(encoding="utf-8") == content, "run scripts/generate_docs.py"


@pytest.mark.parametrize(
    ("kind", "pattern"), [("gates", "gates/*.yaml"), ("workflow", "workflows/*.yaml"), ("config", "goalgate.yaml")]
)
def test_the_schemas_accept_our_own_yaml_and_refuse_a_misspelt_key(kind, pattern):
    for path in CHECKOUT.glob(pattern):
        validate(kind, path.read_text(encoding="utf-8"))
    with pytest.raises(jsonschema.ValidationError):
        validate(kind, "goalgaet: 1")


@pytest.mark.parametrize("page", ["configuration.md", "rules.md"])
def test_the_yaml_in_the_manual_is_valid(repo, page):
    examples = re.findall(r"(?s)```yaml\n# (\S+\.yaml)\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"))
    for path, text in examples:
        if "baseline" not in path:
            validate("gates" if path.startswith("gates/") else "config", text)
    policy = load_policy(str(repo.write(dict(examples)).root), Store())
    assert policy.rules or policy.baseline
