"""Graph to source text."""
