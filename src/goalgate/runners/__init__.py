"""Everything that starts another program: git, pytest, mypy, ruff and commands."""
