"""`drive`, `fix` and `install` replace only what they read, whatever state the index and the files are in."""

import os
import random
import shlex
import shutil

import pytest
from support.branches import with_workflow
from support.harness import Repo, files_in
from support.sample import FLAT_SHOP
from support.workflows import net

MARKED = net(["MARKED: {run: test -f done, terminal: success, budget: 1}"], ["to: MARKED"])


def append(repo, path, line):
    with open(repo.root / path, "a") as file:
        file.write(f"# {line}\n")


def edited(repo, path):
    append(repo, path, f"unstaged in {path}")


def staged(repo, path):
    append(repo, path, f"staged in {path}")
    repo.git("add", path)


def only_staged(repo, path):
    content = (repo.root / path).read_bytes()
    staged(repo, path)
    repo.write({path: content})


def staged_and_edited(repo, path):
    only_staged(repo, path)
    edited(repo, path)


def assumed_unchanged(repo, path):
    repo.git("update-index", "--assume-unchanged", path)
    append(repo, path, f"secret in {path}")


def skipped_in_worktree(repo, path):
    repo.git("update-index", "--skip-worktree", path)
    append(repo, path, f"secret in {path}")


def untracked(repo, path):
    repo.git("rm", "--quiet", "--cached", path)
    append(repo, path, f"secret in {path}")


def ignored(repo, path):
    untracked(repo, path)
    with open(repo.root / ".git/info/exclude", "a") as file:
        file.write(f"/{path}\n")


def private(repo, path):
    os.chmod(repo.root / path, 0o600)


def clean(repo, path):
    assert (repo.root / path).exists()


HARMLESS = (clean, edited, staged, untracked, private)
STATES = (*HARMLESS, only_staged, staged_and_edited, assumed_unchanged, skipped_in_worktree, ignored)


def state_of(repo, paths):
    files = {path: (repo.read(path), (repo.root / path).stat().st_mode) for path in paths}
    return files, repo.git("ls-files", "--stage", "-v"), repo.git("rev-parse", "HEAD")


def staged_text(repo):
    return repo.call("git", "grep", "--cached", "-h", "staged in").stdout


def assert_nothing_lost(repo, paths, command):
    """Either nothing changes, or every line of the user's is where it was, and no secret is in git."""
    before, was_staged = state_of(repo, paths), staged_text(repo)
    result = repo.run(*command)
    if result.code == 2:
        assert state_of(repo, paths) == before, result
    for path, (text, mode) in before[0].items():
        own_lines = [line for line in text.splitlines() if line.endswith(f" in {path}")]
        assert set(own_lines) <= set(repo.read(path).splitlines()), result
        assert (repo.root / path).stat().st_mode == mode
    assert set(was_staged.splitlines()) <= set(staged_text(repo).splitlines()), result
    assert "secret in" not in repo.git("cat-file", "--batch-all-objects", "--batch")
    return result


@pytest.mark.parametrize("seed", range(24))
def test_drive_over_random_states(repo, seed):
    chance = random.Random(seed)
    paths = ["a.ini", "b c.ini", "conf/d.ini", "conf/e.ini"]
    with_workflow(repo.write(dict.fromkeys(paths, "shared\n")), MARKED)
    states = {path: chance.choice(STATES) for path in paths}
    for path, state in states.items():
        state(repo, path)
    touched = chance.sample(paths, chance.randint(1, 2))
    agent = "touch done; mkdir -p conf; " + "; ".join(f"echo agent >> {shlex.quote(path)}" for path in touched)
    result = assert_nothing_lost(repo, paths, ["drive", "--agent", agent])
    # The agent never sees an ignored file, and what it writes under such a name is dropped.
    touched = [path for path in touched if states[path] is not ignored]
    is_safe = all(states[path] in HARMLESS for path in touched)
    assert result.code == (0 if is_safe else 2), (states, touched, result)
    assert (repo.root / "done").exists() == is_safe
    assert [path for path in paths if "agent" in repo.read(path)] == sorted(touched if is_safe else [])


FACTORY = FLAT_SHOP | files_in("""
# shop/domain/ticket.py
class Ticket:
    def price(self):
        return 1
# shop/infrastructure/__init__.py
# shop/infrastructure/making.py
from shop.domain.ticket import Ticket


class VoyageFactory:
    def create(self) -> Ticket:
        return Ticket()
# shop/main.py
from shop.infrastructure.making import VoyageFactory

factory = VoyageFactory()
# wiring.ini
factory = shop.infrastructure.making.VoyageFactory
""")


@pytest.mark.parametrize("seed", range(8))
def test_fix_and_install_over_random_states(repo, seed):
    chance = random.Random(seed)
    settings = {"justfile": "test:\n    pytest\n", ".pre-commit-config.yaml": "repos: []\n"}
    repo.write(FACTORY | settings).commit()
    paths = ["shop/infrastructure/making.py", "shop/main.py", "wiring.ini", *settings]
    for path in paths:
        chance.choice(STATES)(repo, path)
    index = repo.git("ls-files", "--stage", "-v")
    assert assert_nothing_lost(repo, paths, ["fix"]).code == 0
    assert "TicketFactory" in repo.read("shop/main.py")
    for tool in ("just", "pre-commit"):
        assert assert_nothing_lost(repo, paths, ["install", tool]).code == 0
    assert repo.git("ls-files", "--stage", "-v") == index


@pytest.mark.parametrize(
    ("prepare", "agent", "kept"),
    [
        ("mkdir out && echo mine > out/run.log", "echo x > out", "out/run.log"),
        ("echo mine > cache.log", "echo > .gitignore; mkdir cache.log; echo x > cache.log/a", "cache.log"),
        (
            "mkdir ../far && echo mine > ../far/a && ln -s ../far x.log",
            "echo > .gitignore; mkdir x.log; echo x > x.log/a",
            "../far/a",
        ),
        (
            "git config filter.strip.clean 'grep -v mine' && echo 'n.txt filter=strip' > .gitattributes"
            " && printf 'cell\\nmine\\n' > n.txt && git add n.txt",
            "echo x >> n.txt",
            "n.txt",
        ),
    ],
    ids=["a file for a folder", "a folder for a file", "through a link", "what a filter strips"],
)
def test_drive_stops_where_it_would_replace_what_the_agent_never_saw(repo, prepare, agent, kept):
    assert with_workflow(repo, MARKED).call("sh", "-c", prepare).code == 0
    result = repo.run("drive", "--agent", f"touch done; {agent}")
    assert result.code in (2, 3) and "mine" in repo.read(kept), result
    assert not (repo.root / "done").exists()


def test_drive_keeps_line_endings_and_applies_only_the_mode_that_the_agent_changed(repo):
    repo.write(
        {".gitattributes": "*.txt text\n", "notes.txt": b"one\r\n", "run.sh": "true\n", "old/a": "", "plain": ""}
    )
    os.chmod(with_workflow(repo, MARKED).root / "run.sh", 0o640)
    agent = "touch done; echo two >> notes.txt; chmod +x run.sh; rm -r old plain; touch old; mkdir plain; touch plain/b"
    result = repo.run("drive", "--agent", agent)
    assert result.code == 0, result
    assert (repo.root / "notes.txt").read_bytes() == b"one\r\ntwo\r\n"
    assert (repo.root / "run.sh").stat().st_mode & 0o777 == 0o750
    assert (repo.root / "old").is_file() and (repo.root / "plain/b").is_file()
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("closed", "mode", "agent"),
    [
        ("conf/app.ini", 0o600, "mv conf/app.ini new.ini"),
        ("conf/app.ini", 0o600, "cp conf/app.ini new.ini"),
        ("conf/app.ini", 0o600, "mv conf/app.ini new.ini; seq 100 >> new.ini"),
        ("conf", 0o700, "mv conf/app.ini new.ini"),
    ],
    ids=["moved", "copied", "moved and much altered", "moved out of a private folder"],
)
def test_private_text_stays_private_under_a_new_name(repo, closed, mode, agent):
    with_workflow(repo.write({"conf/app.ini": "password = swordfish\n"}), MARKED)
    os.chmod(repo.root / closed, mode)
    assert repo.run("drive", "--agent", f"touch done; {agent}").code == 0
    assert (repo.root / "new.ini").stat().st_mode & 0o777 == 0o600


def test_a_new_file_beside_a_moved_private_one_gets_the_usual_mode(repo):
    with_workflow(repo.write({"app.ini": "password = swordfish\n", "usual": "x"}), MARKED)
    os.chmod(repo.root / "app.ini", 0o600)
    assert repo.run("drive", "--agent", "echo yes > done; mv app.ini new.ini").code == 0
    assert (repo.root / "done").stat().st_mode == (repo.root / "usual").stat().st_mode


def test_what_an_agent_does_with_git_stays_in_its_checkout(repo):
    with_workflow(repo, MARKED).git("tag", "v1")
    agent = (
        "git tag -d v1; git branch -D main; touch done; git add done; git -c user.name=a -c user.email=a@b commit -m x"
    )
    assert repo.run("drive", "--agent", agent).code == 0
    assert repo.git("for-each-ref", "--format=%(refname:short)").split() == ["main", "work", "v1"]


def test_install_stops_if_the_file_changes_while_it_works(repo, tmp_path):
    repo.write({".pre-commit-config.yaml": "repos: []\n"}).commit()
    # Asking for the commit to pin is the slow step, and the user saves the file during it.
    git = tmp_path / "bin/git"
    git.parent.mkdir()
    save = f"echo '# mine' >> {shlex.quote(str(repo.root))}/.pre-commit-config.yaml"
    git.write_text(f'#!/bin/sh\n[ "$1" = ls-remote ] && {save}\nexec {shutil.which("git")} "$@"\n')
    git.chmod(0o755)
    env = {"PATH": f"{git.parent}{os.pathsep}{os.environ['PATH']}"}
    result = repo.run("install", "pre-commit", "--from", str(repo.root), env=env)
    assert result.code == 2 and repo.read(".pre-commit-config.yaml") == "repos: []\n# mine\n"


def test_an_untracked_file_stays_so_when_the_agent_moves_it(repo):
    with_workflow(repo, MARKED).write({"notes.txt": "secret in notes\n"})
    assert repo.run("drive", "--agent", "touch done; mv notes.txt moved.txt").code == 0
    assert repo.git("status", "--porcelain") == "?? moved.txt"


def test_an_absolute_link_leads_to_the_agents_copy(repo):
    repo.write({"real.ini": "mine\n"})
    (repo.root / "link.ini").symlink_to(repo.root / "real.ini")
    assert with_workflow(repo, MARKED).run("drive", "--agent", "echo rejected > link.ini").code == 3
    assert repo.read("real.ini") == "mine\n"
    repo.run("resume", "--reason", "again")
    assert repo.run("drive", "--agent", "touch done; echo accepted > link.ini").code == 0
    assert (repo.read("link.ini"), repo.git("status", "--porcelain")) == ("accepted\n", "")


def test_an_edit_in_a_submodule_is_rejected_and_not_dropped(repo, tmp_path):
    library = Repo(tmp_path / "library").write({"a.txt": ""}).commit()
    repo.commit().git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "vendor")
    result = with_workflow(repo, MARKED).run("drive", "--agent", "touch done; echo x >> vendor/a.txt")
    assert result.code == 3 and "submodule" in result.stdout and not (repo.root / "done").exists()


def test_files_that_a_sparse_checkout_leaves_out_are_neither_replaced_nor_broken(repo):
    absent = {
        ".claude/settings.json": "{}\n",
        "tools/seed.py": "from shop.infrastructure.making import VoyageFactory\n",
    }
    repo.write(FACTORY | absent).commit().git("sparse-checkout", "set", "--cone", "shop")
    assert repo.run("install", "claude").code == 2
    assert "not fixed: tools/seed.py uses VoyageFactory" in repo.run("fix").stdout
    assert repo.git("status", "--porcelain") == ""
