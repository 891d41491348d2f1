"""shadewright glslang: the flags, defaults and output names of glslang, also known as glslangValidator."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.api.names import ENVIRONMENTS
from shadewright.api.pipeline import Unit
from shadewright.api.targets import Target, c_array, c_identifier, emit, hex_words
from shadewright.cli.arguments import Arguments, Command, Flag, UsageError
from shadewright.cli.drop_in import build, force_version, only_preprocess, speak_glslang_hlsl
from shadewright.cli.inputs import file_unit, parse_defines
from shadewright.cli.main import version
from shadewright.cli.outputs import depfile, write_output, write_results
from shadewright.spirv.graph import Module

# Each class of resource, and the other names of the flag that shifts it.
_SHIFT_NAMES: Final = {
    "sampler": "--ssb",
    "texture": "--stb",
    "combined-sampler": "--scsb",
    "image": "--sib",
    "ubo": "--sub --shift-cbuffer-binding --shift-cbuffer-bindings --scb",
    "ssbo": "--sbb",
    "uav": "--suavb",
    "as": "--sab",
}
_SHIFTS: Final = {f"--shift-{name}-binding": name for name in _SHIFT_NAMES}
COMMAND: Final = Command(
    "glslang",
    "FILE...",
    "Compile as glslang does; with neither -V nor -G, only check. A flag that is not listed here is an error.",
    [
        Flag("-V -V100", "", "write SPIR-V for Vulkan, to STAGE.spv"),
        Flag("-G -G100", "", "write SPIR-V for OpenGL"),
        Flag("--client", "vulkan100|opengl100", "the same as -V or -G"),
        Flag("--target-env", "ENV", "vulkan1.0 to vulkan1.4 or opengl; give it again for spirv1.0 to spirv1.6"),
        Flag("-o", "FILE", "the output"),
        Flag("-S", "STAGE", "the stage, if the file's name does not tell"),
        Flag("--stdin", "", "read standard input; needs -S"),
        Flag("-D", "", "the input is HLSL"),
        Flag("-e --entry-point", "NAME", "the entry point's name"),
        Flag("--source-entrypoint --sep", "NAME", "the function that -e renames; in GLSL it can only be main"),
        Flag("--define-macro --D -D*", "NAME[=VALUE]", "define a macro, as empty if there is no value"),
        Flag("--undef-macro --U -U", "NAME", "take back a definition"),
        Flag("-I", "DIR", "look for #include files here"),
        Flag("-E", "", "only preprocess, to standard output"),
        Flag("-d", "", "a source with no #version is GLSL 1.10, not ESSL 1.00"),
        Flag("--glsl-version", "VERSION", "override #version, as in 450 or 310es"),
        Flag("-l --validate-io", "", "check the stages against each other (-V and -G do so too)"),
        Flag("-R", "", "gather loose uniforms into a block under Vulkan"),
        Flag("--auto-map-bindings --auto-map-binding --amb", "", "assign missing bindings"),
        Flag("--auto-map-locations --aml", "", "assign missing locations"),
        *[
            Flag(f"{flag} {flag}s {_SHIFT_NAMES[name]}", "[STAGE] N [SET]...", f"add N to each {name} binding")
            for flag, name in _SHIFTS.items()
        ],
        Flag(
            "--hlsl-iomap --hlsl-iomapper --hlsl-iomapping",
            "",
            "shift by register: whatever is writable is a uav, and a read-only buffer a texture",
        ),
        Flag("--hlsl-enable-16bit-types", "", "in HLSL, half and the min16 types have 16 bits"),
        Flag("--hlsl-dx-position-w", "", "in HLSL, a pixel's SV_Position holds w, not 1/w"),
        Flag("--hlsl-offsets", "", "accepted for HLSL, which always has its own offsets"),
        Flag("--invert-y --iy", "", "negate the y of the output position"),
        Flag("-O -Os", "", "optimise"),
        Flag("-Od", "", "do not optimise (the default)"),
        Flag("-g", "", "keep the source text and lines"),
        Flag("-g0", "", "drop names and all other debug information"),
        Flag("-x", "", "write the binary as a list of hexadecimal numbers"),
        Flag("--vn --variable-name", "NAME", "write a C header with an array of this name"),
        Flag("-H --spirv-dis", "", "also print SPIR-V assembly"),
        Flag("--depfile", "FILE", "also write a rule for Make or Ninja"),
        Flag("--quiet", "", "do not print the files' names"),
        Flag("-w --suppress-warnings", "", "show no warnings"),
        Flag("-C -t --enhanced-msgs --error-column", "", "accepted; they change nothing"),
        Flag("--version -v", "", "show the version"),
    ],
)


def main(argv: list[str]) -> int:
    arguments = COMMAND.parse(argv)
    has = arguments.has
    if has("--version"):
        write_output(None, version() + "\n")
        return 0
    client, spirv_version = _environment(arguments)
    units = [_unit(path, arguments, client, spirv_version) for path in _paths(arguments)]
    if has("-E"):
        write_output(None, "".join([only_preprocess(unit, arguments) for unit in units]))
        return 0
    if not client:
        for flag in ("-o", "-x", "--vn", "--depfile"):
            if has(flag):
                raise UsageError(f"{flag} needs -V or -G")
        for group in [units] if has("-l") else [[unit] for unit in units]:
            build(group, arguments, False, False)
        return 0
    if has("-o") and len(units) > 1:
        raise UsageError("each stage makes a file of its own, so -o takes one input file")
    if not has("--quiet") and arguments.get("-o") not in ("-", "/dev/stdout"):
        write_output(None, "".join([unit.path + "\n" for unit in units]))
    modules = build(units, arguments, has("-O") and not has("-Od"), has("--invert-y"), _SHIFTS)
    outputs = [arguments.get("-o", f"{unit.options.stage}.spv") for unit in units]
    if len(set(outputs)) < len(outputs):
        raise UsageError("files of the same stage cannot be linked; #include one in the other, or compile each alone")
    results: list[tuple[str, str | bytes]] = [
        (path, _result(modules[at], arguments)) for at, path in enumerate(outputs)
    ]
    if has("--depfile"):
        rules = [depfile(output, units[index].files_read()) for index, output in enumerate(outputs)]
        results.append((arguments.get("--depfile"), "".join(rules)))
    write_results(results, [path for unit in units for path in unit.files_read()])
    return 0


def _environment(arguments: Arguments) -> tuple[str, int]:
    """The target environment, or "" to only check; and the SPIR-V version if one is named."""
    client = arguments.get("--client")
    vulkan = arguments.has("-V") or client == "vulkan100"
    opengl = arguments.has("-G") or client == "opengl100"
    environment, spirv_version = "vulkan1.0", 0
    for name in arguments.all("--target-env"):
        if name.startswith("spirv") and "spv" + name[5:] in ENVIRONMENTS:
            spirv_version = ENVIRONMENTS["spv" + name[5:]]
        elif name == "opengl":
            opengl = True
        elif name.startswith("vulkan") and name in ENVIRONMENTS:
            vulkan, environment = True, name
        else:
            raise UsageError(f"--target-env takes vulkan1.0 to vulkan1.4, opengl or spirv1.0 to spirv1.6, not '{name}'")
    if vulkan and opengl:
        raise UsageError("the target is Vulkan or OpenGL, not both")
    if spirv_version and not (vulkan or opengl):
        raise UsageError("a SPIR-V version needs -V or -G")
    return "opengl" if opengl else environment if vulkan or arguments.has("-H") else "", spirv_version


def _paths(arguments: Arguments) -> list[str]:
    if arguments.has("--stdin"):
        if not arguments.has("-S") or arguments.files:
            raise UsageError("--stdin needs -S, and takes no files")
        return ["-"]
    if not arguments.files:
        raise UsageError("no input file")
    for path in arguments.files:
        if path.endswith(".conf"):
            raise UsageError(f"'{path}': files of resource limits are not supported")
    return arguments.files


def _unit(path: str, arguments: Arguments, client: str, spirv_version: int) -> Unit:
    has = arguments.has
    unit = file_unit(path, "hlsl" if has("-D") else "", arguments.get("-S"), "", client or "opengl")
    options = unit.options
    options.entry = arguments.get("-e", "main")
    if options.lang == "hlsl":
        speak_glslang_hlsl(options, has("--hlsl-enable-16bit-types"), has("--hlsl-dx-position-w"))
    elif has("--hlsl-offsets"):
        raise UsageError("--hlsl-offsets is not supported for GLSL")
    own_entry = options.entry if options.lang == "hlsl" else "main"
    if arguments.get("--source-entrypoint", own_entry) != own_entry:
        raise UsageError(f"--source-entrypoint can only name '{own_entry}'")
    for key, values in arguments.ordered:
        if key == "--define-macro":
            options.defines.update(parse_defines(values, ""))
        elif key == "--undef-macro":
            options.defines.pop(values[0], None)
            options.undefines.append(values[0])
    if not client:
        options.undefines.append("GL_SPIRV")
    options.include_dirs = arguments.all("-I")
    options.search_includers = True
    options.spirv_version = spirv_version or options.spirv_version
    options.debug = has("-g")
    options.default_version = 110 if has("-d") else 100
    options.assign_locations = has("--auto-map-locations") or not client
    options.assign_bindings = has("--auto-map-bindings") or has("-R") or not client
    options.gather_uniforms = has("-R")
    if has("--glsl-version"):
        force_version(options, arguments.get("--glsl-version"))
    return unit


def _result(module: Module, arguments: Arguments) -> bytes:
    if arguments.has("-g0"):
        from shadewright.spirv.debug import strip_debug

        strip_debug(module)
    if arguments.has("-H"):
        write_output(None, emit(module, Target("spvasm"), ""))
    binary = module.to_bytes()
    if arguments.has("--vn"):
        name = arguments.get("--vn")
        if name != c_identifier(name):
            raise UsageError(f"--vn takes a C identifier, not '{name}'")
        return f"#pragma once\n{c_array(binary, name)}".encode()
    return (hex_words(binary, "\t") + "\n").encode() if arguments.has("-x") else binary
