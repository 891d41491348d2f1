"""The grammar of root signatures: each clause's register letter, and what its named arguments may be.

A value is `uint`, `float`, `count` (a number or `unbounded`), `offset`, or a key of `WORDS`; a `|` before that key
lets several words be joined.
"""

from __future__ import annotations

_PLACED = {"space": "uint", "visibility": "visibility"}
_ROOT_VIEW = {**_PLACED, "flags": "|data"}
_RANGE = {"numdescriptors": "count", "space": "uint", "offset": "offset", "flags": "|range"}

ROOT_CLAUSES: dict[str, tuple[str, dict[str, str]]] = {
    "rootconstants": ("b", {"num32bitconstants": "uint", **_PLACED}),
    "cbv": ("b", _ROOT_VIEW),
    "srv": ("t", _ROOT_VIEW),
    "uav": ("u", _ROOT_VIEW),
    "descriptortable": ("", {"visibility": "visibility"}),
    "staticsampler": (
        "s",
        {
            **_PLACED,
            "filter": "filter",
            "addressu": "address",
            "addressv": "address",
            "addressw": "address",
            "miplodbias": "float",
            "maxanisotropy": "uint",
            "comparisonfunc": "comparison",
            "bordercolor": "border",
            "minlod": "float",
            "maxlod": "float",
            "flags": "|sampler",
        },
    ),
}
TABLE_CLAUSES: dict[str, tuple[str, dict[str, str]]] = {
    "cbv": ("b", _RANGE),
    "srv": ("t", _RANGE),
    "uav": ("u", _RANGE),
    "sampler": ("s", _RANGE),
}
VISIBILITIES = {
    "vert": "VERTEX", "tesc": "HULL", "tese": "DOMAIN", "geom": "GEOMETRY", "frag": "PIXEL", "task": "AMPLIFICATION",
    "mesh": "MESH",
}  # fmt: skip
_DATA = ["DATA_VOLATILE", "DATA_STATIC", "DATA_STATIC_WHILE_SET_AT_EXECUTE"]
_FILTERS = (
    "MIN_MAG_MIP_POINT MIN_MAG_POINT_MIP_LINEAR MIN_POINT_MAG_LINEAR_MIP_POINT MIN_POINT_MAG_MIP_LINEAR "
    "MIN_LINEAR_MAG_MIP_POINT MIN_LINEAR_MAG_POINT_MIP_LINEAR MIN_MAG_LINEAR_MIP_POINT MIN_MAG_MIP_LINEAR ANISOTROPIC "
    "MIN_MAG_ANISOTROPIC_MIP_POINT"
)
WORDS = {
    "visibility": [f"SHADER_VISIBILITY_{name}" for name in ("ALL", *VISIBILITIES.values())],
    "data": ["0", *_DATA],
    "range": ["0", *_DATA, "DESCRIPTORS_VOLATILE", "DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS"],
    "sampler": ["0", "UINT_BORDER_COLOR", "NON_NORMALIZED_COORDINATES"],
    "filter": [
        f"FILTER_{kind}{name}" for kind in ("", "COMPARISON_", "MINIMUM_", "MAXIMUM_") for name in _FILTERS.split()
    ],
    "address": [f"TEXTURE_ADDRESS_{name}" for name in "WRAP MIRROR CLAMP BORDER MIRROR_ONCE".split()],
    "comparison": [
        f"COMPARISON_{name}" for name in "NEVER LESS EQUAL LESS_EQUAL GREATER NOT_EQUAL GREATER_EQUAL ALWAYS".split()
    ],
    "border": [
        f"STATIC_BORDER_COLOR_{name}"
        for name in "TRANSPARENT_BLACK OPAQUE_BLACK OPAQUE_WHITE OPAQUE_BLACK_UINT OPAQUE_WHITE_UINT".split()
    ],
    "root": [
        *"0 ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT ALLOW_STREAM_OUTPUT LOCAL_ROOT_SIGNATURE".split(),
        *"CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED SAMPLER_HEAP_DIRECTLY_INDEXED".split(),
        *[f"DENY_{name}_SHADER_ROOT_ACCESS" for name in VISIBILITIES.values()],
    ],
}
