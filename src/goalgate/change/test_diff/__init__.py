"""What a change does to the tests, read from their source."""
