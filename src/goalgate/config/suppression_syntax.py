"""How a suppression is written: `# goalgate: ignore[check-id] reason`."""

# A file that lacks this has no suppression.
MARKER = b"goalgate:"
# What follows the `#`, up to the reason. Its group is the check ids.
DIRECTIVE = r"goalgate:\s*ignore\b(?:\[([^\]]*)\])?"
