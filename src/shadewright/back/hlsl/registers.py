"""Gives each resource the register of its binding, wherever Direct3D allows."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.program import Program
from shadewright.back.types import pointee
from shadewright.source.diagnostics import failure
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import array_length, is_array
from shadewright.spirv.spec import Decoration, ExecutionModel, StorageClass

UNBOUNDED: Final = 1 << 32
_SLOTS_AT_5_0: Final = {"b": 14, "s": 16, "t": 128, "u": 64}


@final
class Register:
    def __init__(self, variable: Inst | None, letter: str) -> None:
        self.variable = variable
        self.letter = letter
        self.set = variable.decoration(Decoration.DescriptorSet, default=0) if variable is not None else 0
        self.binding = variable.decoration(Decoration.Binding) if variable is not None else -1
        self.count = 1
        type = pointee(variable) if variable is not None else None
        while type is not None and is_array(type):
            self.count *= array_length(type) or UNBOUNDED
            type = type.args[0]
        self.space = 0
        self.number = -1


@final
class _Range:
    def __init__(self, start: int, end: int) -> None:
        self.start = start
        self.end = end


@final
class Registers:
    """An array takes a register for each element, and 5.0 has no spaces, so some resources must move."""

    def __init__(self, program: Program, model: int) -> None:
        self.model = model
        self.used = program.used
        self.taken: dict[int, list[_Range]] = {}  # in order, by space and letter
        if model == 50 and program.stage == ExecutionModel.Fragment:
            # Render targets and unordered access views share their slots.
            outputs = [variable for variable in program.variables if variable.words[0] == StorageClass.Output]
            ends = [variable.decoration(Decoration.Location) + Register(variable, "u").count for variable in outputs]
            self.taken[ord("u")] = [_Range(0, max(ends + [0]))]

    def assign(self, registers: list[Register]) -> None:
        for single in [True, False]:
            for register in registers:
                register.space = register.set if self.model > 50 else 0
                if (register.count == 1) == single and register.binding >= 0:
                    self.take(register, register.binding)
        for register in registers:
            if register.number < 0:
                self.move(register)

    def take(self, register: Register, number: int) -> bool:
        end = number + register.count
        if self.model == 50 and end > _SLOTS_AT_5_0[register.letter]:
            return False
        ranges = self.ranges(register)
        at = len(ranges)
        while at and ranges[at - 1].start >= end:
            at -= 1
        if at and ranges[at - 1].end > number:
            return False
        if at and ranges[at - 1].end == number:
            ranges[at - 1].end = end
        else:
            ranges.insert(at, _Range(number, end))
        register.number = number
        return True

    def ranges(self, register: Register) -> list[_Range]:
        return self.taken.setdefault(register.space << 8 | ord(register.letter), [])

    def move(self, register: Register) -> None:
        while True:
            free = 0
            for taken in self.ranges(register):
                if free + register.count <= taken.start:
                    break
                free = taken.end
            if free < UNBOUNDED and self.take(register, free):
                return
            if self.model == 50:
                if register.variable is not None and register.variable not in self.used:
                    return
                origin = register.variable.origin if register.variable is not None else None
                raise failure(f"HLSL shader model 5.0 has too few '{register.letter}' registers", origin)
            register.space += 1
