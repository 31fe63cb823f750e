"""Parses the command line, calls `api`, and prints."""
