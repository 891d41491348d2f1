"""Files, tokens, diagnostics and how they are shown."""
