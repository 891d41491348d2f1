"""Atomics, and the methods of structured and byte-address buffers."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front.check.access import access_of, require_writable, root_variable
from shadewright.front.check.conversions import assemble, coerce
from shadewright.front.hlsl.context import Context
from shadewright.front.hlsl.conversions import implicit, renumbered
from shadewright.front.hlsl.flatten import parts_in
from shadewright.front.hlsl.linear import cell_of
from shadewright.front.hlsl.nodes import (
    Steps,
    assignment,
    element_at,
    element_of,
    incoming_value,
    instruction,
    member_of,
    unsigned,
)
from shadewright.front.hlsl.numerics import height_of, scalar_of, settled_type, shaped, spell, width_of
from shadewright.front.hlsl.objects import is_data
from shadewright.front.hlsl.packing import SIZEOF
from shadewright.front.hlsl.registers import add_counter
from shadewright.front.packing import Packing, scalar_size
from shadewright.front.symbols import IN_PLACE, OUT, Function
from shadewright.front.syntax import Call, Expr, Field, Index, Literal, Missing, Property
from shadewright.front.types import (
    ARRAY,
    B1,
    ERROR,
    F32,
    INT,
    MATRIX,
    READ_ONLY,
    REFERENCE,
    SCALAR,
    STRUCT,
    U32,
    U64,
    UINT,
    WIDTHS,
    Type,
    innermost,
    is_integer,
    numeric,
    types_within,
)
from shadewright.source.token import Token
from shadewright.spirv.graph import Module
from shadewright.spirv.spec import ImageFormat, Op, Scope, StorageClass

_MOST_COMPONENTS: Final = 1 << 14
_ATOMIC_FORMATS: Final = (ImageFormat.R32i, ImageFormat.R32ui, ImageFormat.R32f, ImageFormat.R64i, ImageFormat.R64ui)
_COST_OF_A_WORD: Final = 8  # in tokens


def buffer_call(context: Context, call: Call, function: Function, words: list[str], given: list[Type | Expr]) -> Expr:
    name, token, arguments = words[0], call.token, call.arguments
    if name == "atomic":
        return _atomic(context, call, words[1])
    if name == "word":
        return _word_atomic(context, call, words[1])
    if name == "count":
        return _count(context, token, arguments[0], int(words[1]))
    if name == "dimensions":
        return _dimensions(context, call)
    type = given[0] if given else function.result if name == "load" else settled_type(arguments[2].type)
    if isinstance(type, Type) and ERROR in types_within(type):
        return Missing(token)
    if not isinstance(type, Type) or not is_data(type) or type.components > _MOST_COMPONENTS:
        return context.wrong(token, f"'{token.text}' can move only numbers, up to {_MOST_COMPONENTS} of them")
    context.grow(token, _COST_OF_A_WORD * (parts_in(context, type) - 1) if type.kind > MATRIX else 0)
    words_of = _Words(context, token, arguments[0], arguments[1])
    packing = SIZEOF.oriented(not context.settings.row_major)
    if name == "load":
        return words_of.steps.then(words_of.load(type, 0, packing))
    value = coerce(context, arguments[2], type, "to store it")
    if value.type is not ERROR:
        words_of.store(words_of.steps.hold(value), 0, packing)
    return words_of.steps.done(token)


def is_shared_memory(target: Expr) -> bool:
    """A parameter on the way may be, so it is passed in place from now on."""
    expr = target
    while isinstance(expr, (Field, Index)):
        expr = expr.operand
        if expr.type.address_space >= 0 or expr.type.kind == REFERENCE:
            return True
    if isinstance(expr, Property):
        return False
    variable = root_variable(target)
    if variable is None or variable.storage != StorageClass.Function:
        return variable is None or variable.storage not in (StorageClass.Private, StorageClass.Uniform)
    if variable.mode >= OUT or variable.name == "this":
        variable.mode = IN_PLACE
    return variable.mode == IN_PLACE


def _atomic(context: Context, call: Call, ops: str, signed: bool = False) -> Expr:
    """`signed` orders unsigned words as if they had a sign."""
    token, (target, *values) = call.token, call.arguments
    name, type = token.text, target.type
    compares = ops == "CompareExchange"
    original = values.pop() if len(values) > 1 + compares else None
    if (
        type.kind != SCALAR
        or WIDTHS[type.base] < 32
        or not (is_integer(type.base) or (type.base == F32 and ops == "Exchange"))
    ):
        return context.wrong(target.token, f"'{name}' works on integers of 32 or 64 bits, not on {spell(type)}")
    while isinstance(target, Field) and target.operand.type.kind == SCALAR:
        target = target.operand
    texel = context.texels.get(target)
    variable = root_variable(target)
    if texel is not None:
        operands = {"image": texel[0], "P": texel[1], **({"sample": texel[2]} if texel[2:] else {})}
        pointer, scope = "@texel", "@scope"
    else:
        if isinstance(target, (Field, Index)) and target.operand in context.texels:
            return context.wrong(target.token, f"'{name}' needs a texture whose texels are single integers")
        require_writable(context, target, f"let '{name}' write to")
        if not access_of(target) & READ_ONLY and not is_shared_memory(target):
            return context.wrong(target.token, f"'{name}' works only on groupshared memory and writable resources")
        context.program.needs_legalizing |= variable is not None and variable.mode == IN_PLACE
        is_local = variable is not None and variable.storage == StorageClass.Workgroup
        operands, pointer, scope = {"&dest": target}, "&dest", f"{Scope.Workgroup}u" if is_local else "@scope"
    context.has_atomics = True
    plain = numeric(type.base)
    if compares:
        operands["compare"] = implicit(context, values[0], plain)
    operands["data"] = implicit(context, values[-1], plain)
    op = "/".join([f"Atomic{each}" for each in ops.split("/")[: 1 if signed else 3]])
    rest = "0u, 0u, data, compare" if compares else "0u, data"
    result = instruction(token, plain, f"{op}({pointer}, {scope}, {rest})", operands)
    steps = Steps()
    steps.add(result if original is None else assignment(original, implicit(context, result, original.type)))
    return steps.done(token)


def check_atomics(context: Context, module: Module) -> None:
    """After lowering, which tells what texture is behind each parameter, and which shared memory is a payload."""
    for inst in [inst for function in module.functions for label in function.body for inst in label.body]:
        if inst.op == Op.ImageTexelPointer and inst.args[0].result_type.args[0].words[-1] not in _ATOMIC_FORMATS:
            context.error(inst.origin, "an atomic operation needs a texture with a format such as r32ui")
        elif Op.AtomicLoad <= inst.op <= Op.AtomicXor and inst.args[0].result_type.words[0] == StorageClass.Output:
            context.error(inst.origin, "an atomic operation on a payload needs Vulkan 1.2 or later")


def _word_atomic(context: Context, call: Call, name: str) -> Expr:
    token, (buffer, offset, *values) = call.token, call.arguments
    word = context.expand(token, "buffer[offset >> 2]", {"buffer": buffer, "offset": offset})
    compares = "Compare" in name
    ops = "CompareExchange" if compares else name.removeprefix("Interlocked").removesuffix("Float")
    ops = "IAdd" if ops == "Add" else f"S{ops}/S{ops}/U{ops}" if ops in ("Min", "Max") else ops
    type = values[0].type
    original = values.pop() if len(values) > 1 + compares else None
    bits = [context.expand(token, "asuint(x)", {"x": value}) for value in values]
    steps = Steps()
    if original is not None:
        place = steps.hold_place(original)
        incoming = incoming_value(token, UINT)
        value = context.expand(token, "asfloat(x)" if type.base == F32 else "(T)x", {"x": incoming}, type)
        bits.append(
            steps.as_property(
                unsigned(token, 0), incoming, assignment(place, implicit(context, value, place.type)), place
            )
        )
    return _atomic(context, Call(token, call.callee, [word, *bits]), ops, type is INT)


def _count(context: Context, token: Token, buffer: Expr, step: int) -> Expr:
    variable = root_variable(buffer)
    owner = context.resources.get(variable) if variable is not None else None
    if owner is not None and innermost(owner.variable.type) is buffer.type:
        add_counter(context, owner)
    else:
        context.aliased_counters.add(buffer.type)
    operands = {"&buffer": buffer, "step": Literal(token, INT, [step])}
    old = instruction(token, INT, "AtomicIAdd(@counter(buffer), @scope, 0u, step)", operands)
    return context.expand(token, "(uint)old" if step > 0 else "(uint)(old - 1)", {"old": old})


def _dimensions(context: Context, call: Call) -> Expr:
    token, (buffer, count, *stride) = call.token, call.arguments
    block = buffer.type
    assert block.packing is not None
    length: Expr = instruction(token, UINT, "@length(buffer)", {"&buffer": buffer})
    size = unsigned(token, block.packing.oriented(block.members[0].row_major).stride(block.members[0].type))
    if stride:
        text = "count = length, stride = size"
        return context.expand(token, text, {"count": count, "length": length, "stride": stride[0], "size": size})
    return context.expand(token, "bytes = length * size", {"bytes": count, "length": length, "size": size})


@final
class _Words:
    """Moves values of any type to and from a byte-address buffer, laid out as in C."""

    def __init__(self, context: Context, token: Token, buffer: Expr, offset: Expr) -> None:
        self.context = context
        self.token = token
        self.steps = Steps()
        self.words = member_of(self.steps.hold_place(buffer), 0)
        self.offset = self.steps.hold(offset)
        self.first = self.steps.hold(context.expand(token, "offset >> 2", {"offset": self.offset}))

    def expand(self, text: str, at: int, type: Type, value: Expr | None = None) -> Expr:
        operands = {"words": self.words, "first": self.first, "offset": self.offset, "at": unsigned(self.token, at)}
        operands["value"] = value or self.first
        return self.context.expand(self.token, text, operands, numeric(type.base))

    def word(self, at: int) -> Expr:
        return element_of(self.words, self.expand("first + at / 4", at, UINT) if at else self.first)

    def layout(self, type: Type, at: int, packing: Packing) -> list[tuple[Type, int, Packing]]:
        """Its members, its elements, or its components row by row."""
        if type.kind == STRUCT:
            offsets = packing.layout(type).offsets
            return [
                (m.type, at + offsets[index], packing.oriented(m.row_major)) for index, m in enumerate(type.members)
            ]
        if type.kind == ARRAY:
            return [(type.element, at + index * packing.stride(type), packing) for index in range(type.length)]
        height, width = max(height_of(type), 1), width_of(type)
        down, across = (1, height) if packing.row_major else (width, 1)
        scalar = shaped(scalar_of(type), 0, 0)
        places = [row * down + column * across for row in range(height) for column in range(width)]
        return [(scalar, at + place * scalar_size(type), packing) for place in places]

    def load(self, type: Type, at: int, packing: Packing) -> Expr:
        if type.kind == REFERENCE:
            return self.context.cast(self.load(numeric(U64), at, packing), type)
        if type.kind != SCALAR:
            return assemble(self.token, type, [self.load(*part) for part in self.layout(type, at, packing)])
        width = WIDTHS[type.base]
        if width == 16:
            bits = self.expand("(uint16_t)(words[offset + at >> 2] >> (offset + at << 3))", at, type)
        elif width == 64:
            bits = assemble(self.token, numeric(U32, 2), [self.word(at), self.word(at + 4)])
        else:
            bits = self.word(at)
        if type.base != B1 and type.base != bits.type.base or width == 64:
            bits = instruction(self.token, numeric(type.base), "Bitcast", {"bits": bits})
        return renumbered(bits, type)

    def store(self, value: Expr, at: int, packing: Packing) -> None:
        type, steps = value.type, self.steps
        if type.kind == REFERENCE:
            self.store(self.context.cast(value, numeric(U64)), at, packing)
        elif type.kind != SCALAR:
            for index, (_, offset, rules) in enumerate(self.layout(type, at, packing)):
                if type.kind == MATRIX:
                    part = cell_of(value, index // type.rows, index % type.rows)
                else:
                    part = member_of(value, index) if type.kind == STRUCT else element_at(value, index)
                self.store(part, offset, rules)
        elif WIDTHS[type.base] == 16:
            # Another thread may be writing the other half of the word.
            word, shift = "words[offset + at >> 2]", "(offset + at << 3)"
            steps.add(self.expand(f"InterlockedAnd({word}, ~(65535u << {shift}))", at, type))
            steps.add(self.expand(f"InterlockedOr({word}, (uint)asuint16(value) << {shift})", at, type, value))
        elif WIDTHS[type.base] == 64:
            halves = steps.hold(self.expand("__halves(value)", at, type, value))
            for index in range(2):
                steps.add(assignment(self.word(at + 4 * index), element_at(halves, index)))
        else:
            steps.add(
                assignment(
                    self.word(at), self.expand("asuint(value)" if type.base == F32 else "(uint)value", at, type, value)
                )
            )
