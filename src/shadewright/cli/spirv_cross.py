"""shadewright spirv-cross"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.cli.arguments import Arguments, Command, Flag, UsageError
from shadewright.cli.inputs import read_input
from shadewright.cli.outputs import write_results
from shadewright.source.diagnostics import InFile
from shadewright.spirv.graph import Module
from shadewright.spirv.spec import ExecutionModel, Op, SourceLanguage

_STAGES: Final = {
    "vert": ExecutionModel.Vertex,
    "tesc": ExecutionModel.TessellationControl,
    "tese": ExecutionModel.TessellationEvaluation,
    "geom": ExecutionModel.Geometry,
    "frag": ExecutionModel.Fragment,
    "comp": ExecutionModel.GLCompute,
    "task": ExecutionModel.TaskEXT,
    "mesh": ExecutionModel.MeshEXT,
    "rgen": ExecutionModel.RayGenerationKHR,
    "rint": ExecutionModel.IntersectionKHR,
    "rahit": ExecutionModel.AnyHitKHR,
    "rchit": ExecutionModel.ClosestHitKHR,
    "rmiss": ExecutionModel.MissKHR,
    "rcall": ExecutionModel.CallableKHR,
}
COMMAND: Final = Command(
    "spirv-cross",
    "FILE.spv",
    "Translate SPIR-V to GLSL or HLSL, with spirv-cross's flags.",
    [
        Flag("--output", "OUT", "the output file (default: standard output)"),
        Flag("--hlsl", "", "write HLSL instead of GLSL"),
        Flag("--shader-model", "MODEL", "with --hlsl: 50, 51 or 60 to 69 (default 50)"),
        Flag("--version", "VERSION", "the GLSL version (default: the source's, or else 450)"),
        Flag("--es", "", "write ESSL"),
        Flag("--no-es", "", "write desktop GLSL"),
        Flag("--vulkan-semantics -V", "", "write GLSL for Vulkan"),
        Flag("--entry", "NAME", "the entry point (default: the first)"),
        Flag("--stage", "|".join(_STAGES), "the entry point's stage"),
        Flag("--flip-vert-y", "", "negate the position's y"),
        Flag("--fixup-clipspace", "", "convert depth: for HLSL from OpenGL's range, for GLSL to it"),
        Flag("--reflect", "", "write the shader's interface as JSON"),
        Flag("--hlsl-enable-16bit-types", "", "no effect: they are used from shader model 62 on"),
        Flag("--remove-unused-variables", "", "no effect: unused resources are left out"),
        Flag("--msl", "", "not supported"),
    ],
)


def main(argv: list[str]) -> int:
    if any([word.startswith("--msl") for word in argv]):
        raise UsageError("--msl is not supported: Shadewright writes GLSL, HLSL and WGSL, but not Metal")
    # spirv-cross lets a format follow --reflect.
    argv = [word for at, word in enumerate(argv) if word != "json" or argv[at - 1 : at] != ["--reflect"]]
    arguments = COMMAND.parse(argv)
    if len(arguments.files) != 1:
        raise UsageError("this command takes one SPIR-V file")
    path = arguments.files[0]
    with InFile(path):
        module = Module.from_bytes(read_input(path))
        module.verify()
        _choose_entry_point(module, arguments)
        text = _text(module, arguments)
    write_results([(arguments.get("--output", "-"), text)], [path])
    return 0


def _choose_entry_point(module: Module, arguments: Arguments) -> None:
    name = arguments.get("--entry")
    stage = arguments.get("--stage")
    if not name and not stage:
        return
    found = [
        entry
        for entry in module.entry_points
        if (not name or entry.string(1) == name) and (not stage or entry.words[0] == _STAGES[stage])
    ]
    wanted = " ".join([word for word in (stage, "entry point", repr(name) if name else "") if word])
    if not found:
        raise UsageError(f"the module has no {wanted}")
    if len(found) > 1 and not stage:
        raise UsageError(f"the module has more than one {wanted}; choose with --stage")
    module.entry_points = found[:1]


def _text(module: Module, arguments: Arguments) -> str:
    flip_y = arguments.has("--flip-vert-y")
    fixup = arguments.has("--fixup-clipspace")
    if arguments.has("--reflect"):
        from shadewright.cli.cross_reflection import reflection_json

        return reflection_json(module, {model: name for name, model in _STAGES.items()})
    if arguments.has("--hlsl"):
        from shadewright.back import hlsl

        if module.entry_points:  # build scripts go on to compile `main`
            from shadewright.spirv.words import string_words

            module.entry_points[0].words = module.entry_points[0].words[:1] + string_words("main")
        model = arguments.get("--shader-model", "50")
        return hlsl.translate(module, shader_model=model, flip_y=flip_y, clip_space="opengl" if fixup else None).text
    from shadewright.back.glsl import translate
    from shadewright.passes.target.coordinates import adjust_coordinates

    if fixup:
        adjust_coordinates(module, False, "vulkan", True)
    version = _glsl_version(module, arguments)
    return translate(module, version=version, vulkan=arguments.has("--vulkan-semantics"), flip_y=flip_y).text


def _glsl_version(module: Module, arguments: Arguments) -> str:
    number = 450
    es = False
    for inst in module.sources:
        if inst.op == Op.Source and inst.words[0] in (SourceLanguage.ESSL, SourceLanguage.GLSL):
            es = inst.words[0] == SourceLanguage.ESSL
            number = inst.words[1] if es else max(inst.words[1], 330)
    source_es = es
    for key, _ in arguments.ordered:
        es = key == "--es" or (es and key != "--no-es")
    number = arguments.integer("--version", number if es == source_es else 310 if es else 450)
    return f"{number}es" if es else str(number)
