"""Generated projects that would show a cost growing faster than the code does."""

Files = dict[str, str]


def ordinary(size: int) -> Files:
    """Ports, services, adapters and tests in equal numbers, about 6 KB each: the size of Django's files."""
    body = "".join(
        f"    def step{n}(self, value: int) -> int:\n        return value * {n} + len(str(self))\n" for n in range(70)
    )
    files = {}
    for n in range(size // 4):
        port = f"from app.domain.g{n // 50}.m{n} import Port{n}\n"
        files[f"app/domain/g{n // 50}/m{n}.py"] = (
            f"from typing import Protocol\nclass Port{n}(Protocol):\n    def get{n}(self): ...\nclass Thing:\n{body}"
        )
        files[f"app/application/g{n // 50}/m{n}.py"] = (
            f"{port}class Service:\n    def __init__(self, port: Port{n}): ...\n{body}"
        )
        files[f"app/infrastructure/g{n // 50}/m{n}.py"] = f"{port}class Adapter(Port{n}):\n{body}"
        files[f"tests/g{n // 50}/test_m{n}.py"] = port + "".join(
            f"def test_{t}():\n    assert Port{n}.x == {t}\n" for t in range(30)
        )
    return files


def dense_graph(size: int) -> Files:
    """`size` imports: each module in no layer imports fifty others, and the domain imports them all."""
    count = size // 50
    files = {
        f"app/lib/m{n}.py": "".join(f"import app.lib.m{(n * 7 + k) % count}\n" for k in range(50)) for n in range(count)
    }
    return files | {f"app/domain/m{n}.py": f"import app.lib.m{n}\n" for n in range(count)}


def reexport_chain(size: int) -> Files:
    files = {f"app/domain/m{n}.py": f"from app.domain.m{n + 1} import Thing\n" for n in range(size)}
    return files | {f"app/domain/m{size}.py": "class Thing: ...\n"}


def protocols(size: int) -> Files:
    """Each has an adapter that matches it by signature alone, and a service that wrongly takes the adapter."""
    files = {}
    for n in range(size):
        methods = f"    def close(self):\n        return 0\n    def get{n}(self):\n        return 1\n"
        files[f"app/domain/m{n}.py"] = f"from typing import Protocol\nclass Port{n}(Protocol):\n{methods}"
        files[f"app/infrastructure/m{n}.py"] = f"class Adapter:\n{methods}"
        files[f"app/application/m{n}.py"] = (
            f"from app.infrastructure.m{n} import Adapter\n"
            f"class Service:\n    def __init__(self, a: Adapter): ...\n{methods}"
        )
    return files


def violations(size: int) -> Files:
    return {f"app/domain/m{n}.py": "import app.infrastructure\n" * 50 for n in range(size // 50)}


SHAPES = {
    "ordinary files": (ordinary, 8840),
    "imports in a dense graph": (dense_graph, 100_000),
    "links in a re-export chain": (reexport_chain, 4000),
    "Protocols": (protocols, 4000),
    "violations": (violations, 50_000),
}
