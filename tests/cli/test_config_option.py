import json


def test_the_hook_takes_another_config(repo):
    repo.write({"other.yaml": "layers: {domain: [shop.rules]}\n", "shop/rules.py": "import requests\n"})
    event = json.dumps({"hook_event_name": "Stop", "cwd": str(repo.root)})
    result = repo.run("hook", "claude", "--config", "other.yaml", stdin=event)
    assert (result.code, "domain-is-pure" in result.text) == (2, True), result
