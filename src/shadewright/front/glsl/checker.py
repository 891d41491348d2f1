"""GLSL's answers to the shared checker's questions."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front import tokens as T
from shadewright.front import types
from shadewright.front.check.access import root_variable
from shadewright.front.check.checker import GLOBAL_LEVEL
from shadewright.front.check.conversions import number_literal
from shadewright.front.check.expressions import constant_integer
from shadewright.front.check.operators import check_binary
from shadewright.front.glsl import builtin_functions, builtin_variables, constructors, operators, specs, type_names
from shadewright.front.glsl.blocks import declare_block, declare_reference, tolerate_read
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.functions import declare_function
from shadewright.front.glsl.modes import declare_defaults
from shadewright.front.glsl.qualifiers import read_qualifiers
from shadewright.front.glsl.tables import type_names as type_table
from shadewright.front.glsl.tables.functions import DEFINED
from shadewright.front.glsl.tables.requirements import MODERN, PACK_420
from shadewright.front.glsl.tables.words import CONTROL_ATTRIBUTES, JUMPS, QUALIFIERS
from shadewright.front.glsl.variables import declare_variables, requalify
from shadewright.front.symbols import Function
from shadewright.front.syntax import (
    EFFECTS,
    RUNTIME,
    SEQUENCE,
    SPECIALIZED,
    Assign,
    Binary,
    BlockDeclaration,
    Braces,
    Call,
    Case,
    Conditional,
    Control,
    Declaration,
    Expr,
    Field,
    FunctionDeclaration,
    Jump,
    Length,
    Loop,
    Name,
    Stmt,
    Switch,
    TypeSpec,
    Unary,
)
from shadewright.front.types import ARRAY, BOOL, INT, SCALAR, Type, innermost
from shadewright.source.token import Token
from shadewright.spirv.spec import LoopControl, Op

_TYPE_NAMES: Final = {*type_names.TYPE_NAMES, *type_table.STRUCTS} - set(type_table.TEMPLATES)


@final
class GlslChecker(Context):
    def spell(self, type: Type) -> str:
        return type_names.spell(type)

    def builtin_type(self, token: Token) -> Type | None:
        name = token.text
        requirements = type_names.requirements_of(name) if name in _TYPE_NAMES else None
        if requirements is None:
            return None
        for requirement in requirements:
            if not self.features.allows(requirement):
                return None
        if name not in type_table.STRUCTS:
            return type_names.plain_type(name)
        trusting, self.features.trusting = self.features.trusting, True
        struct = self.resolve_type(self.parser_for(f"struct {{ {type_table.STRUCTS[name][1]} }}").type_spec())
        self.features.trusting = trusting
        struct.name = name
        return struct

    def builtin_name(self, name: Name) -> Expr | None:
        return builtin_variables.builtin_name(self, name)

    def builtin_names(self) -> list[str]:
        return [
            *type_table.NUMERIC,
            *type_table.IMAGES,
            *builtin_functions.function_names(),
            *builtin_variables.variable_names(),
        ]

    def explain_unknown(self, token: Token, arguments: list[Expr] | None) -> str:
        name, features = token.text, self.features
        of_word = [QUALIFIERS[name][1]] if name in QUALIFIERS else [JUMPS[name][0]] if name in JUMPS else []
        requirements = type_names.requirements_of(name) or of_word
        for requirement in requirements:
            if not features.allows(requirement):
                return features.explain(f"'{name}'", requirement)
        if arguments is None and (requirements or self.is_reserved(name)):
            return f"'{name}' is a {'type' if name in type_table.NUMERIC else 'reserved word'}, which cannot stand here"
        if name.startswith("gl_"):
            return builtin_variables.explain_variable(self, name)
        return builtin_functions.explain_unavailable(self, token, arguments)

    def exact_builtin(self, token: Token, arguments: list[Expr]) -> Function | None:
        function = builtin_functions.exact_builtin(self, token.text, arguments)
        if (
            function is None
            and not arguments
            and token.text in DEFINED
            and self.features.allows(DEFINED[token.text][0])
        ):
            return self.define(DEFINED[token.text][1])
        if function is None and token.text in ("createTensorLayoutNV", "createTensorViewNV"):
            return specs.tensor_factory(self, token, arguments)
        return function

    def define(self, text: str) -> Function | None:
        """Checks a function of ours as if it stood at the top of the file."""
        declaration = self.parser_for(text).declaration()
        assert isinstance(declaration, FunctionDeclaration)
        outer = self.level, self.declared, self.function, self.returns_value
        self.level, self.declared = GLOBAL_LEVEL, []
        declare_function(self, declaration)
        self.level, self.declared, self.function, self.returns_value = outer
        return declaration.function

    def builtin_overloads(self, token: Token, arguments: list[Expr]) -> list[Function]:
        return builtin_functions.builtin_overloads(self, token.text, arguments)

    def builtin_signatures(self, token: Token, arguments: list[Expr]) -> list[str]:
        return builtin_functions.builtin_signatures(self, token.text, arguments)

    def finish_call(self, call: Call, function: Function) -> None:
        builtin_functions.finish_call(self, call, function)
        if self.has_write_only and function.recipe is not None and function.recipe.is_plain:
            for argument in call.arguments:
                tolerate_read(self, argument)

    def method_call(self, call: Call, method: Field, receiver: Expr) -> Expr:
        token, type = method.token, receiver.type
        if token.text != "length" or call.arguments or type.kind == SCALAR or type.kind > ARRAY:
            return self.wrong(token, f"{self.spell(type)} has no method '{token.text}' that takes these arguments")
        self.features.require(token, "length()", "120 es300" if type.kind == ARRAY else f"{PACK_420} es310")
        if type.op == Op.TypeVectorIdEXT:
            size = type.operands[1]
            assert isinstance(size, Expr)
            return constructors.construct(self, token, INT, [size])
        if type.count and type.length_source is None:
            return self.known_length(token, receiver)
        is_in_buffer = type.runtime_sized and not innermost(type).is_block and not type.has_handle
        if type.kind == ARRAY and not type.length and not is_in_buffer:
            return self.wrong(token, "this array has no size yet, so it has no length()")
        length = Length(token, receiver)
        length.type = INT
        length.traits = receiver.traits | RUNTIME if is_in_buffer else SPECIALIZED
        return length

    def known_length(self, token: Token, receiver: Expr) -> Expr:
        length = number_literal(token, INT, receiver.type.count)
        if not receiver.traits & EFFECTS:
            return length
        sequence = Binary(token, T.COMMA, receiver, length)
        sequence.form = SEQUENCE
        return check_binary(self, sequence)

    def resolve_type(self, spec: TypeSpec) -> Type:
        return specs.resolve_type(self, spec)

    def conversion_cost(self, source: Type, target: Type) -> int:
        return operators.conversion_cost(self, source, target)

    def folds_to(self, base: int) -> bool:
        # With only the storage extensions, a narrow constant would need a capability that the shader did not ask for.
        return types.WIDTHS[base] >= 32 or self.features.allows(type_table.ARITHMETIC[base])

    def construct(self, token: Token, type: Type, arguments: list[Expr]) -> Expr:
        return constructors.construct(self, token, type, arguments)

    def initialize(self, type: Type, braces: Braces) -> Expr:
        return constructors.initialize(self, type, braces)

    def condition(self, expr: Expr) -> Expr:
        return (
            expr
            if expr.type is BOOL
            else self.wrong(expr.token, f"a condition must be a bool, not {self.spell(expr.type)}")
        )

    def type_unary(self, node: Unary) -> None:
        operators.type_unary(self, node)

    def type_binary(self, node: Binary) -> None:
        if self.has_write_only and node.token.kind != node.operator:
            tolerate_read(self, node.left)
        operators.type_binary(self, node)

    def type_conditional(self, node: Conditional) -> None:
        operators.type_conditional(self, node)

    def check_assignment(self, node: Assign) -> None:
        operators.check_whole_use(self, node.token, node.type)

    def check_swizzle(self, node: Field) -> None:
        self.features.require(node.token, "a swizzle of a scalar", PACK_420)

    def index_reference(self, token: Token, reference: Expr, index: Expr) -> Expr:
        return check_binary(self, Binary(token, T.PLUS, reference, index))

    def check_dynamic_index(self, token: Token, array: Expr) -> None:
        type = array.type
        inner, variable = innermost(type), root_variable(array)
        is_descriptor = inner.has_handle or (inner.is_block and inner.packing is not None)
        if is_descriptor and self.version >= 130 and inner.kind != types.STRUCT:
            self.features.require(
                token,
                "indexing these resources with a variable",
                "400 es320 ARB_gpu_shader5 EXT_gpu_shader5 EXT_nonuniform_qualifier vulkan+140",
            )
        if type.length or type.runtime_sized:
            return
        if is_descriptor:
            type.runtime_sized = self.features.require(
                token, "indexing an unsized array with a variable", "EXT_nonuniform_qualifier"
            )
        elif variable is not None and variable.name == "gl_FragData":
            type.extent = max(type.extent, 8 if not self.es or self.features.allows("EXT_draw_buffers") else 1)
        elif variable is None or (variable not in self.per_vertex_arrays and "SampleMask" not in variable.name):
            self.error(token, "this array must be declared with a size before a variable can index it")

    def check_declaration(self, declaration: Stmt) -> None:
        if isinstance(declaration, FunctionDeclaration):
            declare_function(self, declaration)
        elif isinstance(declaration, Declaration) and declaration.spec is not None:
            if declaration.token.text == "precision":
                specs.declare_precision(self, declaration)
            else:
                declare_variables(self, declaration, declaration.spec)
        elif isinstance(declaration, Declaration) and declaration.declarators:
            qualified = read_qualifiers(self, declaration.qualifiers)
            if "buffer_reference" in qualified.layout:
                declare_reference(self, declaration.declarators[0].token, qualified)
            else:
                requalify(self, declaration, qualified)
        elif self.level != GLOBAL_LEVEL:
            self.error(declaration.token, "this can only be declared outside functions")
        elif isinstance(declaration, BlockDeclaration):
            declare_block(self, declaration)
        elif isinstance(declaration, Declaration):
            declare_defaults(self, declaration.token, read_qualifiers(self, declaration.qualifiers))

    def check_control(self, statement: Control) -> None:
        if isinstance(statement, Switch):
            self.features.require(statement.token, "'switch'", MODERN)
            last = statement.body.statements[-1] if statement.body.statements else None
            if isinstance(last, Case) and self.features.allows("es300-300 es320"):
                self.error(last.token, "the last label of a switch needs a statement after it")
        parameters: dict[int, int] = {}
        mask = 0
        for attribute in statement.attributes:
            token = attribute.token
            self.features.require(token, "an attribute", "EXT_control_flow_attributes")
            row = CONTROL_ATTRIBUTES.get(token.text)
            if row is None or row[0] != isinstance(statement, Loop) or row[2] != (len(attribute.arguments) == 1):
                self.diagnostics.warning(token, f"the attribute '{token.text}' means nothing here")
            elif row[1] < LoopControl.DependencyInfinite:
                mask = mask & ~3 | row[1]
            elif self.program.spirv_version >= (0x10100 if row[1] < LoopControl.MinIterations else 0x10400):
                mask |= row[1]
                if row[2]:
                    parameters[row[1]] = (
                        constant_integer(self, attribute.arguments[0], "this value") or 0
                    ) & 0xFFFFFFFF
        statement.hints = [mask] + [parameters[bit] for bit in sorted(parameters)] if mask else EMPTY

    def check_jump(self, jump: Jump) -> None:
        requirement, jump.op = JUMPS[jump.token.text]
        self.features.require(jump.token, f"'{jump.token.text}'", requirement)
        if jump.op == Op.Kill and self.program.spirv_version >= 0x10600:
            jump.op = Op.TerminateInvocation
