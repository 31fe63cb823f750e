"""A change with a short history: two retries and a pass at one goal, then a retry at the next."""

from support.sample import FLAT_SHOP

WORKFLOW = """
goalgate: 1
nets:
  main:
    goals:
      CLEAN: {gate: 10A}
      CONFIGURED: {gate: 10E, terminal: success}
    transitions:
      - {to: CLEAN}
      - {from: CLEAN, to: CONFIGURED}
"""
ORDER = "shop/domain/order.py"


def traced_change(repo):
    files = {"goalgate.yaml": "workflow: short", "workflows/short.yaml": WORKFLOW, ".gitignore": "secret.txt"}
    repo.write(FLAT_SHOP | files).commit().write({"secret.txt": "hidden"})
    assert repo.run("start", "tidy").code == 0
    for content in ("import shop.infrastructure.db", "import shop.infrastructure.db as db", 'ask(model="gpt-4o")'):
        result = repo.write({ORDER: f"{content}\n"}).run("advance")
        assert result.code == 1, result
    return repo
