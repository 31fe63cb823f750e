"""Runs pytest, behave, mypy, ruff and black in the project's environment."""
