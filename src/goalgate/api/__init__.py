"""The use cases, each a function of a `Session`. Nothing here prints, reads standard input or exits."""
