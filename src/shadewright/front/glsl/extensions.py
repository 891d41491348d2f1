"""Which extensions exist."""

from __future__ import annotations

from shadewright.front.glsl.tables.extensions import DESKTOP_ONLY, ES_ONLY, EVERYWHERE


def is_supported(name: str, es: bool) -> bool:
    return name.startswith("GL_") and (name[3:] in EVERYWHERE or name[3:] in (ES_ONLY if es else DESKTOP_ONLY))
