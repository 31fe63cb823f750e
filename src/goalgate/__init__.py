"""Deterministic gates that advance or block a change to a Python repository."""

__version__ = "0.4.0"
