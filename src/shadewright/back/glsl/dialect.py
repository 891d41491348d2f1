"""One version of GLSL for one API: what it has, and the extensions that a shader has needed so far."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.glsl.tables.features import FEATURES
from shadewright.source.diagnostics import UsageError

_DESKTOP: Final = ["330", "400", "410", "420", "430", "440", "450", "460"]
_EMBEDDED: Final = ["100", "300", "310", "320"]
_LACKING: Final = "-"
_KNOWN_WAYS: Final[dict[str, dict[str, str]]] = {}  # by dialect and feature: the extensions that it takes


@final
class Dialect:
    def __init__(self, version: str, vulkan: bool) -> None:
        """Takes `450`, `4.50`, `450 core`, `300es`, `300 es` and so on."""
        text = str(version).replace(".", "").replace(" ", "")
        self.es = text.removesuffix("es") in _EMBEDDED
        digits = text.removesuffix("es" if self.es else "core")
        if not self.es and digits not in _DESKTOP:
            raise UsageError(f"unknown GLSL version '{version}'; use 330, 400 to 460, 100, 300es, 310es or 320es")
        self.number = int(digits)
        self.vulkan = vulkan
        self.title = f"{'ESSL' if self.es else 'GLSL'} {digits[0]}.{digits[1:]}"
        if vulkan and self.es and self.number < 310:
            raise UsageError(f"Vulkan does not take {self.title}; use 310es or later")
        if vulkan or self.number > 300:
            self.title += " for Vulkan" if vulkan else " for OpenGL ES" if self.es else " for OpenGL"
        self.extensions: set[str] = set()
        self._ways = _KNOWN_WAYS.setdefault(self.title, {})

    def has(self, feature: str) -> bool:
        """Without any extension."""
        return self._way(feature) == ""

    def allows(self, feature: str) -> bool:
        return self._way(feature) != _LACKING

    def enable(self, feature: str) -> bool:
        """Turns on the extension that it takes, if any. False if there is no way to get it."""
        way = self._way(feature)
        if way and way != _LACKING:
            self.extensions.update(way.split(","))
        return way != _LACKING

    def header(self) -> str:
        version = f"#version {self.number}{' es' if self.es and self.number > 100 else ''}\n"
        return version + "".join([f"#extension GL_{name} : require\n" for name in sorted(self.extensions)])

    def _way(self, feature: str) -> str:
        known = self._ways.get(feature)
        if known is None:
            known = _LACKING
            for way in FEATURES[feature].split():
                conditions, _, extension = way.partition(":")
                if all([self._holds(condition) for condition in conditions.split("+")]):
                    known = extension
                    break
            self._ways[feature] = known
        return known

    def _holds(self, condition: str) -> bool:
        if condition == "vk" or condition == "gl":
            return self.vulkan == (condition == "vk")
        return self.es == condition.startswith("es") and self.number >= int(condition.removeprefix("es"))
