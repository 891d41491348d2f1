"""Binding numbers for OpenGL, which has no descriptor sets but counts each kind of resource apart."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.types import is_storage_buffer, pointee
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import array_length, is_array, without_arrays
from shadewright.spirv.spec import Decoration, Dim, Op, StorageClass

_MOST_UNITS: Final = 4096


@final
class Units:
    """A resource keeps its binding unless one in an earlier set has it. Unused resources count, so stages agree."""

    def __init__(self, globals: list[Inst]) -> None:
        variables = [inst for inst in globals if inst.op == Op.Variable and _kind(inst)]
        self.numbers: dict[Inst, int] = {}
        self._taken: dict[str, set[int]] = {}
        self._lowest: dict[str, int] = {}
        owners: dict[tuple[str, int, int], Inst] = {}  # variables at one binding are views of one resource
        places = [
            (variable.decoration(Decoration.DescriptorSet, default=0), variable.decoration(Decoration.Binding), at)
            for at, variable in enumerate(variables)
        ]
        waiting: list[tuple[Inst, Inst]] = []
        for group, binding, at in sorted(places):
            variable = variables[at]
            kind = _kind(variable)
            if binding < 0 and variable.words[0] != StorageClass.PushConstant:
                continue
            owner = owners.setdefault((kind, group, binding), variable)
            if owner is variable and binding >= 0 and self._take(variable, binding):
                self.numbers[variable] = binding
            else:
                waiting.append((variable, owner))
        for variable, owner in waiting:
            self.numbers[variable] = self.numbers[owner] if owner is not variable else self.spare(variable)

    def spare(self, variable: Inst) -> int:
        """Takes the lowest number that has room for one more like this variable."""
        number = self._lowest.get(_kind(variable), 0)
        while not self._take(variable, number):
            number += 1
        self._lowest[_kind(variable)] = number
        return number

    def _take(self, variable: Inst, first: int) -> bool:
        count = 1
        type = pointee(variable)
        while is_array(type):
            count = min(count * max(array_length(type), 1), _MOST_UNITS)
            type = type.args[0]
        taken = self._taken.setdefault(_kind(variable), set())
        if not taken.isdisjoint(range(first, first + count)):
            return False
        taken.update(range(first, first + count))
        return True


def _kind(variable: Inst) -> str:
    type = without_arrays(pointee(variable))
    if variable.words[0] == StorageClass.Uniform or variable.words[0] == StorageClass.PushConstant:
        return "buffer" if is_storage_buffer(variable) else "uniform"
    if type.op == Op.TypeImage and type.words[4] == 2 and type.words[0] != Dim.SubpassData:
        return "image"
    if type.op == Op.TypeImage or type.op == Op.TypeSampledImage:
        return "texture"
    return "buffer" if is_storage_buffer(variable) else ""
