"""Our speed and memory beside each peer's: `python -m bench`."""
