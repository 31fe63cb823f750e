"""What a change does to production code: what it moves, renames, adds and alters."""
