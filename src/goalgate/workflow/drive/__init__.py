"""Has an agent work through a workflow, and keeps only what passes."""
