"""Times goalgate beside import-linter and tach, as whole processes, taking turns on the same tree.

    python scripts/benchmark.py [django] [homeassistant] [scale] [workflow] [--tree PATH:INNER,MIDDLE,OUTER]

It needs the `bench` extra, and pip to download the large trees. The results are Markdown tables.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from benchmark_shapes import SHAPES

BIN = Path(sys.executable).parent
CHECKOUT = Path(__file__).resolve().parent.parent
ENV = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
# Each tree's distribution, and its three layers from the inside out.
TREES = {
    "django": ("Django==5.2", "django.db,django.views,django.contrib"),
    "homeassistant": ("homeassistant==2025.4.0", "homeassistant.util,homeassistant.helpers,homeassistant.components"),
}
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
PRE_COMMIT = {"id": "goalgate", "name": "goalgate", "language": "system", "pass_filenames": False}
STATIC_WORKFLOW = "nets: {main: {goals: {CHECKED: {terminal: success}}, transitions: [{to: CHECKED, gate: default}]}}"
_serial = itertools.count()

Command = list[str]
Step = Callable[[], object]


def run(command: Command, folder: Path, stdin: str = "", env: dict[str, str] = ENV) -> tuple[float, float]:
    """Milliseconds, and the peak megabytes of its largest process."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(stdin.encode())
        given.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=env, stdin=given, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read().decode()}")
    return elapsed * 1000, usage.ru_maxrss / 1024


def race(folder: Path, rounds: int, prepare: Step, commands: dict[str, Command], stdin: str = "") -> dict[str, float]:
    """Each command's median. They take turns, and the first round only warms up."""
    env = {**ENV, "PYTHONPATH": str(folder / "src" if (folder / "src").is_dir() else folder)}
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            prepare()
            times[name].append(run(command, folder, stdin, env)[0])
    return {name: statistics.median(measured[1:]) for name, measured in times.items()}


def configure(folder: Path, layers: list[str]) -> Path:
    """Give all three tools the same layers. Returns a file of middling size in the innermost."""
    source = "src" if (folder / "src").is_dir() else "."
    named = dict(zip(("domain", "application", "infrastructure"), ([layer] for layer in layers), strict=True))
    (folder / "goalgate.yaml").write_text(json.dumps({"source_roots": [source], "layers": named, "workflow": "w.yaml"}))
    (folder / "w.yaml").write_text(STATIC_WORKFLOW)
    listed = "".join(f"\n  {layer}" for layer in reversed(layers))
    contract = f"[importlinter:contract:1]\nname = Layers\ntype = layers\nlayers ={listed}\n"
    (folder / "layers.ini").write_text(f"[importlinter]\nroot_package = {layers[0].split('.')[0]}\n{contract}")
    modules = "".join(f'[[modules]]\npath = "{layer}"\nlayer = "{layer}"\n' for layer in layers)
    (folder / "tach.toml").write_text(f'source_roots = ["{source}"]\nlayers = {json.dumps(layers[::-1])}\n{modules}')
    hook = {**PRE_COMMIT, "entry": "goalgate check --staged --gate commit", "always_run": True}
    (folder / ".pre-commit-config.yaml").write_text(json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]}))
    shutil.copy(CHECKOUT / "justfile", folder)
    with (folder / ".gitignore").open("a") as ignored:
        ignored.write("\n__pycache__/\n")
    for command in (["git", "init", "-q"], ["git", "add", "-A"], [*GIT, "commit", "-qm", "tree"]):
        run(command, folder)
    files = sorted((folder / source / layers[0].replace(".", "/")).rglob("*.py"), key=lambda file: file.stat().st_size)
    return files[len(files) * 2 // 3]


def compare(name: str, folder: Path, layers: list[str], rounds: int) -> None:
    edited = configure(folder, layers)
    original, path = edited.read_text(), str(edited.relative_to(folder))

    def edit() -> None:
        edited.write_text(f"{original}\n\ndef added_{next(_serial)}(value):\n    return value\n")

    def forget() -> None:
        for cache in (".goalgate", ".import_linter_cache", ".tach"):
            shutil.rmtree(folder / cache, ignore_errors=True)

    proposal = {"file_path": str(edited), "content": f"{original}\nPROPOSED = 1\n"}
    payload = json.dumps(
        {"hook_event_name": "PreToolUse", "cwd": str(folder), "tool_name": "Write", "tool_input": proposal}
    )
    source = folder / "src" if (folder / "src").is_dir() else folder
    inner = source / layers[0].replace(".", "/")
    peers = {"import-linter": ["lint-imports", "--config", "layers.ini"], "tach": ["tach", "check"]}
    check = {"check": ["goalgate", "check"]}
    only_edit = {"validate-edit": ["goalgate", "validate-edit", path]}
    each_edit = {**only_edit, "hook": ["goalgate", "hook", "claude"]}
    wrapped = {
        "just validate-edit": ["just", "validate-edit", path],
        "pre-commit run": ["pre-commit", "run", "--all-files"],
    }
    # Files that have just been written are read again on every run until they are two seconds old.
    time.sleep(2.1)
    print(f"\n{name}: {len(list(folder.rglob('*.py')))} files\n")
    print("| case | goalgate | import-linter | tach | against the faster |\n|---|---|---|---|---|")

    def rows(suffix: str, prepare: Step, ours: dict[str, Command], times: int = rounds) -> None:
        found = race(folder, times, prepare, ours | peers, payload)
        fastest = min(found[peer] for peer in peers)
        for case in ours:
            ratio = fastest / found[case]
            spoken = f"{ratio:.1f}x faster" if ratio >= 1 else f"{1 / ratio:.1f}x slower"
            print(
                f"| `{case}`, {suffix} | " + " | ".join(f"{found[c]:.0f} ms" for c in (case, *peers)) + f" | {spoken} |"
            )

    rows("no cache", forget, check, max(rounds // 2, 2))
    rows("after an edit", edit, each_edit | check | wrapped)
    shutil.copy(folder / "layers.ini", folder / ".importlinter")
    rows("judging the contract too, no cache", forget, check, max(rounds // 2, 2))
    rows("judging the contract too, after an edit", edit, each_edit)
    modules = (".".join(file.relative_to(source).with_suffix("").parts) for file in sorted(inner.rglob("[a-z]*.py")))
    imports = itertools.cycle(f"{original}\nimport {module}\n" for module in modules)
    rows("judging the contract too, after a new import", lambda: edited.write_text(next(imports)), only_edit)
    (folder / ".importlinter").unlink()
    forget()
    memory = run(check["check"], folder)[1]
    for command in (["baseline", "--static"], ["start", "bench"], ["advance"]):
        run(["goalgate", *command], folder)
    time.sleep(2.1)
    still = race(folder, rounds, lambda: None, {c: ["goalgate", c] for c in ("check", "status", "advance")})
    during = race(folder, rounds, edit, each_edit, payload)
    print(
        "\nWith a change in progress: " + ", ".join(f"`{c}` {ms:.0f} ms" for c, ms in (still | during).items()),
        end=". ",
    )
    print(f"Peak memory with no cache: {memory:.0f} MB.", flush=True)


def scale(scratch: Path) -> None:
    print("\n| shape | size | no cache | after an edit | peak memory |\n|---|---|---|---|---|")
    for name, (generate, largest) in SHAPES.items():
        for size in (largest // 4, largest):
            folder = scratch / f"{len(name)}-{size}-{next(_serial)}"
            files = {f"app/{layer}/__init__.py": "" for layer in ("domain", "application", "infrastructure")}
            for path, content in (files | generate(size)).items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(content)
            time.sleep(2.1)
            cold, memory = run(["goalgate", "check"], folder)
            edited = folder / "app/domain/edited.py"
            command = {"edit": ["goalgate", "validate-edit", str(edited)]}
            warm = race(folder, 3, lambda file=edited: file.write_text(f"x{next(_serial)} = 1\n"), command)["edit"]
            print(f"| {name} | {size:,} | {cold:.0f} ms | {warm:.0f} ms | {memory:.0f} MB |", flush=True)


def workflow(scratch: Path) -> None:
    """What `advance` and `ci` add to a guard that takes five seconds."""
    (folder := scratch / "workflow").mkdir()
    (folder / "goalgate.yaml").write_text("layers: {}\nworkflow: w.yaml\n")
    (folder / "w.yaml").write_text(STATIC_WORKFLOW.replace("terminal:", "run: sleep 5, terminal:"))
    for command in (
        ["git", "init", "-q"],
        ["git", "add", "-A"],
        [*GIT, "commit", "-qm", "tree"],
        ["goalgate", "start", "x"],
    ):
        run(command, folder)
    commands = {
        "advance": ["goalgate", "advance"],
        "ci": ["goalgate", "ci", "--base", "HEAD"],
        "the tool": ["sleep", "5"],
    }
    found = race(folder, 1, lambda: (folder / "edited.py").write_text(f"x = {next(_serial)}\n"), commands)
    print("\n" + ", ".join(f"{name} {ms:.0f} ms" for name, ms in found.items()))


def download(requirement: str, folder: Path) -> None:
    options = ["--no-deps", "--only-binary=:all:", "--python-version=3.13", "--dest", f"{folder}.wheel"]
    subprocess.run([sys.executable, "-m", "pip", "download", "--quiet", *options, requirement], check=True)
    zipfile.ZipFile(next(Path(f"{folder}.wheel").glob("*.whl"))).extractall(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--tree", action="append", default=[], help="a project of your own, and its three layers")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        for number, tree in enumerate(arguments.tree):
            path, _, layers = tree.rpartition(":")
            shutil.copytree(path, scratch / str(number), ignore=shutil.ignore_patterns(".git", ".venv", ".goalgate"))
            compare(Path(path).name, scratch / str(number), layers.split(","), arguments.rounds)
        for part in arguments.parts or ([] if arguments.tree else [*TREES, "scale", "workflow"]):
            if part in TREES:
                download(TREES[part][0], scratch / part)
                compare(part, scratch / part, TREES[part][1].split(","), arguments.rounds)
            else:
                {"scale": scale, "workflow": workflow}[part](scratch)


if __name__ == "__main__":
    main()
