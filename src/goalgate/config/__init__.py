"""goalgate.yaml, gates and workflows: from YAML to typed values, with line numbers."""
