"""A workflow as a net of goals: reading it, checking that it is sound, and moving through it."""
