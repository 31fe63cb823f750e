"""One file per check, and what runs them."""
