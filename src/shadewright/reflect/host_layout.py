"""Blocks as plain host structs: fields at fixed offsets, and arrays with no gaps.

A host array cannot skip bytes, so an element that is shorter than its stride is wrapped in a struct of the stride's
size, whose one field is `value`. Where the next member starts inside an array's last stride, as HLSL's packing
allows, the last element becomes a field of its own, `<name>_last`.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from shadewright.reflect.model import Member, Reflection
from shadewright.source.diagnostics import failure

_SCALAR_SIZES = {"bool": 4, "floate4m3": 1, "floate5m2": 1}


@dataclass(frozen=True)
class HostField:
    name: str
    offset: int
    element: str | HostStruct  # a scalar's name, or a struct
    lengths: tuple[int, ...]
    comment: str = field(default="", compare=False)

    @property
    def size(self) -> int:
        return math.prod(self.lengths) * size_of(self.element)


@dataclass(frozen=True, eq=False)
class HostStruct:
    name: str
    size: int
    fields: tuple[HostField, ...]
    tail: HostField | None = None  # the first element of a runtime array


def size_of(element: str | HostStruct) -> int:
    if isinstance(element, HostStruct):
        return element.size
    return _SCALAR_SIZES.get(element) or max(int(element.lstrip("buintfloa")) // 8, 1)


def host_layout(reflections: list[Reflection]) -> list[HostStruct]:
    """Each struct comes after those that it holds. Equal ones are merged, even across modules."""
    blocks = [
        (resource.block, resource.members)
        for each in reflections
        for resource in each.resources
        if resource.block is not None and resource.kind != "uniform"
    ]
    blocks += [(struct.name, struct.members) for each in reflections for struct in each.referenced_structs]
    maker = _Maker([members for _, members in blocks])
    for name, members in blocks:
        maker.struct(name, members, math.inf, 0)
    return list(maker.structs.values())


class _Maker:
    def __init__(self, blocks: list[list[Member]]) -> None:
        self.structs: dict[object, HostStruct] = {}
        self.strides: dict[object, int] = {}  # of structs in arrays, so that one host struct serves inside and outside
        pending = [member for members in blocks for member in members]
        for member in pending:  # grows as it goes
            pending += member.members
            if member.struct and member.array:
                self.strides.setdefault(_signature(member), member.array_strides[-1])

    def add(self, name: str, size: int, fields: list[HostField], tail: HostField | None = None) -> HostStruct:
        return self.structs.setdefault((name, size, tuple(fields), tail), HostStruct(name, size, tuple(fields), tail))

    def struct(self, name: str, members: list[Member], room: float, size: int) -> HostStruct:
        """It ends within `room` bytes, and is padded to `size` if that fits."""
        members = sorted(members, key=lambda member: member.offset)
        fields: list[HostField] = []
        tail = None
        ends = [*[member.offset for member in members[1:]], room]
        for member, end in zip(members, ends, strict=False):
            if member.array[:1] == [0]:
                tail = self.element(member, _steps(member))
                size = member.offset
                break
            fields += self.fields(member, member.name, member.offset, _steps(member), end - member.offset)
            if fields[-1].offset + fields[-1].size > end:
                raise failure(f"'{member.name}' of '{name}' overlaps what follows it, which a host struct cannot show")
        fields = [each for each in fields if each.size]  # C has no empty structs
        used = fields[-1].offset + fields[-1].size if fields else 0
        return self.add(name, max(used, size if size <= room else 0), fields, tail)

    def fields(
        self, member: Member, name: str, offset: int, steps: list[tuple[int, int]], room: float
    ) -> list[HostField]:
        """`steps` has the count and stride of each level of arrays that is left."""
        comment = member.type + ", row by row" * bool(member.row_major)
        if not steps:
            element = member.scalar or self.struct(
                member.struct or "", member.members, room, self.strides.get(_signature(member), 0)
            )
            return [HostField(name, offset, element, (), comment)]
        count, stride = steps[0]
        whole = count if count * stride <= room else count - 1
        fields = []
        if whole:
            first = self.element(member, steps)
            fields.append(HostField(name, offset, first.element, (whole, *first.lengths), comment))
        if whole < count:
            fields += self.fields(member, name + "_last", offset + whole * stride, steps[1:], room - whole * stride)
        return fields

    def element(self, member: Member, steps: list[tuple[int, int]]) -> HostField:
        """The first element of the outermost of `steps`, filling its stride exactly."""
        stride = steps[0][1]
        if member.struct is not None and len(steps) == 1:
            parts = [HostField("value", 0, self.struct(member.struct, member.members, stride, stride), ())]
        else:
            parts = self.fields(member, "value", 0, steps[1:], stride)
        if parts[-1].offset + parts[-1].size > stride:
            raise failure(f"the elements of '{member.name}' overlap, which a host struct cannot show")
        first = parts[0]
        if len(parts) > 1 or first.size < stride:
            inner = first.element.name if isinstance(first.element, HostStruct) else first.element
            name = "x".join([inner, *map(str, first.lengths)]) + f"_in{stride}"
            first = HostField(
                "", 0, self.add(name, stride, [HostField(p.name, p.offset, p.element, p.lengths) for p in parts]), ()
            )
        return HostField(member.name, member.offset, first.element, first.lengths, member.type)


def _signature(member: Member) -> object:
    return member.struct, tuple((inner.name, inner.offset, inner.size) for inner in member.members)


def _steps(member: Member) -> list[tuple[int, int]]:
    """Arrays, then a matrix's columns or rows, then a vector's components."""
    steps = list(zip(member.array, member.array_strides, strict=True))
    if member.scalar is None:
        return steps
    outer, inner = member.columns or 1, member.rows or 1
    if member.row_major:
        outer, inner = inner, outer
    if member.matrix_stride is not None:
        steps.append((outer, member.matrix_stride))
    return steps + [(inner, size_of(member.scalar))] * (inner > 1)
