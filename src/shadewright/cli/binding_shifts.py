"""glslang's binding bases, which glslc shares: each class of resource has a number added to its bindings."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.api.names import stage_named
from shadewright.api.pipeline import Unit
from shadewright.cli.arguments import Arguments, UsageError
from shadewright.reflect.interface import Reflector
from shadewright.reflect.model import Resource
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.spec import Decoration

# The front ends assign bindings from here on, which tells them from the stated ones.
ASSIGNED: Final = 0x7000_0000
_ANY_SET: Final = -1
# Each kind's class; then its class under HLSL's register rules, if it is read-only and if it is writable.
_CLASSES: Final = {
    "sampler": ("sampler", "sampler", "sampler"),
    "uniform_buffer": ("ubo", "ubo", "ubo"),
    "sampled_image": ("texture", "texture", "texture"),
    "input_attachment": ("texture", "texture", "texture"),
    "uniform_texel_buffer": ("texture", "texture", "texture"),
    "combined_image_sampler": ("combined-sampler", "", ""),
    "acceleration_structure": ("as", "", ""),
    "storage_image": ("image", "", "uav"),
    "storage_texel_buffer": ("image", "", "uav"),
    "storage_buffer": ("ssbo", "texture", "uav"),
}


class Shifts:
    def __init__(self, arguments: Arguments, classes: dict[str, str]) -> None:
        """`classes` has the class of each flag. A flag's words are `[STAGE] BASE`, or `[STAGE] BASE SET ...`."""
        self.by_registers = arguments.has("--hlsl-iomap") or arguments.has("-fhlsl-iomap")
        self.rows: list[tuple[str, str, int, int]] = []  # class, stage or "", set and base
        for flag, words in arguments.ordered:
            if flag in classes:
                stage = stage_named(words[0])
                given = words[1:] if stage else words
                numbers = [int(word) for word in given if word.isascii() and word.isdigit() and len(word) < 10]
                if len(numbers) < len(given) or not numbers or (len(numbers) > 1 and len(numbers) % 2):
                    raise UsageError(f"{flag} takes a stage if wanted, then a number or pairs of number and set")
                numbers += [_ANY_SET] * (len(numbers) % 2)
                self.rows += [(classes[flag], stage, numbers[at + 1], numbers[at]) for at in range(0, len(numbers), 2)]

    def apply(self, units: list[Unit], modules: list[Module]) -> None:
        """An assigned binding becomes the first free one from its base on, and stays the same in every stage."""
        taken: set[tuple[int, int]] = set()
        assigned: list[tuple[Inst, Resource, int, int]] = []
        for index, module in enumerate(modules):
            options = units[index].options
            for variable, resource in _bound_resources(module):
                group, binding = resource.set or 0, resource.binding or 0
                base = self._base(resource, options.stage, options.lang)
                count = min(max(resource.count, 1), 4096) if options.opengl else 1  # there each element takes one
                if binding >= ASSIGNED:
                    assigned.append((variable, resource, base, count))
                else:
                    _bind(variable, base + binding)
                    taken.update([(group, base + binding + step) for step in range(count)])
        chosen: dict[tuple[int, int, int], int] = {}
        for variable, resource, base, count in sorted(assigned, key=lambda row: (not row[1].used_by, row[1].binding)):
            group = resource.set or 0
            key = (group, resource.binding or 0, base)
            if key not in chosen:
                while any([(group, base + step) in taken for step in range(count)]):
                    base += 1
                chosen[key] = base
                taken.update([(group, base + step) for step in range(count)])
            _bind(variable, chosen[key])

    def _base(self, resource: Resource, stage: str, lang: str) -> int:
        kind = resource.kind
        if kind == "uniform_texel_buffer" and lang == "glsl" and "sampler" in resource.type:
            kind = "combined_image_sampler"
        column = 0 if not self.by_registers else 1 if resource.access == "read" else 2
        own = _CLASSES[kind][column] if kind in _CLASSES else ""
        bases = {group: base for name, only, group, base in self.rows if name == own and only in ("", stage)}
        return bases.get(resource.set or 0, bases.get(_ANY_SET, 0))


def _bound_resources(module: Module) -> list[tuple[Inst, Resource]]:
    reflector = Reflector(module)
    reflector.reflection()
    return [
        (variable, each)
        for variable, reported in reflector.reported.items()
        for each in reported
        if isinstance(each, Resource) and each.binding is not None
    ]


def _bind(variable: Inst, binding: int) -> None:
    variable.undecorate(Decoration.Binding)
    variable.decorate(Decoration.Binding, binding)
