"""`policy-not-weakened`, and its parts. Each part compares one kind of thing before and after a change."""
