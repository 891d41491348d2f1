"""The model's objects as plain data and as JSON. `json.dumps` is ten times slower when it indents."""

from __future__ import annotations

import math
from dataclasses import fields
from json.encoder import encode_basestring_ascii

from shadewright._shim import Any, Final

_OPTIONAL_LISTS: Final[dict[type, set[str]]] = {}  # by class, the fields that default to an empty list


def plain(value: Any) -> Any:
    if value is None or isinstance(value, (int, str)):
        return value
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)  # JSON has no such numbers
    if isinstance(value, dict):
        return value
    optional = _OPTIONAL_LISTS.get(type(value))
    if optional is None:
        optional = {each.name for each in fields(value) if each.default_factory is list}
        _OPTIONAL_LISTS[type(value)] = optional
    items: dict[str, Any] = value.__dict__
    return {name: plain(item) for name, item in items.items() if item is not None and (item or name not in optional)}


def json_text(data: object) -> str:
    parts: list[str] = []
    _write(data, "\n", parts)
    parts.append("\n")
    return "".join(parts)


def _write(data: object, margin: str, parts: list[str]) -> None:
    if isinstance(data, str):
        parts.append(encode_basestring_ascii(data))
    elif data is None or isinstance(data, bool):
        parts.append("null" if data is None else "true" if data else "false")
    elif isinstance(data, dict) and data:
        inner = margin + "  "
        separator = "{"
        for key, item in data.items():
            parts.append(f"{separator}{inner}{encode_basestring_ascii(key)}: ")
            _write(item, inner, parts)
            separator = ","
        parts.append(margin + "}")
    elif isinstance(data, list) and data:
        inner = margin + "  "
        separator = "["
        for item in data:
            parts.append(separator + inner)
            _write(item, inner, parts)
            separator = ","
        parts.append(margin + "]")
    else:
        parts.append(repr(data))
