"""Checks that files parse, that their imports exist, and that import contracts hold."""
