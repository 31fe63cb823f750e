"""`docs-match-code`, and its parts."""
