"""Checks that run the project's own tools."""
