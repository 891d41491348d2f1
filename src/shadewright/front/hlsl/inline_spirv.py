"""The `vk::` types and attributes that spell SPIR-V out in HLSL."""

from __future__ import annotations

from shadewright.front import recipes
from shadewright.front.hlsl.attributes import number_of
from shadewright.front.hlsl.context import Context, Qualified, Routine
from shadewright.front.hlsl.objects import number_given
from shadewright.front.recipes import Recipe
from shadewright.front.symbols import CONSTANT, IN_PLACE, Variable
from shadewright.front.syntax import Expr
from shadewright.front.types import FOREIGN, READ_ONLY, SCALAR, Type, declared_by
from shadewright.source.token import Token
from shadewright.spirv.spec import Decoration, StorageClass


def inline_type(context: Context, token: Token, name: str, full_name: str, arguments: list[Type | Expr]) -> Type | None:
    first, last = (arguments[0], arguments[-1]) if arguments else (None, None)
    number = number_given(last) if last is not None else 0
    if name == "vk::BufferPointer" and isinstance(first, Type):
        from shadewright.front.hlsl.pointers import pointer_type

        return pointer_type(context, token, first, number)
    if name == "vk::ext_result_id" and isinstance(first, Type):
        return first
    if name == "vk::integral_constant" and isinstance(first, Type) and isinstance(last, Expr) and first.kind == SCALAR:
        return declared_by(FOREIGN, full_name, 0, [context.cast(last, first)])
    constant = first.operands[0] if isinstance(first, Type) and not first.op and first.operands else None
    if name == "vk::Literal" and isinstance(constant, Expr):
        return declared_by(FOREIGN, full_name, 0, [number_given(constant) & 0xFFFFFFFF])
    if name in ("vk::SpirvType", "vk::SpirvOpaqueType") and first is not None and 0 < number_given(first) < 1 << 16:
        operands: list[Type | Expr | int] = []
        for operand in arguments[3 if name == "vk::SpirvType" else 1 :]:
            is_wrapper = isinstance(operand, Type) and operand.kind == FOREIGN and not operand.op
            operands += operand.operands if is_wrapper and isinstance(operand, Type) else [operand]
        return declared_by(FOREIGN, full_name, number_given(first), operands)
    return context.wrong(token, f"'{name}' cannot take these arguments").type if arguments else None


def attach_instruction(context: Context, routine: Routine) -> None:
    attribute = routine.qualified.attributes["vk::ext_instruction"]
    if routine.declaration.body is not None:
        context.error(attribute.token, "a function that is an instruction cannot have a body")
    recipe = routine.function.recipe = Recipe(recipes.INSTRUCTION, "".join(attribute.texts))
    recipe.ops, recipe.operands = attribute.numbers, []
    for index, parameter in enumerate(routine.parameters):
        kind, variable = recipes.VALUE, parameter.variable
        if "vk::ext_reference" in parameter.qualified.attributes:
            kind, variable.mode = recipes.POINTER, IN_PLACE
        elif "vk::ext_literal" in parameter.qualified.attributes:
            kind, variable.mode = recipes.LITERAL_ARGUMENT, CONSTANT
        recipe.operands.append(Recipe(kind, "", index + (routine.this is not None)))


def place_variable(context: Context, variable: Variable, qualified: Qualified) -> None:
    variable.initializer = variable.value = None
    variable.storage = number_of(qualified, "vk::ext_storage_class", variable.storage)
    for name, storage in (("input", StorageClass.Input), ("output", StorageClass.Output)):
        built_in = number_of(qualified, f"vk::ext_builtin_{name}")
        if built_in >= 0:
            variable.storage = storage
            variable.access = READ_ONLY if storage == StorageClass.Input else 0
            variable.decorate(Decoration.BuiltIn, [built_in])
            context.made_globals[f"inline {id(variable)}"] = variable
