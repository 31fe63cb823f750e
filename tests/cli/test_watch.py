import json
import signal
import subprocess
from threading import Timer

from support.harness import ENV, GOALGATE
from support.sample import FLAT_SHOP

from goalgate import __version__


def test_watch_reports_each_change_and_outlives_a_bad_config(repo):
    repo.write(FLAT_SHOP)
    command = [GOALGATE, "check", "--gate", "10A", "--check", "import-contracts", "--watch", "--format", "json"]
    edits = [
        ({"shop/domain/new.py": "import shop.infrastructure.db"}, "retry"),
        ({"goalgate.yaml": "layrs: {}"}, "error"),
        ({"goalgate.yaml": None}, "retry"),
        ({"shop/domain/new.py": None}, "pass"),
        ({"importlinter.toml": "[tool.importlinter"}, "error"),
    ]
    with subprocess.Popen(command, cwd=repo.root, env=ENV, stdout=subprocess.PIPE) as watcher:
        deadline = Timer(60, watcher.kill)
        deadline.start()
        verdicts = (json.loads(line)["verdict"] for line in watcher.stdout)
        try:
            assert next(verdicts) == "pass"
            for files, verdict in edits:
                repo.write(files)
                assert verdict in verdicts
        finally:
            watcher.send_signal(signal.SIGTERM)
            deadline.cancel()
    assert watcher.returncode == 130


def test_version_and_completion(repo):
    assert repo.run("--version").stdout == f"goalgate {__version__}\n"
    asking = {"_GOALGATE_COMPLETE": "complete_bash", "COMP_WORDS": "goalgate check --format sa", "COMP_CWORD": "3"}
    assert repo.run(env=asking).stdout.split() == ["sarif"]
