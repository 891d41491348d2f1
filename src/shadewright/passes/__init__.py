"""Graph to graph: legalise, optimise, rewrite for a target."""
