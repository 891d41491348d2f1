"""WGSL's words, as data."""
