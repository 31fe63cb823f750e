"""The checks, in a folder for each family. `check.py` says what a check is, and `registry.py` lists them."""
