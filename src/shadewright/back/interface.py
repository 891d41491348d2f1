"""A stage's inputs and outputs, taken apart into what one location or one built-in holds."""

from __future__ import annotations

from shadewright._shim import Final, final, mypyc_attr
from shadewright.back.expr import Expr
from shadewright.back.types import part_type, pointee
from shadewright.back.writer import Writer
from shadewright.spirv.graph import WHOLE, Inst
from shadewright.spirv.layout import array_length, is_array
from shadewright.spirv.spec import Decoration, Op

_MOST_SLOTS: Final = 4096


@final
@mypyc_attr(acyclic=True)
class Slot:
    """A scalar or vector at a location, or a whole built-in."""

    def __init__(self, variable: Inst, type: Inst, path: list[int], name: str) -> None:
        self.variable = variable
        self.type = type
        self.path = path  # the members, elements and columns that lead to it, after any per-vertex index
        self.name = name  # a suggestion, made of the names on the path
        self.location = -1
        self.component = 0
        self.builtin = -1
        self.decorations: dict[int, int] = {}  # of the variable and the members on the path, with their first literal


def slots_of(writer: Writer, variable: Inst, arrayed: bool = False) -> list[Slot]:
    """`arrayed` says that the variable has an element for each vertex or primitive."""
    type = pointee(variable)
    whole = Slot(variable, type.args[0] if arrayed else type, [], variable.name)
    _inherit(whole, variable, WHOLE)
    slots: list[Slot] = []
    pending = [whole]
    location = 0
    while pending:
        slot = pending.pop()
        type = slot.type
        if slot.location >= 0:
            location = slot.location
        slot.builtin = slot.decorations.get(Decoration.BuiltIn, -1)
        if slot.builtin >= 0:
            slots.append(slot)
        elif type.op == Op.TypeStruct or type.op == Op.TypeMatrix or is_array(type):
            pending += _parts(writer, slot)
            if len(pending) + len(slots) > _MOST_SLOTS:
                raise writer.lacks("an input or output this large", variable)
        else:
            shape = writer.shape(type)
            slot.location = location
            slot.component = slot.decorations.get(Decoration.Component, 0)
            location += 2 if shape.width == 64 and shape.rows > 2 else 1
            slots.append(slot)
    return slots


def _parts(writer: Writer, slot: Slot) -> list[Slot]:
    """The last first."""
    type = slot.type
    parts: list[Slot] = []
    for index in range(min(array_length(type), _MOST_SLOTS + 1) if is_array(type) else writer.length(type)):
        label = type.member_name(index) if type.op == Op.TypeStruct else ""
        name = f"{slot.name}_{label or index}" if slot.name else label
        part = Slot(slot.variable, part_type(type, index), slot.path + [index], name)
        part.decorations = slot.decorations.copy()
        if type.op == Op.TypeStruct:
            _inherit(part, type, index)
        parts.append(part)
    parts.reverse()
    return parts


def decorations_of(owner: Inst, member: int) -> dict[int, int]:
    """Each with its first literal."""
    return {
        note.kind: note.words[0] if note.words else 0
        for note in owner.notes
        if note.member == member and note.kind >= 0
    }


def _inherit(slot: Slot, owner: Inst, member: int) -> None:
    own = decorations_of(owner, member)
    slot.location = own.get(Decoration.Location, -1)
    slot.decorations = slot.decorations | own if slot.decorations else own


def components(writer: Writer, slots: list[Slot]) -> int:
    """How many the slots at one location take."""
    size = 0
    for slot in slots:
        size = max(size, slot.component + writer.shape(slot.type).rows)
    return size


def place_of(writer: Writer, slot: Slot, vertex: Expr | None = None) -> Expr:
    """The slot within its bound variable, or within the element `vertex` of an arrayed one."""
    type = pointee(slot.variable)
    value = writer.values[slot.variable.mark]
    path = slot.path
    expr = value.expr
    if vertex is not None:
        expr = Expr(f"{expr.text}[{vertex.text}]")
        type = type.args[0]
    elif value.parts:
        expr, type, path = value.parts[path[0]], type.args[path[0]], path[1:]
    return writer.part_at(expr, type, path)


def is_used(writer: Writer, slot: Slot) -> bool:
    """Once the functions are written: whether they name the variable, or for a block of built-ins, the member."""
    if slot.variable.args or slot.variable not in writer.program.used:
        return len(slot.variable.args) > 0  # an initialiser writes all of it
    if slot.builtin < 0 or not slot.path:
        return True
    block = pointee(slot.variable)
    return writer.info(block.args[0] if is_array(block) else block).touched >> slot.path[0] & 1 == 1
