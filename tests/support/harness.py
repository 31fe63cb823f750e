"""Small real projects, driven through the real CLI."""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
GOALGATE = str(BIN / "goalgate")
_NOT_INHERITED = ("GIT_", "PYTEST_", "GITHUB_", "PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX", "NO_COLOR", "FORCE_COLOR")
ENV = {
    **{name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)},
    "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    # Loading every installed plugin would double the time of each inner pytest run.
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}


def files_in(listing):
    """Split text in which a line `# some/path.ext` begins each file."""
    _, *parts = re.split(r"(?m)^# ([\w./-]*\.\w+)\n", textwrap.dedent(listing))
    paths, texts = parts[0::2], parts[1::2]
    return dict(zip(paths, texts, strict=True))


class Result:
    def __init__(self, done):
        self.code = done.returncode
        self.stdout = done.stdout
        self.stderr = done.stderr
        self.text = done.stdout + done.stderr

    def __repr__(self):
        return f"exit {self.code}\n{self.text}"

    @property
    def data(self):
        return json.loads(self.stdout)

    @property
    def errors(self):
        return [violation for violation in self.data["violations"] if violation["severity"] == "error"]

    @property
    def blocked_by(self):
        return {violation["check"] for violation in self.errors}

    def places(self, check=None, severity="error"):
        """The path and line of each violation of this severity, from one check or from all."""
        found = [violation for violation in self.data["violations"] if violation["severity"] == severity]
        if check is not None:
            found = [violation for violation in found if violation["check"] == check]
        return [(violation["path"], violation["line"]) for violation in found]


class Repo:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        """Take a listing, or a dict of text (which is dedented), bytes (written as they are), or None to delete."""
        if isinstance(files, str):
            files = files_in(files)
        for path, content in files.items():
            target = self.root / path
            if content is None:
                target.unlink()
                continue
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        return self

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def replace(self, path, old, new):
        assert old in self.read(path)
        return self.write({path: self.read(path).replace(old, new).encode()})

    def call(self, *command, stdin="", cwd=".", env=None):
        """Run any program in the repository."""
        done = subprocess.run(
            command,
            cwd=self.root / cwd,
            env={**ENV, **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
        )
        return Result(done)

    def run(self, *arguments, **options):
        """Run goalgate."""
        result = self.call(GOALGATE, *arguments, **options)
        assert "goalgate crashed" not in result.text, result
        return result

    def json(self, command, *arguments, **options):
        return self.run(command, "--format", "json", *arguments, **options)

    def git(self, *arguments):
        result = self.call("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments)
        assert result.code == 0, result
        return result.stdout.strip()

    def commit(self, message="work"):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self
