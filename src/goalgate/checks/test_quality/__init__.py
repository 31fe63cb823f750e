"""Checks that tests can fail, and that production code knows nothing of them."""
