"""Scripts that run inside the project's Python, which may be as old as 3.9 and need not have goalgate."""
