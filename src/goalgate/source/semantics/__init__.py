"""What names mean across modules: symbols, class hierarchies and types."""
