"""A cache never changes a verdict."""

import os
import pickle
import random
import shutil
import sqlite3
import subprocess
import sys
import time
import zlib

import pytest
from support.harness import CHECKOUT, ENV, GOALGATE, Repo

from goalgate.source.cache.store import Store

CACHE = ".goalgate/cache.sqlite"
SERVICE = "class Checkout:\n    def __init__(self, mail: {}): ...\n    def run(self): return 1\n"
# Each file has several contents, which change what the others mean.
VERSIONS = {
    "shop/domain/ports.py": [
        "from typing import Protocol\nclass Mailer(Protocol):\n    def send(self, text): ...\n",
        "from typing import Protocol\nclass Mailer(Protocol):\n    def post(self, text): ...\n",
        "from shop.shared import Smtp as Mailer\n",
        "def broken(:\n",
    ],
    "shop/domain/order.py": [
        "import shop.util\n",
        "\n\nfrom shop.kit.tools import tool\n",
        "import requests\n",
        "x = 1\n",
    ],
    "shop/application/checkout.py": [
        "from shop.shared import Smtp\n" + SERVICE.format("Smtp"),
        "from shop.domain.ports import *\n" + SERVICE.format("Mailer"),
        "from shop.shared import ask\ndef go():\n    return ask('default')\n",
    ],
    "shop/infrastructure/smtp.py": [
        "class Smtp:\n    def send(self, text):\n        print(text)\n",
        "from dataclasses import dataclass\n@dataclass\nclass Smtp:\n    host: str\n",
        "from shop.domain.ports import Mailer\nclass Smtp(Mailer):\n    def send(self, text):\n        print(text)\n",
    ],
    "shop/infrastructure/making.py": [
        "from shop.shared import Smtp\nclass MailerFactory:\n    def create(self) -> Smtp:\n        return Smtp()\n",
        "from shop.domain.ports import Mailer\nclass MailerFactory:\n    def create(self) -> Mailer: ...\n",
    ],
    "shop/shared.py": [
        "from shop.infrastructure.smtp import Smtp\ndef ask(model): ...\n",
        "class Smtp: ...\ndef ask(key): ...\n",
        "from shop.infrastructure.smtp import *\n",
    ],
    "shop/util.py": ["import shop.shared\n", "import os\n", "import shop.kit.tools\n"],
    "shop/util/__init__.py": ["", "import shop.main\n"],
    "shop/kit/__init__.py": ["", "import shop.util\n", "from shop.infrastructure import smtp\n"],
    "shop/kit/tools.py": ["def tool(): ...\n", "from shop.shared import Smtp as tool\n"],
    "shop/main.py": [
        "from shop.application.checkout import Checkout\nfrom shop.infrastructure.smtp import Smtp\nCheckout(Smtp())\n",
        "import os  # goalgate: ignore[dependency-direction] none\n",
    ],
    "tests/helpers.py": ["def check(x):\n    assert x\n", "def check(x):\n    pass\n"],
    "tests/test_mail.py": [
        "from helpers import check\ndef test_it():\n    check(len([]))\n",
        "from unittest.mock import patch\ndef test_it():\n    with patch('shop.shared.ask') as m: assert m()\n",
    ],
    ".gitignore": ["", "kit/\n", "util.py\n"],
    ".importlinter": [
        "[importlinter]\nroot_package = shop\n[importlinter:contract:1]\nname = Pure\ntype = forbidden\n"
        "source_modules = shop.domain\nforbidden_modules = shop.infrastructure\n"
    ],
    "goalgate.yaml": [
        "layers: {domain: [shop.domain], application: [shop.application], infrastructure: [shop.infrastructure]}\n",
        "exclude: [shop/shared.py]\n",
        "io_packages: [os]\nchecks: {dependency-direction: {severity: warning}}\n",
    ],
}
ANCHORS = {f"shop/{layer}/__init__.py": "" for layer in ("domain", "application", "infrastructure")}


def cold(repo):
    aside = repo.root.parent / "aside"
    shutil.move(repo.root / ".goalgate", aside)
    try:
        return repo.json("check").data
    finally:
        shutil.rmtree(repo.root / ".goalgate", ignore_errors=True)
        shutil.move(aside, repo.root / ".goalgate")


def random_step(repo, rng):
    path = rng.choice(list(VERSIONS))
    exists = (repo.root / path).exists()
    action = rng.choice(["edit"] * 8 + ["delete", "rename", "switch", "propose"])
    if action == "delete" and exists:
        repo.write({path: None})
    elif action == "rename" and exists and path.endswith(".py"):
        repo.write({rng.choice([other for other in VERSIONS if other.endswith(".py")]): repo.read(path)} | {path: None})
    elif action == "switch":
        repo.commit().git("switch", "-q", "other" if repo.git("branch", "--show-current") == "main" else "main")
    elif action == "propose":
        repo.run("validate-edit", "--stdin", path, stdin=rng.choice(VERSIONS[path]))
    else:
        repo.write({path: rng.choice(VERSIONS[path]).encode()})


@pytest.mark.parametrize("seed", range(int(os.environ.get("GOALGATE_CACHE_SEEDS", "2"))))
def test_warm_equals_cold_through_random_changes(repo, seed):
    rng = random.Random(seed)
    repo.write({"shop/__init__.py": "", **ANCHORS, **{path: versions[0] for path, versions in VERSIONS.items()}})
    repo.commit().git("branch", "other")
    seen = set()
    for step in range(25):
        random_step(repo, rng)
        warm = repo.json("check").data
        assert warm == cold(repo), f"step {step}"
        seen.add(str(warm["violations"]))
    assert len(seen) > 3


@pytest.fixture
def faulty(repo):
    repo.write(
        {**ANCHORS, "shop/domain/order.py": "import requests\n", "shop/infrastructure/db.py": "x = 1\n"}
    ).commit()
    assert repo.json("check").blocked_by == {"domain-is-pure"}
    return repo


def test_an_edit_that_keeps_size_and_modification_time_is_seen(faulty):
    path = faulty.write({"shop/domain/order.py": "import datetime\n"}).root / "shop/domain/order.py"
    # Only a file that has stood for two seconds is trusted by its signature.
    time.sleep(2.1)
    assert faulty.run("check").code == 0
    before = path.stat()
    path.write_text("import requests\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert faulty.json("check").blocked_by == {"domain-is-pure"}


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_cache_is_rebuilt(faulty, seed):
    rng = random.Random(seed)
    content = bytearray((faulty.root / CACHE).read_bytes())
    for _ in range(200):
        content[rng.randrange(len(content))] = rng.randrange(256)
    (faulty.root / CACHE).write_bytes(content[: rng.randrange(len(content))] if seed % 2 else content)
    assert [faulty.json("check").blocked_by for _ in range(2)] == [{"domain-is-pure"}] * 2


def hide_violations(root):
    store = Store(str(root))
    state = store.get("results default")
    for results in state.checks.values():
        results.violations.clear()
    store.put("results default", state)
    store.save()


def test_a_restored_cache_is_used_but_a_committed_one_is_not(faulty, tmp_path):
    # The forged results show whether a run trusted the cache.
    hide_violations(faulty.root)
    faulty.git("clone", "-q", ".", str(tmp_path / "restored"))
    shutil.copytree(faulty.root / ".goalgate", tmp_path / "restored/.goalgate")
    assert Repo(tmp_path / "restored").run("check").code == 0

    faulty.git("add", "-f", ".goalgate")
    faulty.commit().git("clone", "-q", ".", str(tmp_path / "committed"))
    clone = Repo(tmp_path / "committed")
    assert clone.json("check").blocked_by == {"domain-is-pure"}
    assert clone.git("status", "--porcelain") == ""
    shutil.rmtree(clone.root / ".git")
    assert clone.json("check").blocked_by == {"domain-is-pure"}


def test_a_cache_cannot_run_code(faulty, tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    content = pickle.dumps(Payload())
    with sqlite3.connect(faulty.root / CACHE) as cache:
        row = zlib.crc32(content, zlib.crc32(b"policy")).to_bytes(4) + content
        cache.execute("UPDATE cache SET value = ? WHERE key = 'policy'", (row,))
    assert faulty.json("check").blocked_by == {"domain-is-pure"}
    assert not (tmp_path / "ran").exists()


def test_an_upgrade_starts_a_new_cache(faulty, tmp_path):
    for folder in ("src", "gates", "workflows"):
        shutil.copytree(CHECKOUT / folder, tmp_path / "upgraded" / folder)
    with (tmp_path / "upgraded/src/goalgate/checks/imports/parses.py").open("a") as file:
        file.write("# a new version\n")
    hide_violations(faulty.root)
    result = faulty.call(sys.executable, "-m", "goalgate", "check", env={"PYTHONPATH": str(tmp_path / "upgraded/src")})
    assert result.code == 1, result


def test_an_upgrade_by_an_installer_starts_a_new_cache(faulty, tmp_path):
    installed = tmp_path / "site-packages/goalgate"

    def install_and_check(added_to_check):
        shutil.rmtree(installed, ignore_errors=True)
        shutil.copytree(CHECKOUT / "src/goalgate", installed)
        for folder in ("gates", "workflows"):
            shutil.copytree(CHECKOUT / folder, installed / "shipped" / folder)
        with (installed / "engine/static.py").open("a") as file:
            file.write(added_to_check)
        return faulty.call(sys.executable, "-m", "goalgate", "check", env={"PYTHONPATH": str(installed.parent)})

    assert install_and_check("_judge_of = lambda *_: lambda module: []\n").code == 0
    assert install_and_check("").code == 1


def test_two_versions_that_run_at_once_do_not_share_values(tmp_path, monkeypatch):
    ours, other = Store(str(tmp_path)), Store(str(tmp_path))
    with monkeypatch.context() as patch:
        for stamp in ("_files_stamp", "_code_stamp"):
            patch.setattr(f"goalgate.source.cache.store.{stamp}", lambda: b"another version")
        other.put("theirs", 1)
        other.save()
    ours.put("ours", 2)
    ours.save()
    later = Store(str(tmp_path))
    assert (later.get("theirs"), later.get("ours")) == (None, 2)


def test_parallel_writers_leave_a_true_cache(faulty):
    runs = []
    for number in range(12):
        faulty.write({f"shop/domain/more{number % 4}.py": "import httpx\n" * (number % 3)})
        runs.append(subprocess.Popen([GOALGATE, "check"], cwd=faulty.root, env=ENV, stdout=subprocess.DEVNULL))
    assert {run.wait() for run in runs} == {1}
    assert faulty.json("check").data == cold(faulty)


def test_the_commands_of_every_edit_import_nothing_heavy(faulty):
    faulty.write({"shop/domain/order.py": "import httpx\n"})
    imports = faulty.run("validate-edit", "shop/domain/order.py", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "goalgate.engine.static" in loaded
    assert loaded.isdisjoint({"typer", "rich", "yaml", "libcst", "dataclasses", "importlinter"})


def test_a_verdict_that_rests_on_other_files_is_not_reused(faulty):
    faulty.write({"shop/domain/order.py": "from shop.domain import native\n"})
    for files, expected in (({}, 1), ({"shop/domain/native.so": b"\0"}, 0), ({"shop/domain/native.so": None}, 1)):
        assert faulty.write(files).run("check", "--check", "imports-resolve").code == expected
