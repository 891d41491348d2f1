"""The remaining functions that extensions add."""

from __future__ import annotations

from shadewright.front.glsl.tables import requirements as R
from shadewright.front.glsl.tables.interpolation import interpolating
from shadewright.spirv.spec import Decoration

_EXPLICIT = "explicit_types"
_SCOPED = "const int scope, const int storage, const int semantics"


def _bit_casts(name: str, back: str, type: str, width: str, requirement: str, vendor: str = "") -> dict[str, str]:
    """`{name}BitsToInt`, `intBitsTo{back}` and their unsigned twins."""
    rows = {}
    size = "" if vendor else width
    for word in ("int", "uint"):
        integers = f"{word}{width}_t<n>"
        rows[f"{name}BitsTo{word.capitalize()}{size}{vendor}"] = (
            f"{integers} ({type}<n> value); ; {requirement}; Bitcast"
        )
        rows[f"{word}{size}BitsTo{back}{vendor}"] = f"{type}<n> ({integers} value); ; {requirement}; Bitcast"
    return rows


def _packs(name: str, whole: str, parts: str, requirement: str) -> dict[str, str]:
    return {
        f"pack{name}": f"{whole} ({parts} v); ; {requirement}; Bitcast",
        f"unpack{name}": f"{parts} ({whole} v); ; {requirement}; Bitcast",
    }


def _sized_packs(width: int, narrow: bool) -> list[str]:
    """pack32 makes a 32-bit integer from narrower ones; unpack16 makes 16-bit ones from a wider one."""
    pairs = [(width, part) for part in (8, 16, 32)] if not narrow else [(whole, width) for whole in (16, 32, 64)]
    types = [
        (f"{s}int{whole}_t", f"{s or 'i'}{part}vec{whole // part}")
        for whole, part in pairs
        if 1 < whole // part <= 4
        for s in ("", "u")
    ]
    return [
        f"{b} ({a} v); ; {_EXPLICIT}; Bitcast" if narrow else f"{a} ({b} v); ; {_EXPLICIT}; Bitcast" for a, b in types
    ]


def _integer_dots(packed: bool, saturating: bool) -> list[str]:
    rows = []
    for left, right, op in (("U", "U", "UDot"), ("I", "I", "SDot"), ("I", "U", "SUDot"), ("U", "I", "SUDot")):
        for width in (32,) if packed else (32, 8, 16, 64):
            a, b = [f"{'u' if side == 'U' else ''}int{width}_t{'' if packed else '<v>'}" for side in (left, right)]
            result = f"{'u' if op == 'UDot' else ''}int{max(width, 32)}_t"
            operands = ("b, a" if left + right == "UI" else "a, b") + ", sum" * saturating + ", #0" * packed
            parameters = f"{a} a, {b} b" + f", {result} sum" * saturating
            rows.append(f"{result} ({parameters}); ; EXT_integer_dot_product; {op}{'AccSat' * saturating}({operands})")
    return rows


def _narrow(result: str, parameters: str, *recipes: str) -> list[str]:
    """Vulkan has bit instructions for 32 bits only. The recipes are for signed and unsigned; {bits} is the width."""
    return [
        f"{result}<n> ({parameters}); {sign}int{bits}_t; {_EXPLICIT}; SConvert({recipe.format(bits=bits, rest=32 - bits)})"
        for bits in (8, 16)
        for sign, recipe in (("", recipes[0]), ("u", recipes[-1]))
    ]


_SIGNED = "SConvert:int<n>(value)"
_UNSIGNED = "UConvert:uint<n>(value)"
_FIELD = "int offset, int bits"
_INTEL = "INTEL_shader_integer_functions2"
_BLOCKS = "sampler2D target, uvec2 targetAt, sampler2D reference, uvec2 referenceAt, uvec2 size"
_BLOCK_MARKS = {"": f"#{Decoration.BlockMatchTextureQCOM}", "Gather": f"#{Decoration.BlockMatchTextureQCOM}"}
_BLOCK_MARKS["Window"] = f"#{Decoration.BlockMatchTextureQCOM}, #{Decoration.BlockMatchSamplerQCOM}"
# name: (its further parameters, its image operands)
_FOOTPRINTS = {
    "": ("", ""),
    "Clamp": (", float lodClamp", ", #0x80, lodClamp"),
    "Lod": (", float lod", ", #2, lod"),
    "Grad": (", vec2 dx, vec2 dy", ", #4, dx, dy"),
    "GradClamp": (", vec2 dx, vec2 dy, float lodClamp", ", #0x84, dx, dy, lodClamp"),
}


def _footprints(name: str) -> list[str]:
    parameters, operands = _FOOTPRINTS[name]
    biases = [("", operands)]
    if name in ("", "Clamp"):
        biases.append((", float bias", ", #0x81, bias, lodClamp" if name else ", #1, bias"))
    return [
        f"bool (sampler{n}D image, vec{n} P{parameters}, int granularity, bool coarse, out gl_TextureFootprint{n}DNV* footprint{bias}); ; "
        f"NV_shader_texture_footprint; @footprint(image, P, granularity, coarse{options})"
        for n in ((2,) if "Grad" in name else (2, 3))
        for bias, options in biases
    ]


FUNCTIONS: dict[str, str | list[str]] = {
    "sparseTexelsResidentARB": [
        "Whether a residency code says that all the texels were in memory.",
        "bool (int code); ; ARB_sparse_texture2; ImageSparseTexelsResident",
    ],
    "nonuniformEXT": [
        "Marks an index that may differ between invocations, as picking a resource with it needs.",
        "=value (any value); ; EXT_nonuniform_qualifier; @nonuniform",
    ],
    "debugPrintfEXT": [
        "Prints through the validation layer or a debugger.",
        "void (string format, ... values); ; EXT_debug_printf; @printf",
    ],
    "helperInvocationEXT": [
        "Whether this invocation now runs only so that its neighbours have derivatives.",
        "bool (); ; EXT_demote_to_helper_invocation @frag; IsHelperInvocationEXT",
    ],
    "assumeEXT": [
        "Promises the optimiser that a condition holds.",
        "void (bool condition); ; EXT_expect_assume; AssumeTrueKHR",
    ],
    "expectEXT": [
        "Returns a value, and tells the optimiser what it most likely is.",
        "T<n> (T<n> value, T<n> expected); i u bool; EXT_expect_assume; ExpectKHR",
    ],
    "beginInvocationInterlockARB": "void (); ; ARB_fragment_shader_interlock @frag; BeginInvocationInterlockEXT",
    "endInvocationInterlockARB": "void (); ; ARB_fragment_shader_interlock @frag; EndInvocationInterlockEXT",
    "clockARB": "uint64_t (); ; ARB_shader_clock; ReadClockKHR(3u)",
    "clock2x32ARB": "uvec2 (); ; ARB_shader_clock; ReadClockKHR(3u)",
    "clockRealtimeEXT": "uint64_t (); ; EXT_shader_realtime_clock; ReadClockKHR(1u)",
    "clockRealtime2x32EXT": "uvec2 (); ; EXT_shader_realtime_clock; ReadClockKHR(1u)",
    "controlBarrier": [
        "Waits until every invocation in a scope is here, and orders the given kinds of memory.",
        f"void (const int execution, {_SCOPED}); ; {R.SCOPES}; ControlBarrier(execution, scope, storage|semantics)",
    ],
    "memoryBarrier": f"void ({_SCOPED}); ; {R.SCOPES}; MemoryBarrier(scope, storage|semantics)",
    "EmitMeshTasksEXT": [
        "Ends the task shader, and launches a grid of mesh workgroups.",
        "void (uint x, uint y, uint z); ; EXT_mesh_shader @task; EmitMeshTasksEXT(x, y, z, @task_payload)",
    ],
    "SetMeshOutputsEXT": [
        "Says how many vertices and primitives the workgroup writes.",
        "void (uint vertices, uint primitives); ; EXT_mesh_shader @mesh; SetMeshOutputsEXT",
    ],
    "writePackedPrimitiveIndices4x8NV": [
        "Writes four vertex indices, one from each byte.",
        "void (uint offset, uint indices); ; NV_mesh_shader @mesh; WritePackedPrimitiveIndices4x8NV",
    ],
    **_bit_casts("double", "Double", "double", "64", R.INT64),
    **_bit_casts("float16", "Float16", "float16_t", "16", R.INT16),
    **_bit_casts("half", "Half", "float16_t", "16", R.INT16),
    **_bit_casts("bfloat16", "BFloat16", "bfloat16_t", "16", "EXT_bfloat16", "EXT"),
    **_bit_casts("floate4m3", "Floate4m3", "floate4m3_t", "8", "EXT_float_e4m3", "EXT"),
    **_bit_casts("floate5m2", "Floate5m2", "floate5m2_t", "8", "EXT_float_e5m2", "EXT"),
    "saturatedConvertEXT": [
        "Converts to a narrow float, with the largest finite value in place of an overflow.",
        "void (out any result, any value); ; EXT_float_e4m3 EXT_float_e5m2; @saturated",
    ],
    **_packs("Int2x32", "int64_t", "ivec2", R.INT64),
    **_packs("Uint2x32", "uint64_t", "uvec2", R.INT64),
    **_packs("Float2x16", "uint", "f16vec2", R.FLOAT16),
    **_packs("Int2x16", "int", "i16vec2", R.INT16),
    **_packs("Uint2x16", "uint", "u16vec2", R.INT16),
    **_packs("Int4x16", "int64_t", "i16vec4", R.INT16),
    **_packs("Uint4x16", "uint64_t", "u16vec4", R.INT16),
    **{f"pack{width}": _sized_packs(width, False) for width in (16, 32, 64)},
    **{f"unpack{width}": _sized_packs(width, True) for width in (8, 16, 32)},
    "frexp": f"T<n> (T<n> x, out int16_t<n> exponent); float16_t; {R.INT16}; FrexpStruct(x) -> return, exponent",
    "ldexp": f"T<n> (T<n> x, int16_t<n> exponent); float16_t; {R.INT16}; Ldexp",
    "bitCount": _narrow("I", "T<n> value", f"BitCount:uint<n>({_UNSIGNED})"),
    "findLSB": _narrow("I", "T<n> value", f"FindILsb:uint<n>({_UNSIGNED})"),
    "findMSB": _narrow("I", "T<n> value", f"FindSMsb:int<n>({_SIGNED})", f"FindUMsb:uint<n>({_UNSIGNED})"),
    "bitfieldReverse": _narrow(
        "T", "T<n> value", f"BitFieldUExtract:uint<n>(BitReverse:uint<n>({_UNSIGNED}), {{rest}}, {{bits}})"
    ),
    "bitfieldExtract": _narrow(
        "T",
        f"T<n> value, {_FIELD}",
        f"BitFieldSExtract:int<n>({_SIGNED}, offset, bits)",
        f"BitFieldUExtract:uint<n>({_UNSIGNED}, offset, bits)",
    ),
    "bitfieldInsert": _narrow(
        "T",
        f"T<n> value, T<n> insert, {_FIELD}",
        f"BitFieldInsert:uint<n>({_UNSIGNED}, UConvert:uint<n>(insert), offset, bits)",
    ),
    **{
        name
        + how: f"T<n> (T<n> p); float16_t double; {_EXPLICIT} {R.FLOAT16} {R.DERIVATIVES}; FConvert({op}{how}:float<n>(FConvert:float<n>(p)))"
        for name, op in (("dFdx", "DPdx"), ("dFdy", "DPdy"), ("fwidth", "Fwidth"))
        for how in ("", "Fine", "Coarse")
    },
    "interpolateAtOffset": interpolating(", T<2> offset", "InterpolateAtOffset(@interpolant, offset)", "float16_t"),
    "dotEXT": _integer_dots(False, False),
    "dotAccSatEXT": [
        "Takes the dot product of integer vectors, and adds the result to an accumulator without overflow.",
        *_integer_dots(False, True),
    ],
    "dotPacked4x8EXT": _integer_dots(True, False),
    "dotPacked4x8AccSatEXT": _integer_dots(True, True),
    "colorAttachmentReadEXT": [
        f"{p}vec4 ({p}attachmentEXT attachment{sample}); ; EXT_shader_tile_image; ColorAttachmentReadEXT"
        for p in ("", "i", "u")
        for sample in ("", ", int sample")
    ],
    **{
        f"{name.lower()}AttachmentReadEXT": [
            f"{type} ({s}); ; EXT_shader_tile_image @frag; {name}AttachmentReadEXT" for s in ("", "int sample")
        ]
        for name, type in (("Depth", "float"), ("Stencil", "uint"))
    },
    **{
        name: f"T<n> (T<n> a, T<n> b, T<n> c); f i u; AMD_shader_trinary_minmax; SPV_AMD_shader_trinary_minmax#{at}/{at + 2}/{at + 1}"
        for name, at in (("min3", 1), ("max3", 4), ("mid3", 7))
    },
    "cubeFaceIndexAMD": "float (vec3 P); ; AMD_gcn_shader; SPV_AMD_gcn_shader#1",
    "cubeFaceCoordAMD": "vec2 (vec3 P); ; AMD_gcn_shader; SPV_AMD_gcn_shader#2",
    "timeAMD": "uint64_t (); ; AMD_gcn_shader; SPV_AMD_gcn_shader#3",
    "interpolateAtVertexAMD": [
        "An input's value at one vertex of the primitive.",
        "T<n> (ref T<n> x, const uint vertex); f i u; AMD_shader_explicit_vertex_parameter @frag; "
        "SPV_AMD_shader_explicit_vertex_parameter#1(&x, vertex)",
    ],
    "countLeadingZeros": f"uint<n> (uint<n> x); ; {_INTEL}; UCountLeadingZerosINTEL",
    "countTrailingZeros": f"uint<n> (uint<n> x); ; {_INTEL}; UCountTrailingZerosINTEL",
    "absoluteDifference": [
        "How far apart two integers are, without overflow.",
        f"U<n> (T<n> x, T<n> y); i u; {_INTEL}; AbsISubINTEL/AbsISubINTEL/AbsUSubINTEL",
    ],
    **{
        name: f"T<n> (T<n> x, T<n> y); i u; {_INTEL}; I{op}INTEL/I{op}INTEL/U{op}INTEL"
        for name, op in (
            ("addSaturate", "AddSat"),
            ("subtractSaturate", "SubSat"),
            ("average", "Average"),
            ("averageRounded", "AverageRounded"),
            ("multiply32x16", "Mul32x16"),
        )
    },
    **{f"textureFootprint{name}NV": _footprints(name) for name in _FOOTPRINTS},
    "textureWeightedQCOM": [
        "A sum of texels, with weights from a second texture.",
        *[
            f"vec4 (sampler2D image, vec2 P, {weights} weights); ; QCOM_image_processing; "
            f"ImageSampleWeightedQCOM(image, P, @mark(weights, #{Decoration.WeightTextureQCOM}))"
            for weights in ("sampler2DArray", "sampler1DArray")
        ],
    ],
    "textureBoxFilterQCOM": [
        "The mean of the texels under a box.",
        "vec4 (sampler2D image, vec2 P, vec2 size); ; QCOM_image_processing; ImageBoxFilterQCOM",
    ],
    **{
        f"textureBlockMatch{kind}{measure}QCOM": f"vec4 ({_BLOCKS}); ; QCOM_image_processing{'2' if kind else ''}; "
        f"ImageBlockMatch{kind}{measure}QCOM(@mark(target, {marks}), targetAt, @mark(reference, {marks}), referenceAt, size)"
        for kind, marks in _BLOCK_MARKS.items()
        for measure in ("SAD", "SSD")
    },
}
