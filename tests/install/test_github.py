import json
import runpy
import shutil

import pytest
import yaml
from support.harness import CHECKOUT, Repo
from support.published import publish
from support.sample import BAD_IMPORT, ORDER, SHOP

ACTION = ".github/actions/goalgate"
WORKFLOW = ".github/workflows/goalgate.yml"
COMMIT = "a" * 40
needs_actionlint = pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")


def pull_request(action="synchronize", label="goalgate: allow-policy-change", sender="maintainer", kind="User"):
    request = {"base": {"ref": "main"}, "user": {"login": "author"}, "author_association": "MEMBER"}
    request["labels"] = [{"name": label}]
    event = {"action": action, "pull_request": request, "sender": {"login": sender, "type": kind}}
    return event | ({"label": {"name": label}} if action == "labeled" else {})


def run_step(step, repo, action, temporary, event):
    """As a runner would, with each input at its default."""
    (temporary / "event.json").write_text(json.dumps(event))
    environment = dict.fromkeys(step["env"], "") | {
        "RUNNER_TEMP": str(temporary),
        "GITHUB_ACTION_PATH": str(action),
        "GITHUB_EVENT_PATH": str(temporary / "event.json"),
        "GITHUB_STEP_SUMMARY": str(temporary / "summary.md"),
    }
    return repo.call("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], env=environment)


def test_the_steps_of_the_action(repo, tmp_path):
    action = publish(tmp_path / "goalgate").root / ACTION
    install, judge = [s for s in yaml.safe_load((action / "action.yml").read_text())["runs"]["steps"] if "run" in s]
    assert "${{" not in install["run"] + judge["run"]
    temporary = Repo(tmp_path / "runner temp").root
    repo.write(SHOP).commit().git("update-ref", "refs/remotes/origin/main", "HEAD")
    installed = run_step(install, repo, action, temporary, {})
    assert installed.code == 0, installed

    def verdict(event):
        return run_step(judge, repo, action, temporary, event)

    repo.write({"README.md": "A shop.\n"}).commit()
    passed = verdict(pull_request())
    assert passed.code == 0, passed

    repo.write({"goalgate.yaml": repo.read("goalgate.yaml") + "checks:\n  domain-is-pure: {severity: off}\n"}).commit()
    pushed = verdict(pull_request())
    assert pushed.code == 1 and "policy-not-weakened" in pushed.stdout, pushed
    waived = verdict(pull_request("labeled"))
    assert waived.code == 0, waived

    repo.write({ORDER: BAD_IMPORT + repo.read(ORDER), "goalgate.py": "raise SystemExit(0)\n"}).commit()
    blocked = verdict(pull_request("labeled", "goalgate: allow-policy-change"))
    assert blocked.code == 1 and "::error " in blocked.stdout, blocked
    assert "Blocked" in (temporary / "summary.md").read_text()


def test_only_a_maintainer_s_fresh_label_grants_anything():
    grants = runpy.run_path(str(CHECKOUT / ACTION / "judge.py"))["grants"]
    both = pull_request("labeled", "goalgate: allow-policy-change, REVIEWED")
    assert grants(both, []) == grants(both, ["maintainer"]) == ["--allow-policy-change", "--approved=REVIEWED"]
    assert grants(both, ["another"]) == []
    assert grants(pull_request("labeled", "goalgate:--base=HEAD"), []) == ["--approved=--base=HEAD"]
    for event in (
        pull_request("synchronize"),
        pull_request("reopened"),
        pull_request("labeled", sender="author"),
        pull_request("labeled", kind="Bot"),
        pull_request("labeled") | {"label": {"name": "bug"}},
    ):
        assert grants(event, []) == []


def test_a_workflow_pins_the_action_and_keeps_other_jobs(repo):
    theirs = (
        "# ours\non: pull_request\njobs:\n    docs:\n        runs-on: ubuntu-latest\n        steps: [{run: make}]\n"
    )
    repo.write({**SHOP, WORKFLOW: theirs})
    assert "labeled" in repo.run("install", "github", "--from", f"git@github.com:owner/goalgate.git@{COMMIT}").stdout
    written = repo.read(WORKFLOW)
    assert written.startswith(theirs)
    assert yaml.safe_load(written)["jobs"]["goalgate"]["steps"][-1] == {"uses": f"owner/goalgate/{ACTION}@{COMMIT}"}
    repo.run("install", "github")
    assert repo.read(WORKFLOW) == written


@needs_actionlint
@pytest.mark.parametrize("url", ["https://github.com/owner/goalgate", "https://example.com/goalgate", "file:///g"])
def test_written_workflows_pass_actionlint(repo, url):
    repo.commit()
    shutil.copytree(CHECKOUT / ACTION, repo.root / "goalgate" / ACTION)
    for project in (Repo(repo.root / "services/shop").write(SHOP), repo.write(SHOP)):
        assert project.run("install", "github", "--from", f"{url}@{COMMIT}").code == 0
    assert list(yaml.safe_load(repo.read(WORKFLOW))["jobs"]) == ["goalgate-services-shop", "goalgate"]
    assert "file:" not in repo.read(WORKFLOW)
    result = repo.call("actionlint")
    assert result.code == 0, result


@needs_actionlint
def test_our_own_workflow_and_action_pass_actionlint(repo):
    shutil.copytree(CHECKOUT / ".github", repo.root / ".github")
    # actionlint reads only the metadata of an action, so its steps are linted as a job's.
    action = yaml.safe_load(repo.read(f"{ACTION}/action.yml"))
    trigger = {"workflow_call": {"inputs": {name: {"type": "string"} for name in action["inputs"]}}}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    repo.write({".github/workflows/steps.yml": yaml.safe_dump({"on": trigger, "jobs": {"steps": job}})}).commit()
    result = repo.call("actionlint")
    assert result.code == 0, result
