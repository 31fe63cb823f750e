"""Runs a change's tests on the base, on the new code, and with functions emptied."""
