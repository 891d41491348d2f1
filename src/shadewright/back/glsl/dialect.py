"""One version of GLSL for one API: what it has, and the extensions that a shader has needed so far."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.glsl.tables.features import FEATURES
from shadewright.back.versions import glsl_version

_LACKING: Final = "-"


@final
class _Version:
    """What is the same for every shader."""

    def __init__(self, text: str, vulkan: bool) -> None:
        self.number, self.es = glsl_version(text, vulkan)
        self.title = f"{'ESSL' if self.es else 'GLSL'} {self.number // 100}.{str(self.number)[1:]}"
        if vulkan or self.number > 300:
            self.title += " for Vulkan" if vulkan else " for OpenGL ES" if self.es else " for OpenGL"
        self.line = f"#version {self.number}{' es' if self.es and self.number > 100 else ''}\n"
        self.ways: dict[str, str] = {}  # the extensions that each feature takes, filled in on demand


_VERSIONS: Final[list[dict[str, _Version]]] = [{}, {}]  # for OpenGL and for Vulkan


@final
class Dialect:
    def __init__(self, text: str, vulkan: bool) -> None:
        known = _VERSIONS[1 if vulkan else 0]
        version = known.get(text)
        if version is None:
            version = known[text] = _Version(text, vulkan)
        self.number = version.number
        self.es = version.es
        self.vulkan = vulkan
        self.title = version.title
        self.extensions: set[str] = set()
        self._line = version.line
        self._ways = version.ways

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
        if not self.extensions:
            return self._line
        return self._line + "".join([f"#extension GL_{name} : require\n" for name in sorted(self.extensions)])

    def _way(self, feature: str) -> str:
        known = self._ways.get(feature)
        if known is None:
            known = _LACKING
            for way in FEATURES[feature].split():
                conditions, _, extension = way.partition(":")
                if all(self._holds(condition) for condition in conditions.split("+")):
                    known = extension
                    break
            self._ways[feature] = known
        return known

    def _holds(self, condition: str) -> bool:
        if condition == "vk" or condition == "gl":
            return self.vulkan == (condition == "vk")
        return self.es == condition.startswith("es") and self.number >= int(condition.removeprefix("es"))
