"""What an entry point's attributes, and the things that it uses, mean for its stage."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front.check.conversions import assemble
from shadewright.front.hlsl.context import Attribute, Context, Parameter, Routine
from shadewright.front.hlsl.tables.attributes import ATTRIBUTES, CHOICES, MESH_TOPOLOGIES, SHADER_STAGES
from shadewright.front.symbols import Decor, Function, Program, Variable
from shadewright.front.types import U32, UINT, numeric
from shadewright.source.token import Token
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionMode, StorageClass

_STAGE_NAMES: Final = {stage: name for name, stage in SHADER_STAGES.items()}
_REQUIRED: Final = {
    "comp": ["numthreads"],
    "task": ["numthreads"],
    "mesh": ["numthreads", "outputtopology"],
    "geom": ["maxvertexcount"],
    "tesc": ["patchconstantfunc", "outputcontrolpoints"],
    "tese": ["domain"],
}
# Keyword: (mode, vertices)
_PRIMITIVES: Final = {
    "point": (ExecutionMode.InputPoints, 1),
    "line": (ExecutionMode.InputLines, 2),
    "triangle": (ExecutionMode.Triangles, 3),
    "lineadj": (ExecutionMode.InputLinesAdjacency, 4),
    "triangleadj": (ExecutionMode.InputTrianglesAdjacency, 6),
}
_SINGLE_SLOTS: Final = {StorageClass.HitAttributeKHR: "type", StorageClass.TaskPayloadWorkgroupEXT: "payload"}
_MOST_THREADS: Final = {"comp": 1024, "task": 128, "mesh": 128}


def shape_of_geometry(parameter: Parameter) -> str:
    return ([word for word in parameter.qualified.words if word in _PRIMITIVES] + [""])[0]


def reached_from(context: Context, *functions: Function) -> list[Routine]:
    found = list(functions)
    seen = set(found)
    for caller in found:
        for callee, _ in caller.calls:
            if callee not in seen:
                seen.add(callee)
                found.append(callee)
    return [context.routines[each] for each in found if each in context.routines]


def set_modes(context: Context, routine: Routine, program: Program) -> None:
    stage, attributes, token = routine.stage, routine.qualified.attributes, routine.declaration.token
    written = [qualifier.token.text.lower() for qualifier in routine.declaration.qualifiers]
    for name in _REQUIRED.get(stage, EMPTY):
        if name not in attributes and name not in written:
            context.error(token, f"a {_STAGE_NAMES[stage]} shader needs the attribute '{name}'")
    for name, attribute in attributes.items():
        row = ATTRIBUTES[name]
        if row["stages"] and stage not in row["stages"]:
            context.warn(
                attribute.token, f"'{name}' means nothing to a {_STAGE_NAMES[stage]} shader", "ignored-attributes"
            )
        elif row["effect"] == ["choice"]:
            _choose(context, stage, name, attribute, program)
        elif row["effect"][:1] == ["mode"]:
            for mode in row["effect"][1:]:
                program.set_mode(getattr(ExecutionMode, mode), attribute.numbers)
    for name, attribute in routine.qualified.repeated:
        if name == "vk::spvexecutionmode":
            program.set_mode(attribute.numbers[0], EMPTY)
    if stage in _MOST_THREADS and "numthreads" in attributes:
        _check_group(context, stage, attributes, program)
    if stage == "frag":
        program.set_mode(ExecutionMode.OriginUpperLeft, EMPTY)
    elif stage == "geom":
        _set_primitive(context, routine, program)
    elif stage == "mesh":
        program.set_mode(ExecutionMode.OutputVertices, [1])
        program.set_mode(ExecutionMode.OutputPrimitivesEXT, [1])
    elif stage == "tesc" and "domain" in attributes and "outputtopology" in attributes:
        domain, topology = attributes["domain"].texts[0], attributes["outputtopology"]
        if topology.texts[0] != "point" and (domain == "isoline") != (topology.texts[0] == "line"):
            context.error(topology.token, f'the domain "{domain}" cannot make the topology "{topology.texts[0]}"')
    if context.settings.strict_floats:
        program.set_mode(ExecutionMode.SignedZeroInfNanPreserve, [32])
    if context.settings.maximal_reconvergence:
        program.set_mode(ExecutionMode.MaximallyReconvergesKHR, EMPTY)


def _choose(context: Context, stage: str, name: str, attribute: Attribute, program: Program) -> None:
    choice = attribute.texts[0]
    if choice not in MESH_TOPOLOGIES if stage == "mesh" else choice == "triangle":
        allowed = ", ".join(MESH_TOPOLOGIES) if stage == "mesh" else "point, line, triangle_cw, triangle_ccw"
        context.error(attribute.arguments[0].token, f"a {_STAGE_NAMES[stage]} shader's '{name}' is one of {allowed}")
    elif stage == "mesh" or choice in CHOICES:
        program.set_mode(
            getattr(ExecutionMode, MESH_TOPOLOGIES[choice][0] if stage == "mesh" else CHOICES[choice]), EMPTY
        )


def _check_group(context: Context, stage: str, attributes: dict[str, Attribute], program: Program) -> None:
    size = attributes["numthreads"]
    threads = size.numbers[0] * size.numbers[1] * size.numbers[2]
    if threads > _MOST_THREADS[stage]:
        context.error(
            size.token,
            f"a {_STAGE_NAMES[stage]} shader's group has at most {_MOST_THREADS[stage]} threads, not {threads}",
        )
    if any(argument.value is None for argument in size.arguments):
        _specialize_group(context, size, program)
    wave = attributes.get("WaveSize")
    if wave is not None and wave.numbers[1:]:
        least, most, best = wave.numbers[0], wave.numbers[1], wave.numbers[-1]
        if not least <= best <= most:
            context.error(wave.token, "'WaveSize' takes the least size, the largest, and then one between them")


def _specialize_group(context: Context, size: Attribute, program: Program) -> None:
    sizes = [context.cast(argument, UINT) for argument in size.arguments]
    if program.spirv_version >= 0x10600 or len(context.entries) > 1:
        mode = Decor(ExecutionMode.LocalSizeId, [])
        mode.constants = sizes
        program.modes = [mode if other.kind == ExecutionMode.LocalSize else other for other in program.modes]
        return
    # Before Vulkan 1.3, one constant sets the size for the whole module.
    variable = Variable("gl_WorkGroupSize", size.token, numeric(U32, 3), StorageClass.Private)
    variable.initializer, variable.specialized = assemble(size.token, variable.type, sizes), True
    variable.decorate(Decoration.BuiltIn, [BuiltIn.WorkgroupSize])
    program.interface.append(variable)


def _set_primitive(context: Context, routine: Routine, program: Program) -> None:
    program.set_mode(ExecutionMode.Invocations, [1])
    shaped = [parameter for parameter in routine.parameters if shape_of_geometry(parameter)]
    if not shaped:
        context.error(routine.declaration.token, "a geometry shader needs an input marked point, line or triangle")
    for parameter in shaped:
        shape = shape_of_geometry(parameter)
        mode, count = _PRIMITIVES[shape]
        if (
            parameter.variable.type.length != count and parameter.variable.type.components
        ) or shape != shape_of_geometry(shaped[0]):
            context.error(
                parameter.variable.token, f"a '{shape}' input is an array of {count}, and all inputs must agree"
            )
        program.set_mode(mode, EMPTY)
    if not any(parameter.variable.type.name.partition("<")[0].endswith("Stream") for parameter in routine.parameters):
        program.set_mode(ExecutionMode.OutputPoints, EMPTY)


def report_refusals(context: Context, routines: list[Routine]) -> None:
    for routine in routines:
        for message, token in routine.refusals:
            context.error(token, message)
        routine.refusals.clear()


def _check_slots(context: Context, routines: list[Routine]) -> None:
    first: dict[int, Variable] = {}
    for routine in routines:
        for slot, token in routine.slots:
            if slot.storage in _SINGLE_SLOTS and first.setdefault(slot.storage, slot) is not slot:
                context.error(
                    token,
                    f"in Vulkan, every '{token.text}' of a shader must pass the same {_SINGLE_SLOTS[slot.storage]}",
                )


def check_needs(context: Context, routine: Routine, program: Program) -> None:
    """Of all that the entry point reaches."""
    assert program.entry is not None
    stage = routine.stage
    routines = [context.startup, *reached_from(context, program.entry)]
    report_refusals(context, routines)
    _check_slots(context, routines)
    for variable in {each: None for reached in routines for each in reached.globals_read} if stage != "task" else EMPTY:
        if variable.storage == StorageClass.TaskPayloadWorkgroupEXT:
            context.error(
                variable.token, f"'{variable.name}' is a payload, so a {_STAGE_NAMES[stage]} shader cannot use it"
            )
    if stage == "mesh" and not context.has_nvidia_meshes:
        from shadewright.front.hlsl.meshes import check_counts

        check_counts(context, routines, program)
    for reached in routines:
        for need, token in reached.needs:
            if need == "wave":
                context.error(token, f"'{token.text}' needs Vulkan 1.1 or later; set the target environment")
            elif need[0] == "@":
                if stage not in need[1:].split(","):
                    context.error(token, f"'{token.text}' cannot be used in a {_STAGE_NAMES[stage]} shader")
            elif stage in _MOST_THREADS and (need == "derivatives" or not 0 < context.shader_model < 606):
                _group_derivatives(context, routine, program, token)
            elif stage != "frag" and need == "derivatives":
                context.error(token, f"'{token.text}' cannot be used in a {_STAGE_NAMES[stage]} shader")
            elif stage != "frag" and stage not in _MOST_THREADS:
                context.frown(
                    token, f"a {_STAGE_NAMES[stage]} shader has no derivatives for '{token.text}'; give a level"
                )


def _group_derivatives(context: Context, routine: Routine, program: Program, token: Token) -> None:
    x, y, z = routine.qualified.attributes["numthreads"].numbers
    is_linear = x % 4 == 0 and y == 1 and z == 1
    if not is_linear and (x % 2 or y % 2):
        context.error(token, f"'{token.text}' needs derivatives: a group of 4n by 1 threads, or of 2n by 2m")
    program.set_mode(
        ExecutionMode.DerivativeGroupLinearKHR if is_linear else ExecutionMode.DerivativeGroupQuadsKHR, EMPTY
    )
    if "SPV_NV_compute_shader_derivatives" in context.settings.extensions:
        context.program.extensions.append("SPV_NV_compute_shader_derivatives")
