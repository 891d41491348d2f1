"""Members, swizzles and indexing, and whether what they reach can be written."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front.check.checker import Checker
from shadewright.front.check.conversions import integer_value
from shadewright.front.check.folding import fold_field, fold_index
from shadewright.front.symbols import Variable
from shadewright.front.syntax import (
    GUARDED,
    RUNTIME,
    Assign,
    Compound,
    Expr,
    Field,
    Index,
    Missing,
    Name,
    Property,
    Temporary,
)
from shadewright.front.types import (
    ARRAY,
    ERROR,
    READ_ONLY,
    REFERENCE,
    SCALAR,
    STRUCT,
    VECTOR,
    Type,
    is_integer,
    numeric,
)
from shadewright.spirv.spec import StorageClass

_SHARED_MEMORY: Final = (StorageClass.StorageBuffer, StorageClass.Workgroup, StorageClass.TaskPayloadWorkgroupEXT)


def check_field(checker: Checker, node: Field) -> Expr:
    operand = node.operand
    node.traits = operand.traits
    holder = operand.type
    if holder.kind <= VECTOR:
        return _swizzle(checker, node)
    if holder.kind == REFERENCE:
        holder = holder.element
        node.traits |= RUNTIME | GUARDED
    node.member = holder.member_index(node.token.text)
    if node.member < 0:
        return _no_member(checker, node, holder)
    member = holder.members[node.member]
    node.type = member.type
    node.precision = member.precision
    if not node.traits & RUNTIME:
        checker.count_folded(node.token, node.type)
    if operand.value is not None:
        node.value = fold_field(node, operand.value)
    return node


def _no_member(checker: Checker, node: Field, holder: Type) -> Expr:
    hint = checker.suggestion(node.token.text, lambda: [member.name for member in holder.members])
    return checker.wrong(node.token, f"{checker.spell(holder)} has no member '{node.token.text}'{hint}")


def _swizzle(checker: Checker, node: Field) -> Expr:
    operand = node.operand
    text = node.token.text
    components: list[int] = []
    for letters in checker.swizzle_sets:
        for position in range(len(text)):
            letter = ord(text[position])
            for component in range(4):
                if ord(letters[component]) == letter:
                    components.append(component)
        if components:
            break
    if len(components) != len(text) or len(text) > 4:
        sets = " or ".join(checker.swizzle_sets)
        return checker.wrong(node.token, f"'{text}' is no swizzle: use up to four letters from one of {sets}")
    for component in components:
        if component >= operand.type.rows:
            return checker.wrong(node.token, f"'{text}' reaches past the end of a {checker.spell(operand.type)}")
    node.swizzle = components
    node.type = numeric(operand.type.base, len(components))
    node.precision = operand.precision
    if operand.value is not None:
        node.value = fold_field(node, operand.value)
    if operand.type.kind == SCALAR:
        checker.check_swizzle(node)
    return node


def check_index(checker: Checker, node: Index) -> Expr:
    operand, index = node.operand, node.index
    holder = operand.type
    if index.type.kind != SCALAR or not is_integer(index.type.base):
        return checker.wrong(index.token, f"an index must be an integer, not {checker.spell(index.type)}")
    if holder.kind == REFERENCE:
        return checker.index_reference(node.token, operand, index)
    if holder.kind == SCALAR or holder.kind > ARRAY:
        return checker.wrong(node.token, f"{checker.spell(holder)} cannot be indexed")
    node.type = holder.element
    node.precision = operand.precision
    node.traits = operand.traits | index.traits
    position = integer_value(index)
    count = holder.count if holder.length_source is None else 0
    if position is None:
        node.traits |= RUNTIME | GUARDED
        if holder.kind == ARRAY:
            checker.check_dynamic_index(node.token, operand)
    elif position < 0 or 0 < count <= position or position >> 31:
        return checker.wrong(index.token, f"the index {position} lies outside {checker.spell(holder)}")
    elif operand.value is not None:
        node.value = fold_index(node, operand.value, position)
    elif count == 0:
        node.traits |= GUARDED
        holder.extent = max(holder.extent, position + 1)
    if not node.traits & RUNTIME:
        checker.count_folded(node.token, node.type)
    return node


def _is_indirect(type: Type) -> bool:
    """Whether its members lie in other memory than it does."""
    return type.kind == REFERENCE or type.address_space >= 0


def _behind(expr: Expr) -> Expr | None:
    """The memory that a stand-in stands for."""
    if isinstance(expr, Temporary):
        return expr.operand if expr.in_place else None
    if isinstance(expr, Assign):
        return expr.target if expr.is_place else None
    return expr.result if isinstance(expr, Compound) else expr.holder if isinstance(expr, Property) else None


def root_variable(expr: Expr) -> Variable | None:
    """The variable whose own memory an expression names."""
    part: Expr | None = expr
    while part is not None:
        if isinstance(part, Name):
            return part.variable
        if isinstance(part, (Field, Index)):
            part = None if _is_indirect(part.operand.type) else part.operand
        else:
            part = _behind(part)
    return None


def is_shared_memory(expr: Expr) -> bool:
    """Whether it lies where other invocations can reach it."""
    variable = root_variable(expr)
    return variable is None or (variable.block or variable).storage in _SHARED_MEMORY


def access_of(expr: Expr) -> int:
    """The access flags of all that lies on the way to an expression's memory."""
    access = 0
    part: Expr | None = expr
    while part is not None:
        if isinstance(part, Name):
            return access | part.variable.access if part.variable is not None else access
        if isinstance(part, (Field, Index)):
            holder = part.operand.type
            if isinstance(part, Field) and part.member >= 0:
                access |= (holder if holder.kind == STRUCT else holder.element).members[part.member].access
            part = None if _is_indirect(holder) else part.operand
        else:
            part = _behind(part)
    return access


def keep_in_memory(expr: Expr) -> Expr | None:
    """Marks what an expression names as written. Returns the part that makes this impossible, if any."""
    while True:
        if isinstance(expr, Name):
            if expr.variable is None or expr.variable.is_const:
                return expr
            expr.variable.written = True
            return None
        if isinstance(expr, (Field, Index)):
            if _is_indirect(expr.operand.type):
                return None
            if isinstance(expr, Field) and len(expr.swizzle) > 1 and len(set(expr.swizzle)) < len(expr.swizzle):
                return expr
            expr = expr.operand
            continue
        behind = _behind(expr)
        if isinstance(expr, Property):
            expr.written = True
        if behind is None:
            return None if isinstance(expr, Property) else expr
        expr = behind


def require_memory(checker: Checker, target: Expr, purpose: str) -> bool:
    """Whether the expression names memory; it is then kept there."""
    obstacle = keep_in_memory(target)
    if obstacle is None:
        return True
    if isinstance(obstacle, Field):
        checker.error(obstacle.token, f"cannot {purpose} '.{obstacle.token.text}': it names a component twice")
    elif isinstance(obstacle, Name) and obstacle.variable is not None:
        checker.error(obstacle.token, f"cannot {purpose} '{obstacle.variable.name}': it is const")
    elif not isinstance(obstacle, Missing) and target.type is not ERROR:
        checker.error(target.token, f"cannot {purpose} this: it is a value, not a variable")
    return False


def require_writable(checker: Checker, target: Expr, purpose: str) -> None:
    if require_memory(checker, target, purpose) and access_of(target) & READ_ONLY:
        variable = root_variable(target)
        if variable is None:
            checker.error(target.token, f"cannot {purpose} this: it is read-only")
            return
        what = "an input" if variable.storage == StorageClass.Input else "read-only"
        checker.error(target.token, f"cannot {purpose} '{variable.name}': it is {what}")
