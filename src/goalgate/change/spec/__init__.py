"""Reads a change's spec and its scenarios."""
