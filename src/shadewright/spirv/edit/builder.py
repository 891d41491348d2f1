"""Makes any instruction in the grammar, and puts it where it belongs."""

from __future__ import annotations

from contextlib import contextmanager
from functools import partial

from shadewright._shim import TYPE_CHECKING, Any
from shadewright.source.suggest import nearest
from shadewright.spirv.edit.encoding import EditError, Encoder
from shadewright.spirv.edit.grammar_names import Opcodes, Std450Instructions
from shadewright.spirv.edit.node import Node
from shadewright.spirv.edit.settling import has_ended
from shadewright.spirv.forms import SECTIONS, is_member_note, is_note
from shadewright.spirv.grammar import CORE, Table, op_name
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.layout import array_length, integer_value
from shadewright.spirv.operands import grammar_of
from shadewright.spirv.pool import is_distinct
from shadewright.spirv.spec import AddressingModel, Decoration, MemoryModel, Op, StorageClass

if TYPE_CHECKING:
    from collections.abc import Iterator

_GLOBAL_PREFIXES = ("OpType", "OpConstant", "OpSpecConstant", "OpUndef", "OpPoison")
_ONCE = (Op.Capability, Op.Extension, Op.ExtInstImport, Op.String)


class Builder(Opcodes):
    """Has a method for each opcode, such as `OpFAdd(result_type, a, b)`.

    Operands come in the order of the assembly text, or by their names in the grammar. Types and constants are
    shared, declarations go to their sections, and everything else goes to the builder's place in a block.
    """

    def __init__(self, module: Module | None = None, *, version: int = 0x10300) -> None:
        """With no module it starts one of that SPIR-V version."""
        self.module = module or Module(version)
        self.editor = self.module.edit()
        self.glsl = ExtendedSet(self, "GLSL.std.450")
        self._function: Inst | None = None
        self._block: Inst | None = None
        self._next: Inst | None = None  # new instructions go in front of this one
        if module is None:
            self.emit(Op.MemoryModel, AddressingModel.Logical, MemoryModel.GLSL450)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            return partial(self.emit, _instruction(CORE.instructions, "the grammar", name))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *CORE.instructions.values()]

    def extended(self, name: str) -> Any:
        """Another extended set, to be used like `glsl`: `b.extended("OpenCL.std").fma(type, x, y, z)`."""
        return ExtendedSet(self, name)

    def emit(self, op: int, /, *operands: Any, **named: Any) -> Node:
        """Makes an instruction from its opcode. For a name or decoration it returns the target."""
        encoded = Encoder(self.editor, op).encode(operands, named)
        inst = Inst(op, encoded.type, encoded.args, encoded.words)
        if is_note(op):
            return self._note(self.editor.node(inst))
        return self.editor.node(self._put(inst))

    def _note(self, note: Node) -> Node:
        target, *values = [value for _, value in note.operand_items()]
        member = values.pop(0) if is_member_note(note.op) else None
        node: Node = target
        if note.op in (Op.Name, Op.MemberName):
            return node.with_name(values[0], member)
        return node.with_decoration(*values, member=member)

    def _put(self, inst: Inst) -> Inst:
        editor, module, op = self.editor, self.module, inst.op
        if op in SECTIONS:
            section = module.sections()[SECTIONS[op]]
            for other in section:
                if other.op == op and (op == Op.MemoryModel or (op in _ONCE and other.words == inst.words)):
                    with editor.changing(other):
                        other.words = inst.words
                    return editor.keep(other)
            return editor.place(inst, section)
        if op == Op.Function:
            self._function, self._block, self._next = inst, None, None
            return editor.place(inst, module.functions)
        if op == Op.FunctionParameter:
            function = self._current_function(op)
            return editor.place(inst, function.params, function)
        if op == Op.Label:
            self._current_function(op)
            return self.begin(editor.node(editor.place(inst, None))).inst
        if op == Op.FunctionEnd:
            function, self._function, self._block = self._current_function(op), None, None
            return function
        if op == Op.Variable or op == Op.UntypedVariableKHR:
            return self._put_variable(inst)
        if op_name(op).startswith(_GLOBAL_PREFIXES):
            if is_distinct(op) or op == Op.TypeForwardPointer:
                return editor.place(inst, module.globals)
            return editor.shared(op, inst.type, inst.args, inst.words)
        if self._function is None and _may_be_global(op):
            return editor.place(inst, module.globals)
        block = self._current_block(op)
        if self._next is None and has_ended(block):
            raise EditError(f"{op_name(op)}: the block has already ended with {block.body[-1]!r}; begin another")
        return editor.place(inst, block.body, block, self._next)

    def _put_variable(self, inst: Inst) -> Inst:
        if inst.result_type.words[:1] != inst.words[:1]:
            raise EditError(f"{op_name(inst.op)}: operand 'result_type' must be a pointer into its storage class")
        if inst.words[0] != StorageClass.Function:
            return self.editor.place(inst, self.module.globals)
        self._current_block(inst.op)
        entry = self._current_function(inst.op).body[0]
        return self.editor.place(inst, entry.body, entry, entry.body[0] if entry.body else None)

    def _current_function(self, op: int) -> Inst:
        if self._function is None:
            raise EditError(f"{op_name(op)} belongs in a function: start one, or use Node.before or Node.after")
        return self._function

    def _current_block(self, op: int) -> Inst:
        self._current_function(op)
        if self._next is not None:  # another builder may have split the block
            self._block = self.editor.home_of(self._next)[1]
        if self._block is None:
            raise EditError(f"{op_name(op)} belongs in a block: begin one")
        return self._block

    # Where instructions go

    def move_before(self, node: Node) -> Builder:
        """In front of a branch means in front of its merge instruction too."""
        body, block = self.editor.home_of(node.inst)
        if block is None or block.op != Op.Label:
            raise EditError(f"{node!r} is not inside a block")
        return self._move(block, body.index(node.inst))

    def move_after(self, node: Node) -> Builder:
        """Behind a function or a label means at its start. Variables and phis stay first."""
        inst = node.inst.body[0] if node.op == Op.Function and node.inst.body else node.inst
        if inst.op == Op.Label:
            block, index = inst, 0
        else:
            block = self.move_before(node)._current_block(inst.op)
            index = block.body.index(inst) + 1
        heads = [at + 1 for at, each in enumerate(block.body) if each.op in (Op.Variable, Op.Phi)]
        return self._move(block, max([index, *heads]))

    def _move(self, block: Inst, index: int) -> Builder:
        if 0 < index < len(block.body) and block.body[index - 1].op in (Op.SelectionMerge, Op.LoopMerge):
            index -= 1
        self._function, self._block = self.editor.home_of(block)[1], block
        self._next = block.body[index] if index < len(block.body) else None
        return self

    def block(self, name: str = "") -> Node:
        """A label to branch to. It joins the function when it is passed to `begin`."""
        return self.editor.node(self.editor.place(Inst(Op.Label, None, [], []), None)).with_name(name)

    def begin(self, label: Node) -> Node:
        """Puts a label from `block` behind the current block, and goes on in it."""
        function = self._current_function(Op.Label)
        if label.op != Op.Label or self.editor.is_placed(label.inst):
            raise EditError(f"{label!r} is no new block; use move_after to go back into one")
        following = function.body[function.body.index(self._block) + 1 :][:1] if self._block is not None else []
        self.editor.place(label.inst, function.body, function, following[0] if following else None)
        self._move(label.inst, 0)
        return label

    @property
    def current_block(self) -> Node:
        return self.editor.node(self._current_block(Op.Label))

    @contextmanager
    def if_then(self, condition: Node) -> Iterator[None]:
        """What is built inside the `with` runs only if the condition holds. It may start in the middle of a block."""
        editor = self.editor
        head = self._current_block(Op.SelectionMerge)
        tail = head.body[head.body.index(self._next) :] if self._next is not None else []
        if any(inst.op in (Op.LoopMerge, Op.Phi, Op.Variable) for inst in tail):
            raise EditError(f"cannot split {head!r} here: it is a loop's header, or variables or phis follow")
        if getattr(getattr(condition, "result_type", None), "op", None) != Op.TypeBool:
            raise EditError(f"OpBranchConditional: operand 'condition' must be a boolean, not {condition!r}")
        body, merge = self.block(), self.block()
        del head.body[len(head.body) - len(tail) :]
        merge.inst.body = tail
        for phi in editor.users_of(head):
            if phi.op == Op.Phi:
                with editor.changing(phi):
                    phi.args = [merge.inst if arg is head else arg for arg in phi.args]
        self._next = None
        self.emit(Op.SelectionMerge, merge, 0)
        self.emit(Op.BranchConditional, condition, body, merge)
        self.begin(body)
        yield
        if not has_ended(self._current_block(Op.Branch)):
            self.emit(Op.Branch, merge)
        self.begin(merge)

    # Short ways to common things

    def void_type(self) -> Node:
        return self.emit(Op.TypeVoid)

    def bool_type(self) -> Node:
        return self.emit(Op.TypeBool)

    def int_type(self, width: int = 32) -> Node:
        return self.emit(Op.TypeInt, width, 1)

    def uint_type(self, width: int = 32) -> Node:
        return self.emit(Op.TypeInt, width, 0)

    def float_type(self, width: int = 32) -> Node:
        return self.emit(Op.TypeFloat, width)

    def array_type(self, element: Node, length: int | Node | None = None, stride: int = 0) -> Node:
        """With no length, a runtime array. Arrays that differ in stride are different nodes."""
        op = Op.TypeRuntimeArray if length is None else Op.TypeArray
        encoded = Encoder(self.editor, op).encode([element, length], {})
        return self.editor.node(self.editor.shared(op, None, encoded.args, [], stride))

    def constant(self, type: Node, value: Any) -> Node:
        """Of a bool, a number, or a sequence of them or of constants."""
        if isinstance(value, Node):
            return value
        if type.op == Op.TypeBool:
            return self.emit(Op.ConstantTrue if value else Op.ConstantFalse, type)
        if type.op not in (Op.TypeVector, Op.TypeMatrix, Op.TypeArray, Op.TypeStruct):
            return self.emit(Op.Constant, type, value)
        inst = type.inst
        types = inst.args if type.op == Op.TypeStruct else inst.args[:1] * (inst.words or [array_length(inst)])[0]
        if not hasattr(value, "__len__") or len(value) != len(types):
            raise EditError(f"OpConstantComposite: operand 'constituents' needs {len(types)} values, not {value!r}")
        parts = [self.constant(self.editor.node(part), item) for part, item in zip(types, value, strict=True)]
        return self.emit(Op.ConstantComposite, type, parts)

    def variable(self, storage_class: int | str, type: Node, name: str = "", initializer: Node | None = None) -> Node:
        pointer = self.emit(Op.TypePointer, storage_class, type)
        return self.emit(Op.Variable, pointer, storage_class, initializer).with_name(name)

    def buffer(self, name: str, type: Node, *, set: int = 0, binding: int) -> Node:
        """A storage buffer that holds one value, at offset 0."""
        block = self.emit(Op.TypeStruct, type).with_decoration(Decoration.Block).with_name(name + "_block")
        block.with_decoration(Decoration.Offset, 0, member=0).with_name("value", member=0)
        variable = self.variable(StorageClass.StorageBuffer, block, name)
        return variable.with_decoration(Decoration.DescriptorSet, set).with_decoration(Decoration.Binding, binding)

    def function(self, name: str, result_type: Node, *parameter_types: Node) -> Node:
        """Starts a function with its parameters and first block, and goes on there."""
        signature = self.emit(Op.TypeFunction, result_type, parameter_types)
        function = self.emit(Op.Function, result_type, 0, signature).with_name(name)
        for type in parameter_types:
            self.emit(Op.FunctionParameter, type)
        self.emit(Op.Label)
        return function

    def load(self, pointer: Node) -> Node:
        return self.emit(Op.Load, _pointee(Op.Load, "pointer", pointer), pointer)

    def access(self, base: Node, *indexes: int | Node) -> Node:
        """An OpAccessChain, with its type worked out."""
        type = _pointee(Op.AccessChain, "base", base)
        for index in indexes:
            member = 0
            if type.op == Op.TypeStruct:
                member = (
                    index if isinstance(index, int) else integer_value(index.inst) if index.op == Op.Constant else -1
                )
            if not 0 <= member < len(type.args):
                raise EditError(f"OpAccessChain: operand 'indexes' has {index!r}, which selects no part of {type!r}")
            type = type.args[member]
        return self.emit(Op.AccessChain, self.emit(Op.TypePointer, base.inst.result_type.words[0], type), base, indexes)


class ExtendedSet(Std450Instructions):
    """Has a method for each of the set's instructions. The set is imported when one is first used."""

    def __init__(self, builder: Builder, name: str) -> None:
        self._builder = builder
        self._name = name

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(name)
            return partial(self.emit, _instruction(grammar_of(self._name).instructions, self._name, name))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *grammar_of(self._name).instructions.values()]

    def emit(self, instruction: int, /, result_type: Node, *operands: Any, **named: Any) -> Node:
        imported = self._builder.emit(Op.ExtInstImport, self._name)
        return self._builder.emit(Op.ExtInst, result_type, imported, instruction, *operands, **named)


def _instruction(table: Table, where: str, name: str) -> int:
    if name not in table.values():
        guess = nearest(name, table.values()) or nearest("Op" + name, table.values())
        raise AttributeError(f"{where} has no instruction '{name}'" + (f"; did you mean '{guess}'?" if guess else ""))
    return table.values()[name]


def _may_be_global(op: int) -> bool:
    """Debug information and vendors' declarations may stand outside functions."""
    entry = CORE.instructions.get(op)
    return entry is not None and entry.category in ("Debug", "Extension", "Graph", "@exclude", "Reserved")


def _pointee(op: int, operand: str, pointer: Node) -> Inst:
    type = pointer.inst.type if isinstance(pointer, Node) else None
    if type is None or type.op != Op.TypePointer:
        raise EditError(f"{op_name(op)}: operand '{operand}' must be a pointer, not {pointer!r}")
    return type.args[0]
