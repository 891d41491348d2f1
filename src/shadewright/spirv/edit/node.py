"""An instruction as a Python programmer meets it."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Any
from shadewright.source.lines import location
from shadewright.spirv.edit.encoding import EditError, Encoder, decode, flatten, with_operand
from shadewright.spirv.edit.grammar_names import OperandNames
from shadewright.spirv.forms import form_of, is_extended
from shadewright.spirv.grammar import CORE, PAIRS, enumerant_name, op_name
from shadewright.spirv.graph import IMPLIED, NAME, WHOLE, Inst, Note
from shadewright.spirv.operands import describe, grammar_of
from shadewright.spirv.spec import Decoration, Op

if TYPE_CHECKING:
    from shadewright.spirv.edit.builder import Builder
    from shadewright.spirv.edit.editor import Editor

_TRUTHS = {Op.ConstantTrue: True, Op.SpecConstantTrue: True, Op.ConstantFalse: False, Op.SpecConstantFalse: False}
_REPEATABLE = (Decoration.FuncParamAttr, Decoration.CacheControlLoadINTEL, Decoration.CacheControlStoreINTEL)


class Node(OperandNames):
    """One instruction. Its operands are attributes, named as in the grammar, and can be assigned to.

    An id reads as a Node, an enumerant as an int, a repeated operand as a list, and an absent one as None.
    """

    __slots__ = ("editor", "inst")

    def __init__(self, editor: Editor, inst: Inst) -> None:
        self.editor = editor
        self.inst = inst  # the compiler's own form of it

    if not TYPE_CHECKING:  # type checkers get the names from grammar_names.pyi, and so catch misspelt ones

        def __getattr__(self, name):
            if name.startswith("_") or name in Node.__slots__:
                raise AttributeError(name)
            try:
                return self[name]
            except EditError as error:
                raise AttributeError(error.args[0]) from None

        def __setattr__(self, name, value):
            if hasattr(Node, name):
                object.__setattr__(self, name, value)
            else:
                self[name] = value

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._quantifiers()})

    def __repr__(self) -> str:
        return repr(self.inst)

    @property
    def op(self) -> int:
        return self.inst.op

    @property
    def op_name(self) -> str:
        """Such as "OpLoad", or "Sqrt" for an extended instruction."""
        inst = self.inst
        extended = grammar_of(inst.args[0].string()).instructions.spell(inst.words[0]) if is_extended(inst.op) else ""
        return extended or op_name(inst.op)

    @property
    def source_location(self) -> tuple[str, int, int] | None:
        """The path, line and column that it was compiled or assembled from."""
        return None if self.inst.origin is None else location(self.inst.origin)

    # Operands

    def operand_items(self) -> list[tuple[str, Any]]:
        """Each operand's name and value, in order."""
        return [(slot.name, value) for slot, value in decode(self.editor, self.inst)]

    def __getitem__(self, name: str) -> Any:
        """An operand, even one whose name an attribute of Node hides."""
        if name == "result_type":
            return None if self.inst.type is None else self.editor.node(self.inst.type)
        if name == "value" and self.op in _TRUTHS:
            return _TRUTHS[self.op]
        quantifier = self._quantifier(name)
        values = [value for slot, value in decode(self.editor, self.inst) if slot.name == name]
        if quantifier == "pairs":
            return list(zip(values[::2], values[1::2], strict=True))
        return values if quantifier == "*" else values[0] if values else None

    def __setitem__(self, name: str, value: Any) -> None:
        if name == "value" and self.op in _TRUTHS:
            first = Op.ConstantTrue if self.op <= Op.ConstantFalse else Op.SpecConstantTrue
            with self.editor.changing(self.inst):
                self.inst.op = first if value else first + 1
            return
        if name != "result_type":
            self._quantifier(name)
        encoded = with_operand(self.editor, self.inst, name, value)
        with self.editor.changing(self.inst):
            self.inst.type, self.inst.args, self.inst.words = encoded.type, encoded.args, encoded.words

    def _quantifier(self, name: str) -> str:
        quantifiers = self._quantifiers()
        if name not in quantifiers:
            raise EditError(f"{self.op_name} has no operand '{name}'; it has {', '.join(quantifiers) or 'none'}")
        return quantifiers[name]

    def _quantifiers(self) -> dict[str, str]:
        """For each operand that it has or could have."""
        description = describe(self.inst)
        entry = CORE.instructions.get(self.op)
        operands = list(entry.inputs) if entry is not None else []
        if is_extended(self.op) or self.op == Op.SpecConstantOp:
            inner = description.grammar.instructions.get(self.inst.words[0])
            operands = operands[:2] + inner.inputs if inner is not None else operands
        for operand in list(operands):
            table = description.grammar.kinds.get(operand.kind)
            if table is not None and table.is_mask:
                operands += [each for entry in map(table.get, table.rows) if entry for each in entry.inputs]
        present = {slot.name: "*" if slot.repeats else "" for slot in description.slots}
        return present | {each.name: "pairs" if each.kind in PAIRS else each.quantifier for each in operands}

    # Its place in the graph

    @property
    def users(self) -> list[Node]:
        """The nodes that have this one as an operand, as their type, or in a decoration."""
        return [self.editor.node(user) for user in self.editor.users_of(self.inst)]

    @property
    def parent(self) -> Node | None:
        """An instruction's block, or a block's or parameter's function."""
        owner = self.editor.home_of(self.inst)[1]
        return None if owner is None else self.editor.node(owner)

    @property
    def children(self) -> list[Node]:
        """A function's blocks, or a block's instructions."""
        return [self.editor.node(inst) for inst in self.inst.body]

    @property
    def parameters(self) -> list[Node]:
        return [self.editor.node(inst) for inst in self.inst.params]

    def walk(self, *ops: int) -> list[Node]:
        """Everything inside this function or block, or only the given opcodes."""
        return [self.editor.node(inst) for inst in contents(self.inst) if not ops or inst.op in ops]

    def before(self) -> Builder:
        """A builder that inserts in front of this instruction."""
        return self.editor.builder().move_before(self)

    def after(self) -> Builder:
        """A builder that inserts behind this instruction, or at the start of this block or function."""
        return self.editor.builder().move_after(self)

    def replace_all_uses_with(self, other: Node) -> None:
        """`other` itself keeps its operands, so it may be computed from this node."""
        self.editor.replace_uses(self.inst, Encoder(self.editor, self.op).id("IdRef", "replacement", other))

    def remove(self) -> None:
        """Takes it out, with its names and decorations. Nothing may still use it."""
        self.editor.remove([self])

    def clone(self) -> Node:
        """A copy that stands right behind it, with its names and decorations. A function is copied whole."""
        return self.editor.node(self.editor.copy(self.inst))

    # Names and decorations

    @property
    def name(self) -> str:
        """Its debug name, or its operand of that name, as an entry point has."""
        return str(self["name"]) if self._has_name_operand() else self.inst.name

    @name.setter
    def name(self, text: str) -> None:
        if self._has_name_operand():
            self["name"] = text
        else:
            self.with_name(text)

    def _has_name_operand(self) -> bool:
        entry = CORE.instructions.get(self.op)
        return entry is not None and any(o.name == "name" and o.kind == "LiteralString" for o in entry.inputs)

    def member_name(self, member: int) -> str:
        return self.inst.member_name(member)

    def with_name(self, text: str, member: int | None = None) -> Node:
        """An empty text takes the name away."""
        index = self._member(member)
        Encoder(self.editor, Op.Name).encode([self, text], {})
        self._own_note(NAME, index)
        if text:
            self.inst.set_member_name(index, text)
        else:
            self.inst.undecorate(NAME, index)
        return self

    def without_names(self) -> Node:
        """Takes away its name and those of its members."""
        self.inst.notes = [note for note in self.inst.notes if note.kind != NAME]
        return self

    @property
    def decorations(self) -> list[tuple[str, int | None, tuple[Any, ...]]]:
        """Each one's name, member (None for the node itself) and values. Those from groups are among them."""
        return [
            (enumerant_name("Decoration", note.kind), None if note.member == WHOLE else note.member, self._values(note))
            for note in self.inst.notes
            if note.kind != NAME
        ]

    def has_decoration(self, decoration: int | str, member: int | None = None) -> bool:
        return self.decoration(decoration, member) is not None

    def decoration(self, decoration: int | str, member: int | None = None) -> Any:
        """Its value, or a tuple of several, or True if it takes none. None if the node lacks it."""
        note = self.inst.note(self._kind(decoration), WHOLE if member is None else member)
        if note is None:
            return None
        values = self._values(note)
        return values[0] if len(values) == 1 else values or True

    def with_decoration(self, decoration: int | str, *values: Any, member: int | None = None) -> Node:
        """Adds a decoration, or changes its values: numbers, enumerants, strings or nodes, as the grammar asks."""
        index = self._member(member)
        kind = self._kind(decoration)
        encoder = Encoder(self.editor, Op.Decorate)
        encoder.title += f" {enumerant_name('Decoration', kind)} on {self!r}"
        encoder.encode([self, kind, *values], {})
        plain, with_string, with_id = _NOTE_OPS[index != WHOLE]
        entry = CORE.kinds["Decoration"].get(kind)
        kinds = {operand.kind for operand in entry.inputs} if entry is not None else set()
        op = with_id if encoder.args[1:] else with_string if kinds == {"LiteralString"} else plain
        self._own_note(kind, index)
        with self.editor.changing(self.inst, kind):
            note = self.inst.note(kind, index) if kind not in _REPEATABLE else None
            if note is None:
                note = Note(op, index, kind, [], "")
                self.inst.add_note(note)
            note.words, note.args = encoder.words[1:], encoder.args[1:]
        return self

    def without_decoration(self, decoration: int | str, member: int | None = None) -> Node:
        kind, index = self._kind(decoration), self._member(member)
        self._own_note(kind, index)
        with self.editor.changing(self.inst, kind):
            self.inst.undecorate(kind, index)
        return self

    def with_group(self, group: Node, member: int | None = None) -> Node:
        """Gives it the decorations of an OpDecorationGroup."""
        if getattr(group, "op", None) != Op.DecorationGroup:
            raise EditError(f"OpGroupDecorate: operand 'decoration_group' must be an OpDecorationGroup, not {group!r}")
        self._member(member)
        self.editor.builder().emit(Op.GroupDecorate if member is None else Op.GroupMemberDecorate, group, self, member)
        return self

    def _kind(self, decoration: int | str) -> int:
        return Encoder(self.editor, Op.Decorate).enumerant(
            CORE.kinds["Decoration"], "Decoration", "decoration", decoration
        )

    def _member(self, member: int | None) -> int:
        if not form_of(self.op).numbered:
            raise EditError(f"{self!r} has no result to name or decorate")
        if member is None:
            return WHOLE
        if self.op != Op.TypeStruct or not 0 <= member < len(self.inst.args):
            raise EditError(f"{self!r} has no member {member}")
        return member

    def _own_note(self, kind: int, member: int) -> None:
        """A decoration that comes from a group cannot change on one target alone."""
        note = self.inst.note(kind, member)
        if note is not None and note.position == IMPLIED:
            self.editor.dissolve_groups()

    def _values(self, note: Note) -> tuple[Any, ...]:
        inst = Inst(Op.Decorate, None, [self.inst, *note.args], [note.kind, *note.words])
        return tuple(flatten([value for _, value in decode(self.editor, inst)[2:]]))


_NOTE_OPS = {
    False: (Op.Decorate, Op.DecorateString, Op.DecorateId),
    True: (Op.MemberDecorate, Op.MemberDecorateString, Op.MemberDecorateIdEXT),
}


def contents(inst: Inst) -> list[Inst]:
    """What a function or a block holds, in order."""
    return inst.params + [each for child in inst.body for each in [child, *child.body]]
