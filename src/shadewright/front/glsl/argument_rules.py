"""What the functions of extensions ask of their arguments, beyond their signatures."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.front import types
from shadewright.front.check.access import is_shared_memory
from shadewright.front.check.conversions import integer_value, number_literal
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.features import STAGE_NAMES
from shadewright.front.glsl.type_names import spell
from shadewright.front.symbols import Function, decor_value
from shadewright.front.syntax import RUNTIME, Call, Expr
from shadewright.front.types import ARRAY, SCALAR, VECTOR, Type
from shadewright.spirv.spec import ExecutionMode, MemorySemantics, Scope

if TYPE_CHECKING:
    from collections.abc import Callable

_ACQUIRES: Final = MemorySemantics.Acquire | MemorySemantics.AcquireRelease
_RELEASES: Final = MemorySemantics.Release | MemorySemantics.AcquireRelease
_ORDERS: Final = _ACQUIRES | _RELEASES
_STORAGES: Final = (
    MemorySemantics.UniformMemory
    | MemorySemantics.WorkgroupMemory
    | MemorySemantics.ImageMemory
    | MemorySemantics.OutputMemory
)
_FLAGS: Final = MemorySemantics.MakeAvailable | MemorySemantics.MakeVisible | MemorySemantics.Volatile
_WORKGROUP_STAGES: Final = ("comp", "task", "mesh", "tesc")
_FACTOR_ELEMENTS: Final = (types.I8, types.U8, types.F16, types.F32)
_WIDE_ELEMENTS: Final = (types.I32, types.U32, types.F16, types.F32)
_WIDE_WORDS: Final = "int, uint, float16_t or float"
_EXTENDED_TYPES: Final = {
    types.I8: "int8",
    types.U8: "int8",
    types.I16: "int16",
    types.U16: "int16",
    types.I64: "int64",
    types.U64: "int64",
    types.F16: "float16",
}


@final
class _Arguments:
    """Of one call, by their parameters' names."""

    def __init__(self, context: Context, call: Call, function: Function) -> None:
        self.context = context
        self.call = call
        self.name = function.name
        self.positions = {parameter.name: index for index, parameter in enumerate(function.parameters)}

    def get(self, name: str) -> Expr:
        return self.call.arguments[self.positions[name]]

    def type(self, name: str) -> Type:
        return self.get(name).type

    def number(self, name: str) -> int:
        """Or -1 if it is not known yet."""
        value = integer_value(self.get(name))
        return -1 if value is None else value & 0xFFFFFFFF

    def demand(self, name: str, holds: bool, what: str) -> bool:
        if not holds:
            self.context.error(self.get(name).token, f"'{name}' of '{self.name}' must {what}")
        return holds


def check_arguments(context: Context, call: Call, function: Function) -> None:
    arguments = _Arguments(context, call, function)
    if function.name.startswith("subgroup"):
        _subgroup(arguments)
    elif "semantics" in arguments.positions or "semanticsEqual" in arguments.positions:
        _synchronization(arguments)
    elif function.name in _RULES:
        _RULES[function.name](arguments)
    for name in ("element", "offset", "biasOffset", "start"):
        if name in arguments.positions and ("coop" in function.name or name == "start"):
            type = arguments.type(name)
            arguments.demand(name, type.kind == SCALAR and types.is_integer(type.base), "be an integer")
    for name in ("memory", "matrix", "bias"):
        if name in arguments.positions and function.name.startswith("coop"):
            _cooperative_memory(arguments, name)


def _subgroup(arguments: _Arguments) -> None:
    context, token = arguments.context, arguments.call.token
    if context.program.spirv_version < 0x10300:
        context.error(token, f"'{arguments.name}' needs SPIR-V 1.3 or later: use --target-env vulkan1.1")
    if "value" in arguments.positions and arguments.type("value").base in _EXTENDED_TYPES:
        type = arguments.type("value")
        extension = f"EXT_shader_subgroup_extended_types_{_EXTENDED_TYPES[type.base]}"
        context.features.require(token, f"'{arguments.name}' on {spell(type)}", extension)
    if "clusterSize" in arguments.positions:
        size = arguments.number("clusterSize")
        arguments.demand("clusterSize", size < 0 or size.bit_count() == 1, "be a power of two")
    if arguments.name.endswith("Broadcast") and context.program.spirv_version < 0x10500:
        arguments.demand("id", not arguments.get("id").traits & RUNTIME, "be a constant before SPIR-V 1.5")


def _synchronization(arguments: _Arguments) -> None:
    context = arguments.context
    scopes = [Scope.Subgroup] + [Scope.Workgroup] * (context.stage in _WORKGROUP_STAGES)
    if "execution" in arguments.positions:
        _scope(arguments, "execution", scopes)
    scopes += [Scope.Device, Scope.QueueFamily, Scope.Invocation] + [Scope.ShaderCallKHR] * (context.stage[0] == "r")
    _scope(arguments, "scope", scopes)
    scope = arguments.number("scope")
    if scope == Scope.QueueFamily or (scope == Scope.Workgroup and context.stage == "tesc"):
        context.program.vulkan_memory_model = True
    if "semantics" in arguments.positions:
        _semantics(arguments, "")
        return
    equal, unequal = _semantics(arguments, "Equal"), _semantics(arguments, "Unequal")
    is_weaker = not unequal & ~equal & ~MemorySemantics.Acquire and (not unequal & _ACQUIRES or equal & _ACQUIRES != 0)
    if arguments.demand("semanticsUnequal", is_weaker, "ask for no more than 'semanticsEqual'"):
        agree = not (equal ^ unequal) & MemorySemantics.Volatile
        arguments.demand("semanticsUnequal", agree, "be volatile if 'semanticsEqual' is")


def _scope(arguments: _Arguments, name: str, allowed: list[int]) -> None:
    context, scope = arguments.context, arguments.number(name)
    if scope < 0:  # only the cooperative matrices let SPIR-V take a specialisation constant
        may_vary = context.features.allows("KHR_cooperative_matrix NV_cooperative_matrix")
        arguments.demand(name, may_vary, "be a constant that cannot be specialised")
    elif scope == Scope.Subgroup and context.program.spirv_version < 0x10300:
        arguments.demand(name, False, "not be the subgroup before SPIR-V 1.3")
    else:
        arguments.demand(name, scope in allowed, f"be a gl_Scope that a {STAGE_NAMES[context.stage]} shader has here")


def _semantics(arguments: _Arguments, suffix: str) -> int:
    """Returns the whole mask."""
    name, function = "semantics" + suffix, arguments.name
    storage, semantics = arguments.number("storage" + suffix), arguments.number(name)
    if storage < 0 or semantics < 0:
        return 0
    order = semantics & _ORDERS
    if not arguments.demand("storage" + suffix, not storage & ~_STORAGES, "be made of gl_StorageSemantics constants"):
        return 0
    rules = [
        (not semantics & ~(_ORDERS | _FLAGS), "be made of gl_Semantics constants"),
        (order.bit_count() <= 1, "name at most one of acquire, release and acquire-release"),
        (not order or storage != 0, "be relaxed when no kind of storage is named"),
        (not order or arguments.number("scope") != Scope.Invocation, "be relaxed within one invocation"),
        (order != 0 or function != "memoryBarrier", "acquire or release"),
        (not order & _RELEASES or not (function.endswith("Load") or suffix == "Unequal"), "not release"),
        (not order & _ACQUIRES or not function.endswith("Store"), "not acquire"),
        (not semantics & MemorySemantics.MakeAvailable or order & _RELEASES != 0, "release to make writes available"),
        (not semantics & MemorySemantics.MakeVisible or order & _ACQUIRES != 0, "acquire to make writes visible"),
        (not semantics & MemorySemantics.Volatile or not function.endswith("Barrier"), "not be volatile"),
    ]
    for holds, what in rules:
        if not arguments.demand(name, holds, what):
            return 0
    if not order:  # a relaxed access orders no storage, and Vulkan forbids naming any
        storage = 0
        position = arguments.positions["storage" + suffix]
        arguments.call.arguments[position] = number_literal(arguments.call.token, types.INT, 0)
    if semantics & _FLAGS or storage & MemorySemantics.OutputMemory:
        arguments.context.program.vulkan_memory_model = True
    return storage | semantics


def _saturated(arguments: _Arguments) -> None:
    result, value = arguments.type("result"), arguments.type("value")
    if arguments.demand("result", result.base in (types.E4M3, types.E5M2), "be made of 8-bit floats"):
        fits = value.kind == result.kind and value.rows == result.rows and types.I8 <= value.base < types.NO_BASE
        arguments.demand(
            "value", fits and all(map(_agree, _sizes(value)[:3], _sizes(result))), "be numbers in the shape of 'result'"
        )


def _sizes(type: Type) -> list[int]:
    """The constants between a type's angle brackets, with -1 for those that can be specialised."""
    values = [integer_value(operand) for operand in type.operands if isinstance(operand, Expr)]
    return [-1 if value is None else value for value in values]


def _agree(a: int, b: int) -> bool:
    return a == b or a < 0 or b < 0


def _matrix_product(arguments: _Arguments) -> None:
    a, b, c = [_sizes(arguments.type(name)) for name in "abc"]  # scope, rows, columns, and perhaps a use
    arguments.demand("b", _agree(a[0], b[0]) and _agree(a[2], b[1]), "have the scope of 'a', and a row for each column")
    fits = _agree(a[0], c[0]) and _agree(a[1], c[1]) and _agree(b[2], c[2])
    arguments.demand("c", fits, "have the scope and size of the product")
    for use, sizes in enumerate([a, b, c]):
        word = ["A", "B", "Accumulator"][use]
        arguments.demand("abc"[use], len(sizes) < 4 or _agree(sizes[3], use), f"have the use gl_MatrixUse{word}")


def _transposition(arguments: _Arguments) -> None:
    source, result = _sizes(arguments.type("m")), _sizes(arguments.type("result"))
    arguments.demand("m", _agree(source[3], 2), "have the use gl_MatrixUseAccumulator")
    fits = all(map(_agree, result, [source[0], source[2], source[1], 1]))
    arguments.demand("result", fits, "have the rows and columns of 'm' swapped, and the use gl_MatrixUseB")


def _cooperative_memory(arguments: _Arguments, name: str) -> None:
    type = arguments.type(name)
    is_numbers = type.kind == ARRAY and type.element.kind <= VECTOR and type.element.base != types.B1
    holds = is_numbers and is_shared_memory(arguments.get(name))
    arguments.demand(name, holds, "be an array of numbers in a buffer or in shared memory")


def _outer_product(arguments: _Arguments) -> None:
    arguments.demand("b", arguments.type("a").base == arguments.type("b").base, "have the element type of 'a'")


def _vector_product(arguments: _Arguments) -> None:
    arguments.demand("M", _agree(arguments.number("M"), _sizes(arguments.type("result"))[0]), "be the size of 'result'")


def _tensor_size(arguments: _Arguments) -> None:
    rank = _sizes(arguments.type("tensor"))[0]
    arguments.demand("dimension", rank < 0 or arguments.number("dimension") < rank, "be less than the tensor's rank")


def _tensor_access(arguments: _Arguments) -> None:
    tensor, at, data = arguments.type("tensor"), arguments.type("at"), arguments.type("data")
    is_position = at.kind == ARRAY and at.element.kind == SCALAR and types.is_integer(at.element.base)
    arguments.demand("at", is_position and _agree(at.length, _sizes(tensor)[0]), "have an integer for each dimension")
    element = tensor.operands[0]
    holds = data is element or (data.kind == ARRAY and data.element is element)
    arguments.demand("data", holds, "be one of the tensor's elements, or an array of them")
    if "outside" in arguments.positions:
        arguments.demand("outside", arguments.type("outside") is element, "have the tensor's element type")


def _tensor_setter(arguments: _Arguments, fixed: int, for_each_dimension: int) -> None:
    values = arguments.call.arguments[1:]
    dimensions = _sizes(arguments.type("tensor"))[0]
    count = len(values) if dimensions < 0 and for_each_dimension else fixed + for_each_dimension * dimensions
    if len(values) != count or any(value.type is not types.INT and value.type is not types.UINT for value in values):
        arguments.context.error(arguments.call.token, f"'{arguments.name}' takes {count} integers after the tensor")


def _is_array_of(arguments: _Arguments, name: str, bases: tuple[int, ...], what: str) -> bool:
    type = arguments.type(name)
    holds = type.kind == ARRAY and type.element.kind == SCALAR and type.element.base in bases
    return arguments.demand(name, holds, f"be an array of {what}")


def _bits(array: Type) -> int:
    """Or -1 if its length can be specialised."""
    return -1 if array.length_source is not None else array.length * types.WIDTHS[array.element.base]


def _array_pair(arguments: _Arguments) -> None:
    if all(_is_array_of(arguments, name, _WIDE_ELEMENTS, _WIDE_WORDS) for name in ("source", "result")):
        source, result = arguments.type("source"), arguments.type("result")
        if "start" in arguments.positions:
            arguments.demand("result", result.element is source.element, "have the element type of 'source'")
            arguments.demand("start", arguments.type("start").base in (types.I32, types.U32), "have 32 bits")
        else:
            holds = _agree(_bits(source), _bits(result))
            arguments.demand("result", holds, "have as many bits as 'source'")


def _matrix_line(arguments: _Arguments) -> None:
    """An invocation's array is one row of the matrix, or one column if the use is B."""
    name = "source" if "source" in arguments.positions else "result"
    matrix = arguments.type("m")
    sizes = _sizes(matrix)
    if not arguments.demand("m", len(sizes) == 4 and _agree(sizes[0], Scope.Subgroup), "be a coopmat of a subgroup"):
        return
    is_factor, width = 0 <= sizes[3] < 2, types.WIDTHS[matrix.base]
    line = sizes[1] if sizes[3] == 1 else sizes[2] if sizes[3] >= 0 else -1
    if is_factor:
        holds = matrix.base in _FACTOR_ELEMENTS and _agree(line * width, 256)
        arguments.demand("m", holds, "have 256 bits of bytes, float16_t or float in each row (A) or column (B)")
    elif sizes[3] >= 0:
        arguments.demand("m", matrix.base in _WIDE_ELEMENTS, f"be made of {_WIDE_WORDS}")
    if _is_array_of(arguments, name, (types.U32, matrix.base), "the matrix's elements, or of uint"):
        array = arguments.type(name)
        holds = _agree(_bits(array), 256 if is_factor else line * width)
        if is_factor and line < 0 and array.element.base != types.U32:
            holds = array.length_source is not None
        arguments.demand(name, holds, "be as long as a row of 'm', or as a column if its use is B")


def _interlock(arguments: _Arguments) -> None:
    context = arguments.context
    if arguments.name in context.interlock_calls:
        context.error(arguments.call.token, f"'{arguments.name}' can only be called once")
    context.interlock_calls = [*context.interlock_calls[:2], arguments.name]


def _mesh_counts(arguments: _Arguments) -> None:
    for name, mode in (("vertices", ExecutionMode.OutputVertices), ("primitives", ExecutionMode.OutputPrimitivesEXT)):
        most = decor_value(arguments.context.program.modes, mode)
        arguments.demand(name, most < 0 or arguments.number(name) <= most, f"be at most max_{name}")


_RULES: Final[dict[str, Callable[[_Arguments], None]]] = {
    "beginInvocationInterlockARB": _interlock,
    "endInvocationInterlockARB": _interlock,
    "SetMeshOutputsEXT": _mesh_counts,
    "saturatedConvertEXT": _saturated,
    "coopMatMulAdd": _matrix_product,
    "coopMatMulAddNV": _matrix_product,
    "coopMatTransposeNV": _transposition,
    "coopVecOuterProductAccumulateNV": _outer_product,
    "coopVecMatMulNV": _vector_product,
    "coopVecMatMulAddNV": _vector_product,
    "tensorSizeARM": _tensor_size,
    "tensorReadARM": _tensor_access,
    "tensorWriteARM": _tensor_access,
    "sliceTensorLayoutNV": lambda arguments: _tensor_setter(arguments, 0, 2),
    "setTensorLayoutClampValueNV": lambda arguments: _tensor_setter(arguments, 1, 0),
    "setTensorViewClipNV": lambda arguments: _tensor_setter(arguments, 4, 0),
    **{
        f"setTensor{name}NV": lambda arguments: _tensor_setter(arguments, 0, 1)
        for name in "LayoutBlockSize LayoutDimension LayoutStride ViewDimensions ViewStride".split()
    },
    "bitcastQCOM": _array_pair,
    "extractSubArrayQCOM": _array_pair,
    "vectorToCoopmatQCOM": _matrix_line,
    "coopmatToVectorQCOM": _matrix_line,
}
