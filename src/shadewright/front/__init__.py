"""Source text to a SPIR-V graph: preprocess, parse, check, lower."""
