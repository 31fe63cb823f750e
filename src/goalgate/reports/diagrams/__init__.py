"""Diagrams: what each one shows, and the notations that draw any of them."""
