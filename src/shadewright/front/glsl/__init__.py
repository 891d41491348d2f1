"""What is particular to GLSL and ESSL."""
