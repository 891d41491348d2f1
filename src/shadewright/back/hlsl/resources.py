"""Declares buffers, textures and samplers."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.back.bindings import TargetBinding
from shadewright.back.expr import LANES, Expr, field
from shadewright.back.hlsl.cbuffers import ROW, is_dissolved
from shadewright.back.hlsl.registers import UNBOUNDED, Register
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.images import ImageType
from shadewright.back.names import member_names
from shadewright.back.types import is_decorated, is_opaque, is_storage_buffer, pointee
from shadewright.passes.effects import root_of
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import is_array, without_arrays
from shadewright.spirv.spec import Decoration, MemoryModel, Op, StorageClass

RESOURCE_STORAGE: Final = (
    StorageClass.UniformConstant,
    StorageClass.Uniform,
    StorageClass.StorageBuffer,
    StorageClass.PushConstant,
    StorageClass.ShaderRecordBufferKHR,
)
_MOST_ROWS: Final = 4096


def declare_resources(writer: HlslWriter) -> None:
    """Unused ones are left out, but keep their registers, so that all the stages of a program agree."""
    registers: list[Register] = []
    aliases: dict[str, Register] = {}
    shared: list[tuple[Inst, Register]] = []
    for variable in writer.program.module.globals:
        if variable.op != Op.Variable or variable.words[0] not in RESOURCE_STORAGE:
            continue
        letters = _letters(variable)
        if not letters and variable in writer.program.used:
            _loose_uniform(writer, variable)
        for letter in letters:
            register = Register(variable, letter)
            if is_storage_buffer(variable) and register.count == 1 and variable in writer.program.used:
                first = aliases.setdefault(f"{letter}{register.binding} {register.set}", register)
                if first is not register and register.binding >= 0:
                    shared.append((variable, first))
                    continue
            registers.append(register)
    writer.registers.assign(registers)
    for register in registers:
        if register.variable is not None and register.variable in writer.program.used:
            writer.subject = register.variable
            _declare(writer, register.variable, register)
    for variable, register in shared:  # buffers of one binding are views of the same bytes
        assert register.variable is not None
        name = writer.bind(variable, writer.values[register.variable.mark].expr).expr.text
        place(writer, register, name)
        writer.bindings[-1].source = variable


def _letters(variable: Inst) -> str:
    if is_storage_buffer(variable):
        return "t" if is_decorated(variable, Decoration.NonWritable) else "u"
    if variable.words[0] != StorageClass.UniformConstant:
        return "b"
    type = without_arrays(pointee(variable))
    if type.op == Op.TypeImage:
        return "u" if ImageType(type).storage else "t"
    if type.op == Op.TypeSampledImage:
        return "ts"
    return "s" if type.op == Op.TypeSampler else "t" if is_opaque(type) else ""


def place(writer: HlslWriter, register: Register, name: str) -> str:
    """Records the binding, and returns what follows the name in its declaration."""
    text = f"{register.letter}{register.number}" + (f", space{register.space}" if register.space else "")
    writer.bindings.append(TargetBinding(register.variable, name, text, register.space, register.number))
    return f" : register({text})"


def _declare(writer: HlslWriter, variable: Inst, register: Register) -> None:
    type = pointee(variable)
    inner = without_arrays(type)
    if register.count >= UNBOUNDED:
        writer.need(51, "an array of resources with no size")
    moved = register.binding >= 0 and (register.number != register.binding or register.space != register.set)
    start = writer.vk(f"binding({register.binding}, {register.set})") if moved else ""
    if register.letter == "b":
        _uniform_block(writer, variable, register, start)
        return
    combined = inner.op == Op.TypeSampledImage
    if combined and register.letter == "s":
        name = writer.names.claim(writer.values[variable.mark].expr.text + "_sampler", variable)
        writer.samplers[variable] = Expr(name)
    else:
        name = writer.names.claim(variable.name or inner.name or "resource", variable)
        writer.bind(variable, Expr(name))
    if register.letter == "s":
        text = writer.sampler_declarator(variable, name)
    elif inner.op == Op.TypeStruct:
        text = f"{'RW' if register.letter == 'u' else ''}ByteAddressBuffer {name}{_sizes(writer, type)}"
    else:
        text = writer.declarator(type, name)
    if register.letter == "u":
        if writer.program.has_interlock():
            text = "RasterizerOrdered" + text[2:]
        notes = variable.notes + inner.notes
        coherent = any(note.kind == Decoration.Coherent or note.kind == Decoration.Volatile for note in notes)
        if coherent or writer.program.module.memory_model[0].words[1] == MemoryModel.Vulkan:
            text = "globallycoherent " + text
    writer.declarations.append(f"{start}{text}{place(writer, register, name)};\n")
    if combined:
        writer.bindings[-1].role = "sampler" if register.letter == "s" else "texture"


def _sizes(writer: HlslWriter, type: Inst) -> str:
    sizes = ""
    while is_array(type):
        sizes += f"[{writer.array_size(type)}]"
        type = type.args[0]
    return sizes


def _uniform_block(writer: HlslWriter, variable: Inst, register: Register, start: str) -> None:
    block = without_arrays(pointee(variable))
    layout = writer.packing.layout(variable)
    raw = variable in writer.packing.raw
    rows = max((layout.size + ROW - 1) // ROW, 1)
    if layout.parts and layout.parts[-1].type.op == Op.TypeRuntimeArray:
        rows = _MOST_ROWS
    if not is_dissolved(variable):
        writer.need(51, "an array of uniform blocks")
        type = writer.struct_name(block, f"    uint4 words[{rows}];\n") if raw else writer.type_name(block)
        name = writer.names.claim(variable.name or "blocks", variable)
        writer.bind(variable, Expr(name))
        text = f"ConstantBuffer<{type}> {name}{_sizes(writer, pointee(variable))}{place(writer, register, name)};\n"
        writer.bindings[-1].members = [] if raw else writer.members(block)
        writer.declarations.append(start + text)
        return
    # DXC calls the type of `cbuffer Name` "type.Name".
    name = writer.names.claim(block.name.removeprefix("type.") or variable.name or "Block")
    lines = [f"{start}cbuffer {name}{place(writer, register, name)} {{\n"]
    binding = writer.bindings[-1]
    if raw:
        words = writer.names.claim((variable.name or name) + "_words")
        writer.bind(variable, Expr(words))
        lines.append(f"    uint4 {words}[{rows}];\n")
    else:
        for index, wanted in enumerate(member_names(block)):
            member = writer.names.claim(wanted or f"{variable.name or name}_m{index}", variable)
            binding.members.append(member)
            row, byte = divmod(layout.offsets[index], ROW)
            lane = "." + LANES[byte >> 2] if byte else ""
            if index in writer.packing.raw_members.get(variable, EMPTY):
                declared = f"uint4 {member}[{(layout.parts[index].size + ROW - 1) // ROW}]"
            else:
                declared = writer.member(block, index, member)
            lines.append(f"    {declared} : packoffset(c{row}{lane});\n")
        writer.bind(variable, Expr(name)).parts = [Expr(member) for member in binding.members]
    writer.declarations.append("".join(lines) + "};\n")


def rows_of(buffer: Inst, expr: Expr) -> Expr:
    """The `uint4` array of a raw uniform block or member."""
    return expr if is_dissolved(root_of(buffer)) else field(expr, "words")


def _loose_uniform(writer: HlslWriter, variable: Inst) -> None:
    """OpenGL's uniforms outside any block join Direct3D's own block for them, `$Globals`."""
    type = pointee(variable)
    name = writer.names.claim(variable.name or "value", variable)
    order = "row_major " if without_arrays(type).op == Op.TypeMatrix else ""
    initial = " = " + writer.operand(variable.args[0]).text if variable.args else ""
    writer.declarations.append(f"uniform {order}{writer.declarator(type, name)}{initial};\n")
    writer.bind(variable, Expr(name))
    writer.bindings.append(TargetBinding(variable, name, "$Globals"))
