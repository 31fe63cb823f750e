"""Takes orders, and thanks the customer in a language model's words."""
