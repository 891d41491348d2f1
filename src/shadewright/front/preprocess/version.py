"""GLSL's versions and profiles, and the form of #version and #extension."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front.tokens import COLON, NAME
from shadewright.source.diagnostics import failure
from shadewright.source.token import Token

ES_VERSIONS: Final = ("100", "300", "310", "320")
DESKTOP_VERSIONS: Final = ("110", "120", "130", "140", "150", "330", "400", "410", "420", "430", "440", "450", "460")
_BEHAVIOURS: Final = ("require", "enable", "warn", "disable")


def default_profile(version: int) -> str:
    """Before 1.40 nothing had been removed from the language."""
    return "es" if str(version) in ES_VERSIONS else "compatibility" if version < 140 else "core"


def parse_version(line: list[Token]) -> tuple[int, str]:
    if len(line) < 3 or (line[2].text not in ES_VERSIONS and line[2].text not in DESKTOP_VERSIONS):
        known = f"{', '.join(DESKTOP_VERSIONS)}, 100, 300 es, 310 es or 320 es"
        raise failure(f"#version must be one of {known}", line[min(2, len(line) - 1)])
    version = int(line[2].text)
    profile = line[3].text if len(line) > 3 else ""
    if version >= 300 and line[2].text in ES_VERSIONS:
        if profile != "es":
            raise failure(f"version {version} exists only for ESSL: write '#version {version} es'", line[2])
    elif profile and version < 150:
        raise failure(f"nothing may follow '#version {version}': profiles came with 150 and 300 es", line[3])
    elif profile not in ("", "core", "compatibility"):
        raise failure(f"the profile of version {version} is 'core' or 'compatibility', not '{profile}'", line[3])
    if len(line) > 4:
        raise failure(f"unexpected '{line[4].text}' after #version", line[4])
    return version, profile or default_profile(version)


def parse_extension(line: list[Token]) -> list[Token]:
    """The extension's name and its behaviour."""
    if len(line) != 5 or line[2].kind != NAME or line[3].kind != COLON:
        raise failure("expected '#extension name : behaviour'", line[1])
    name, behaviour = line[2], line[4]
    if behaviour.text not in _BEHAVIOURS:
        raise failure(f"the behaviour is require, enable, warn or disable, not '{behaviour.text}'", behaviour)
    if name.text == "all" and behaviour.text in ("require", "enable"):
        raise failure("'#extension all' takes only warn or disable", behaviour)
    return [name, behaviour]
