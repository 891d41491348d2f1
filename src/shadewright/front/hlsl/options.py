"""What a caller can ask of HLSL in particular. Most fields stand for a flag of DXC."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final

if TYPE_CHECKING:
    from shadewright.front.options import Options

ALL_SPACES: Final = -1
# DXC's number for each kind of profile, and its name in macros.
_TARGETS: Final = {
    "frag": (0, "PIXEL"),
    "vert": (1, "VERTEX"),
    "geom": (2, "GEOMETRY"),
    "tesc": (3, "HULL"),
    "tese": (4, "DOMAIN"),
    "comp": (5, "COMPUTE"),
    "": (6, "LIBRARY"),
    "mesh": (13, "MESH"),
    "task": (14, "AMPLIFICATION"),
}


@final
class HlslOptions:
    def __init__(self) -> None:
        self.version = 2021
        self.has_16bit_types = False
        self.row_major = False  # for matrices that do not say
        self.layout = ""  # of buffers: "dx", "gl", "scalar", or "" for DXC's own relaxed rules
        self.entry_name = ""  # in the output, if it differs from the function's
        self.demotes = True  # False makes `discard` end the invocation
        self.direct3d_w = True  # a pixel's SV_Position holds w, not 1/w
        self.invert_y = False
        self.zero_based_vertex = False  # SV_VertexID leaves out the draw's first vertex
        self.zero_based_instance = False
        self.old_semantics = False  # whatever the profile, POSITION is a system value and globals can be assigned
        self.sorts_locations = False  # by semantic, not by declaration
        self.packs_locations = False  # small inputs and outputs share locations
        self.finite_math = False
        self.strict_floats = False  # the driver must preserve NaN, infinities and the sign of zero
        self.expands_before_pasting = False  # the operands of ##, as FXC does
        self.silenced: list[str] = []  # groups of warnings, by DXC's names
        self.allows_missing_return = False
        self.reflects = False  # keep semantics and counter buffers as decorations
        self.keeps_bindings = False  # even of resources that are never used
        self.keeps_inputs = True  # even those that are plainly never read
        self.maximal_reconvergence = False
        self.vulkan_memory_model = False
        self.unknown_image_formats = False
        self.extensions: list[str] = []  # the only ones allowed, if any are listed
        self.default_space = 0
        self.shifts: dict[tuple[str, int], int] = {}  # by register letter and space
        self.shifts_unregistered = False
        self.flattens_arrays = False  # an array of resources takes a binding for each element
        self.registers: dict[tuple[str, int], tuple[int, int]] = {}  # ("t3", space): (binding, set)
        self.places: dict[str, tuple[int, int]] = {}  # (binding, set) of "globals", "resource", "sampler", "counter"


def shader_model(options: Options) -> tuple[int, int]:
    """(0, 0) if there is no profile."""
    numbers = [int(part) if part.isdigit() else 0 for part in options.hlsl_profile.split("_")[1:]] + [0, 0]
    return numbers[0], numbers[1]


def predefined_macros(options: Options) -> dict[str, int]:
    settings = options.hlsl or HlslOptions()
    major, minor = shader_model(options) if options.hlsl_profile else (6, 0)
    macros = {f"__SHADER_STAGE_{name}": number for number, name in _TARGETS.values()}
    macros["__SHADER_TARGET_STAGE"] = _TARGETS.get(options.stage, _TARGETS[""])[0]
    macros["__SHADER_TARGET_MAJOR"], macros["__SHADER_TARGET_MINOR"] = major, minor
    macros["__SPIRV_MAJOR_VERSION__"], macros["__SPIRV_MINOR_VERSION__"] = 1, options.spirv_version >> 8 & 255
    macros["__HLSL_VERSION"] = settings.version
    macros["__spirv__"] = macros["__hlsl_dx_compiler"] = 1
    if settings.has_16bit_types:
        macros["__HLSL_ENABLE_16_BIT"] = 1
    return macros


def glslang_settings() -> HlslOptions:
    """What code that was written for glslang's HLSL expects."""
    settings = HlslOptions()
    settings.version = 2018
    settings.demotes = settings.direct3d_w = False
    return settings
