"""Checks of a change's spec and scenarios."""
