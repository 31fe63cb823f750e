"""Runs checks, and applies severities, suppressions and the baseline to what they find."""
