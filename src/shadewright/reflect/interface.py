"""Reads a module's entry points, resources and specialisation constants."""

from __future__ import annotations

import math

from shadewright._shim import Final, final
from shadewright.reflect.model import (
    DescriptorSet,
    EntryPoint,
    Reflection,
    Resource,
    SpecializationConstant,
    Varying,
)
from shadewright.reflect.types import Types, array_lengths, dimensions, image_of
from shadewright.spirv.constants import scalar_value
from shadewright.spirv.grammar import enumerant_name
from shadewright.spirv.graph import WHOLE, Inst, Module
from shadewright.spirv.layout import Layout, integer_value, is_array, without_arrays
from shadewright.spirv.spec import BuiltIn, Decoration, Dim, ExecutionMode, ExecutionModel, Op, StorageClass
from shadewright.spirv.usage import Usage
from shadewright.spirv.words import words_string

Reported = EntryPoint | Resource | Varying | SpecializationConstant

_STAGES: Final = {
    ExecutionModel.Vertex: "vert",
    ExecutionModel.TessellationControl: "tesc",
    ExecutionModel.TessellationEvaluation: "tese",
    ExecutionModel.Geometry: "geom",
    ExecutionModel.Fragment: "frag",
    ExecutionModel.GLCompute: "comp",
    ExecutionModel.Kernel: "kernel",
    ExecutionModel.TaskNV: "task",
    ExecutionModel.TaskEXT: "task",
    ExecutionModel.MeshNV: "mesh",
    ExecutionModel.MeshEXT: "mesh",
    ExecutionModel.RayGenerationKHR: "rgen",
    ExecutionModel.IntersectionKHR: "rint",
    ExecutionModel.AnyHitKHR: "rahit",
    ExecutionModel.ClosestHitKHR: "rchit",
    ExecutionModel.MissKHR: "rmiss",
    ExecutionModel.CallableKHR: "rcall",
}
_KIND_BY_STORAGE: Final = {
    StorageClass.UniformConstant: "uniform",
    StorageClass.Uniform: "uniform_buffer",
    StorageClass.StorageBuffer: "storage_buffer",
    StorageClass.PushConstant: "push_constant",
    StorageClass.AtomicCounter: "atomic_counter",
    StorageClass.ShaderRecordBufferKHR: "shader_record",
    StorageClass.TileAttachmentQCOM: "tile_attachment",
}
_KIND_BY_TYPE: Final = {
    Op.TypeSampler: "sampler",
    Op.TypeAccelerationStructureKHR: "acceleration_structure",
    Op.TypeTensorARM: "tensor",
}
_COMPOSITES: Final = (
    Op.ConstantComposite,
    Op.SpecConstantComposite,
    Op.ConstantCompositeReplicateEXT,
    Op.SpecConstantCompositeReplicateEXT,
)
_WRITABLE: Final = ("storage_buffer", "storage_image", "storage_texel_buffer", "tensor")
_ACCESS: Final = {(True, True): "read_write", (True, False): "read", (False, True): "write", (False, False): "none"}
_QUALIFIERS: Final = [
    Decoration.Flat,
    Decoration.NoPerspective,
    Decoration.Centroid,
    Decoration.Sample,
    Decoration.Patch,
] + [Decoration.Invariant, Decoration.PerPrimitiveEXT, Decoration.PerVertexKHR, Decoration.RelaxedPrecision]


def reflect(module: Module) -> Reflection:
    return Reflector(module).reflection()


@final
class Reflector:
    def __init__(self, module: Module) -> None:
        module.verify(True)
        self.module = module
        self.types = Types()
        self.reported: dict[Inst, list[Reported]] = {}  # what each node of the module became
        self._usage = Usage()
        self._modes: dict[Inst, list[Inst]] = {}
        for mode in module.modes:
            if mode.args:  # an unknown instruction has none
                self._modes.setdefault(mode.args[0], []).append(mode)

    def reflection(self) -> Reflection:
        module = self.module
        variables = [inst for inst in module.globals if inst.op in (Op.Variable, Op.UntypedVariableKHR)]
        resources = {
            inst: self._resource(inst, index)
            for index, inst in enumerate(variables)
            if inst.words[0] in _KIND_BY_STORAGE
        }
        sets: dict[int, list[Resource]] = {}
        for resource in sorted(resources.values(), key=lambda each: (each.set or 0, each.binding or 0)):
            if resource.set is not None:
                sets.setdefault(resource.set, []).append(resource)
        unbound = [resource for resource in resources.values() if resource.set is None]
        return Reflection(
            spirv_version=f"{module.version >> 16}.{module.version >> 8 & 0xFF}",
            capabilities=[enumerant_name("Capability", inst.words[0]) for inst in module.capabilities],
            extensions=[inst.string() for inst in module.extensions],
            entry_points=[
                self._entry_point(inst, resources) for inst in module.entry_points if inst.op == Op.EntryPoint
            ],
            descriptor_sets=[DescriptorSet(number, bindings) for number, bindings in sets.items()],
            push_constants=[resource for resource in unbound if resource.kind == "push_constant"],
            other_resources=[resource for resource in unbound if resource.kind != "push_constant"],
            specialization_constants=[self._constant(inst) for inst in module.globals if inst.has(Decoration.SpecId)],
            referenced_structs=self.types.referenced_structs(),
        )

    def _report(self, inst: Inst, reported: Reported) -> None:
        self.reported.setdefault(inst, []).append(reported)

    def _resource(self, variable: Inst, index: int) -> Resource:
        whole = _pointee(variable)
        type = without_arrays(whole)
        resource = Resource(
            variable.name or type.name or f"_resource{index}", _kind(variable, type), self.types.name(whole)
        )
        resource.binding = _number(variable, Decoration.Binding)
        if resource.binding is not None:
            resource.set = _number(variable, Decoration.DescriptorSet) or 0
        resource.location = _number(variable, Decoration.Location)
        resource.input_attachment_index = _number(variable, Decoration.InputAttachmentIndex)
        resource.array = array_lengths(whole)
        resource.count = math.prod(resource.array)
        resource.image = image_of(type)
        if type.op == Op.TypeStruct:
            struct = self.types.struct(type)
            resource.block, resource.size, resource.members = struct.name, struct.size, struct.members
        if resource.kind in _WRITABLE:
            barred = [
                _has_throughout(variable, type, each) for each in (Decoration.NonReadable, Decoration.NonWritable)
            ]
            resource.access = _ACCESS[not barred[0], not barred[1]]
        self._report(variable, resource)
        return resource

    def _constant(self, inst: Inst) -> SpecializationConstant:
        type = inst.result_type
        value = scalar_value(inst)
        number = inst.decoration(Decoration.SpecId)
        constant = SpecializationConstant(
            name=inst.name or f"_constant{number}",
            id=number,
            type=self.types.name(type),
            size=self.types.layouts.of(type).size,
            default=bool(value) if type.op == Op.TypeBool else value,
        )
        self._report(inst, constant)
        return constant

    def _entry_point(self, inst: Inst, resources: dict[Inst, Resource]) -> EntryPoint:
        name = inst.string(1)
        used = self._usage.variables(inst.args[0])
        reached = set(used)
        interface = list(dict.fromkeys([variable for variable in inst.args[1:] if variable.words] + used))
        modes = self._modes.get(inst.args[0], [])
        size, ids = self._workgroup_size(inst.words[0], modes)
        entry = EntryPoint(
            name=name,
            stage=_STAGES.get(inst.words[0]) or enumerant_name("ExecutionModel", inst.words[0]),
            inputs=self._varyings(interface, StorageClass.Input, reached),
            outputs=self._varyings(interface, StorageClass.Output, reached),
            resources=[resource.name for variable, resource in resources.items() if variable in reached],
            workgroup_size=size,
            workgroup_size_ids=ids if ids and any(each is not None for each in ids) else None,
            modes={enumerant_name("ExecutionMode", mode.words[0]): _mode_values(mode) for mode in modes},
        )
        for variable in reached.intersection(resources):
            resources[variable].used_by.append(name)
        self._report(inst, entry)
        return entry

    def _workgroup_size(self, stage: int, modes: list[Inst]) -> tuple[list[int] | None, list[int | None] | None]:
        """A constant decorated as the built-in overrides the execution mode."""
        constants: list[Inst] = []
        if _STAGES.get(stage) in ("comp", "task", "mesh", "kernel"):
            for inst in self.module.globals:
                if inst.op in _COMPOSITES and inst.decoration(Decoration.BuiltIn) == BuiltIn.WorkgroupSize:
                    constants = (inst.args * 3)[:3]
        for mode in modes:
            if mode.words[0] == ExecutionMode.LocalSize and not constants:
                return mode.words[1:], None
            if mode.words[0] == ExecutionMode.LocalSizeId:
                constants = constants or mode.args[1:]
        if not constants:
            return None, None
        return [integer_value(each) for each in constants], [_number(each, Decoration.SpecId) for each in constants]

    def _varyings(self, interface: list[Inst], storage: int, reached: set[Inst]) -> list[Varying]:
        varyings = []
        for variable in interface:
            if variable.words[0] == storage:
                type = _pointee(variable)
                struct = without_arrays(type)
                varying = self._varying(variable, WHOLE, variable.name or struct.name, type, None)
                location = varying.location
                for index, member in enumerate(struct.args if struct.op == Op.TypeStruct else []):
                    varying.members.append(self._varying(struct, index, struct.member_name(index), member, location))
                    location = varying.members[-1].location
                    location = None if location is None else location + _locations(self.types.layouts.of(member), {})
                for each in [varying, *varying.members]:
                    each.used = variable in reached
                varyings.append(varying)
                self._report(variable, varying)
        return sorted(varyings, key=lambda each: (each.location is None, each.location or 0, each.component or 0))

    def _varying(self, owner: Inst, member: int, name: str, type: Inst, next_location: int | None) -> Varying:
        self.types.count(1, name, type)
        built_in = _number(owner, Decoration.BuiltIn, member)
        location = _number(owner, Decoration.Location, member)
        semantic = owner.note(Decoration.UserSemantic, member)
        return Varying(
            name=name,
            type=self.types.name(type),
            location=next_location if location is None else location,
            component=_number(owner, Decoration.Component, member),
            index=_number(owner, Decoration.Index, member),
            built_in=None if built_in is None else enumerant_name("BuiltIn", built_in),
            semantic=None if semantic is None else words_string(semantic.words),
            qualifiers=[enumerant_name("Decoration", each) for each in _QUALIFIERS if owner.has(each, member)],
        )


def _pointee(variable: Inst) -> Inst:
    """An untyped variable names its type in an operand, if it has one."""
    holder = variable if variable.op == Op.UntypedVariableKHR else variable.result_type
    return holder.args[0] if holder.args else variable.result_type


def _number(inst: Inst, decoration: int, member: int = WHOLE) -> int | None:
    value = inst.decoration(decoration, member)
    return value if value >= 0 else None


def _mode_values(mode: Inst) -> list[int]:
    constants = [arg for arg in mode.args[1:] if arg.type is not None and arg.type.op == Op.TypeInt]
    return mode.words[1:] + [integer_value(arg) for arg in constants]


def _has_throughout(variable: Inst, type: Inst, decoration: int) -> bool:
    members = {note.member for note in type.notes if note.kind == decoration and note.member != WHOLE}
    return variable.has(decoration) or (type.op == Op.TypeStruct and 0 < len(type.args) == len(members))


def _kind(variable: Inst, type: Inst) -> str:
    image = type.args[0] if type.op == Op.TypeSampledImage else type
    if image.op != Op.TypeImage:
        by_storage = _KIND_BY_STORAGE[variable.words[0]]
        return "storage_buffer" if type.has(Decoration.BufferBlock) else _KIND_BY_TYPE.get(type.op, by_storage)
    dim, is_storage = image.words[0], image.words[4] == 2
    if dim == Dim.SubpassData:
        return "input_attachment"
    if dim == Dim.Buffer:
        return "storage_texel_buffer" if is_storage else "uniform_texel_buffer"
    return "combined_image_sampler" if image is not type else "storage_image" if is_storage else "sampled_image"


def _locations(layout: Layout, known: dict[Inst, int]) -> int:
    """How many locations a value takes: one for each vector, or two if it is longer than 16 bytes."""
    type = layout.type
    if type not in known:
        if type.op == Op.TypeStruct:
            known[type] = sum([_locations(part, known) for part in layout.parts])
        elif is_array(type) or type.op == Op.TypeMatrix:
            known[type] = layout.count * _locations(layout.parts[0], known)
        else:
            known[type] = 2 if layout.alignment * dimensions(type)[0] > 16 else 1
    return known[type]
