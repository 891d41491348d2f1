"""shadewright dxc: DXC's flags and defaults, for SPIR-V."""

from __future__ import annotations

import os

from shadewright._shim import Final
from shadewright.api.pipeline import Unit
from shadewright.api.targets import Target, c_identifier, emit
from shadewright.cli.arguments import Arguments, Command, Flag, UsageError
from shadewright.cli.drop_in import build, only_preprocess
from shadewright.cli.inputs import file_unit, parse_defines
from shadewright.cli.main import version
from shadewright.cli.outputs import depfile, write_output, write_results
from shadewright.front.hlsl.options import ALL_SPACES, HlslOptions
from shadewright.front.options import Options
from shadewright.source.diagnostics import failure
from shadewright.spirv.graph import Module

_ENVIRONMENTS: Final = {
    **{f"vulkan1.{minor}": f"vulkan1.{minor}" for minor in range(5)},
    "vulkan1.1spirv1.4": "spv1.4",
    "universal1.5": "spv1.5",
}
_DEMOTE: Final = "SPV_EXT_demote_to_helper_invocation"
_HEAPS: Final = ("resource", "sampler", "counter")
_BYTES_A_LINE: Final = 12
_WARNING_GROUPS: Final = "conversion, ignored-attributes, unknown-attributes, return-type or everything"
_NO_EFFECT: Final = (
    "-nologo -Ges -Gfa -Gfp -Vd -Zss -Zsb -Qembed_debug -Qstrip_debug -Qstrip_reflect -Qstrip_priv -fcgl "
    "-Qstrip_rootsignature -all-resources-bound -all_resources_bound -res-may-alias "
    "-fspv-reduce-load-size -fspv-fix-func-call-arguments "
    "-enable-payload-qualifiers -disable-payload-qualifiers -fdiagnostics-show-option "
    "-pack-prefix-stable"
)

COMMAND: Final = Command(
    "dxc",
    "FILE",
    "Compile HLSL to SPIR-V as dxc does. Flags may start with - or /. A flag that is not listed here is an error.",
    [
        Flag("-spirv", "", "write SPIR-V; it is required, since DXIL is not written"),
        Flag("-T", "PROFILE", "the stage and shader model, such as ps_6_0 or lib_6_3"),
        Flag("-E", "NAME", "the entry point (default: main)"),
        Flag("-Fo", "FILE", "write the binary here; with no output file, assembly goes to standard output", True),
        Flag("-Fc", "FILE", "write assembly here", True),
        Flag("-Fh", "FILE", "write a C header here", True),
        Flag("-Vn", "NAME", "the header's array (default: g_ and the entry point's name)", True),
        Flag("-P", "", "only preprocess, to the file of -Fi, or else to FILE with the suffix .i"),
        Flag("-Fi", "FILE", "where -P writes", True),
        Flag("-M", "", "only write the rule for Make or Ninja, to standard output"),
        Flag("-MD", "", "also write that rule, to the output's name with the suffix .d"),
        Flag("-MF", "FILE", "also write that rule, here", True),
        Flag("-D", "NAME[=VALUE]", "define a macro, as 1 if there is no value"),
        Flag("-I", "DIR", "look for #include files here"),
        Flag("-HV", "2016|2017|2018|2021|202x", "the language version (default: 2021)", True),
        Flag("-O1 -O2 -O3", "", "optimise; without one of these the module is only made legal"),
        Flag("-O0 -Od", "", "do not optimise"),
        Flag("-Zi -Zs", "", "keep the source text and lines"),
        Flag("-fspv-debug=", "KIND", "the same, for any kind"),
        Flag("-Zpc", "", "matrices are column_major unless they say otherwise (the default)"),
        Flag("-Zpr", "", "matrices are row_major unless they say otherwise"),
        Flag("-Werror -WX", "", "treat warnings as errors"),
        Flag("-w -no-warnings", "", "show no warnings"),
        Flag("-W*", "NAME", f"-Wno- and one of {_WARNING_GROUPS} silences those; other names change nothing"),
        Flag("-Gec", "", "take POSITION, VPOS and VFACE for system values, as Direct3D 9 did"),
        Flag("-enable-16bit-types", "", "half and the min16 types have 16 bits, and int16_t and its kin exist"),
        Flag("-ffinite-math-only", "", "min and max may ignore NaN"),
        Flag("-fno-finite-math-only", "", "they may not (the default)"),
        Flag("-flegacy-macro-expansion", "", "expand a macro's arguments before ## joins them, as FXC does"),
        Flag("-Gis", "", "the driver must preserve NaN, infinities and the sign of zero"),
        Flag("-pack-optimized -pack_optimized", "", "let small inputs and outputs between stages share locations"),
        Flag("-auto-binding-space", "SET", "the set of resources that name none"),
        Flag("-fspv-target-env=", "|".join(_ENVIRONMENTS), "the target (default: vulkan1.0)"),
        Flag("-fspv-extension=", "NAME", "allow only the extensions that are listed; KHR stands for all of Khronos'"),
        Flag("-fspv-entrypoint-name=", "NAME", "the entry point's name in the output"),
        Flag("-fspv-reflect", "", "keep semantics and the links to counters, as decorations"),
        Flag("-fspv-preserve-bindings", "", "keep resources that are never used"),
        Flag("-fspv-preserve-interface", "", "keep inputs that are never read, as -O0 does too"),
        Flag("-fspv-flatten-resource-arrays", "", "give each element of a resource array a binding of its own"),
        Flag("-fspv-enable-maximal-reconvergence", "", "add the execution mode of that name"),
        Flag("-fspv-use-vulkan-memory-model", "", "use Vulkan's memory model"),
        Flag("-fspv-use-unknown-image-format", "", "do not derive a writable texture's format from its type"),
        Flag("-fvk-use-dx-layout", "", "lay buffers out as Direct3D does"),
        Flag("-fvk-use-gl-layout", "", "lay buffers out by std140 and std430"),
        Flag("-fvk-use-scalar-layout", "", "lay buffers out as C does"),
        Flag("-fvk-invert-y", "", "negate the y of the output position"),
        Flag("-fvk-use-dx-position-w", "", "a pixel's SV_Position holds w, not 1/w"),
        Flag("-fvk-support-nonzero-base-vertex", "", "SV_VertexID leaves out the draw's first vertex"),
        Flag("-fvk-support-nonzero-base-instance", "", "SV_InstanceID leaves out the draw's first instance"),
        Flag("-fvk-stage-io-order=", "decl|alpha", "give locations in the order of declaration, or of semantics"),
        *[
            Flag(f"-fvk-{letter}-shift", "SHIFT SPACE", f"add to the bindings of {letter} registers; SPACE may be all")
            for letter in "btsu"
        ],
        Flag("-fvk-auto-shift-bindings", "", "shift resources that have no register too"),
        Flag("-fvk-bind-register -vkbr", "REGISTER SPACE BINDING SET", "bind one register; all must then be listed"),
        Flag("-fvk-bind-globals", "BINDING SET", "where $Globals is bound"),
        *[Flag(f"-fvk-bind-{heap}-heap", "BINDING SET", f"where the {heap} heap is bound") for heap in _HEAPS],
        Flag("-default-linkage", "internal|external", "accepted; only functions marked export are exported"),
        Flag(_NO_EFFECT, "", "accepted, with no effect"),
        Flag("--version", "", "show the version"),
    ],
    slashes=True,
)


def main(argv: list[str]) -> int:
    arguments = COMMAND.parse(argv)
    has = arguments.has
    if has("--version"):
        write_output(None, version() + "\n")
        return 0
    if has("-P") and len(arguments.files) == 2 and not has("-Fi"):  # the older form, `-P OUTPUT FILE`
        arguments.values["-Fi"] = [arguments.files.pop(0)]
    if len(arguments.files) != 1:
        raise UsageError("dxc takes one input file" if arguments.files else "no input file")
    if not has("-P") and not has("-spirv"):
        raise UsageError("Shadewright does not write DXIL; add -spirv to get SPIR-V")
    if not has("-P") and not has("-T"):
        raise UsageError("no profile; name one with -T, as in -T ps_6_0")
    unit = unit_of(arguments)
    outputs = _outputs(unit, arguments)
    write_results(outputs, unit.files_read())
    return 0


def _number(flag: str, text: str) -> int:
    if not (text.isascii() and text.isdigit()) or len(text) > 10 or int(text) >> 32:
        raise UsageError(f"{flag} takes whole numbers from 0 up, not '{text}'")
    return int(text)


def unit_of(arguments: Arguments) -> Unit:
    unit = file_unit(arguments.files[0], "hlsl", "", arguments.get("-T"), environment_of(arguments))
    configure(unit.options, arguments)
    return unit


def environment_of(arguments: Arguments) -> str:
    return _ENVIRONMENTS[arguments.get("-fspv-target-env", "vulkan1.0")]


def configure(options: Options, arguments: Arguments) -> None:
    options.entry = arguments.get("-E", "main")
    options.defines = parse_defines(arguments.all("-D"))
    options.include_dirs = arguments.all("-I")
    options.debug = arguments.has("-Zi") or arguments.has("-fspv-debug")
    settings = options.hlsl = _settings(arguments)
    settings.demotes = _DEMOTE in settings.extensions or options.spirv_version >= 0x10600
    if settings.vulkan_memory_model and options.spirv_version < 0x10300:
        raise UsageError("-fspv-use-vulkan-memory-model needs -fspv-target-env=vulkan1.1 or later")


def _settings(arguments: Arguments) -> HlslOptions:
    has, settings = arguments.has, HlslOptions()
    layouts = [name for name in ("dx", "gl", "scalar") if has(f"-fvk-use-{name}-layout")]
    if len(layouts) > 1 or (has("-Zpc") and has("-Zpr")):
        raise UsageError("only one buffer layout, and only one of -Zpc and -Zpr, can be asked for")
    settings.layout = "".join(layouts)
    settings.version = int(arguments.get("-HV", "2021").replace("x", "9"))
    settings.has_16bit_types = has("-enable-16bit-types")
    settings.row_major = has("-Zpr")
    settings.entry_name = arguments.get("-fspv-entrypoint-name")
    settings.direct3d_w = has("-fvk-use-dx-position-w")
    settings.invert_y = has("-fvk-invert-y")
    settings.zero_based_vertex = has("-fvk-support-nonzero-base-vertex")
    settings.zero_based_instance = has("-fvk-support-nonzero-base-instance")
    settings.old_semantics = has("-Gec")
    settings.sorts_locations = arguments.get("-fvk-stage-io-order") == "alpha"
    settings.packs_locations = has("-pack-optimized") and not settings.sorts_locations
    settings.expands_before_pasting = has("-flegacy-macro-expansion")
    settings.strict_floats = has("-Gis")
    settings.silenced = [name[3:] for name in arguments.all("-W") if name.startswith("no-")]
    settings.allows_missing_return = "return-type" in settings.silenced
    settings.reflects = has("-fspv-reflect")
    settings.keeps_bindings = has("-fspv-preserve-bindings")
    settings.keeps_inputs = has("-fspv-preserve-interface") or has("-O0")
    settings.maximal_reconvergence = has("-fspv-enable-maximal-reconvergence")
    settings.vulkan_memory_model = has("-fspv-use-vulkan-memory-model")
    settings.unknown_image_formats = has("-fspv-use-unknown-image-format")
    settings.extensions = arguments.all("-fspv-extension")
    settings.default_space = _number("-auto-binding-space", arguments.get("-auto-binding-space", "0"))
    settings.shifts_unregistered = has("-fvk-auto-shift-bindings")
    settings.flattens_arrays = has("-fspv-flatten-resource-arrays")
    for key, values in arguments.ordered:
        if key.endswith("finite-math-only"):
            settings.finite_math = key == "-ffinite-math-only"
        elif key.endswith("-shift"):
            space = ALL_SPACES if values[1] == "all" else _number(key, values[1])
            settings.shifts[key[5], space] = _number(key, values[0])
        elif key == "-fvk-bind-register":
            space, binding, descriptor_set = [_number(key, value) for value in values[1:]]
            settings.registers[values[0].lower(), space] = binding, descriptor_set
        elif key.startswith("-fvk-bind-"):
            settings.places[key.split("-")[3]] = _number(key, values[0]), _number(key, values[1])
    if settings.registers and settings.shifts:
        raise UsageError("-fvk-bind-register and the -fvk-*-shift flags cannot be used together")
    return settings


def _outputs(unit: Unit, arguments: Arguments) -> list[tuple[str, str | bytes]]:
    has, get = arguments.has, arguments.get
    stem = os.path.splitext(unit.path)[0]
    if has("-P"):
        return [(get("-Fi", "-" if stem.startswith("<") else stem + ".i"), only_preprocess(unit, arguments))]
    target = get("-Fo") or get("-Fh") or unit.path
    if has("-M"):
        only_preprocess(unit, arguments)
        return [("-", depfile(target, unit.files_read()))]
    levels = [key for key, _ in arguments.ordered if key in ("-O0", "-O1")]
    module = build([unit], arguments, levels[-1:] == ["-O1"], False)[0]
    _check_extensions(module, arguments.all("-fspv-extension"))
    outputs: list[tuple[str, str | bytes]] = []
    if has("-Fo"):
        outputs.append((get("-Fo"), module.to_bytes()))
    if has("-Fh"):
        outputs.append((get("-Fh"), _header(module.to_bytes(), get("-Vn", f"g_{unit.options.entry}"))))
    if has("-Fc") or not outputs:
        outputs.append((get("-Fc", "-"), emit(module, Target("spvasm"), "")))
    if has("-MD") or has("-MF"):
        outputs.append((get("-MF", os.path.splitext(target)[0] + ".d"), depfile(target, unit.files_read())))
    return outputs


def _check_extensions(module: Module, allowed: list[str]) -> None:
    for extension in module.extensions if allowed else []:
        name = extension.string()
        if name not in allowed and not ("KHR" in allowed and name.startswith("SPV_KHR_")):
            place = module.functions[-1].origin if module.functions else None
            raise failure(f"this shader needs {name}, which -fspv-extension does not allow", place)


def _header(binary: bytes, name: str) -> str:
    """An array of bytes, as programs that include DXC's headers expect."""
    if c_identifier(name) != name:
        raise UsageError(f"-Vn takes a C identifier, not '{name}'")
    rows = [binary[at : at + _BYTES_A_LINE] for at in range(0, len(binary), _BYTES_A_LINE)]
    lines = ",\n".join(["  " + ", ".join([f"0x{byte:02x}" for byte in row]) for row in rows])
    return f"const unsigned char {name}[] = {{\n{lines}\n}};\n"
