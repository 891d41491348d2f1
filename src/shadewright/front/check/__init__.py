"""Names, types and constant values for the syntax tree; what both dialects share."""
