"""Earlier versions of a factory's files."""
