"""What names stand for, and the checked program that lowering reads."""

from __future__ import annotations

from shadewright._shim import EMPTY, TYPE_CHECKING, Final, final
from shadewright.front.types import ANY_PRECISION, NO_BASE, VOID, Type
from shadewright.source.token import Token
from shadewright.spirv.graph import Inst
from shadewright.spirv.shape import Number
from shadewright.spirv.spec import StorageClass

if TYPE_CHECKING:
    from shadewright.front.recipes import Recipe
    from shadewright.front.syntax import Block, Expr

# How an argument is passed.
IN: Final = 0
CONSTANT: Final = 1  # by value, and it must be a constant expression
IN_PLACE: Final = 2  # the memory itself, with no copy
OUT: Final = 3
INOUT: Final = 4


@final
class Decor:
    """A SPIR-V decoration or execution mode that a declaration asks for."""

    def __init__(self, kind: int, words: list[int]) -> None:
        self.kind = kind
        self.words = words
        self.constants: list[Expr] = EMPTY
        self.is_string = False


def decor_value(decorations: list[Decor], kind: int) -> int:
    """Its first literal, 0 if it has none, or -1 if it is absent."""
    for decor in decorations:
        if decor.kind == kind:
            return decor.words[0] if decor.words else 0
    return -1


class Symbol:
    def __init__(self, name: str, token: Token | None, type: Type) -> None:
        self.name = name
        self.token = token  # None for a built-in
        self.type = type
        self.level = 0  # how deep its scope is
        self.hidden: Symbol | None = None  # the outer symbol of the same name
        self.outlived = False  # its loop has ended, so it gives way to a new declaration


@final
class TypeName(Symbol):
    pass


@final
class Variable(Symbol):
    def __init__(self, name: str, token: Token | None, type: Type, storage: int) -> None:
        super().__init__(name, token, type)
        self.storage = storage  # a StorageClass
        self.mode = IN  # of a parameter
        self.precision = ANY_PRECISION
        self.access = 0
        self.is_const = False
        self.value: list[Number] | None = None  # of a constant
        self.initializer: Expr | None = None
        self.specialized = False  # a specialisation constant, or computed from some
        self.written = False  # after its initializer; if never, it needs no memory
        self.used = False
        self.mentions = 0
        self.decorations: list[Decor] = EMPTY
        self.block: Variable | None = None  # it is a member of this nameless block
        self.member = -1
        self.counter: Variable | None = None  # of a buffer
        self.lowered: Inst | None = None

    def decorate(self, kind: int, words: list[int]) -> None:
        self.decorations = [*self.decorations, Decor(kind, words)]


def parameter(name: str, type: Type, mode: int = IN) -> Variable:
    variable = Variable(name, None, type, StorageClass.Function)
    variable.mode = mode
    return variable


@final
class Function:
    """One overload, the user's or built in."""

    def __init__(self, name: str, token: Token | None, result: Type, parameters: list[Variable]) -> None:
        self.name = name
        self.token = token
        self.result = result
        self.parameters = parameters
        self.precision = ANY_PRECISION  # of the result; for a built-in, ANY_PRECISION follows the arguments
        self.access = 0  # of the result
        self.control = 0  # a FunctionControl mask
        self.body: Block | None = None
        self.calls: list[tuple[Function, Token]] = EMPTY
        self.recipe: Recipe | None = None  # how a built-in becomes instructions
        self.generic_base = NO_BASE  # what a built-in's T stands for
        self.requires = ""  # when a built-in exists, in the dialect's notation


@final
class Overloads(Symbol):
    def __init__(self, name: str, token: Token | None) -> None:
        super().__init__(name, token, VOID)
        self.functions: list[Function] = []


@final
class Program:
    """One checked entry point and all that it may use."""

    def __init__(self, model: int, entry_name: str, spirv_version: int) -> None:
        self.model = model  # an ExecutionModel
        self.entry_name = entry_name
        self.spirv_version = spirv_version
        self.opengl = False  # else for Vulkan
        self.entry: Function | None = None
        self.entries: list[Program] | None = None  # if there may be none or many: each one's own model, modes and so on
        self.exported: list[Function] = EMPTY
        self.modes: list[Decor] = []
        self.interface: list[Variable] = []  # globals that appear in the module even if unused
        self.initialized: list[Variable] = []  # globals whose initializers run before the entry point
        self.nested_resources: list[Variable] = EMPTY  # arrays of arrays of them, which get one dimension
        self.capabilities: list[int] = []  # only those that the instructions do not imply
        self.extensions: list[str] = []
        self.vulkan_memory_model = False
        self.has_storage_buffer_class = spirv_version >= 0x10300  # else such buffers are Uniform with BufferBlock
        self.needs_legalizing = False  # it keeps handles where SPIR-V has no room for them
        self.settles_offsets = False  # a texel offset has to become constant by inlining and unrolling
        self.prunes_branches = False  # an `if` with a constant condition may hide what the stage lacks
        self.keep_variables = False  # for debuggers: every local lives in memory
        self.shares_trees = False  # with other programs, so lowering must leave them
        self.language = 0  # a SourceLanguage
        self.language_version = 0
        self.source_extensions: list[str] = []

    def for_entry(self, model: int, name: str) -> Program:
        return Program(model, name, self.spirv_version)

    def set_mode(self, kind: int, words: list[int]) -> None:
        if decor_value(self.modes, kind) < 0:
            self.modes.append(Decor(kind, words))
