"""Seeded random programs, and the routes that they are run through."""
