"""The append-only record of every attempt, and the state that replaying it gives."""
