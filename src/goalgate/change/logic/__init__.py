"""The logic that a change adds, alters or takes away, told from code that only moved or only speaks."""
