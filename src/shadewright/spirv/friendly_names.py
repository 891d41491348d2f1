"""Readable names for ids, in the style that SPIR-V programmers know: %v4float, %_ptr_Input_uint, %int_n1."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.spirv.grammar import enumerant_name
from shadewright.spirv.graph import Inst
from shadewright.spirv.literals import number_type, spell_number
from shadewright.spirv.spec import Decoration, Op

_FIXED: Final = {Op.TypeVoid: "void", Op.TypeBool: "bool", Op.ConstantTrue: "true", Op.ConstantFalse: "false"}
_INTEGERS: Final = {8: "char", 16: "short", 32: "int", 64: "long"}
_FLOATS: Final = {16: "half", 32: "float", 64: "double"}
_LONGEST: Final = 200  # the names of nested types would grow without end


def friendly_names(nodes: list[Inst]) -> dict[int, str]:
    """By id; each is unique and is no number. A node with nothing to be named after is left out."""
    names: dict[int, str] = {}
    uses: dict[str, int] = {}
    for inst in nodes:
        if not inst.notes and inst.op > Op.Constant:
            continue
        wish = (inst.name or _description(inst, names))[:_LONGEST]
        if not wish:
            continue
        if not (wish.isascii() and wish.isidentifier()):
            wish = "".join([c if c.isascii() and c.isalnum() else "_" for c in wish])
            wish = "_" + wish if wish[0].isdigit() else wish
        name = wish
        while name in uses:
            name = f"{wish}_{uses[wish]}"
            uses[wish] += 1
        uses[name] = 0
        names[inst.id] = name
    return names


def _description(inst: Inst, names: dict[int, str]) -> str:
    op = inst.op
    if op == Op.Variable:
        built_in = inst.decoration(Decoration.BuiltIn)
        return "gl_" + enumerant_name("BuiltIn", built_in) if built_in >= 0 else ""
    if not Op.TypeVoid <= op <= Op.Constant:
        return ""
    if op == Op.TypeInt:
        return ("" if inst.words[1] else "u") + _INTEGERS.get(inst.words[0], f"int{inst.words[0]}")
    if op == Op.TypeFloat:
        return _FLOATS.get(inst.words[0], "") if len(inst.words) == 1 else enumerant_name("FPEncoding", inst.words[1])
    if op == Op.Constant:
        type = inst.result_type
        number = number_type(type.op == Op.TypeFloat, type.words) if type.op in (Op.TypeInt, Op.TypeFloat) else None
        value = spell_number(inst.words, number) if number is not None else ""
        return f"{names.get(type.id, '')}_{value.replace('-', 'n')}" if value else ""
    parts = [names.get(arg.id) or str(arg.id) for arg in inst.args[:2]]
    if op == Op.TypeVector or op == Op.TypeMatrix:
        return f"{'v' if op == Op.TypeVector else 'mat'}{inst.words[0]}{parts[0]}"
    if op == Op.TypeArray or op == Op.TypeRuntimeArray:
        return ("_arr_" if op == Op.TypeArray else "_runtimearr_") + "_".join(parts)
    if op == Op.TypePointer:
        return f"_ptr_{enumerant_name('StorageClass', inst.words[0])}_{parts[0]}"
    return f"_struct_{inst.id}" if op == Op.TypeStruct else _FIXED.get(op, "")
