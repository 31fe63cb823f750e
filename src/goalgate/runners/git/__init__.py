"""Branches, snapshots and scratch checkouts."""
