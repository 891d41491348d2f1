"""Follows a built-in function's recipe."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front import recipes
from shadewright.front.lower.emitter import Emitter
from shadewright.front.lower.helpers import run_helper
from shadewright.front.lower.invocation import Invocation, Operands
from shadewright.front.lower.memory import copy_out, pointer_to
from shadewright.front.lower.values import by_column, splat
from shadewright.front.opcodes import family
from shadewright.front.recipes import Recipe
from shadewright.front.symbols import Function
from shadewright.front.types import (
    BOOL,
    F32,
    I32,
    INT,
    MATRIX,
    SCALAR,
    U32,
    U64,
    UINT,
    VECTOR,
    Type,
    numeric,
    with_base,
)
from shadewright.spirv.forms import form_of
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op
from shadewright.spirv.words import float_bits, number_words

_RECIPE_TYPES: Final = {
    "bool": BOOL,
    "float": numeric(F32),
    "int": INT,
    "uint": UINT,
    "uint64_t": numeric(U64),
    "vec2": numeric(F32, 2),
    "ivec2": numeric(I32, 2),
    "uvec2": numeric(U32, 2),
    "uvec4": numeric(U32, 4),
}


def lower_plain(emitter: Emitter, function: Function, recipe: Recipe, values: list[Inst]) -> Inst:
    """The common case: one instruction whose operands are all values."""
    result = function.result
    args = [emitter.pool.imported(recipe.name)] if recipe.name else []
    for operand in recipe.operands:
        value = values[operand.number]
        if operand.kind == recipes.REPEATED:
            value = _repeated(emitter, value, function.parameters[operand.number].type, result)
        args.append(value)
    return _instruction(emitter, function, recipe, emitter.type(result), args, EMPTY)


def _repeated(emitter: Emitter, value: Inst, type: Type, result: Type) -> Inst:
    if type.kind != SCALAR or result.kind == SCALAR:
        return value
    return splat(emitter, value, with_base(result, type.base) if result.kind == VECTOR else result)


def _instruction(
    emitter: Emitter, function: Function, recipe: Recipe, type: Inst, args: list[Inst], words: list[int]
) -> Inst:
    op = recipe.op_for(family(function.generic_base))
    if recipe.name:
        return emitter.emit(Op.ExtInst, type, args, [op] + words)
    if recipe.by_column and function.result.kind == MATRIX:
        return by_column(emitter, op, function.result, args, [parameter.type for parameter in function.parameters])
    inst = emitter.emit(op, type if form_of(op).typed else None, args, words)
    if op in (Op.EmitMeshTasksEXT, Op.IgnoreIntersectionKHR, Op.TerminateRayKHR):
        emitter.live = False
    elif Op.DPdx <= op <= Op.FwidthCoarse or op == Op.ImageQueryLod:
        emitter.require_derivatives(f"'{function.name}'")
    return inst


def lower_intrinsic(call: Invocation, recipe: Recipe) -> Inst:
    emitter, function = call.emitter, call.function
    if recipe.kind != recipes.INSTRUCTION:
        out = Operands()
        _add_operand(call, recipe, out)
        return out.args[-1]
    if not recipe.outputs:
        return _nested(call, recipe, emitter.type(function.result))
    parts = [function.result if at == recipes.RETURNED else function.parameters[at].type for at in recipe.outputs]
    types = [emitter.type(part) for part in parts]
    returned = whole = _nested(
        call, recipe, emitter.pool.intern(Op.TypeStruct, None, types, EMPTY) if types[1:] else types[0]
    )
    for index, output in enumerate(recipe.outputs):
        value = emitter.extract(parts[index], whole, index) if types[1:] else whole
        if output == recipes.RETURNED:
            returned = value
        else:
            copy_out(emitter, call.places[output], value, parts[index], call.argument(output).type)
    return returned


def _nested(call: Invocation, recipe: Recipe, type: Inst) -> Inst:
    out = Operands()
    if recipe.name:
        out.args.append(call.emitter.pool.imported(recipe.name))
    for operand in recipe.operands:
        _add_operand(call, operand, out)
    return _instruction(call.emitter, call.function, recipe, type, out.args, out.words)


def _add_operand(call: Invocation, recipe: Recipe, out: Operands) -> None:
    emitter, kind = call.emitter, recipe.kind
    if kind == recipes.VALUE:
        out.args.append(call.value(recipe.number))
    elif kind == recipes.REPEATED:
        type = call.function.parameters[recipe.number].type
        out.args.append(_repeated(emitter, call.value(recipe.number), type, call.function.result))
    elif kind == recipes.POINTER:
        if call.places[recipe.number].swizzle:
            raise emitter.error(f"'{call.function.name}' cannot work on a swizzle of several components")
        out.args.append(pointer_to(emitter, call.places[recipe.number]))
    elif kind == recipes.NUMBER:
        out.args.append(emitter.number(_RECIPE_TYPES[recipe.name], recipe.number))
    elif kind == recipes.LITERAL:
        out.words.append(recipe.number)
    elif kind == recipes.LITERAL_ARGUMENT:
        argument = call.argument(recipe.number)
        width = argument.type.shape.width
        number = (argument.value or [call.integer(recipe.number)])[0]
        out.words += number_words(float_bits(number, width) if isinstance(number, float) else number, width)
    elif kind == recipes.UNION:
        out.args.append(
            emitter.number(UINT, call.integer(recipe.operands[0].number) | call.integer(recipe.operands[1].number))
        )
    elif kind == recipes.HELPER:
        run_helper(call, recipe, out)
    else:
        out.args.append(_nested(call, recipe, emitter.type(_type_named(call, recipe.result))))


def _type_named(call: Invocation, name: str) -> Type:
    parameters = call.function.parameters
    if name.endswith("<n>"):
        return with_base(parameters[0].type, _RECIPE_TYPES[name[:-3]].base)
    named = call.find(name)
    return parameters[named].type if named >= 0 else _RECIPE_TYPES.get(name, call.function.result)
