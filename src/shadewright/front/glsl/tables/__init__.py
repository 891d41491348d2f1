"""GLSL as data: its extensions, words, built-in variables and functions."""
