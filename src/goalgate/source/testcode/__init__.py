"""Reads test code: its tests, assertions, mocks and patches."""
