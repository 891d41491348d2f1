"""Built-in variables, constants and blocks. Each is made when the shader first names it."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front import types
from shadewright.front.check.conversions import assemble, number_literal
from shadewright.front.check.expressions import check, refer
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.interface import add_stage_variable
from shadewright.front.glsl.tables.requirements import WORKGROUP_STAGES
from shadewright.front.glsl.tables.type_names import STRUCTS
from shadewright.front.glsl.tables.variables import BLOCKS, VARIABLES
from shadewright.front.glsl.tables.words import QUALIFIERS
from shadewright.front.glsl.type_names import plain_type
from shadewright.front.glsl.uniforms import add_uniform
from shadewright.front.symbols import Decor, Variable
from shadewright.front.syntax import Expr, Name
from shadewright.front.types import UINT, Member, Type, array_of, innermost, numeric
from shadewright.source.token import Token
from shadewright.spirv.spec import BuiltIn, Decoration, StorageClass

# A ray-tracing invocation may move to another subgroup or core whenever it calls another shader.
_VOLATILE_IN_RAYS: Final = ("Subgroup", "SMID", "WarpID", "CoreID")


def _rows(name: str) -> list[list[str]]:
    entry = VARIABLES.get(name, [])
    return [row.split("; ") for row in ([entry] if isinstance(entry, str) else entry)]


def _constant(name: str) -> tuple[str, str] | None:
    from shadewright.front.glsl.tables.constants import CONSTANTS

    return CONSTANTS.get(name)


def builtin_name(context: Context, name: Name) -> Expr | None:
    token = name.token
    if not token.text.startswith("gl_"):
        return None
    variable = builtin_variable(context, token)
    if variable is not None:
        return refer(name, variable)
    for declared, _, requirement in _rows(token.text):
        if context.features.allows(requirement):
            return _defined_as(context, token, declared[1:])
    constant = _constant(token.text)
    return _defined_as(context, token, constant[1]) if constant and context.features.allows(constant[0]) else None


def _defined_as(context: Context, token: Token, text: str) -> Expr:
    trusting = context.features.trusting
    context.features.trusting = True
    expr = check(context, context.parser_for(text).expression())
    context.features.trusting = trusting
    expr.token = token
    return expr


def builtin_variable(context: Context, token: Token) -> Variable | None:
    name = token.text
    known = context.symbols.get(name)
    if known is not None:
        return known if isinstance(known, Variable) else None
    if name in BLOCKS or name in BLOCKS[""][3]:
        instance = name if name in BLOCKS else ""
        if instance not in context.builtin_blocks and context.features.allows(BLOCKS[instance][2]):
            declare_builtin_block(context, token, instance, builtin_members(context, instance))
            return builtin_variable(context, token) if name in context.symbols else None
    if name == "gl_WorkGroupSize" and context.features.allows(WORKGROUP_STAGES):
        return workgroup_size(context, token)
    for declared, meaning, requirement in _rows(name):
        if context.features.allows(requirement):
            return _declare(context, token, declared.split(), meaning) if declared[0] != "=" else None
    return None


def _builtin_decor(meaning: str) -> Decor:
    return Decor(Decoration.BuiltIn, [getattr(BuiltIn, meaning)])


def _type(context: Context, token: Token, text: str) -> Type:
    name, _, length = text.rstrip("]").partition("[")
    if name not in STRUCTS:
        return plain_type(text)
    struct = context.type_named(Token(token.kind, name, token.file, token.offset, 0, None)) or types.ERROR
    return array_of(struct, int(length)) if length else struct


def _declare(context: Context, token: Token, words: list[str], meaning: str) -> Variable:
    storage = StorageClass.Private if words[-2] == "private" else QUALIFIERS[words[-2]][2]
    variable = Variable(token.text, None, _type(context, token, words[-1]), storage)
    variable.precision = types.HIGH
    variable.decorations = [Decor(QUALIFIERS[word][3], EMPTY) for word in words[:-2]]
    if meaning.startswith("Location"):
        for kind, number in zip([Decoration.Location, Decoration.Index], meaning.split()[1:], strict=False):
            variable.decorate(kind, [int(number)])
    elif meaning:
        variable.decorations.append(_builtin_decor(meaning))
    if meaning in ("SubgroupId", "NumSubgroups") and context.program.spirv_version < 0x10300:
        context.error(token, f"'{token.text}' needs SPIR-V 1.3 or later: use --target-env vulkan1.1")
    context.symbols[variable.name] = variable
    if storage == StorageClass.Private:
        return variable
    if storage == StorageClass.UniformConstant:
        variable.token = token
        add_uniform(context, variable)
        return variable
    if (
        context.stage == "frag"
        and variable.storage == StorageClass.Input
        and types.is_integer(innermost(variable.type).base)
    ):
        variable.decorate(Decoration.Flat, EMPTY)
    moves = context.stage[0] == "r" and meaning.startswith(_VOLATILE_IN_RAYS)
    reported = context.stage == "rint" and meaning == "RayTmaxKHR"
    if moves or reported or (meaning == "HelperInvocation" and context.program.spirv_version >= 0x10600):
        variable.access |= types.VOLATILE
        variable.decorate(Decoration.Volatile, EMPTY)
    add_stage_variable(context, variable, token)
    return variable


def builtin_members(context: Context, instance: str) -> list[Member]:
    members: list[Member] = []
    for name, (type, meaning, requirement) in BLOCKS[instance][3].items():
        if context.features.allows(requirement):
            member = Member(name, plain_type(type), None)
            member.precision = types.HIGH
            member.decorations.append(_builtin_decor(meaning))
            if "Primitives" in instance:
                member.decorations.append(Decor(Decoration.PerPrimitiveEXT, EMPTY))
            if "PerView" in name and context.stage == "mesh":
                member.decorations.append(Decor(Decoration.PerViewNV, EMPTY))
            members.append(member)
    return members


def declare_builtin_block(context: Context, token: Token, instance: str, members: list[Member]) -> Variable:
    name, storage, _, _ = BLOCKS[instance]
    type = types.struct_of(name, members, None)
    type.is_block = True
    block = context.builtin_blocks[instance] = Variable(
        instance, None, array_of(type, 0) if instance else type, QUALIFIERS[storage][2]
    )
    add_stage_variable(context, block, token)
    for symbol in [block] if instance else member_variables(block):
        context.symbols[symbol.name] = symbol
    return block


def member_variables(block: Variable) -> list[Variable]:
    """The global names of a block that has no instance name."""
    variables: list[Variable] = []
    for index, member in enumerate(block.type.members):
        variable = Variable(member.name, member.token, member.type, block.storage)
        variable.block, variable.member = block, index
        variable.precision = member.precision
        variable.access = block.access | member.access
        variables.append(variable)
    return variables


def workgroup_size(context: Context, token: Token) -> Variable:
    """A constant, or a specialisation constant if any of its parts has an id."""
    parts: list[Expr] = []
    for axis in "xyz":
        part: Expr = number_literal(token, UINT, context.workgroup.get(f"local_size_{axis}", 1))
        if f"local_size_{axis}_id" in context.workgroup:
            constant = Variable(f"local_size_{axis}", None, UINT, StorageClass.Private)
            constant.specialized, constant.initializer, constant.value = True, part, part.value
            constant.decorate(Decoration.SpecId, [context.workgroup[f"local_size_{axis}_id"]])
            part = refer(Name(token), constant)
        parts.append(part)
    size = Variable("gl_WorkGroupSize", None, numeric(types.U32, 3), StorageClass.Private)
    size.is_const = True
    size.initializer = assemble(token, size.type, parts)
    size.specialized = size.initializer.value is None
    size.value = [context.workgroup.get(f"local_size_{axis}", 1) for axis in "xyz"]
    context.symbols[size.name] = size
    return size


def explain_variable(context: Context, name: str) -> str:
    requirements = [row[2] for row in _rows(name)]
    requirements += [row[2] for instance, row in BLOCKS.items() if instance == name]
    if name in BLOCKS[""][3]:
        if "" in context.builtin_blocks and context.features.allows(BLOCKS[""][3][name][2]):
            return f"'{name}' is not in this shader's redeclaration of gl_PerVertex"
        requirements.append(f"{BLOCKS[''][3][name][2]} {BLOCKS[''][2]}")
    constant = _constant(name)
    requirements += [constant[0]] if constant else [WORKGROUP_STAGES] if name == "gl_WorkGroupSize" else []
    in_stage = [requirement for requirement in requirements if context.features.in_stage(requirement)]
    return context.features.explain(f"'{name}'", (in_stage or requirements)[-1]) if requirements else ""


def variable_names() -> list[str]:
    from shadewright.front.glsl.tables.constants import CONSTANTS

    return [*VARIABLES, *BLOCKS[""][3], *BLOCKS, *CONSTANTS, "gl_WorkGroupSize"]
