"""Checks that a change's tests prove it."""
