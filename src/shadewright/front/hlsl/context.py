"""What checking an HLSL file keeps track of.

The shared checker's `symbols` hold only the locals of the current function. Everything else lives in a tree of
`Scope`s, so that a template or a method can be checked at any time in the scope that declared it.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, TYPE_CHECKING, Final, final
from shadewright.front.check.checker import GLOBAL_LEVEL, Checker
from shadewright.front.hlsl.options import HlslOptions, shader_model
from shadewright.front.hlsl.parser import HlslParser
from shadewright.front.hlsl.syntax import TemplateDeclaration
from shadewright.front.hlsl.tables.intrinsics import INTRINSICS
from shadewright.front.hlsl.type_parser import Vocabulary
from shadewright.front.options import Options
from shadewright.front.preprocessed import Preprocessed
from shadewright.front.symbols import Function, Program, Symbol, Variable
from shadewright.front.syntax import Call, Compound, Expr, FunctionDeclaration, Qualifier, Stmt, TypeSpec
from shadewright.front.types import VOID, Type
from shadewright.source.diagnostics import Diagnostics, failure
from shadewright.source.token import Token
from shadewright.spirv.spec import Op, SourceLanguage

if TYPE_CHECKING:
    from shadewright.front.hlsl.ports import Interface, Port

MAX_EXPANSION: Final = 1 << 20


@final
class Attribute:
    """One that has been checked against its row of the table."""

    def __init__(self, token: Token) -> None:
        self.token = token
        self.numbers: list[int] = []
        self.texts: list[str] = []
        self.arguments: list[Expr] = []


@final
class Qualified:
    """What the words, attributes and annotations around one declaration say."""

    def __init__(self) -> None:
        self.words: dict[str, Token] = {}
        self.attributes: dict[str, Attribute] = {}
        self.repeated: list[tuple[str, Attribute]] = EMPTY  # those that may come more than once


@final
class DataField:
    """A struct's member as written. Several bit-fields share one stored member."""

    def __init__(self, token: Token, type: Type, index: int, qualified: Qualified, semantic: Token | None) -> None:
        self.token = token
        self.type = type
        self.index = index
        self.qualified = qualified
        self.semantic = semantic
        self.first_bit = 0
        self.bits = 0  # 0 unless it is a bit-field


@final
class Scope(Symbol):
    """The file, a namespace, a struct, an enumeration, or the arguments of a template's instance."""

    def __init__(self, name: str, token: Token | None, parent: Scope | None) -> None:
        super().__init__(name, token, VOID)  # a struct's or enumeration's scope gets its type
        self.parent = parent
        self.symbols: dict[str, Symbol] = {}
        self.imports: list[Scope] = EMPTY  # by `using namespace`
        self.base: Scope | None = None  # a struct's; it is stored as the first member
        self.fields: dict[str, DataField] = {}
        self.values = 0  # how many numbers and objects a struct holds
        self.parts = 1  # the same, with every struct and array on the way counted too
        self.is_complete = False
        self.is_interface = False
        self.implements = False  # some interface
        self.is_instance = False  # of a template, or inside one: a method is checked only if it is called
        self.template: Template | None = None
        self.arguments: list[Type | Expr] = EMPTY  # of that template


@final
class Template(Symbol):
    """All the templates of one name: overloads of a function, or a primary followed by its specialisations."""

    def __init__(self, name: str, token: Token | None, scope: Scope) -> None:
        super().__init__(name, token, VOID)
        self.scope = scope
        self.is_function = False
        self.nesting = 0  # of the deepest declaration
        self.declarations: list[TemplateDeclaration] = []
        self.explicit: dict[str, TemplateDeclaration] = {}  # the specialisations that have no parameters
        self.late_members: list[TemplateDeclaration] = []  # defined outside the struct
        self.instances: dict[str, Symbol] = {}
        self.functions: dict[str, Function] = {}


@final
class Parameter:
    def __init__(self, variable: Variable, qualified: Qualified, annotations: list[Qualifier]) -> None:
        self.variable = variable
        self.qualified = qualified
        self.annotations = annotations
        self.default: Expr | None = None
        self.is_passed = True  # else the entry point finds it in a global


@final
class InputRead:
    """A call that has to reach the pixel shader's input behind its argument. The entry point fills in `result`."""

    def __init__(self, name: str, arguments: list[Expr], result: Compound) -> None:
        self.name = name
        self.arguments = arguments
        self.result = result


@final
class Routine:
    """What HLSL knows of a user's function beyond the shared `Function`."""

    def __init__(self, function: Function, declaration: FunctionDeclaration, scope: Scope, said: Qualified) -> None:
        self.function = function
        self.declaration = declaration
        self.scope = scope
        self.qualified = said
        self.parameters: list[Parameter] = []  # as written, so without `this`
        self.this: Variable | None = None
        self.is_queued = False
        self.is_called = False
        self.generality = 0  # of a template's instance: among equal overloads, the least general wins
        self.depth = 0  # how many instantiations led to it
        self.stage = ""  # if it is an entry point
        self.interface: Interface | None = None
        self.members_used: dict[Variable, list[int]] = {}  # of an entry point's parameters, once for each mention
        self.input_reads: list[InputRead] = []
        self.needs: list[tuple[str, Token]] = []  # what only some stages have, in the tables' notation
        self.mesh_counts: list[Expr] = []  # the arguments of each SetMeshOutputCounts
        self.ends_shader = False
        self.slots: list[tuple[Variable, Token]] = []  # the globals through which it passes values to other shaders
        self.refusals: list[tuple[str, Token]] = []
        self.globals_read: list[Variable] = []  # shared memory, and in Direct3D 9's code uniforms


@final
class Object:
    """What a texture, buffer or other built-in object type was made from."""

    def __init__(self, name: str, family: str, letter: str, content: Type) -> None:
        self.name = name
        self.family = family  # a key of the table of methods
        self.letter = letter  # of its registers
        self.content = content
        self.flags = 0  # of a RayQuery
        self.emitters: list[Function] = EMPTY  # a stream's Append and RestartStrip; the entry point gives the bodies


@final
class Resource:
    """A global that needs a binding."""

    def __init__(self, variable: Variable, qualified: Qualified, letter: str) -> None:
        self.variable = variable
        self.qualified = qualified
        self.letter = letter
        self.register = -1
        self.space = -1
        self.role = ""  # a key of HlslOptions.places
        self.owner: Resource | None = None  # of a counter
        self.stand_ins: dict[Type, Resource] = {}  # for a plain `sampler`, or an array of arrays


@final
class Frame:
    """The part of the checker's state that belongs to one function."""

    def __init__(self, context: Context) -> None:
        self.scope = context.scope
        self.symbols = context.symbols
        self.declared = context.declared
        self.level = context.level
        self.routine = context.routine
        self.function = context.function
        self.operands = context.operands
        self.returns_value = context.returns_value
        self.loops = context.loops
        self.switches = context.switches


class Context(Checker):
    def __init__(self, source: Preprocessed, options: Options, diagnostics: Diagnostics) -> None:
        super().__init__(Program(0, options.entry, options.spirv_version), diagnostics)
        self.source = source
        self.options = options
        self.settings = options.hlsl or HlslOptions()
        self.has_nvidia_meshes = options.spirv_version < 0x10400 or "SPV_NV_mesh_shader" in self.settings.extensions
        self.has_nvidia_rays = "SPV_NV_ray_tracing" in self.settings.extensions
        ends = Op.TerminateInvocation if options.spirv_version >= 0x10600 else Op.Kill
        self.discard_op = Op.DemoteToHelperInvocation if self.settings.demotes else ends
        self.is_modern = self.settings.version >= 2021 and not 0 < shader_model(options)[0] < 4
        self.loop_body_shares_scope = False
        self.loop_variables_outlive = not self.is_modern
        self.allows_missing_return = self.settings.allows_missing_return
        self.returns_void_calls = self.assignments_are_places = True
        self.program.language = SourceLanguage.HLSL
        self.program.keep_variables = options.debug
        self.program.has_storage_buffer_class = options.spirv_version >= 0x10400
        self.program.vulkan_memory_model = self.settings.vulkan_memory_model
        self.program.settles_offsets = self.program.prunes_branches = True
        major, minor = shader_model(options)
        self.shader_model = major * 100 + minor
        self.program.language_version = min(major, 9) * 100 + min(minor, 9) * 10
        self.is_direct3d9 = self.settings.old_semantics or 0 < major < 4
        self.vocabulary = Vocabulary(self.settings.has_16bit_types)
        self.file_scope = self.scope = Scope("", None, None)
        self.builtin_scope = Scope("", None, None)  # of expansions: it cannot see the user's names
        self.operands: dict[str, Expr] | None = None  # of the open expansion
        end = source.tokens[-1]
        # It stands for the initializers of globals.
        nothing = FunctionDeclaration(end, EMPTY, TypeSpec(end), EMPTY)
        self.startup = Routine(Function("", None, VOID, EMPTY), nothing, self.scope, Qualified())
        self.routine = self.startup
        self.function = self.startup.function
        self.routines: dict[Function, Routine] = {}
        self.waiting: list[Routine] = []  # whose bodies are yet to be checked
        self.entries: list[Routine] = []
        self.instantiating = 0
        self.template_nesting = 0
        self.expansion = 0
        self.chain_depths: dict[Expr, int] = {}
        self.has_templates = False
        self.imported: set[Scope] = set()  # by `using namespace`, anywhere
        self.intrinsic_names: dict[str, tuple[str, ...]] = INTRINSICS
        self.builtin_types: dict[str, Type] = {}
        self.scopes: dict[Type, Scope] = {}  # of structs and enumerations
        self.objects: dict[Type, Object] = {}
        self.orientations: dict[Symbol, str] = {}  # of typedefs
        self.resources: dict[Variable, Resource] = {}
        self.globals_block: Variable | None = None
        self.has_resource_structs = False
        self.assignable_uniforms: list[Variable] = []
        self.const_uniforms: dict[Variable, Expr] = {}  # with their constant initializers
        self.wants_constant = False  # an array's size or an attribute's number is being checked
        self.unfinished: dict[Expr, str] = {}  # such as `t.mips`, which are no values; with what has to follow
        self.whole_arrays = 0  # mentions of arrays of resources that no subscript has followed
        self.blocks: list[Type] = []
        self.has_offsets = False
        self.names_system_values: bool | None = None  # whether the file has an SV_ semantic, once that is asked
        self.has_push_constants = False
        self.constant_ids: set[int] = set()
        self.made_globals: dict[str, Variable] = {}  # built-in inputs, ray payloads and heaps
        self.user_calls: list[Call] = []
        self.aliased_counters: set[Type] = set()  # of buffers whose counter is reached through a local or a parameter
        self.mesh_outputs: dict[str, tuple[Interface, Port]] = {}  # by keyword and type
        self.mesh_arrays: dict[Variable, Port] = {}
        self.mesh_places: dict[Expr, tuple[Port, Expr]] = {}  # with the vertex's or primitive's index
        self.mesh_parts: set[Expr] = set()  # those, and their components
        self.has_atomics = False
        self.texels: dict[Expr, list[Expr]] = {}  # the image and coordinates of each `image[...]`

    def release(self) -> None:
        """Parts what refers to itself. The tree is then freed at once, in half the time that collecting it takes."""
        scopes = [self.file_scope, *self.scopes.values(), *[routine.scope for routine in self.routines.values()]]
        for scope in scopes:
            for symbol in scope.symbols.values():
                if isinstance(symbol, Scope):
                    scopes.append(symbol)
                elif isinstance(symbol, Template):
                    symbol.instances.clear()
            if scope.parent is not None and scope.parent.symbols:
                scopes.append(scope.parent)
            scope.symbols.clear()
            scope.fields.clear()
        for routine in self.entries:
            routine.interface = None
        self.mesh_outputs.clear()

    def parser_at(self, position: int) -> HlslParser:
        """Whatever is wrong there has been reported once."""
        return HlslParser(self.source.tokens, Diagnostics(), self.vocabulary).at(position)

    def enter(self, scope: Scope) -> Frame:
        """Leaves the current function's locals aside until `leave`."""
        frame = Frame(self)
        self.scope = scope
        self.symbols = {}
        self.declared = []
        self.level = GLOBAL_LEVEL
        self.operands = None
        self.loops = self.switches = 0
        return frame

    def leave(self, frame: Frame) -> None:
        self.scope = frame.scope
        self.symbols = frame.symbols
        self.declared = frame.declared
        self.level = frame.level
        self.routine = frame.routine
        self.function = frame.function
        self.operands = frame.operands
        self.returns_value = frame.returns_value
        self.loops = frame.loops
        self.switches = frame.switches

    def grow(self, token: Token | None, amount: int) -> None:
        """Counts the tokens and values that a short text stands for."""
        self.expansion += amount
        if self.expansion > MAX_EXPANSION:
            what = "templates, overloads, and structs and arrays that are taken apart"
            raise failure(f"{what} may add at most {MAX_EXPANSION} tokens and values to a shader", token)

    def introduce(self, symbol: Symbol) -> None:
        """Declares it in the current function, or else in the current scope."""
        if self.level > GLOBAL_LEVEL:
            self.declare(symbol)
            return
        previous = self.scope.symbols.get(symbol.name)
        if previous is not None:
            self.report_redeclared(symbol, previous)
        self.scope.symbols[symbol.name] = symbol

    def need(self, requirement: str, token: Token) -> None:
        if not self.dead_branches:
            self.routine.needs.append((requirement, token))

    def note_call(self, callee: Function, token: Token) -> None:
        """For one that the source does not spell out."""
        caller = self.routine.function
        caller.calls = caller.calls or []
        caller.calls.append((callee, token))

    def refuse_if_reached(self, token: Token, message: str) -> None:
        """For right HLSL that SPIR-V cannot express. The file's other shaders may still compile."""
        if not self.dead_branches:
            self.routine.refusals.append((message, token))

    def frown(self, token: Token, message: str) -> None:
        """At what DXC refuses, but glslang or FXC let older code do."""
        if self.is_modern and not self.is_direct3d9:
            self.error(token, message)
        else:
            self.warn(token, message)

    def warn(self, token: Token, message: str, group: str = "") -> None:
        silenced = self.settings.silenced
        if self.operands is None and not (silenced and (group in silenced or "everything" in silenced)):
            self.diagnostics.warning(token, message)

    def expand(
        self, token: Token, text: str, operands: dict[str, Expr], generic: Type = VOID, result: Type = VOID
    ) -> Expr:
        """An expression written in HLSL, with T and R for these types. Operands that it uses twice must be held."""
        raise NotImplementedError

    def define_type(self, body: Stmt) -> Type:
        raise NotImplementedError

    def builtin_named(self, token: Token, name: str) -> Type:
        raise NotImplementedError

    def builtin_struct(self, token: Token, name: str, members: str) -> Type:
        raise NotImplementedError

    def check_outer(self, declaration: Stmt) -> None:
        """A declaration of the file or of a namespace, and then all the bodies that it left waiting."""
        raise NotImplementedError

    def cast(self, expr: Expr, type: Type) -> Expr:
        """An explicit conversion."""
        raise NotImplementedError
