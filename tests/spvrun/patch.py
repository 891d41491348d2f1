"""Rewrite a module so that it is easy to feed and to observe.

Resource number i moves to set 0, binding i + 1, which separates whatever shared a binding.
A new entry point marks every output as unwritten, calls the old one, and copies the outputs to
the capture buffer at binding 0. That buffer holds a counter followed by one record for each vertex
or pixel: a word that is 1 if the invocation finished (was not discarded), then one for each output.
"""

from .outputs import UNWRITTEN
from .reflect import Interface, Slot
from .spirv import Decoration, Instruction, Module, Op, Storage, assemble

_FRAG_COORD = 15
_DEVICE_SCOPE = 1
_MAIN = (int.from_bytes(b"main", "little"), 0)
_SPIRV_1_3 = 0x10300
_SPIRV_1_4 = 0x10400
_CONVERSIONS = {"f": Op.FConvert, "i": Op.SConvert, "u": Op.UConvert}


class _Builder:
    """Collects additions to a module."""

    def __init__(self, module: Module) -> None:
        self.bound = module.bound
        self.annotations: list[Instruction] = []
        self.globals: list[Instruction] = []
        self.code: list[Instruction] = []
        self._types = {declared: type_id for type_id, declared in module.types.items()}
        self._constants: dict[int, int] = {}

    def new_id(self) -> int:
        self.bound += 1
        return self.bound - 1

    def new_type(self, op: Op, *args: int) -> int:
        result = self.new_id()
        self.globals.append(Instruction(op, (result, *args)))
        return result

    def type(self, op: Op, *args: int) -> int:
        declared = Instruction(op, args)
        if declared not in self._types:
            self._types[declared] = self.new_type(op, *args)
        return self._types[declared]

    def scalar(self, dtype: str) -> int:
        bits = 8 * int(dtype[1])
        if dtype[0] == "f":
            return self.type(Op.TypeFloat, bits)
        return self.type(Op.TypeInt, bits, int(dtype[0] == "i"))

    def declare(self, op: Op, type_id: int, *args: int) -> int:
        result = self.new_id()
        self.globals.append(Instruction(op, (type_id, result, *args)))
        return result

    def uint(self, value: int) -> int:
        if value not in self._constants:
            self._constants[value] = self.declare(Op.Constant, self.scalar("u4"), value)
        return self._constants[value]

    def variable(self, storage: int, type_id: int) -> int:
        return self.declare(Op.Variable, self.type(Op.TypePointer, storage, type_id), storage)

    def decorate(self, *args: int) -> None:
        self.annotations.append(Instruction(Op.Decorate, args))

    def bind(self, variable: int, binding: int) -> None:
        self.decorate(variable, Decoration.DescriptorSet, 0)
        self.decorate(variable, Decoration.Binding, binding)

    def do(self, op: Op, *args: int) -> None:
        self.code.append(Instruction(op, args))

    def value(self, op: Op, type_id: int, *args: int) -> int:
        result = self.new_id()
        self.do(op, type_id, result, *args)
        return result

    def chain(self, storage: int, type_id: int, base: int, *indices: int) -> int:
        pointer = self.type(Op.TypePointer, storage, type_id)
        return self.value(Op.AccessChain, pointer, base, *indices) if indices else base


class _Wrapper:
    """Builds the entry point that captures the outputs."""

    def __init__(self, builder: _Builder, module: Module, interface: Interface) -> None:
        self.b = builder
        self.module = module
        self.interface = interface
        self.variables = list(interface.entry.interface)
        self.uint = builder.scalar("u4")
        modern = module.version >= _SPIRV_1_3
        self.storage = Storage.StorageBuffer if modern else Storage.Uniform

        array = builder.new_type(Op.TypeRuntimeArray, self.uint)
        block = builder.new_type(Op.TypeStruct, array)
        builder.decorate(array, Decoration.ArrayStride, 4)
        builder.decorate(block, Decoration.Block if modern else Decoration.BufferBlock)
        builder.annotations.append(Instruction(Op.MemberDecorate, (block, 0, Decoration.Offset, 0)))
        self.capture = builder.variable(self.storage, block)
        builder.bind(self.capture, 0)
        if module.version >= _SPIRV_1_4:
            self.variables.append(self.capture)

    def build(self, width: int) -> int:
        b, outputs = self.b, self.interface.outputs
        void = b.type(Op.TypeVoid)
        function = b.value(Op.Function, void, 0, b.type(Op.TypeFunction, void))
        b.do(Op.Label, b.new_id())
        for slot in outputs:
            if not self.module.variables[slot.variable].initialised:
                b.do(Op.Store, self._output(slot), self._from_word(slot, b.uint(UNWRITTEN)))
        b.value(Op.FunctionCall, void, self.interface.entry.function)

        record = [b.uint(1), *map(self._to_word, outputs)]
        index = self._pixel(width) if self.interface.stage == "fragment" else self._ticket()
        start = b.value(Op.IMul, self.uint, index, b.uint(len(record)))
        for offset, word in enumerate(record, 1):
            b.do(Op.Store, self._word(b.value(Op.IAdd, self.uint, start, b.uint(offset))), word)
        b.do(Op.Return)
        b.do(Op.FunctionEnd)
        return function

    def _output(self, slot: Slot) -> int:
        return self.b.chain(Storage.Output, slot.type, slot.variable, *map(self.b.uint, slot.path))

    def _word(self, index: int) -> int:
        return self.b.chain(self.storage, self.uint, self.capture, self.b.uint(0), index)

    def _from_word(self, slot: Slot, value: int) -> int:
        if slot.dtype[0] != "u":
            value = self.b.value(Op.Bitcast, self.b.scalar(slot.dtype[0] + "4"), value)
        if slot.dtype[1] != "4":
            value = self.b.value(_CONVERSIONS[slot.dtype[0]], slot.type, value)
        return value

    def _to_word(self, slot: Slot) -> int:
        b = self.b
        value = b.value(Op.Load, slot.type, self._output(slot))
        if slot.dtype[1] != "4":
            value = b.value(_CONVERSIONS[slot.dtype[0]], b.scalar(slot.dtype[0] + "4"), value)
        return value if slot.dtype[0] == "u" else b.value(Op.Bitcast, self.uint, value)

    def _ticket(self) -> int:
        """The number of this vertex; a single-threaded lavapipe shades them in order."""
        b = self.b
        counter = self._word(b.uint(0))
        return b.value(Op.AtomicIAdd, self.uint, counter, b.uint(_DEVICE_SCOPE), b.uint(0), b.uint(1))

    def _pixel(self, width: int) -> int:
        b, float_type = self.b, self.b.scalar("f4")
        for coord in self.variables:
            if self.module.decorations[coord].get(Decoration.BuiltIn) == _FRAG_COORD:
                break
        else:
            coord = b.variable(Storage.Input, b.type(Op.TypeVector, float_type, 4))
            b.decorate(coord, Decoration.BuiltIn, _FRAG_COORD)
            self.variables.append(coord)
        pointers = [b.chain(Storage.Input, float_type, coord, b.uint(axis)) for axis in (0, 1)]
        x, y = (b.value(Op.ConvertFToU, self.uint, b.value(Op.Load, float_type, p)) for p in pointers)
        return b.value(Op.IAdd, self.uint, b.value(Op.IMul, self.uint, y, b.uint(width)), x)


def patch(module: Module, interface: Interface, width: int) -> bytes:
    """The module with one entry point, "main"; `width` is that of the render target."""
    builder = _Builder(module)
    entry = interface.entry
    for binding, resource in enumerate(interface.resources, 1):
        builder.bind(resource.variable, binding)
    function, variables = entry.function, list(entry.interface)
    if interface.stage != "compute":
        wrapper = _Wrapper(builder, module, interface)
        function, variables = wrapper.build(width), wrapper.variables

    rebound = {resource.variable for resource in interface.resources}
    entries = [Instruction(Op.EntryPoint, (entry.model, function, *_MAIN, *variables))]
    result: list[Instruction] = []
    for op, args in module.instructions:
        if op == Op.EntryPoint:
            result += entries
            entries = []
            continue
        if op in (Op.ExecutionMode, Op.ExecutionModeId):
            if args[0] == entry.function:
                result.append(Instruction(op, (function, *args[1:])))
            continue
        if op == Op.Decorate and args[0] in rebound:
            if args[1] in (Decoration.DescriptorSet, Decoration.Binding):
                continue
        elif op == Op.Variable and args[2:] == (Storage.Workgroup,):
            # Shared memory would otherwise hold whatever an earlier run left there.
            zero = builder.new_id()
            result.append(Instruction(Op.ConstantNull, (module.variables[args[1]].type, zero)))
            args = (*args, zero)
        elif Op.TypeVoid <= op <= Op.TypeFunction:
            result += builder.annotations
            builder.annotations = []
        elif op == Op.Function:
            result += builder.globals
            builder.globals = []
        result.append(Instruction(op, args))
    return assemble(module.version, builder.bound, result + builder.code)
