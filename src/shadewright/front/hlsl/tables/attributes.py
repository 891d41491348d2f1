"""Every attribute: what it is for, its parameters, where it may stand, what it conflicts with, and its effect.

A parameter is `(type name [limits], description)`. The types are `uint`, `float`, `string`, `value` (any constant) and
`vector` (a float4 that the host sets). Limits are `low..high` or `one|two`. A `?` after the type makes a parameter
optional, and a `*` lets it come any number of times.

An effect is `hint MASK` (a bit of a loop's, selection's or function's control mask), `mode MODE...` (execution modes
that take the attribute's numbers), `choice` (the mode that `CHOICES` gives for the string), or nothing if the code
that handles the declaration looks for the attribute itself.
"""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING
from shadewright.spirv.spec import ImageFormat

if TYPE_CHECKING:
    from typing import TypedDict

    class AttributeRow(TypedDict):
        places: list[str]
        description: str
        parameters: tuple[tuple[str, str], ...]
        conflicts: list[str]
        effect: list[str]
        stages: list[str]  # of the entry points that it means something to; empty for all
        repeats: bool


def _row(
    places: str,
    description: str,
    *parameters: tuple[str, str],
    conflicts: str = "",
    effect: str = "",
    stages: str = "",
    repeats: bool = False,
) -> AttributeRow:
    return {
        "places": places.split(),
        "description": description,
        "parameters": parameters,
        "conflicts": conflicts.split(),
        "effect": effect.split(),
        "stages": stages.split(),
        "repeats": repeats,
    }


PLACES = {
    "loop": "a loop",
    "if": "an if statement",
    "switch": "a switch",
    "function": "a function",
    "parameter": "a parameter",
    "field": "a struct's member",
    "global": "a global variable",
    "local": "a local variable",
    "cbuffer": "a cbuffer or tbuffer",
    "type": "a type",
}
SHADER_STAGES = {
    "vertex": "vert", "hull": "tesc", "domain": "tese", "geometry": "geom", "pixel": "frag", "compute": "comp",
    "amplification": "task", "mesh": "mesh", "raygeneration": "rgen", "intersection": "rint", "anyhit": "rahit",
    "closesthit": "rchit", "miss": "rmiss", "callable": "rcall",
}  # fmt: skip
CHOICES = {
    "tri": "Triangles",
    "quad": "Quads",
    "isoline": "Isolines",
    "integer": "SpacingEqual",
    "pow2": "SpacingEqual",
    "fractional_even": "SpacingFractionalEven",
    "fractional_odd": "SpacingFractionalOdd",
    "triangle_cw": "VertexOrderCw",
    "triangle_ccw": "VertexOrderCcw",
    "point": "PointMode",
}
MESH_TOPOLOGIES = {"point": ("OutputPoints", 1), "line": ("OutputLinesEXT", 2), "triangle": ("OutputTrianglesEXT", 3)}
IMAGE_FORMATS = {
    **{name.lower(): number for name, number in vars(ImageFormat).items() if name[0].isupper()},
    "r11g11b10f": ImageFormat.R11fG11fB10f,
}
# What a [[vk::builtin]] may be: (type, where). The places are as in the table of semantics.
VULKAN_BUILT_INS = {
    "PointSize": ("float", "vo hi ho di do gi go mo fi"),
    "HelperInvocation": ("bool", "fi"),
    "BaseVertex": ("int", "vi"),
    "BaseInstance": ("int", "vi"),
    "DrawIndex": ("int", "vi mi ti"),
    "DeviceIndex": ("int", "vi hs ds gs fi ci mi ti"),
    "ViewportMaskNV": ("int", "mp"),
}

_VARYING = "function parameter field"
_ANY = "function parameter field global local type"
_SWITCH_FORMS = "branch flatten forcecase call"
_BLOCK_KINDS = "vk::push_constant vk::shader_record_ext vk::shader_record_nv vk::binding"
_GROUPS = "comp task mesh"
_DECORATION = ("uint decoration", "The decoration's number.")
_PLANE = "A plane in clip space, as a float4 that the host sets."


def _stencil(mode: str, promise: str, face: str) -> AttributeRow:
    rivals = [f"vk::stencil_ref_{each}_{face}" for each in ("unchanged", "greater_equal", "less_equal")]
    description = f"Promises that the stencil reference written for {face} faces {promise}."
    effect = f"mode StencilRef{mode}{face.capitalize()}AMD"
    return _row("function", description, conflicts=" ".join(rivals), effect=effect, stages="frag")


ATTRIBUTES = {
    "unroll": _row(
        "loop",
        "Asks for the loop to be replaced by copies of its body.",
        ("uint? count 0..2147483647", "The most iterations that the loop can have."),
        conflicts="loop fastopt allow_uav_condition",
        effect="hint Unroll",
    ),
    "loop": _row("loop", "Asks for the loop to stay a loop.", effect="hint DontUnroll"),
    "fastopt": _row("loop", "Saves compile time by not analysing the loop.", effect="hint DontUnroll"),
    "allow_uav_condition": _row("loop", "Lets the loop end on a value read from a writable resource."),
    "branch": _row(
        "if switch", "Asks for only the chosen side to run.", conflicts=_SWITCH_FORMS, effect="hint DontFlatten"
    ),
    "flatten": _row(
        "if switch",
        "Asks for all sides to run and one result to be kept.",
        conflicts=_SWITCH_FORMS,
        effect="hint Flatten",
    ),
    "forcecase": _row("switch", "Asks for a real switch instruction.", conflicts=_SWITCH_FORMS),
    "call": _row("switch", "Asks for each case to become a subroutine.", conflicts=_SWITCH_FORMS),
    "noinline": _row("function", "Asks for the function to stay a function.", effect="hint DontInline"),
    "clipplanes": _row(
        "function",
        "Clips primitives against up to six planes, by writing the position's distance from each.",
        ("vector plane1", _PLANE),
        *[(f"vector? plane{number}", _PLANE) for number in range(2, 7)],
        stages="vert tese",
    ),
    "domain": _row(
        "function",
        "The kind of patch that is tessellated.",
        ("string kind tri|quad|isoline", "Triangles, quadrilaterals or sets of lines."),
        effect="choice",
        stages="tesc tese",
    ),
    "earlydepthstencil": _row(
        "function",
        "Runs the depth and stencil tests before the pixel shader.",
        conflicts="vk::early_and_late_tests",
        effect="mode EarlyFragmentTests",
        stages="frag",
    ),
    "instance": _row(
        "function",
        "Runs the geometry shader several times for each primitive.",
        ("uint count 1..32", "How many times."),
        effect="mode Invocations",
        stages="geom",
    ),
    "maxtessfactor": _row(
        "function",
        "Promises that no tessellation factor is larger than this.",
        ("float factor 1..64", "The largest factor."),
        stages="tesc",
    ),
    "maxvertexcount": _row(
        "function",
        "The most vertices that one run of the geometry shader appends.",
        ("uint count 0..1024", "How many vertices."),
        effect="mode OutputVertices",
        stages="geom",
    ),
    "numthreads": _row(
        "function",
        "The size of a thread group.",
        ("uint x 1..1024", "Threads along x."),
        ("uint y 1..1024", "Threads along y."),
        ("uint z 1..64", "Threads along z."),
        effect="mode LocalSize",
        stages=_GROUPS,
    ),
    "outputcontrolpoints": _row(
        "function",
        "How many control points the hull shader makes; it runs once for each.",
        ("uint count 0..32", "How many points."),
        effect="mode OutputVertices",
        stages="tesc",
    ),
    "outputtopology": _row(
        "function",
        "The primitives that the tessellator or the mesh shader makes.",
        ("string topology point|line|triangle|triangle_cw|triangle_ccw", "A mesh's triangles have no winding."),
        effect="choice",
        stages="tesc mesh",
    ),
    "partitioning": _row(
        "function",
        "How the tessellator divides an edge.",
        ("string scheme integer|fractional_even|fractional_odd|pow2", "How a factor is rounded."),
        effect="choice",
        stages="tesc",
    ),
    "patchconstantfunc": _row(
        "function",
        "The function that runs once for each patch and gives its tessellation factors.",
        ("string function", "Its name."),
        stages="tesc",
    ),
    "intrinsic": _row(
        "function",
        "Marks a function as an operation of the compiler that first declared it. It needs a body to be called here.",
        ("string group", "The family of operations."),
        ("uint opcode", "The operation's number in that family."),
    ),
    "RootSignature": _row(
        "function",
        "The Direct3D 12 root signature. Every register that the shader uses must be in it.",
        ("string signature", "Its parameters, static samplers and flags."),
    ),
    "shader": _row(
        "function",
        "Makes the function an entry point of a library.",
        (f"string stage {'|'.join(SHADER_STAGES)}", "Its stage."),
    ),
    "WaveSize": _row(
        "function",
        "The number of lanes in a wave that the shader needs. In Vulkan the pipeline sets it.",
        ("uint size 4|8|16|32|64|128", "The size, or the least size."),
        ("uint? most 4|8|16|32|64|128", "The largest size."),
        ("uint? preferred 4|8|16|32|64|128", "The best size."),
        stages=_GROUPS,
    ),
    "WaveOpsIncludeHelperLanes": _row(
        "function",
        "Helper lanes take part in wave operations.",
        effect="mode MaximallyReconvergesKHR RequireFullQuadsKHR",
        stages="frag",
    ),
    "raypayload": _row("type", "Marks a struct as a ray payload whose members say which stages use them."),
    "vk::binding": _row(
        "global cbuffer",
        "Where the resource is bound. It wins over register().",
        ("uint binding", "The binding number."),
        ("uint? set", "The descriptor set."),
    ),
    "vk::counter_binding": _row(
        "global", "Where a structured buffer's counter is bound.", ("uint binding", "The binding, in the buffer's set.")
    ),
    "vk::location": _row(_VARYING, "The location of an input or output.", ("uint location", "The first one.")),
    "vk::index": _row(_VARYING, "Which input of dual-source blending an output feeds.", ("uint index 0..1", "0 or 1.")),
    "vk::builtin": _row(
        _VARYING,
        "Makes an input or output a Vulkan built-in that has no semantic.",
        (f"string name {'|'.join(VULKAN_BUILT_INS)}", "The built-in."),
        conflicts="vk::location",
    ),
    "vk::offset": _row("field global", "A member's offset in its buffer.", ("uint offset", "In bytes.")),
    "vk::push_constant": _row("global cbuffer", "Makes a struct the push constants.", conflicts=_BLOCK_KINDS),
    "vk::shader_record_ext": _row(
        "global cbuffer", "Reads a constant buffer from the shader binding table.", conflicts=_BLOCK_KINDS
    ),
    "vk::shader_record_nv": _row("global cbuffer", "The older name of vk::shader_record_ext.", conflicts=_BLOCK_KINDS),
    "vk::constant_id": _row(
        "global", "Makes a constant one that a pipeline can specialise.", ("uint id", "The number that names it there.")
    ),
    "vk::input_attachment_index": _row(
        "global", "Which attachment a SubpassInput reads.", ("uint index", "Its place among the subpass's inputs.")
    ),
    "vk::image_format": _row(
        "global field parameter local",
        "The format of a writable texture or a texel buffer.",
        (f"string format {'|'.join(IMAGE_FORMATS)}", "The format."),
    ),
    "vk::combinedImageSampler": _row(
        "global", "Joins a texture and a sampler with the same binding into one descriptor."
    ),
    "vk::aliased_pointer": _row("local parameter field global", "Other pointers may reach the same memory."),
    "vk::post_depth_coverage": _row(
        "function",
        "SV_Coverage leaves out the samples that failed the depth and stencil tests.",
        effect="mode PostDepthCoverage",
        stages="frag",
    ),
    "vk::early_and_late_tests": _row(
        "function",
        "Lets the depth and stencil tests run both before and after the pixel shader.",
        effect="mode EarlyAndLateFragmentTestsAMD",
        stages="frag",
    ),
    "vk::depth_unchanged": _row(
        "function", "Promises that the depth written is the pixel's own.", effect="mode DepthUnchanged", stages="frag"
    ),
    **{
        f"vk::stencil_ref_{name}_{face}": _stencil(mode, promise, face)
        for name, mode, promise in (
            ("unchanged", "Unchanged", "is the one that was set"),
            ("greater_equal", "Greater", "is no less than the one that was set"),
            ("less_equal", "Less", "is no more than the one that was set"),
        )
        for face in ("front", "back")
    },
    "vk::spvexecutionmode": _row(
        "function", "Gives the entry point a SPIR-V execution mode.", ("uint mode", "The mode's number."), repeats=True
    ),
    "vk::ext_capability": _row(_ANY, "Declares a SPIR-V capability.", ("uint capability", "Its number."), repeats=True),
    "vk::ext_extension": _row(_ANY, "Declares a SPIR-V extension.", ("string name", "Its name."), repeats=True),
    "vk::ext_decorate": _row(
        _ANY, "Adds a SPIR-V decoration.", _DECORATION, ("value* literals", "Its literal operands."), repeats=True
    ),
    "vk::ext_decorate_id": _row(
        _ANY, "Adds a SPIR-V decoration that takes ids.", _DECORATION, ("value* ids", "Its operands."), repeats=True
    ),
    "vk::ext_decorate_string": _row(
        _ANY, "Adds a SPIR-V decoration that takes text.", _DECORATION, ("string* texts", "Its operands."), repeats=True
    ),
    "vk::ext_instruction": _row(
        "function",
        "Makes each call of the function one SPIR-V instruction.",
        ("uint opcode 0..65535", "The instruction's number."),
        ("string? set", "The extended instruction set that has it."),
    ),
    "vk::ext_reference": _row("parameter", "The instruction takes a pointer to the argument."),
    "vk::ext_literal": _row(
        "parameter", "The instruction takes the argument as a literal.", conflicts="vk::ext_reference"
    ),
    "vk::ext_storage_class": _row(
        "global local parameter", "Puts a variable in a SPIR-V storage class.", ("uint class", "Its number.")
    ),
    "vk::ext_builtin_input": _row(
        "global", "Makes a static const variable a SPIR-V built-in input.", ("uint builtin", "Its number.")
    ),
    "vk::ext_builtin_output": _row(
        "global",
        "Makes a static variable a SPIR-V built-in output.",
        ("uint builtin", "Its number."),
        conflicts="vk::ext_builtin_input",
    ),
}
# Attributes without a namespace can be written in any case.
SPELLINGS = {name if "::" in name else name.lower(): name for name in ATTRIBUTES}
