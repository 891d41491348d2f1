"""A module's interface in the JSON form of `spirv-cross --reflect`, which build scripts read."""

from __future__ import annotations

import json

from shadewright._shim import Any
from shadewright.back.program import Program
from shadewright.back.types import is_decorated, is_storage_buffer, pointee
from shadewright.reflect.types import Types, array_lengths
from shadewright.spirv.constants import scalar_value
from shadewright.spirv.grammar import enumerant_name
from shadewright.spirv.graph import WHOLE, Inst, Module
from shadewright.spirv.layout import integer_value, is_array, without_arrays
from shadewright.spirv.spec import Decoration, Dim, ExecutionModel, ImageFormat, Op, StorageClass

_NUMBERS = {
    "location": Decoration.Location,
    "set": Decoration.DescriptorSet,
    "binding": Decoration.Binding,
    "offset": Decoration.Offset,
    "matrix_stride": Decoration.MatrixStride,
    "input_attachment_index": Decoration.InputAttachmentIndex,
}
_ACCESS = {
    "writeonly": Decoration.NonReadable,
    "readonly": Decoration.NonWritable,
    "restrict": Decoration.Restrict,
    "coherent": Decoration.Coherent,
    "volatile": Decoration.Volatile,
}
_BY_STORAGE = {
    StorageClass.Input: "inputs",
    StorageClass.Output: "outputs",
    StorageClass.Uniform: "ubos",
    StorageClass.PushConstant: "push_constants",
    StorageClass.AtomicCounter: "counters",
}
_BY_TYPE = {
    Op.TypeSampledImage: "textures",
    Op.TypeSampler: "separate_samplers",
    Op.TypeAccelerationStructureKHR: "acceleration_structures",
}
_GROUP_STAGES = (ExecutionModel.GLCompute, ExecutionModel.MeshEXT, ExecutionModel.TaskEXT)


def reflection_json(module: Module, stage_names: dict[int, str]) -> str:
    types = Types()
    document: dict[str, Any] = {
        "entryPoints": [_entry_point(module, entry, stage_names) for entry in module.entry_points]
    }
    for inst in module.globals:
        if inst.op == Op.TypeStruct:
            members = [_member(types, inst, index) for index in range(len(inst.args))]
            document.setdefault("types", {})[f"_{inst.id}"] = {"name": inst.name or f"_{inst.id}", "members": members}
        elif inst.op == Op.Variable and _list_for(inst):
            document.setdefault(_list_for(inst), []).append(_variable(types, inst))
        elif inst.has(Decoration.SpecId):
            is_bool = inst.op != Op.SpecConstant
            document.setdefault("specialization_constants", []).append(
                {
                    "name": inst.name,
                    "id": inst.decoration(Decoration.SpecId),
                    "type": types.name(inst.result_type),
                    "variable_id": inst.id,
                    "default_value": inst.op == Op.SpecConstantTrue if is_bool else scalar_value(inst),
                }
            )
    return json.dumps(document, indent=4) + "\n"


def _entry_point(module: Module, entry: Inst, stage_names: dict[int, str]) -> dict[str, Any]:
    stage = entry.words[0]
    record: dict[str, Any] = {
        "name": entry.string(1),
        "mode": stage_names.get(stage, enumerant_name("ExecutionModel", stage)),
    }
    if stage in _GROUP_STAGES:
        sizes = Program(module, entry.string(1)).workgroup_size()
        record["workgroup_size"] = [size.decoration(Decoration.SpecId, default=integer_value(size)) for size in sizes]
        record["workgroup_size_is_spec_constant_id"] = [size.has(Decoration.SpecId) for size in sizes]
    return record


def _list_for(variable: Inst) -> str:
    type = without_arrays(pointee(variable))
    if variable.has(Decoration.BuiltIn) or type.has(Decoration.BuiltIn, 0):
        return ""
    if is_storage_buffer(variable):
        return "ssbos"
    if variable.words[0] != StorageClass.UniformConstant:
        return _BY_STORAGE.get(variable.words[0], "")
    if type.op != Op.TypeImage:
        return _BY_TYPE.get(type.op, "")
    return (
        "subpass_inputs" if type.words[0] == Dim.SubpassData else "images" if type.words[4] == 2 else "separate_images"
    )


def _described(types: Types, type: Inst, name: str, owner: Inst, member: int) -> dict[str, Any]:
    inner = without_arrays(type)
    record: dict[str, Any] = {"type": f"_{inner.id}" if inner.op == Op.TypeStruct else types.name(inner), "name": name}
    if is_array(type):
        record["array"] = array_lengths(type)[::-1]
        record["array_size_is_literal"] = [True] * len(record["array"])
    return record | {key: owner.decoration(kind, member) for key, kind in _NUMBERS.items() if owner.has(kind, member)}


def _member(types: Types, struct: Inst, index: int) -> dict[str, Any]:
    type = struct.args[index]
    record = _described(types, type, struct.member_name(index) or f"_m{index}", struct, index)
    if type.has(Decoration.ArrayStride):
        record["array_stride"] = type.decoration(Decoration.ArrayStride)
    if struct.has(Decoration.RowMajor, index):
        record["row_major"] = True
    return record


def _variable(types: Types, variable: Inst) -> dict[str, Any]:
    inner = without_arrays(pointee(variable))
    pushed = variable.words[0] == StorageClass.PushConstant
    is_block = (inner.has(Decoration.Block) or inner.has(Decoration.BufferBlock)) and not pushed
    name = (inner.name if is_block else "") or variable.name or f"_{variable.id}"
    record = _described(types, pointee(variable), name, variable, WHOLE)
    record |= {key: True for key, kind in _ACCESS.items() if is_decorated(variable, kind)}
    if _list_for(variable) in ("ubos", "ssbos"):
        record["block_size"] = types.layouts.of(inner).size
    if pushed:
        record["push_constant"] = True
    if inner.op == Op.TypeImage and inner.words[5] != ImageFormat.Unknown:
        spelt = enumerant_name("ImageFormat", inner.words[5]).lower().replace("snorm", "_snorm")
        record["format"] = spelt.replace("a2", "_a2").replace("fg11fb", "f_g11f_b")
    return record
