"""Rewrites that make a module fit a text target."""
