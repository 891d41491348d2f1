"""Members, swizzles and subscripts, where HLSL's differ from the shared ones."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front.check.access import check_field, check_index, root_variable
from shadewright.front.check.conversions import assemble, integer_value
from shadewright.front.hlsl.calls import call_operator
from shadewright.front.hlsl.context import Context, Scope
from shadewright.front.hlsl.conversions import contents, field_of, to_scalar
from shadewright.front.hlsl.linear import cell_of
from shadewright.front.hlsl.lookup import FieldName, find, find_in
from shadewright.front.hlsl.nodes import (
    Steps,
    assignment,
    element_at,
    element_of,
    incoming_value,
    member_of,
    name_of,
    unsigned,
)
from shadewright.front.hlsl.numerics import height_of, scalar_of, settled, shaped, spell, vector_of, width_of
from shadewright.front.hlsl.operators import as_index
from shadewright.front.hlsl.registers import stand_in_for
from shadewright.front.hlsl.specs import value_of
from shadewright.front.hlsl.textures import texture_member, texture_subscript
from shadewright.front.syntax import EFFECTS, GUARDED, RUNTIME, Expr, Field, Index, Missing, Name
from shadewright.front.types import ARRAY, ERROR, FOREIGN, IMAGE, MATRIX, REFERENCE, STRUCT, array_of

_LONGEST_SWIZZLE: Final = 4


def field(context: Context, node: Field) -> Expr | None:
    """None leaves it to the shared rules."""
    holder = node.operand.type
    if holder.kind == STRUCT:
        return _member(context, node)
    if holder.kind <= MATRIX:
        if context.mesh_places and node.operand in context.mesh_places:
            return _into_mesh(context, check_field(context, node))
        if holder.kind != MATRIX and not holder.variant:
            return None
        if height_of(holder):
            return _matrix_swizzle(context, node)
        node.operand = to_scalar(node.operand, settled(scalar_of(holder))) if holder.name else node.operand
        swizzle = check_field(context, node)
        if swizzle.type is not ERROR:
            swizzle.type = vector_of(scalar_of(holder), swizzle.type.rows)
        return swizzle
    if holder.kind == ARRAY and node.token.text == "Length" and holder.length:
        return unsigned(node.token, holder.length)
    return texture_member(context, node) if holder.kind == IMAGE else None


def _into_mesh(context: Context, part: Expr) -> Expr:
    if not context.mesh_places or not isinstance(part, (Field, Index)) or part.operand not in context.mesh_places:
        return part
    from shadewright.front.hlsl.meshes import mesh_part

    return mesh_part(context, part)


def split_member(context: Context, scope: Scope, name: str) -> tuple[Scope, str]:
    """`Base::name` is looked up in that base."""
    if "::" not in name:
        return scope, name
    owner, _, name = name.rpartition("::")
    symbol = find(context, owner)
    base: Scope | None = scope
    while (
        base is not None and base.name != owner.rpartition("::")[2] and (symbol is None or base.type is not symbol.type)
    ):
        base = base.base
    return base or scope, name


def _member(context: Context, node: Field) -> Expr | None:
    operand = node.operand
    scope = context.scopes.get(operand.type)
    if scope is None:
        return None
    scope, name = split_member(context, scope, node.token.text)
    symbol = find_in(scope, name)
    if not isinstance(symbol, FieldName):
        return value_of(context, node.token, symbol) if symbol is not None else None
    if context.routine.stage and isinstance(operand, Name) and operand.variable is not None:
        index = symbol.field.index if symbol.owner is context.scopes[operand.type] else 0
        context.routine.members_used.setdefault(operand.variable, []).append(index)
    if operand.value is not None:
        context.count_folded(node.token, symbol.owner.type if symbol.owner.type is not operand.type else symbol.type)
    while context.scopes[operand.type] is not symbol.owner:
        operand = _into_mesh(context, member_of(operand, 0))
    found = _into_mesh(context, field_of(context, operand, symbol.field))
    found.token, node.type = node.token, found.type
    return found


def _matrix_swizzle(context: Context, node: Field) -> Expr:
    token, type = node.token, node.operand.type
    parts = token.text.split("_")
    first = 0 if token.text.startswith("_m") else 1
    cells: list[tuple[int, int]] = []
    for part in parts[1:]:
        digits = part[1 - first :]
        if len(digits) == 2 and digits.isdigit() and part.startswith("m") != bool(first):
            cells.append((int(digits[0]) - first, int(digits[1]) - first))
    if parts[0] or len(cells) != len(parts) - 1 or not 1 <= len(cells) <= _LONGEST_SWIZZLE:
        return context.wrong(
            token, f"'{token.text}' is no matrix swizzle: write up to four of _m00 or of _11 and so on"
        )
    if not all(0 <= row < height_of(type) and 0 <= column < width_of(type) for row, column in cells):
        return context.wrong(token, f"'{token.text}' reaches past the end of a {spell(type)}")
    if len(cells) == 1:
        return cell_of(node.operand, *cells[0])
    steps = Steps()
    matrix = steps.hold_place(node.operand)
    result = vector_of(scalar_of(type), len(cells))
    getter = assemble(token, result, [cell_of(matrix, row, column) for row, column in cells])
    if getter.value is not None or len(set(cells)) < len(cells):
        return steps.then(getter)
    incoming, writes = incoming_value(token, result), Steps()
    for position, (row, column) in enumerate(cells):
        writes.add(assignment(cell_of(matrix, row, column), element_at(incoming, position)))
    return steps.as_property(getter, incoming, writes.done(token), matrix)


def subscript(context: Context, node: Index) -> Expr | None:
    """None leaves it to the shared rules."""
    holder = node.operand.type
    if holder.kind == IMAGE or holder.kind == FOREIGN:
        return texture_subscript(context, node)
    if holder.kind == STRUCT and holder.address_space < 0:
        return call_operator(context, node.token, "operator[]", node.operand, [node.index])
    node.index = as_index(context, node.index)
    if holder.kind == STRUCT:
        return _buffer_element(context, node)
    if holder.has_handle and isinstance(node.operand, Name) and node.operand.variable in context.resources:
        context.whole_arrays -= 1
    if context.mesh_places and node.operand in context.mesh_places:
        return _into_mesh(context, check_index(context, node))
    if holder.has_handle and isinstance(node.operand, Index) and not context.settings.flattens_arrays:
        return _in_nested_resources(context, check_index(context, node))
    if context.mesh_arrays and isinstance(node.operand, Name) and node.operand.variable in context.mesh_arrays:
        if check_index(context, node).type is ERROR:
            return Missing(node.token)
        from shadewright.front.hlsl.meshes import mesh_place

        assert node.operand.variable is not None
        return mesh_place(context, context.mesh_arrays[node.operand.variable], node.index)
    if holder.length == 1 and (integer_value(node.index) or 0) > 0 and _is_last_in_buffer(node.operand):
        context.warn(node.index.token, f"this index lies outside {spell(holder)}")  # C's idiom for an open end
        return element_of(node.operand, node.index)
    if holder.kind > MATRIX or not holder.variant:
        return None
    height, width = height_of(holder), width_of(holder)
    if height == 1 or (height == 0 and width == 1):
        return _only_part(context, node)
    element = check_index(context, node)
    if element.type is not ERROR:
        element.type = shaped(scalar_of(holder), 0, width if height else 0)
    return element


def _in_nested_resources(context: Context, element: Expr) -> Expr:
    """Vulkan's arrays of descriptors have one dimension, so `t[i][j]` is an element of a longer array."""
    steps: list[Index] = []
    root = element
    while isinstance(root, Index) and root.operand.type.kind == ARRAY:
        steps.append(root)
        root = root.operand
    resource = context.resources.get(root.variable) if isinstance(root, Name) and root.variable is not None else None
    if resource is None or element.type not in context.objects:
        return element
    index = steps.pop().index
    length = root.type.length
    for step in reversed(steps):
        size = step.operand.type.length
        operands = {"outer": index, "size": unsigned(step.token, size), "inner": step.index}
        index, length = context.expand(step.token, "outer * size + inner", operands), length * size
    return element_of(name_of(root.token, stand_in_for(resource, element.type, array_of(element.type, length))), index)


def _is_last_in_buffer(array: Expr) -> bool:
    if not isinstance(array, Field) or array.member != len(array.operand.type.members) - 1:
        return False
    variable = root_variable(array)
    holder: Expr = array
    while isinstance(holder, (Field, Index)) and holder.type.address_space < 0 and holder.type.kind != REFERENCE:
        holder = holder.operand
    return (
        holder.type.address_space >= 0
        or holder.type.kind == REFERENCE
        or (variable is not None and variable.block is not None)
    )


def _only_part(context: Context, node: Index) -> Expr:
    """The row of a matrix that has one, or the component of such a vector."""
    operand, holder = node.operand, node.operand.type
    if integer_value(node.index):
        return context.wrong(node.index.token, f"the index {integer_value(node.index)} lies outside {spell(holder)}")
    steps = Steps()
    if node.index.traits & EFFECTS:
        operand = steps.hold_place(operand)
        steps.add(node.index)
    type = shaped(scalar_of(holder), 0, width_of(holder) if height_of(holder) else 0)
    return steps.then(steps.retyped(operand, type))


def _buffer_element(context: Context, node: Index) -> Expr:
    made = context.objects[node.operand.type]
    if made.family == "constant":
        return call_operator(context, node.token, "operator[]", contents(node.operand, made.content), [node.index])
    if made.family != "structured" and context.operands is None:
        return context.wrong(node.token, f"{spell(node.operand.type)} cannot be indexed")
    node.operand = member_of(node.operand, 0)
    element = check_index(context, node)
    element.traits |= RUNTIME | GUARDED
    return element
