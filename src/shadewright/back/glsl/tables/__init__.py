"""What GLSL has, as data."""
