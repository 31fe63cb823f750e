"""Checks of layers, ports, adapters, factories and wiring."""
