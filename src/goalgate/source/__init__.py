"""From files to per-module facts to a resolved project: symbols, layers, ports and wiring."""
