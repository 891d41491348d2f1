"""Vulkan's arrays of resources have one dimension: `a[2][3]` becomes `a[6]`, and `a[i][j]` becomes `a[3 * i + j]`."""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.front.lower.emitter import Emitter
from shadewright.front.symbols import Variable
from shadewright.front.types import ARRAY, INT, Type, array_of, innermost
from shadewright.source.diagnostics import failure
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op


def flatten_resources(emitter: Emitter, variables: list[Variable]) -> None:
    types = {variable.lowered: variable.type for variable in variables if variable.lowered is not None}
    for inst, type in types.items():
        flat = array_of(innermost(type), (type.length or max(type.extent, 1)) * _count(type.element))
        if type.runtime_sized:
            flat.length, flat.runtime_sized = 0, True
        inst.type = emitter.pointer_type(inst.words[0], emitter.stored_type(flat, innermost(type).packing))
    emitter.module.globals = [inst for inst in emitter.module.globals if inst not in types] + list(types)
    for function in emitter.module.functions:
        for label in function.body:
            code = label.body
            emitter.code = label.body = []
            for inst in code:
                emitter.origin = inst.origin
                for arg in inst.args:
                    if arg in types:
                        _join_indices(emitter, inst, types[arg])
                emitter.code.append(inst)


def _count(type: Type) -> int:
    return type.length * _count(type.element) if type.kind == ARRAY else 1


def _join_indices(emitter: Emitter, chain: Inst, type: Type) -> None:
    dimensions = type.depth - innermost(type).depth
    if chain.op != Op.AccessChain or len(chain.args) <= dimensions:
        raise failure("an array of arrays of resources can only be used one resource at a time", chain.origin)
    integer = emitter.type(INT)
    fixed = 0
    terms: list[Inst] = []
    for index in chain.args[1 : 1 + dimensions]:
        type = type.element
        if index.op == Op.Constant:
            fixed += index.words[0] * _count(type)
            continue
        if index.result_type.words[0] != 32:
            index = emitter.emit(Op.SConvert, integer, [index], EMPTY)
        terms.append(emitter.emit(Op.IMul, integer, [index, emitter.number(INT, _count(type))], EMPTY))
    joined = emitter.number(INT, fixed)
    for term in terms:
        joined = emitter.emit(Op.IAdd, integer, [joined, term], EMPTY)
    chain.args = [chain.args[0], joined, *chain.args[1 + dimensions :]]
