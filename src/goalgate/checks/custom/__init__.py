"""The rules and commands that users write in YAML."""
