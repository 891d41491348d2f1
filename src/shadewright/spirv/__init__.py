"""The SPIR-V graph, its grammar, and its binary and text forms."""
