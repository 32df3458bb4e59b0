"""Help with writing an expression."""
