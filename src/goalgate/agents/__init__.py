"""The hook protocols of coding agents, and what a hook decides."""
