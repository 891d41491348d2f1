"""The rows of the interpolateAt functions, in the core and in extensions."""

from __future__ import annotations

from shadewright.front.glsl.tables import requirements as R


def interpolating(parameters: str, recipe: str, bases: str = "float float16_t") -> list[str]:
    """An input of doubles is flat, so it has the same value everywhere."""
    start = f"T<n> (ref T<n> x{parameters})"
    return [
        f"{start}; {bases}; {R.INTERPOLATION} @frag; {recipe}",
        f"{start}; double; {R.INTERPOLATION} @frag; CopyObject(x)",
    ]
