"""From a file's bytes to its syntax tree, and to the facts that depend on that file alone."""
