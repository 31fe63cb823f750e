"""One change from intent to merge, blocked at every gate on the way."""

import json

from support import receipts
from support.receipts import SPEC
from support.results import statuses


def blocked(repo, state, *checks):
    result = repo.json("advance")
    assert (result.code, result.data["state"]) == (1, state), result
    assert result.blocked_by >= set(checks), result
    assert all(violation["remediation"] for violation in result.errors)
    return result


def attempts(repo):
    return repo.run("log", "--format", "json").stdout


def test_a_change_is_blocked_at_every_gate_and_then_let_through(repo):
    receipts.start(repo)
    blocked(repo, [], "intent-stated")
    repo.write({SPEC: receipts.INTENT})
    blocked(repo, ["INTENT_DEFINED"], "specification-complete")
    repo.write({SPEC: receipts.INTENT + receipts.SECTIONS})
    blocked(repo, ["SPECIFICATION_COMPLETE"], "domain-types-defined")

    mailroom = "src/shop/infrastructure/mailroom.py"
    repo.write(receipts.PORT).write(receipts.SKELETON)
    repo.write({mailroom: "class Mailroom:\n    def stamp(self) -> int:\n        return 1\n"})
    user = "from shop.infrastructure.mailroom import Mailroom\n\n\nclass Post:\n"
    user += "    def __init__(self, room: Mailroom) -> None:\n        self.room = room\n"
    repo.write({"src/shop/application/post.py": user})
    blocked(repo, ["DOMAIN_INTERFACES_DEFINED"], "acl-interfaces-exist")

    factory = "from shop.domain.mailer import Mailer\nfrom shop.infrastructure.outbox import Outbox\n\n\n"
    factory += "class MailerFactory:\n    def create(self) -> Mailer:\n        return Outbox()\n"
    repo.write({"src/shop/application/post.py": None, mailroom: factory})
    blocked(repo, ["ACL_INTERFACES_DEFINED"], "factory-interfaces-in-domain")
    repo.write({mailroom: None})
    blocked(repo, ["INFRASTRUCTURE_ABSTRACTIONS_DEFINED"], "container-specified")
    repo.write(receipts.WIRING)
    blocked(repo, ["DEPENDENCY_INJECTION_DESIGNED"], "scenarios-defined")
    repo.write({SPEC: receipts.INTENT + receipts.SECTIONS + receipts.SCENARIO})
    blocked(repo, ["BDD_SCENARIOS_DEFINED"], "tests-failing")
    repo.write(receipts.TEST)
    blocked(repo, ["TESTS_FAILING"], "tests-passing", "no-stubs")

    extra = "src/shop/domain/extra.py"
    repo.write(receipts.CODE).write({extra: 'import os\nRATE: int = "high"\n'})
    blocked(repo, ["TESTS_PASSING"], "ruff", "mypy", "formatter")
    repo.write({extra: 'from shop.infrastructure import outbox\n\nMODEL = "gpt-4o"\nPLACE = outbox.__name__\n'})
    blocked(repo, ["QUALITY_GATES_PASSING"], "dependency-direction", "no-hard-coded-providers")
    docs = "# Architecture\n\n`Checkout` hands a receipt to the `Mailer` port, by `Mailer.deliver()`.\n"
    docs += "`PlaceOrder` saves to the `Orders` port.\n"
    repo.write({extra: "def untested(n: int) -> int:\n    return n * 2\n", "docs/architecture.md": docs})
    blocked(repo, ["INFRASTRUCTURE_VALIDATED"], "docs-match-code")
    repo.replace("docs/architecture.md", "deliver", "send")
    blocked(repo, ["ARCHITECTURE_ALIGNED"], "tests-catch-gutting")

    done = repo.write({extra: None}).json("advance")
    assert (done.code, done.data["verdict"], done.data["state"]) == (0, "pass", ["READY_TO_MERGE"]), done
    assert set(statuses(done.data["goals"]).values()) == {"met"}
    assert repo.git("status", "--porcelain", "--", ".goalgate") == ""

    before = attempts(repo)
    assert repo.commit().json("advance").code == 0
    assert attempts(repo) == before
    assert repo.run("log", "--verify").code == 0
    verdict = repo.json("ci", "--base", "main")
    assert (verdict.code, verdict.data["state"]) == (0, ["READY_TO_MERGE"]), verdict

    repo.replace("src/shop/domain/mailer.py", "from typing", "import sqlalchemy\nfrom typing")
    status = repo.json("status").data
    assert statuses(status["goals"])["DOMAIN_INTERFACES_DEFINED"] == "stale"
    assert status["state"] == ["SPECIFICATION_COMPLETE"]
    blocked(repo, ["SPECIFICATION_COMPLETE"], "domain-is-pure")
    assert repo.run("validate-edit", "src/shop/application/checkout.py").code == 0
    repo.git("checkout", ".")
    assert repo.json("advance").data["state"] == ["READY_TO_MERGE"]


def test_behaviour_may_not_be_written_before_the_red(repo):
    checkout = "src/shop/application/checkout.py"
    receipts.start(repo).write(receipts.PORT).write(receipts.SKELETON).write(receipts.WIRING).write(receipts.TEST)
    edited = ("src/shop/domain/mailer.py", checkout, "src/shop/main.py", "tests/test_checkout.py", SPEC)
    assert repo.run("validate-edit", *edited, "src/shop/domain/order.py").code == 0

    refused = repo.write(receipts.CODE).json("validate-edit", checkout)
    assert refused.places("edit-allowed") == [(checkout, 9)], refused
    assert "INTENT_DEFINED" in refused.errors[0]["message"]
    assert "goalgate advance" in refused.errors[0]["remediation"][-1]
    assert repo.json("check").code == 0
    assert (checkout, 9) in repo.json("validate-edit", ".").places("edit-allowed")
    stop = repo.run("hook", "claude", stdin=json.dumps({"hook_event_name": "Stop", "cwd": str(repo.root)}))
    assert (stop.code, "edit-allowed" in stop.text) == (2, True), stop
    assert repo.json("validate-edit", "--stdin", ".goalgate/trace.sqlite").blocked_by == {"edit-allowed"}

    repo.git("switch", "-qc", "no-change-here")
    assert repo.run("validate-edit", checkout).code == 0
