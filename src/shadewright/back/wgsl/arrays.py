"""WGSL has no arrays of textures, samplers or buffers, so each element becomes a variable of its own.

Where the index is not constant, every element is read and the result is selected, and a write gets an `if` for each.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.back.program import Program
from shadewright.back.types import is_opaque, pointee
from shadewright.back.wgsl.facts import END_IF, ONLY_IF, Facts, lacks
from shadewright.passes.constants import index_value
from shadewright.passes.copying import copy_instruction, derived
from shadewright.passes.effects import EFFECT, effect_of, is_chain
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.layout import array_length, is_array
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Op

MOST_ELEMENTS: Final = 32


def split_arrays(program: Program, arrays: list[Inst], facts: Facts) -> None:
    program.overlay.own()
    splitter = _Splitter(program.pool, program.module)
    for variable in arrays:
        facts.elements[variable] = splitter.split(variable, 1)
    for function in program.functions:
        for label in function.body:
            splitter.out = []
            for inst in label.body:
                splitter.instruction(inst)
            label.body = splitter.out
    program.scan()


@final
class _Choice:
    """A pointer or handle that is one of `options`: the first whose condition holds, or else the last."""

    def __init__(self, options: list[Inst], conditions: list[Inst]) -> None:
        self.options = options
        self.conditions = conditions


@final
class _Splitter:
    def __init__(self, pool: Pool, module: Module) -> None:
        self.pool = pool
        self.module = module
        self.elements: dict[Inst, list[Inst]] = {}
        self.choices: dict[Inst, _Choice] = {}
        self.out: list[Inst] = []
        self.always = pool.boolean(True)

    def split(self, variable: Inst, copies: int) -> list[Inst]:
        """Returns the innermost elements."""
        type = pointee(variable)
        if not is_array(type):
            return [variable]
        count = array_length(type)
        if not 0 < count * copies <= MOST_ELEMENTS:
            raise lacks(f"an array of resources that has no size, or more than {MOST_ELEMENTS} elements", variable)
        elements = self.elements[variable] = []
        for index in range(count):
            element = copy_instruction(variable)
            element.type = self.pool.pointer(variable.words[0], type.args[0])
            element.name = f"{variable.name or 'resource'}_{index}"
            self.module.globals.append(element)
            elements.append(element)
        self.choices[variable] = _Choice([variable], [self.always])
        return [inner for element in elements for inner in self.split(element, count * copies)]

    def add(self, inst: Inst, op: int, type: Inst | None, args: list[Inst]) -> Inst:
        self.out.append(derived(inst, op, type, args, inst.words if op == inst.op else EMPTY))
        return self.out[-1]

    def both(self, inst: Inst, first: Inst, second: Inst) -> Inst:
        if first is self.always or second is self.always:
            return second if first is self.always else first
        return self.add(inst, Op.LogicalAnd, first.type, [first, second])

    def instruction(self, inst: Inst) -> None:
        if not any(arg in self.choices for arg in inst.args):
            self.out.append(inst)
            return
        if inst.op == Op.ExtInst and inst.result_type.op == Op.TypeVoid:
            return  # debug information
        cases = [(self.always, inst.args)]
        for at, arg in enumerate(inst.args):
            choice = self.choices.get(arg)
            if choice is not None:
                cases = [
                    (self.both(inst, condition, choice.conditions[index]), args[:at] + [option] + args[at + 1 :])
                    for condition, args in cases
                    for index, option in enumerate(choice.options)
                ]
        while is_chain(inst) and len(cases[0][1]) > 1 and cases[0][1][0] in self.elements:
            cases = [case for condition, args in cases for case in self.index(inst, condition, args)]
        whole = any(arg in self.elements for arg in cases[0][1]) and not is_chain(inst)
        if whole or inst.op == Op.Phi or len(cases) > MOST_ELEMENTS * 4:
            raise lacks("this use of an array of resources", inst)
        type = inst.type
        if type is not None and (type.op == Op.TypePointer or is_opaque(type)):
            options = [
                args[0] if is_chain(inst) and len(args) == 1 else self.add(inst, inst.op, type, args)
                for _, args in cases
            ]
            self.choices[inst] = _Choice(options, [condition for condition, _ in cases])
            return
        if len(cases) == 1:
            inst.args = cases[0][1]
            self.out.append(inst)
            return
        writes = inst.op != Op.Load and effect_of(inst) == EFFECT
        value: Inst | None = None
        for condition, args in reversed(cases):
            if writes:
                self.add(inst, ONLY_IF, None, [condition])
            result = self.add(inst, inst.op, type, args)
            if writes:
                self.add(inst, END_IF, None, EMPTY)
            if type is not None:
                value = result if value is None else self.add(inst, Op.Select, type, [condition, result, value])
        if value is not None:
            inst.op, inst.args, inst.words = Op.Select, self.out.pop().args, EMPTY
            self.out.append(inst)

    def index(self, inst: Inst, condition: Inst, args: list[Inst]) -> list[tuple[Inst, list[Inst]]]:
        """Takes the first index off a chain."""
        elements = self.elements[args[0]]
        index = args[1]
        if index_value(index) >= 0:
            return [(condition, [elements[min(index_value(index), len(elements) - 1)]] + args[2:])]
        cases: list[tuple[Inst, list[Inst]]] = []
        for number, element in enumerate(elements):
            test = self.add(inst, Op.IEqual, self.always.type, [index, self.pool.integer(index.result_type, number)])
            cases.append((self.both(inst, condition, test), [element] + args[2:]))
        return cases
