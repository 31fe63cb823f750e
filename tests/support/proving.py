"""A small project whose workflow holds only the checks under test, so that each judgement starts few tools."""

PRICES = "src/shop/domain/prices.py"
TOTAL = "def total(amounts: list[int]) -> int:\n    return sum(amounts)\n"
DISCOUNT = "\n\ndef discount(amount: int) -> int:\n    return amount // 10\n"
OLD_TEST = "from shop.domain.prices import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
NEW_TEST = "from shop.domain.prices import discount\n\n\ndef test_discount():\n    assert discount(200) == 20\n"


def begin(repo, *gates, files=None, config=""):
    """Commit a base, and branch from it. Each gate is a comma-separated list of checks; its goal is G0, G1…"""
    steps = [f"{{from: G{n - 1}, to: G{n}, gate: g{n}}}" if n else "{to: G0, gate: g0}" for n in range(len(gates))]
    goals = ", ".join(f"G{n}: {{{'terminal: success' * (n == len(gates) - 1)}}}" for n in range(len(gates)))
    net = f"{{goals: {{{goals}}}, transitions: [{', '.join(steps)}]}}"
    listed = ", ".join(f"g{n}: {{checks: [{checks}]}}" for n, checks in enumerate(gates))
    repo.write(
        {
            ".gitignore": "__pycache__/\n",
            "goalgate.yaml": f"workflow: own\nlayers: {{domain: [shop.domain]}}\n{config}",
            "gates/own.yaml": f"goalgate: 1\ngates: {{{listed}}}\n",
            "workflows/own.yaml": f"goalgate: 1\ngoal: DONE\nbudget: 50\nnets: {{main: {net}}}\n",
            "src/shop/__init__.py": "",
            "src/shop/domain/__init__.py": "",
            PRICES: TOTAL,
            "tests/test_total.py": OLD_TEST,
        }
    )
    repo.write(files or {}).commit("base")
    repo.git("switch", "-qc", "work")
    return repo


def ci(repo, files=None, **options):
    return repo.write(files or {}).commit().json("ci", "--base", "main", **options)


def said(result, severity="error"):
    """Each violation's message, by its symbol."""
    assert result.code in (0, 1), result
    return {v["symbol"]: v["message"] for v in result.data["violations"] if v["severity"] == severity}


def assert_says(result, severity="error", /, **expected):
    """These symbols are reported, each with these words, and no others."""
    messages = said(result, severity)
    assert messages.keys() == expected.keys(), result
    assert all(words in messages[symbol] for symbol, words in expected.items()), result
