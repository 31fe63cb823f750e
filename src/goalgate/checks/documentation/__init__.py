"""The parts of docs-match-code."""
