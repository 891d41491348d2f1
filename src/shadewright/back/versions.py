"""Reads the versions of the targets as people write them. It loads no writer."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.source.diagnostics import UsageError

_MODELS: Final = {str(number): number for number in (50, 51, *range(60, 70))}
_DESKTOP: Final = ("330", "400", "410", "420", "430", "440", "450", "460")
_EMBEDDED: Final = ("100", "300", "310", "320")


def model_number(text: str) -> int:
    """5.1, 5_1 and 51 all give 51."""
    number = _MODELS.get(str(text).replace(".", "").replace("_", ""))
    if number is None:
        raise UsageError(f"unknown shader model '{text}'; use 5.0, 5.1 or 6.0 to 6.9")
    return number


def glsl_version(version: str, vulkan: bool) -> tuple[int, bool]:
    """The number, and whether it is ESSL. Takes `450`, `4.50`, `450 core`, `300es`, `300 es` and so on."""
    text = str(version).replace(".", "").replace(" ", "")
    es = text.removesuffix("es") in _EMBEDDED
    digits = text.removesuffix("es" if es else "core")
    if not es and digits not in _DESKTOP:
        raise UsageError(f"unknown GLSL version '{version}'; use 330, 400 to 460, 100, 300es, 310es or 320es")
    if vulkan and es and int(digits) < 310:
        raise UsageError(f"Vulkan does not take ESSL {digits[0]}.{digits[1:]}; use 310es or later")
    return int(digits), es
