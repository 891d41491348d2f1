"""The walk over expressions. Operands are evaluated from left to right."""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.front.check.access import root_variable
from shadewright.front.lower import values
from shadewright.front.lower.emitter import Emitter, Instance, new_label
from shadewright.front.lower.images import inheriting
from shadewright.front.lower.intrinsics import lower_intrinsic, lower_plain
from shadewright.front.lower.invocation import Invocation
from shadewright.front.lower.memory import (
    NOWHERE,
    Place,
    copy_out,
    enter_element,
    enter_member,
    enter_reference,
    enter_swizzle,
    is_passed_by_pointer,
    load,
    pointer_to,
    store,
    variable_place,
)
from shadewright.front.symbols import INOUT, OUT, Function
from shadewright.front.syntax import (
    DIVERGENT,
    EFFECTS,
    GUARDED,
    SEQUENCE,
    SHORT_CIRCUIT,
    SPECIALIZED,
    Assign,
    Binary,
    Call,
    Compound,
    Conditional,
    Construct,
    Convert,
    Expr,
    Field,
    Index,
    Length,
    Name,
    Property,
    Temporary,
    Text,
    Unary,
)
from shadewright.front.types import (
    ARRAY,
    BOOL,
    COOPERATIVE,
    IMAGE,
    INT,
    MATRIX,
    NON_UNIFORM,
    REFERENCE,
    SCALAR,
    UINT,
    VECTOR,
    VOID,
    Type,
    innermost,
)
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op, StorageClass


def value_of(emitter: Emitter, expr: Expr) -> Inst:
    if expr.value is not None:
        return emitter.constant(expr.type, expr.value)
    if isinstance(expr, Name):
        return _name(emitter, expr)
    if isinstance(expr, Binary):
        return _binary_chain(emitter, expr)
    if isinstance(expr, Call):
        return _call(emitter, expr)
    inst: Inst
    if isinstance(expr, Field) and expr.swizzle and _is_plain_local(expr.operand):
        inst = values.shuffle(emitter, value_of(emitter, expr.operand), expr.operand.type, expr.swizzle)
    elif isinstance(expr, (Field, Index)):
        inst = load(emitter, place_of(emitter, expr))
    elif isinstance(expr, Assign):
        return _assign(emitter, expr, None if isinstance(expr.target, Property) else place_of(emitter, expr.target))
    elif isinstance(expr, Construct):
        parts = [value_of(emitter, argument) for argument in expr.arguments]
        inst = values.construct(emitter, expr.type, parts, [argument.type for argument in expr.arguments])
        if expr.type.kind == IMAGE:
            inheriting(inst, parts)
    elif isinstance(expr, Convert):
        inst = values.convert(emitter, value_of(emitter, expr.operand), expr.operand.type, expr.type)
    elif isinstance(expr, Unary):
        inst = value_of(emitter, expr.operand)
        if expr.op and expr.type.kind == MATRIX:
            inst = values.by_column(emitter, expr.op, expr.type, [inst], [expr.operand.type])
        elif expr.op:
            inst = emitter.op(expr.op, expr.type, [inst])
    elif isinstance(expr, Conditional):
        inst = _conditional(emitter, expr)
    elif isinstance(expr, Length):
        inst = _length(emitter, expr.operand)
    elif isinstance(expr, Temporary):
        return load(emitter, emitter.temporaries[expr].copy())
    elif isinstance(expr, (Compound, Property)):
        _run_steps(emitter, expr.steps)
        return value_of(emitter, expr.result if isinstance(expr, Compound) else expr.getter)
    else:
        assert isinstance(expr, Text)
        return emitter.label  # a string is no value; the helper that takes it reads the tree
    return emitter.relax(inst, expr.precision)


def _is_plain_local(expr: Expr) -> bool:
    """Reading all of one costs no more than reading a part."""
    return (
        isinstance(expr, Name)
        and expr.variable is not None
        and expr.variable.storage == StorageClass.Function
        and not expr.variable.mode
    )


def _name(emitter: Emitter, name: Name) -> Inst:
    variable = name.variable
    assert variable is not None
    inst = variable.lowered
    if inst is not None and variable.type.kind <= MATRIX:
        if inst.op != Op.Variable and (inst.op != Op.FunctionParameter or not variable.mode):
            return inst
    return emitter.relax(load(emitter, variable_place(emitter, variable)), name.precision)


def place_of(emitter: Emitter, expr: Expr) -> Place:
    if expr.value is None:
        if isinstance(expr, Name):
            assert expr.variable is not None
            return variable_place(emitter, expr.variable)
        if isinstance(expr, Field):
            operand = expr.operand
            if operand.type.kind == REFERENCE:
                return enter_member(emitter, enter_reference(value_of(emitter, operand), operand.type), expr.member)
            if expr.member >= 0:
                return enter_member(emitter, place_of(emitter, operand), expr.member)
            return enter_swizzle(emitter, place_of(emitter, operand), expr.swizzle)
        if isinstance(expr, Index):
            return _element(emitter, expr)
        if isinstance(expr, Temporary):
            return emitter.temporaries[expr].copy()
        if isinstance(expr, Compound):
            _run_steps(emitter, expr.steps)
            return place_of(emitter, expr.result)
        if isinstance(expr, Assign) and expr.is_place:
            place = place_of(emitter, expr.target)
            _assign(emitter, expr, place)
            return place
        if isinstance(expr, Property) and expr.written:
            place = Place(value_of(emitter, expr), expr.type, NOWHERE)
            value, place.root, place.storage = place.root, emitter.local(expr.type), StorageClass.Function
            store(emitter, place, value)
            emitter.temporaries[expr], place.owner = place.copy(), expr
            return place
    return Place(value_of(emitter, expr), expr.type, NOWHERE)


def _run_steps(emitter: Emitter, steps: list[Expr]) -> None:
    for step in steps:
        if not isinstance(step, Temporary):
            value_of(emitter, step)
        elif step.in_place:
            emitter.temporaries[step] = place_of(emitter, step.operand)
        else:
            emitter.temporaries[step] = Place(value_of(emitter, step.operand), step.type, NOWHERE)


def set_property(emitter: Emitter, node: Property, value: Inst) -> None:
    """Its steps have run."""
    emitter.temporaries[node.incoming] = Place(value, node.type, NOWHERE)
    value_of(emitter, node.setter)


def _element(emitter: Emitter, expr: Index) -> Place:
    operand, index = expr.operand, expr.index
    place = place_of(emitter, operand)
    if isinstance(operand, Name) and operand.value is not None and not place.root.notes:
        if place.root not in emitter.constant_variables:
            place.root.add_name(operand.token.text)  # for the variable that is about to hold it
    if index.traits & DIVERGENT and operand.type.kind == ARRAY:
        inner = innermost(operand.type)
        if inner.is_block or inner.has_handle:
            place.access |= NON_UNIFORM
    position = int(index.value[0]) if index.value is not None else -1
    return enter_element(emitter, place, value_of(emitter, index), position)


def _binary_chain(emitter: Emitter, last: Binary) -> Inst:
    first = last.left
    if isinstance(first, Binary) and first.value is None:
        chain: list[Binary] = []
        while isinstance(first, Binary) and first.value is None:
            chain.append(first)
            first = first.left
        left = value_of(emitter, first)
        while chain:
            left = _binary(emitter, chain.pop(), left)
        return _binary(emitter, last, left)
    return _binary(emitter, last, value_of(emitter, first))


def _binary(emitter: Emitter, node: Binary, left: Inst) -> Inst:
    if node.form == SHORT_CIRCUIT and node.right.traits & (EFFECTS | GUARDED) and not emitter.specializing:
        before, guarded, merge = emitter.label, new_label(), new_label()
        emitter.open_construct(Op.SelectionMerge, [merge], EMPTY)
        emitter.branch_if(
            left, guarded if node.op == Op.LogicalAnd else merge, merge if node.op == Op.LogicalAnd else guarded
        )
        emitter.start(guarded)
        incoming = [left, before, value_of(emitter, node.right), emitter.label]
        emitter.branch(merge)
        emitter.close_construct(merge)
        return emitter.op(Op.Phi, BOOL, incoming)
    right = value_of(emitter, node.right)
    return right if node.form == SEQUENCE else emitter.relax(values.binary(emitter, node, left, right), node.precision)


def _conditional(emitter: Emitter, node: Conditional) -> Inst:
    if (
        node.condition.value is not None
        and node.condition.type.kind == SCALAR
        and not (node.eager and node.traits & EFFECTS)
    ):
        return value_of(emitter, node.if_true if node.condition.value[0] else node.if_false)
    condition = value_of(emitter, node.condition)
    is_cheap = node.type.kind <= VECTOR and not (node.if_true.traits | node.if_false.traits) & (EFFECTS | GUARDED)
    if is_cheap or node.eager or emitter.specializing:
        if_true = value_of(emitter, node.if_true)
        return values.select(emitter, node.type, condition, if_true, value_of(emitter, node.if_false))
    labels, merge = [new_label(), new_label()], new_label()
    emitter.open_construct(Op.SelectionMerge, [merge], EMPTY)
    emitter.branch_if(condition, labels[0], labels[1])
    incoming: list[Inst] = []
    for label, arm in zip(labels, [node.if_true, node.if_false], strict=True):
        emitter.start(label)
        incoming += [value_of(emitter, arm), emitter.label]
        emitter.branch(merge)
    emitter.close_construct(merge)
    return merge if node.type is VOID else emitter.op(Op.Phi, node.type, incoming)


def _assign(emitter: Emitter, node: Assign, place: Place | None) -> Inst:
    """A property has no place."""
    target, operation = node.target, node.operation
    if isinstance(target, Property):
        _run_steps(emitter, target.steps)
    source = node.source if operation is None else operation.right
    assert source is not None
    old = value = value_of(emitter, source)
    if operation is not None:
        if place is not None:
            old = emitter.relax(load(emitter, place), node.precision)
        elif isinstance(target, Property):
            old = value_of(emitter, target.getter)
        value = values.binary(emitter, operation, values.convert(emitter, old, node.type, operation.left.type), value)
        value = values.convert(emitter, emitter.relax(value, operation.precision), operation.type, node.type)
    if place is not None:
        store(emitter, place, value)
    elif isinstance(target, Property):
        set_property(emitter, target, value)
    return old if node.postfix else value


def _length(emitter: Emitter, operand: Expr) -> Inst:
    type = operand.type
    if type.length_source is not None:
        length = emitter.constant_expression(type.length_source)
        return values.convert(emitter, length, type.length_source.type, INT)
    if type.kind == COOPERATIVE:
        op = Op.CooperativeMatrixLengthKHR if type.op == Op.TypeCooperativeMatrixKHR else Op.CooperativeMatrixLengthNV
        return values.convert(emitter, emitter.op(op, UINT, [emitter.type(type)]), UINT, INT)
    place = place_of(emitter, operand)
    if place.storage == StorageClass.PhysicalStorageBuffer:
        raise emitter.error("an unsized array behind a buffer reference has no length")
    member = place.indices.pop().words[0]
    place.type = _holder_of(operand)
    length = emitter.emit(Op.ArrayLength, emitter.type(UINT), [pointer_to(emitter, place)], [member])
    return values.convert(emitter, length, UINT, INT)


def _holder_of(member: Expr) -> Type:
    if isinstance(member, Field):
        return member.operand.type
    assert isinstance(member, Name) and member.variable is not None and member.variable.block is not None
    return member.variable.block.type


def _call(emitter: Emitter, call: Call) -> Inst:
    function = call.function
    assert function is not None
    recipe = function.recipe
    if recipe is not None and recipe.is_plain:
        operands = [_argument(emitter, argument) for argument in call.arguments]
        emitter.origin = call.token
        return emitter.relax(lower_plain(emitter, function, recipe, operands), call.precision)
    if recipe is None:
        return emitter.relax(_user_call(emitter, call, function), call.precision)
    places = [
        place_of(emitter, argument)
        if is_passed_by_pointer(parameter)
        else Place(_argument(emitter, argument), argument.type, NOWHERE)
        for parameter, argument in zip(function.parameters, call.arguments, strict=True)
    ]
    emitter.origin = call.token
    return emitter.relax(lower_intrinsic(Invocation(emitter, call, function, places), recipe), call.precision)


def _argument(emitter: Emitter, argument: Expr) -> Inst:
    """Some operands of built-ins have to be constants, which what is made of specialisation constants can be."""
    return emitter.constant_expression(argument) if argument.traits == SPECIALIZED else value_of(emitter, argument)


def _user_call(emitter: Emitter, call: Call, function: Function) -> Inst:
    args: list[Inst] = []
    types: list[Type] = []  # of the memory that is passed in place
    storages: list[int] = []
    copies: list[tuple[int, Place]] = []
    for index, parameter in enumerate(function.parameters):
        argument = call.arguments[index]
        if not is_passed_by_pointer(parameter):
            args.append(value_of(emitter, argument))
            continue
        place = place_of(emitter, argument)
        if parameter.mode < OUT:
            types.append(place.type)
            args.append(pointer_to(emitter, place))
            storages.append(place.storage)
        elif _needs_no_copy(call, index, place):
            args.append(place.root)
        else:
            args.append(emitter.local(parameter.type))
            if place.storage != NOWHERE:  # a method may change a copy of a value
                copies.append((index, place))
            if parameter.mode == INOUT:
                copy = Place(args[-1], parameter.type, StorageClass.Function)
                copy_out(emitter, copy, load(emitter, place), argument.type, parameter.type)
    emitter.origin = call.token
    result = emitter.op(Op.FunctionCall, function.result, [instance_of(emitter, function, types, storages)] + args)
    for index, place in copies:
        parameter = function.parameters[index]
        value = emitter.relax(emitter.op(Op.Load, parameter.type, [args[index]]), parameter.precision)
        copy_out(emitter, place, value, parameter.type, call.arguments[index].type)
    return result


def _needs_no_copy(call: Call, index: int, place: Place) -> bool:
    """A whole local can be passed itself when nothing else in the call could see or change it."""
    assert call.function is not None
    parameters, argument = call.function.parameters, call.arguments[index]
    if not isinstance(argument, Name) or place.storage != StorageClass.Function or place.access:
        return False
    if argument.type is not parameters[index].type:
        return False
    for other_index, other in enumerate(call.arguments):
        aliases = is_passed_by_pointer(parameters[other_index]) and root_variable(other) is argument.variable
        if other_index != index and (aliases or other.traits & EFFECTS):
            return False
    return True


def instance_of(emitter: Emitter, function: Function, types: list[Type], storages: list[int]) -> Inst:
    """The OpFunction to call. Its body is lowered later."""
    instances = emitter.instances.setdefault(function, [])
    for instance in instances:
        if instance.storages == storages and [emitter.type(t) for t in instance.types] == [
            emitter.type(t) for t in types
        ]:
            return instance.inst
    instances.append(Instance(function, Inst(Op.Function, None, EMPTY, [function.control]), types, storages))
    emitter.waiting.append(instances[-1])
    return instances[-1].inst
