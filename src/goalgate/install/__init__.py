"""Sets goalgate up in other tools, adding to their files and keeping all else in them."""
