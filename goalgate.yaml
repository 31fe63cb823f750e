# The finer order of goalgate's packages is the import-linter contract in pyproject.toml.
source_roots: [src]
layers:
  domain: [goalgate.core.violation, goalgate.core.verdict, goalgate.core.errors]
  infrastructure: [goalgate.runners]
  presentation: [goalgate.cli, goalgate.reports]
# The example has violations on purpose, and its own config.
exclude: [examples/]
workflow: tdd
docs: [docs/code-map.md]
