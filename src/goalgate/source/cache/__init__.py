"""Keeps facts and results between runs, and works out which of them an edit makes stale."""
