"""Entry points. A SPIR-V entry point has no parameters, so each is a wrapper that moves the inputs and outputs."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front.check.conversions import assemble
from shadewright.front.hlsl.attributes import semantic_of
from shadewright.front.hlsl.context import Context, Parameter, Routine
from shadewright.front.hlsl.locations import assign_locations
from shadewright.front.hlsl.modes import reached_from, set_modes, shape_of_geometry
from shadewright.front.hlsl.nodes import Steps, assignment, call_of, instruction, member_of, name_of, unsigned
from shadewright.front.hlsl.objects import is_effect_object
from shadewright.front.hlsl.ports import Interface, Origin, Port, read, read_all, write
from shadewright.front.hlsl.specs import orientation_of
from shadewright.front.hlsl.tables.words import STREAMS
from shadewright.front.hlsl.uniforms import add_uniform, declare_resource
from shadewright.front.options import STAGES
from shadewright.front.symbols import IN, OUT, Function, Overloads, Program, Variable
from shadewright.front.syntax import Block, Declaration, Declarator, Evaluate, Expr, If, Stmt
from shadewright.front.types import ARRAY, ERROR, F32, UINT, VOID, Type, array_of, innermost, numeric
from shadewright.source.token import Token
from shadewright.spirv.spec import Decoration, ExecutionMode, ExecutionModel, StorageClass

# For each stage, where its plain inputs, its arrays of inputs, and its outputs stand.
_PLACES: Final = {
    "vert": ("vi", "", "vo"),
    "tesc": ("hs", "hi", "ho"),
    "tese": ("ds", "di", "do"),
    "geom": ("gs", "gi", ""),
    "frag": ("fi", "", "fo"),
    "comp": ("ci", "", ""),
    "task": ("ti", "", ""),
    "mesh": ("mi", "", ""),
}
_RAY_PARAMETERS: Final = {
    "rahit": [StorageClass.IncomingRayPayloadKHR, StorageClass.HitAttributeKHR],
    "rchit": [StorageClass.IncomingRayPayloadKHR, StorageClass.HitAttributeKHR],
    "rmiss": [StorageClass.IncomingRayPayloadKHR],
    "rcall": [StorageClass.IncomingCallableDataKHR],
}
_NVIDIA_MODELS: Final = {"task": ExecutionModel.TaskNV, "mesh": ExecutionModel.MeshNV}


def open_entry(context: Context, routine: Routine) -> None:
    """Before the body is checked: some parameters are really globals."""
    function = routine.function
    if any(earlier.function.name == function.name for earlier in context.entries):
        context.error(function.token, f"there is more than one entry point named '{function.name}'")
    name = context.settings.entry_name if context.options.stage else ""
    model = _NVIDIA_MODELS.get(routine.stage) if context.has_nvidia_meshes else None
    program = context.program.for_entry(model or STAGES[routine.stage], name or function.name)
    interface = routine.interface = Interface(context, program)
    context.entries.append(routine)
    for index, parameter in enumerate(routine.parameters):
        variable, words = parameter.variable, parameter.qualified.words
        if variable.type is ERROR or is_effect_object(context, variable.type):
            variable.storage = StorageClass.Private
        elif routine.stage not in _PLACES:
            _ray_parameter(context, routine, parameter, index)
        elif "uniform" in words or variable.type.has_handle:
            _uniform_parameter(context, parameter)
        elif routine.stage == "mesh" and (not parameter.is_passed or "payload" in words):
            from shadewright.front.hlsl.meshes import adopt

            adopt(context, routine, interface, parameter)
        elif not variable.type.components:  # some drivers fail on a parameter that is an empty struct
            variable.storage = StorageClass.Private
        else:
            continue
        parameter.is_passed = False
        variable.mode = IN
    function.parameters = [parameter.variable for parameter in routine.parameters if parameter.is_passed]


def _ray_parameter(context: Context, routine: Routine, parameter: Parameter, index: int) -> None:
    variable, storages = parameter.variable, _RAY_PARAMETERS.get(routine.stage, EMPTY)
    if index >= len(storages) or variable.type.has_handle:
        context.error(variable.token, f"this shader takes {len(storages)} parameters, each a struct of numbers")
        return
    variable.storage = storages[index]
    variable.is_const = variable.storage == StorageClass.HitAttributeKHR
    assert routine.interface is not None
    routine.interface.program.interface.append(variable)


def _uniform_parameter(context: Context, parameter: Parameter) -> None:
    variable, said = parameter.variable, parameter.qualified
    if variable.type.has_handle:
        declare_resource(context, variable, said, parameter.annotations)
    else:
        add_uniform(context, variable, said, parameter.annotations, orientation_of(context, said, None), None)


@final
class _Wrapper:
    def __init__(self, context: Context, routine: Routine, interface: Interface) -> None:
        self.context = context
        self.routine = routine
        self.interface = interface
        self.token = routine.declaration.token
        self.function = Function(interface.program.entry_name, self.token, VOID, EMPTY)
        self.function.calls = []
        self.statements: list[Stmt] = []
        self.inputs: dict[Variable, Port] = {}
        self.control_points: dict[str, Port] = {}  # of a hull shader, by place

    def error(self, token: Token, message: str) -> None:
        self.context.error(token, message)

    def run(self, steps: Steps) -> Stmt:
        return Evaluate(self.token, steps.done(self.token))

    def port(self, parameter: Parameter, type: Type, origin: Origin) -> Port:
        token = parameter.variable.token or self.token
        return self.interface.port(type, token, parameter.qualified, semantic_of(parameter.annotations), origin)

    def input_port(self, parameter: Parameter) -> tuple[Port, bool]:
        """Also says whether there is a value for each vertex."""
        plain, arrayed, _ = _PLACES[self.routine.stage]
        type = parameter.variable.type
        if arrayed and type.kind == ARRAY and (type.name or shape_of_geometry(parameter)):
            place = "ho" if arrayed == "hi" and type.name.startswith("Output") else arrayed
            if place not in self.control_points or place == "gi":
                self.control_points[place] = self.port(parameter, type.element, Origin(place, type.length))
            if self.control_points[place].type is not type.element:
                self.error(parameter.variable.token or self.token, "these control points have another type elsewhere")
            return self.control_points[place], True
        return self.port(parameter, type, Origin(plain, 0)), False

    def call(self, routine: Routine, place: str, count: int, index: Expr | None) -> Steps:
        """Reads the inputs, calls the function and writes its outputs."""
        context, token, function = self.context, routine.declaration.token, routine.function
        passed = [parameter for parameter in routine.parameters if parameter.is_passed]
        inputs = {p: self.input_port(p) for p in passed if p.variable.mode != OUT and not self.is_stream(p)}
        results = [p for p in passed if p.variable.mode >= OUT]
        if not place and (results or function.result is not VOID):
            self.error(token, "this stage has no outputs, so its entry point must be void and have no 'out' parameters")
            return Steps()
        returned: Port | None = None
        if function.result is not VOID:
            semantic = semantic_of(routine.declaration.attributes)
            returned = self.interface.port(function.result, token, routine.qualified, semantic, Origin(place, count))
            self.control_points.setdefault(place, returned)
        outputs = [(p, self.port(p, p.variable.type, Origin(place, count))) for p in results]
        streams = [self.stream(p) for p in passed if self.is_stream(p)]
        self.inputs.update({parameter.variable: port for parameter, (port, _) in inputs.items()})
        if routine.stage in ("vert", "frag") and not context.settings.keeps_inputs:
            self.drop_unread()
        self.before_moving()
        steps = Steps()
        if context.diagnostics.errors:
            return steps
        arguments: dict[Parameter, Expr] = {}
        for parameter in passed:
            type = parameter.variable.type
            value = streams.pop(0) if self.is_stream(parameter) else None
            if parameter in inputs:
                port, is_arrayed = inputs[parameter]
                value = read_all(context, port, type) if is_arrayed else read(context, port, None)
            if parameter.variable.mode != IN or value is None:
                value = self.local(parameter.variable, value, steps)
            arguments[parameter] = value
        self.function.calls.append((function, token))
        result = call_of(token, function, list(arguments.values()))
        if returned is None:
            steps.add(result)
        else:
            write(context, returned, index, steps.hold(result), steps)
        for parameter, port in outputs:
            if parameter.variable.written or parameter.variable.mode != OUT:
                write(context, port, index, arguments[parameter], steps)
        return steps

    def local(self, parameter: Variable, value: Expr | None, steps: Steps) -> Expr:
        declarator = Declarator(self.token)
        variable = declarator.variable = Variable(parameter.name, self.token, parameter.type, StorageClass.Function)
        self.statements.append(Declaration(self.token, EMPTY, None, [declarator]))
        if value is not None:
            steps.add(assignment(name_of(self.token, variable), value))
        return name_of(self.token, variable)

    def drop_unread(self) -> None:
        """Inputs that the entry point never names keep their locations, but nothing has to supply them."""
        for variable, port in self.inputs.items():
            used = self.routine.members_used.get(variable, EMPTY)
            if variable.mode == IN and len(used) == variable.mentions:
                unread = [child for index, child in enumerate(port.children) if index not in used] if used else [port]
                for each in unread:
                    unread += each.children
                    kinds = [decor.kind for decor in each.variable.decorations] if each.variable is not None else EMPTY
                    # Some inputs change how often the shader runs, just by being there.
                    if each.variable is not None and Decoration.BuiltIn not in kinds and Decoration.Sample not in kinds:
                        each.is_unread = True
                        self.interface.program.interface.remove(each.variable)

    def before_moving(self) -> None:
        """The variables' types become final."""
        planes = self.routine.qualified.attributes.get("clipplanes")
        if planes is not None and self.routine.stage in ("vert", "tese"):
            if ("ClipDistance", True) in self.interface.built_ins or ("Position", True) not in self.interface.built_ins:
                self.error(planes.token, "'clipplanes' needs an SV_Position output, and no SV_ClipDistance")
        self.interface.settle_distances()
        readers = [each for each in reached_from(self.context, self.routine.function) if each.input_reads]
        if readers and self.routine.stage == "frag":
            from shadewright.front.hlsl.input_reads import resolve_input_reads

            resolve_input_reads(self.context, readers, self.inputs)

    def is_stream(self, parameter: Parameter) -> bool:
        made = self.context.objects.get(parameter.variable.type)
        return made is not None and made.family == "stream" and self.routine.stage == "geom"

    def stream(self, parameter: Parameter) -> Expr:
        type, interface = parameter.variable.type, self.interface
        made = self.context.objects[type]
        first = len(interface.program.interface)
        interface.taken = {key for key in interface.taken if not key.startswith("go")}
        interface.streams.append((type, self.port(parameter, made.content, Origin("go", 0))))
        number = len(interface.streams) - 1
        if number and not all(each.name.startswith("Point") for each, _ in interface.streams):
            self.error(parameter.variable.token or self.token, "several streams must all be of points")
        if any(emitter.body is not None for emitter in made.emitters):
            self.error(parameter.variable.token or self.token, "two entry points cannot share a type of stream")
        for variable in interface.program.interface[first:] if number else EMPTY:
            variable.decorate(Decoration.Stream, [number])
        interface.program.set_mode(getattr(ExecutionMode, STREAMS[made.name]), EMPTY)
        return assemble(self.token, type, [unsigned(self.token, number)])

    def define_emitters(self) -> None:
        token, streams = self.token, self.interface.streams
        for number, (type, port) in enumerate(streams):
            for appends, emitter in enumerate(self.context.objects[type].emitters):
                steps = Steps()
                if appends:
                    write(self.context, port, None, name_of(token, emitter.parameters[1]), steps)
                op = ("EndPrimitive", "EmitVertex")[appends]
                recipe = f"{('EndStreamPrimitive', 'EmitStreamVertex')[appends]}({number}u)" if streams[1:] else op
                steps.add(instruction(token, VOID, recipe, {}))
                statement = self.run(steps)
                if streams[1:]:
                    operands = {
                        "stream": member_of(name_of(token, emitter.parameters[0]), 0),
                        "own": unsigned(token, number),
                    }
                    statement = If(token, self.context.expand(token, "stream == own", operands), statement)
                emitter.body = Block(token, [*(emitter.body.statements if emitter.body else EMPTY), statement], token)

    def hull(self) -> None:
        context, token, attributes = self.context, self.token, self.routine.qualified.attributes
        if "patchconstantfunc" not in attributes or "outputcontrolpoints" not in attributes:
            return  # `set_modes` has reported that
        named = attributes["patchconstantfunc"]
        symbol = self.routine.scope.symbols.get(named.texts[0]) or context.file_scope.symbols.get(named.texts[0])
        defined = [each for each in symbol.functions if each.body is not None] if isinstance(symbol, Overloads) else []
        if not defined:
            self.error(named.arguments[0].token, f"the patch-constant function '{named.texts[0]}' is not defined")
            return
        index = name_of(token, self.interface.built_in("InvocationId", token, UINT, Origin("hs", 0)))
        steps = self.call(self.routine, "ho", max(attributes["outputcontrolpoints"].numbers[0], 1), index)
        steps.add(instruction(token, VOID, "@barrier", {}))
        per_patch = self.run(self.call(context.routines[defined[-1]], "po", 0, None))
        self.statements += [
            self.run(steps),
            If(token, context.expand(token, "index == 0", {"index": index}), per_patch),
        ]

    def clip(self, planes: list[Expr], steps: Steps) -> None:
        token, interface = self.token, self.interface
        type = array_of(numeric(F32), len(planes))
        distances = interface.built_in("ClipDistance", token, type, Origin(_PLACES[self.routine.stage][2], 0))
        position = name_of(token, interface.built_ins["Position", True])
        text = (
            "dot(position * float4(1, -1, 1, 1), plane)" if self.context.settings.invert_y else "dot(position, plane)"
        )
        values = [self.context.expand(token, text, {"position": position, "plane": plane}) for plane in planes]
        steps.add(assignment(name_of(token, distances), assemble(token, type, values)))

    def build(self) -> None:
        routine, token = self.routine, self.token
        if routine.stage == "tesc":
            self.hull()
            return
        steps = self.call(routine, _PLACES[routine.stage][2] if routine.stage in _PLACES else "", 0, None)
        planes = routine.qualified.attributes.get("clipplanes")
        if self.context.diagnostics.errors:
            return
        if planes is not None and routine.stage in ("vert", "tese"):
            self.clip(planes.arguments, steps)
        self.define_emitters()
        self.statements.append(self.run(steps))
        if routine.stage == "frag" and _uses_ordered_views(self.context):
            by_sample = ("SampleId", False) in self.interface.built_ins
            mode = ExecutionMode.SampleInterlockOrderedEXT if by_sample else ExecutionMode.PixelInterlockOrderedEXT
            self.interface.program.set_mode(mode, EMPTY)
            ends = [
                Evaluate(token, instruction(token, VOID, f"{end}InvocationInterlockEXT", {}))
                for end in ("Begin", "End")
            ]
            self.statements = [ends[0], *self.statements, ends[1]]


def _uses_ordered_views(context: Context) -> bool:
    used = [innermost(variable.type) for variable in context.resources if variable.used]
    return any(type.name.startswith("RasterizerOrdered") for type in used)


def close_entry(context: Context, routine: Routine) -> Program:
    """Once the whole file is checked."""
    interface = routine.interface
    assert interface is not None
    set_modes(context, routine, interface.program)
    wrapper = _Wrapper(context, routine, interface)
    wrapper.build()
    if not context.diagnostics.errors:
        assign_locations(context, interface.leaves, routine.stage)
    wrapper.function.body = Block(wrapper.token, wrapper.statements, wrapper.token)
    wrapper.function.calls += context.startup.function.calls
    interface.program.entry = wrapper.function
    routine.function.name = f"src.{routine.function.name}"
    return interface.program
