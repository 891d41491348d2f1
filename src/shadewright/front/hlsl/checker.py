"""HLSL's answers to the shared checker's questions."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front import tokens as T
from shadewright.front.check.checker import GLOBAL_LEVEL
from shadewright.front.check.expressions import check, check_all, refer
from shadewright.front.hlsl import access, calls, conversions, flatten, operators, records, specs
from shadewright.front.hlsl.attributes import set_hints
from shadewright.front.hlsl.constants import check_constant, is_open
from shadewright.front.hlsl.context import Context, Scope
from shadewright.front.hlsl.functions import check_waiting, declare_function
from shadewright.front.hlsl.intrinsics import call_intrinsic, match_rows, rows_of
from shadewright.front.hlsl.lookup import FieldName, find, find_in, visible_names
from shadewright.front.hlsl.nodes import unsigned
from shadewright.front.hlsl.numerics import numeric_names, settled_type, spell
from shadewright.front.hlsl.packing import SIZEOF
from shadewright.front.hlsl.parser import HlslParser
from shadewright.front.hlsl.syntax import (
    Cast,
    Enumeration,
    Group,
    SizeOf,
    StaticAssert,
    TemplateDeclaration,
    TemplateMethod,
    Typedef,
    Using,
)
from shadewright.front.hlsl.tables import words
from shadewright.front.hlsl.tables.methods import METHODS
from shadewright.front.hlsl.textures import call_texture
from shadewright.front.hlsl.type_parser import Vocabulary
from shadewright.front.hlsl.variables import declare_buffer, declare_variables
from shadewright.front.lexer import lex
from shadewright.front.limits import MAX_NESTING
from shadewright.front.symbols import TypeName, Variable
from shadewright.front.syntax import (
    Assign,
    Binary,
    Block,
    Braces,
    Call,
    Case,
    Conditional,
    Control,
    Declaration,
    Expr,
    Field,
    FunctionDeclaration,
    Index,
    Jump,
    Missing,
    Name,
    Stmt,
    Switch,
    Text,
    TypeSpec,
    Unary,
)
from shadewright.front.types import ERROR, IMAGE, MATRIX, REFERENCE, SCALAR, VOID, Type, numeric
from shadewright.source.diagnostics import Diagnostics, failure
from shadewright.source.token import Token
from shadewright.spirv.spec import Op

_LEXED: Final[dict[str, list[Token]]] = {}
_OWN_VOCABULARY: Final = Vocabulary(True)
_OWN_VOCABULARY.types.update(("T", "R"))


def _parser_for(token: Token, text: str) -> HlslParser:
    """For HLSL of our own. Its tokens all stand where `token` does."""
    lexed = _LEXED.get(text) or _LEXED.setdefault(text, lex("<built-in>", text, Diagnostics()))
    tokens = [Token(each.kind, each.text, token.file, token.offset, 0, token.macro) for each in lexed]
    tokens.append(Token(T.END, "", token.file, token.offset, 0, token.macro))
    return HlslParser(tokens, Diagnostics(), _OWN_VOCABULARY)


@final
class HlslChecker(Context):
    def spell(self, type: Type) -> str:
        return spell(type)

    def expand(
        self, token: Token, text: str, operands: dict[str, Expr], generic: Type = VOID, result: Type = VOID
    ) -> Expr:
        frame = self.enter(self.builtin_scope)
        self.operands = operands
        checked, self.checked = self.checked, None
        if generic is not VOID or result is not VOID:
            self.symbols = {"T": TypeName("T", None, generic), "R": TypeName("R", None, result)}
        expr = check(self, _parser_for(token, text).expression())
        self.checked = checked
        self.leave(frame)
        return expr

    def builtin_struct(self, token: Token, name: str, members: str) -> Type:
        frame = self.enter(Scope("", None, None))
        struct = self.resolve_type(_parser_for(token, f"struct {{ {members} }}").type_spec())
        self.leave(frame)
        struct.name = name
        return struct

    def builtin_named(self, token: Token, name: str) -> Type:
        return specs.named_type(self, token, name) or ERROR

    def builtin_name(self, name: Name) -> Expr | None:
        token = name.token
        if self.operands is not None:
            return self.operands[token.text]
        symbol = find(self, token.text)
        if isinstance(symbol, Variable):
            specs.note_global(self, token, symbol)
            return refer(name, symbol)
        return (
            specs.value_of(self, token, symbol) if symbol is not None else specs.builtin_value(self, token, token.text)
        )

    def builtin_names(self) -> list[str]:
        intrinsics = [name for name, entry in self.intrinsic_names.items() if entry[0]]
        return [*visible_names(self), *numeric_names(), *words.TYPES, *words.CONSTANTS, *intrinsics]

    def explain_unknown(self, token: Token, arguments: list[Expr] | None) -> str:
        if token.text in words.UNSUPPORTED_TYPES:
            return f"'{token.text}' has no form in SPIR-V"
        if arguments is None and (token.text in words.RESERVED or token.text in numeric_names()):
            return (
                f"'{token.text}' is a {'keyword' if token.text in words.RESERVED else 'type'}, which cannot stand here"
            )
        return ""

    def builtin_signatures(self, token: Token, arguments: list[Expr]) -> list[str]:
        entry = self.intrinsic_names.get(token.text) or self.intrinsic_names.get(f"vk::{token.text}")
        return signatures(token.text, entry) if entry is not None and entry[0] else EMPTY

    def special_field(self, node: Field) -> Expr | None:
        return access.field(self, node)

    def special_index(self, node: Index) -> Expr | None:
        return access.subscript(self, node)

    def special_binary(self, node: Binary) -> Expr:
        if node.token.kind > T.ASSIGN or not self.is_modern:
            return self.wrong(
                node.token,
                f"'{node.token.text}' cannot be applied to {spell(node.left.type)} and {spell(node.right.type)}",
            )
        call = calls.call_operator(self, node.token, f"operator{T.SPELLING[node.operator]}", node.left, [node.right])
        return self.deepen(call, node.left, True)

    def special_call(self, call: Call) -> Expr | None:
        callee = call.callee
        if isinstance(callee, Name):
            return calls.call_named(self, call, None)
        if isinstance(callee, TypeSpec):
            return calls.call_named(self, call, callee)
        if not isinstance(callee, (Field, TemplateMethod)):
            receiver = check(self, callee)
            return (
                calls.call_operator(self, call.token, "operator()", receiver, call.arguments)
                if check_all(self, call.arguments)
                else call
            )
        receiver = callee.operand = check(self, callee.operand)
        if not check_all(self, call.arguments) or receiver.type is ERROR:
            return call
        given = specs.template_arguments(self, callee.arguments) if isinstance(callee, TemplateMethod) else None
        if given is not None and any(argument is ERROR for argument in given):
            return call
        return self.method(call, receiver, given)

    def method(self, call: Call, receiver: Expr, given: list[Type | Expr] | None) -> Expr:
        token = call.token
        scope = self.scopes.get(receiver.type) if receiver.type.kind > MATRIX else None
        if scope is not None:
            scope, name = access.split_member(self, scope, token.text)
            if isinstance(find_in(scope, name), FieldName):
                member = access.field(self, Field(token, receiver)) or Missing(token)
                return calls.call_operator(self, token, "operator()", member, call.arguments)
            return calls.call_method(self, call, receiver, scope, name, given)
        made = self.objects.get(receiver.type)
        if made is not None and made.family == "image":
            return call_texture(self, call, receiver)
        entry = METHODS.get(made.family, {}).get(token.text) if made is not None else None
        is_hidden = entry is not None and not entry[0] and self.operands is None
        if made is None or entry is None or is_hidden or ("writable" in entry[1] and made.letter != "u"):
            return self.wrong(token, f"{spell(receiver.type)} has no method '{token.text}'")
        arguments = [receiver, *call.arguments]
        match = match_rows(self, rows_of(made.family, token.text, entry), arguments)
        if match is not None:
            call.arguments = arguments
            return call_intrinsic(self, call, match, given or EMPTY)
        types = ", ".join([spell(argument.type) for argument in call.arguments])
        problem = self.error(token, f"no overload of '{token.text}' on {spell(receiver.type)} takes ({types})")
        for text in signatures(token.text, entry):
            problem.note(f"candidate: {text}")
        return Missing(token)

    def resolve_type(self, spec: TypeSpec) -> Type:
        return specs.resolve_type(self, spec)

    def define_type(self, body: Stmt) -> Type:
        if isinstance(body, Enumeration):
            return records.define_enumeration(self, body)
        assert isinstance(body, Group)
        return records.define_struct(self, body)

    def conversion_cost(self, source: Type, target: Type) -> int:
        return conversions.conversion_cost(self, source, target)

    def special_conversion(self, expr: Expr, type: Type) -> Expr | None:
        return conversions.implicit(self, expr, type)

    def cast(self, expr: Expr, type: Type) -> Expr:
        return flatten.cast(self, expr, type)

    def initialize(self, type: Type, braces: Braces) -> Expr:
        return flatten.initialize(self, type, braces)

    def condition(self, expr: Expr) -> Expr:
        return operators.condition(self, expr)

    def type_unary(self, node: Unary) -> None:
        operators.type_unary(self, node)

    def type_binary(self, node: Binary) -> None:
        left = node.left
        operators.type_binary(self, node)
        if self.chain_depths or (node.left is not left and isinstance(left, Binary)):
            self.deepen(node, left, node.left is not left)

    def deepen(self, node: Expr, left: Expr, is_nested: bool) -> Expr:
        """`a + b + c` is walked with a loop, but each conversion or call along it is one more level of recursion."""
        depth = self.chain_depths.get(left, 0) + is_nested
        if depth > MAX_NESTING:
            raise failure(f"this is nested too deeply: the limit is {MAX_NESTING} levels", node.token)
        if depth:
            self.chain_depths[node] = depth
        return node

    def type_conditional(self, node: Conditional) -> None:
        operators.type_conditional(self, node)

    def check_assignment(self, node: Assign) -> None:
        self.program.needs_legalizing |= node.type.has_handle
        target, source = node.target, node.source
        if node.type.op == Op.TypeRayQueryKHR or is_open(node.type):
            self.error(node.token, f"{spell(node.type)} cannot be assigned")
        elif (
            node.type.kind == IMAGE and source is not None and isinstance(target, Name) and target.variable is not None
        ):
            target.variable.type = source.type  # with its format

    def index_reference(self, token: Token, reference: Expr, index: Expr) -> Expr:
        return self.wrong(token, f"{spell(reference.type)} cannot be indexed")

    def check_other(self, expr: Expr) -> Expr:
        if isinstance(expr, Cast):
            type = self.resolve_type(expr.spec)
            if isinstance(expr.operand, Braces):
                return self.initialize(type, expr.operand) if type is not ERROR else expr
            return self.cast(check(self, expr.operand), type)
        if isinstance(expr, TypeSpec):
            return specs.path_value(self, expr)
        if not isinstance(expr, SizeOf):
            return self.wrong(expr.token, "expected a value here")
        measured = specs.type_or_value(self, expr.operand)
        type = measured if isinstance(measured, Type) else settled_type(measured.type)
        if type.kind > REFERENCE or type.has_handle or is_open(type):
            return expr if type is ERROR else self.wrong(expr.token, f"{spell(type)} has no size")
        return unsigned(expr.token, SIZEOF.size(type) & 0xFFFFFFFF)

    def check_outer(self, declaration: Stmt) -> None:
        self.check_declaration(declaration)
        check_waiting(self)

    def check_declaration(self, declaration: Stmt) -> None:
        if isinstance(declaration, Declaration) and declaration.spec is not None:
            declare_variables(self, declaration, declaration.spec)
        elif isinstance(declaration, FunctionDeclaration):
            declare_function(self, declaration)
        elif isinstance(declaration, Typedef):
            records.declare_typedef(self, declaration)
        elif isinstance(declaration, Using):
            records.declare_using(self, declaration)
        elif isinstance(declaration, StaticAssert):
            self.check_assertion(declaration)
        elif self.level != GLOBAL_LEVEL or (isinstance(declaration, Group) and self.scope.type is not VOID):
            self.error(declaration.token, "this can be declared only outside functions and structs")
        elif isinstance(declaration, TemplateDeclaration):
            from shadewright.front.hlsl.templates import declare_template

            declare_template(self, declaration)
        elif isinstance(declaration, Group):
            (records.declare_namespace if declaration.keyword == "namespace" else declare_buffer)(self, declaration)

    def check_assertion(self, assertion: StaticAssert) -> None:
        arguments = assertion.arguments
        if check_all(self, arguments):
            if not arguments or arguments[0].value is None:
                self.error(assertion.token, "an assertion needs a constant condition")
            elif not arguments[0].value[0]:
                reason = arguments[-1]
                self.error(
                    assertion.token, "this assertion fails" + (f": {reason.text}" if isinstance(reason, Text) else "")
                )

    def check_control(self, statement: Control) -> None:
        if statement.attributes:
            set_hints(self, statement)
        if isinstance(statement, Switch):
            statement.body.statements = _with_labels_outside(statement.body.statements)
        if isinstance(statement, Switch) and self.const_uniforms:
            for case in statement.body.statements:
                if isinstance(case, Case) and isinstance(case.label, Name):
                    case.label = check_constant(self, case.label)
        if isinstance(statement, Switch) and statement.selector.type.kind == SCALAR:
            selector = operators.as_index(self, statement.selector)
            statement.selector = conversions.convert(self, selector, numeric(selector.type.base))

    def check_jump(self, jump: Jump) -> None:
        jump.op = self.discard_op
        self.need("@frag", jump.token)


def _with_labels_outside(statements: list[Stmt]) -> list[Stmt]:
    """A switch's label may stand inside braces. Those that declare nothing can go."""
    found: list[Stmt] = []
    for statement in statements:
        inner = statement.statements if isinstance(statement, Block) else EMPTY
        has_label = any(isinstance(each, Case) for each in inner)
        found += inner if has_label and not any(isinstance(each, Declaration) for each in inner) else [statement]
    return found


def signatures(name: str, entry: tuple[str, ...]) -> list[str]:
    """The rows of an intrinsic or method as people read them."""
    texts = [row.partition(";")[0].replace(" (", f" {name}(", 1) for row in entry[1:]]
    for before, after in (
        ("ref any self, ", ""),
        ("any self, ", ""),
        ("ref any self", ""),
        ("any self", ""),
        ("ref ", "inout "),
    ):
        texts = [text.replace(before, after) for text in texts]
    return list(dict.fromkeys(texts))
