import pytest
import yaml
from support.harness import Repo
from support.published import publish
from support.sample import BAD_IMPORT, CLEAN_ORDER, ORDER, PORTS, SHOP

CONFIG = ".pre-commit-config.yaml"
COMMIT = "a" * 40
SOURCE = f"https://user:secret@example.com/goalgate.git@{COMMIT}"
OURS = {"repo": "https://example.com/goalgate.git", "rev": COMMIT, "hooks": [{"id": "goalgate"}]}


def committer(repo, home):
    environment = {"PRE_COMMIT_HOME": str(home)}
    assert repo.commit().call("pre-commit", "install", env=environment).code == 0
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    return lambda *options: repo.call("git", *identity, "commit", "-m", "work", *options, env=environment)


# One test, since building the hook's environment takes most of its time.
def test_real_commits_through_an_isolated_hook(repo, tmp_path):
    source = publish(tmp_path / "goalgate")
    repo.write(SHOP).run("install", "pre-commit", "--from", str(source.root))
    assert source.git("rev-parse", "HEAD") in repo.read(CONFIG)
    commit = committer(repo, tmp_path / "cache")

    repo.write({ORDER: BAD_IMPORT + CLEAN_ORDER})
    bad = commit("-a")
    assert bad.code == 1 and f"{ORDER}:1" in bad.text, bad

    repo.git("add", ORDER)
    repo.write({ORDER: CLEAN_ORDER + "LIMIT = 1\n"})
    assert "dependency-direction" in commit().text, "the staged file is bad, and the one on disk is not"

    repo.git("add", ORDER)
    repo.write({ORDER: BAD_IMPORT + repo.read(ORDER), "src/shop/domain/untracked.py": BAD_IMPORT})
    assert commit().code == 0, "only what is not staged is bad"
    repo.git("checkout", ORDER)

    for removal in (("rm", "-q", PORTS), ("mv", PORTS, "src/shop/domain/gateways.py")):
        repo.git(*removal)
        result = commit()
        assert result.code == 1 and "imports-resolve" in result.text, result
        repo.git("reset", "-q", "--hard")

    repo.write({"notes.md": "words\n"}).git("add", "notes.md")
    assert commit().code == 0

    # The hook's own goalgate was installed by pip from a local folder, with no address that others could use.
    installed = next((tmp_path / "cache").glob("repo*/py_env*/bin/goalgate"))
    other = Repo(tmp_path / "other")
    assert other.call(str(installed), "install", "pre-commit").code == 0
    assert str(tmp_path) not in other.read(CONFIG)


def test_a_project_in_a_subfolder_with_a_local_hook(repo, tmp_path):
    repo.commit()
    shop = Repo(repo.root / "my services/shop").write(SHOP)
    # With no record of where it came from, goalgate has no URL to write.
    repo.write({".site/goalgate-0.dist-info/METADATA": "Name: goalgate\nVersion: 0\n"})
    assert shop.run("install", "pre-commit", env={"PYTHONPATH": str(repo.root / ".site")}).code == 0
    assert "repo: local" in repo.read(CONFIG) and "already" in shop.run("install", "pre-commit").stdout
    commit = committer(repo, tmp_path / "cache")
    shop.write({ORDER: BAD_IMPORT}).git("add", ".")
    assert "dependency-direction" in commit().text
    shop.write({ORDER: "LIMIT = 1\n"})
    assert commit("-a").code == 0


def test_the_url_of_a_git_install_is_reused(repo):
    record = f'{{"url": "{OURS["repo"]}", "vcs_info": {{"vcs": "git", "commit_id": "{COMMIT}"}}}}'
    info = ".site/goalgate-0.dist-info"
    repo.write({f"{info}/METADATA": "Name: goalgate\nVersion: 0\n", f"{info}/direct_url.json": record})
    repo.run("install", "pre-commit", env={"PYTHONPATH": str(repo.root / ".site")})
    assert yaml.safe_load(repo.read(CONFIG)) == {"repos": [OURS]}


@pytest.mark.parametrize(
    "theirs",
    [
        "# only a comment",
        "repos: []  # none yet\nfail_fast: true\n",
        "repos:\nfail_fast: true\n",
        "repos: [{repo: meta, hooks: [{id: identity}]},]\n",
        "---\r\nrepos:  # ours\r\n-   repo: meta\r\n    hooks:\r\n    -   id: identity\r\n\r\n# CI\r\nci: {}\r\n",
        "repos:\n  # first\n  - repo: meta\n    hooks:\n    - id: identity\n      files: |\n        b\n        # a\n",
    ],
)
def test_everything_else_in_the_config_is_kept(repo, theirs):
    result = repo.write({CONFIG: theirs.encode()}).run("install", "pre-commit", "--from", SOURCE)
    assert result.code == 0, result
    written, before = (repo.root / CONFIG).read_bytes().decode(), yaml.safe_load(theirs) or {}
    assert yaml.safe_load(written) == {**before, "repos": [*(before.get("repos") or []), OURS]}
    remaining = iter(written)
    assert all(character in remaining for character in theirs.replace(" []", ""))
    repo.run("install", "pre-commit", "--from", SOURCE)
    assert (repo.root / CONFIG).read_bytes().decode() == written


@pytest.mark.parametrize("theirs", ["repos: [", "repos: text\n", "- a\n"])
def test_a_config_that_is_not_understood_is_left_alone(repo, theirs):
    result = repo.write({CONFIG: theirs}).run("install", "pre-commit", "--from", SOURCE)
    assert result.code == 2 and repo.read(CONFIG) == theirs
