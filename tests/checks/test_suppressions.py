from support.sample import FLAT_SHOP

IMPORT = "from shop.infrastructure import db"
IGNORE = "# goalgate: ignore[dependency-direction]"


def test_a_suppression_needs_a_reason_a_known_check_and_a_use(repo):
    lines = [
        f"{IMPORT}  {IGNORE} being moved",
        f"{IGNORE} being moved",
        "from shop.infrastructure import (",
        "    db)",
        f"{IMPORT}  {IGNORE}",
        f"{IMPORT}  # goalgate: ignore[dependency-directoin] being moved",
        f"{IMPORT}; text = '{IGNORE} only a string'",
        f"x = 1  {IGNORE} being moved",
        "x = 2  # goalgate: ignore everything",
    ]
    repo.write(FLAT_SHOP).write({"shop/domain/bad.py": "\r\n".join(lines).encode("utf-8-sig")})
    result = repo.json("check", "--gate", "10A")
    assert [line for _, line in result.places("dependency-direction")] == [5, 6, 7]
    assert [line for _, line in result.places("suppressions")] == [5, 6, 9]
    assert [line for _, line in result.places("suppressions", "warning")] == [8]
    assert result.data["held_back"] == {"suppressed": 2}


def test_a_syntax_error_cannot_be_suppressed(repo):
    result = repo.write(FLAT_SHOP).write({"shop/bad.py": "def f(:  # goalgate: ignore[parses] later\n"}).json("check")
    assert "parses" in result.blocked_by
