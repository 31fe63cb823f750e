"""The goal net, its firing rule, and what moves a change through it."""
