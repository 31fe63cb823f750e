"""Finds the files of a project, and tells which have changed."""
