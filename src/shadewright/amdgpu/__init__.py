"""AMD machine code and its costs."""
