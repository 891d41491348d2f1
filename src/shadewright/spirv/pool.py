"""Finds or adds a module's types, constants and imports, so that each exists once."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.spec import Decoration, Op
from shadewright.spirv.words import float_bits, number_words, string_words


def is_distinct(op: int) -> bool:
    """Whether two of these with the same operands are still two things."""
    return op in (Op.TypeStruct, Op.Variable, Op.UntypedVariableKHR) or Op.SpecConstantTrue <= op <= Op.SpecConstant


@final
class Pool:
    """New nodes go to the end of `module.globals`. Make a new pool after removing any from there."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self._known: dict[tuple[object, ...], Inst] = {}
        self._imports = {inst.string(): inst for inst in module.imports}
        for inst in module.globals:
            if not is_distinct(inst.op) and not inst.has(Decoration.BuiltIn):
                stride = inst.decoration(Decoration.ArrayStride, default=0)
                self._known.setdefault(_key(inst.op, inst.type, inst.args, inst.words, stride), inst)

    def intern(self, op: int, type: Inst | None, args: list[Inst], words: list[int], stride: int = 0) -> Inst:
        key = _key(op, type, args, words, stride)
        inst = self._known.get(key)
        if inst is None:
            inst = self._known[key] = self.add(op, type, args, words)
            if stride:
                inst.decorate(Decoration.ArrayStride, stride)
        return inst

    def add(self, op: int, type: Inst | None, args: list[Inst], words: list[int]) -> Inst:
        """A global that is never shared, such as a struct or a variable."""
        inst = Inst(op, type, args, words)
        self.module.globals.append(inst)
        return inst

    def imported(self, name: str) -> Inst:
        inst = self._imports.get(name)
        if inst is None:
            inst = self._imports[name] = Inst(Op.ExtInstImport, None, EMPTY, string_words(name))
            self.module.imports.append(inst)
        return inst

    def void(self) -> Inst:
        return self.intern(Op.TypeVoid, None, EMPTY, EMPTY)

    def bool_type(self) -> Inst:
        return self.intern(Op.TypeBool, None, EMPTY, EMPTY)

    def int_type(self, width: int = 32, signed: bool = True) -> Inst:
        return self.intern(Op.TypeInt, None, EMPTY, [width, 1 if signed else 0])

    def float_type(self, width: int = 32) -> Inst:
        return self.intern(Op.TypeFloat, None, EMPTY, [width])

    def vector(self, scalar: Inst, count: int) -> Inst:
        """A vector type, or the scalar itself for a count of 1."""
        return scalar if count == 1 else self.intern(Op.TypeVector, None, [scalar], [count])

    def matrix(self, column: Inst, columns: int) -> Inst:
        return self.intern(Op.TypeMatrix, None, [column], [columns])

    def array(self, element: Inst, length: int, stride: int = 0) -> Inst:
        return self.intern(Op.TypeArray, None, [element, self.uint(length)], EMPTY, stride)

    def pointer(self, storage: int, pointee: Inst) -> Inst:
        return self.intern(Op.TypePointer, None, [pointee], [storage])

    def function_type(self, result: Inst, parameters: list[Inst]) -> Inst:
        return self.intern(Op.TypeFunction, None, [result] + parameters, EMPTY)

    def boolean(self, value: bool) -> Inst:
        return self.intern(Op.ConstantTrue if value else Op.ConstantFalse, self.bool_type(), EMPTY, EMPTY)

    def integer(self, type: Inst, value: int) -> Inst:
        """`value` must lie in the type's range."""
        return self.intern(Op.Constant, type, EMPTY, number_words(value, type.words[0]))

    def real(self, type: Inst, value: float) -> Inst:
        return self.intern(Op.Constant, type, EMPTY, number_words(float_bits(value, type.words[0]), type.words[0]))

    def uint(self, value: int) -> Inst:
        return self.integer(self.int_type(32, False), value)

    def sint(self, value: int) -> Inst:
        return self.integer(self.int_type(32, True), value)

    def composite(self, type: Inst, parts: list[Inst]) -> Inst:
        return self.intern(Op.ConstantComposite, type, parts, EMPTY)

    def null(self, type: Inst) -> Inst:
        return self.intern(Op.ConstantNull, type, EMPTY, EMPTY)

    def undefined(self, type: Inst) -> Inst:
        return self.intern(Op.Undef, type, EMPTY, EMPTY)


def _key(op: int, type: Inst | None, args: list[Inst], words: list[int], stride: int) -> tuple[object, ...]:
    parts: list[object] = [op | stride << 16, type]
    parts.extend(args)
    parts.extend(words)
    return tuple(parts)
