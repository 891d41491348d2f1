"""The methods and subscripts of textures. lower/images.py knows each argument by the name that it is given here."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front.check.access import require_writable
from shadewright.front.check.checker import IMPOSSIBLE
from shadewright.front.check.conversions import assemble, coerce, number_literal
from shadewright.front.hlsl.context import Context
from shadewright.front.hlsl.conversions import conversion_cost, convert, implicit, to_scalar
from shadewright.front.hlsl.flatten import from_values
from shadewright.front.hlsl.nodes import (
    Steps,
    assignment,
    element_at,
    element_of,
    incoming_value,
    instruction,
    swizzle_of,
)
from shadewright.front.hlsl.numerics import scalar_of, shaped, spell
from shadewright.front.hlsl.tables.methods import SAMPLE_POSITIONS, TEXTURE_METHODS
from shadewright.front.syntax import RUNTIME, Call, Expr, Field, Index, Literal, Missing
from shadewright.front.types import (
    ERROR,
    F32,
    FLOAT,
    FOREIGN,
    I32,
    INT,
    MATRIX,
    OPAQUE,
    STRUCT,
    U32,
    UINT,
    VOID,
    Image,
    Type,
    array_of,
    image_of,
    numeric,
)
from shadewright.source.token import Token
from shadewright.spirv.spec import Dim

_METHODS: Final[dict[str, tuple[str, ...]]] = TEXTURE_METHODS
_CHANNELS: Final = {"Green": 1, "Blue": 2, "Alpha": 3}
_PARTLY_INDEXED: Final = Type(FOREIGN, "a texture's levels or samples")
_OUTPUTS: Final = ("status", "width", "height", "depth", "levels", "samples")
_FORMS: Final[dict[tuple[str, int], list[list[tuple[str, Type]]]]] = {}


def _has_levels(image: Image) -> bool:
    return image.role != "image" and image.dim != Dim.Buffer and not image.multisampled


def _has_action(image: Image, action: str) -> bool:
    if image.dim == Dim.SubpassData or action == "subpass":
        return image.dim == Dim.SubpassData and action == "subpass"
    if action == "load" or action == "size":
        return action == "size" or image.dim != Dim.Cube
    if action == "position":
        return image.multisampled
    return _has_levels(image) and (action != "gather" or image.dim == Dim.Dim2D or image.dim == Dim.Cube)


def _parameter_type(image: Image, action: str, name: str) -> Type | None:
    """None if this texture has no such parameter; VOID for the sampler."""
    layered = image.axes + image.arrayed
    if name == "P":
        if action == "load":
            return numeric(I32, layered + _has_levels(image))
        return numeric(F32, image.axes if action == "level" else layered)
    if name.startswith("offset"):
        return numeric(I32, image.axes) if image.dim not in (Dim.Cube, Dim.Buffer) and image.role != "image" else None
    if name == "sample" or name == "samples":
        return INT if image.multisampled else None
    if action == "size":
        extents = layered - (image.dim == Dim.Cube)
        return UINT if extents > ["height", "depth", name].index(name) + 1 or name not in ("height", "depth") else None
    if name.startswith("dPd"):
        return numeric(F32, image.axes)
    return VOID if name == "sampler" else UINT if name == "status" else FLOAT


def forms_of(type: Type, takes_sampler: bool, name: str) -> list[list[tuple[str, Type]]]:
    """Each list of parameters that a method of this texture can be called with."""
    image = image_of(type)
    key = (
        name,
        image.dim * 16 + image.arrayed * 8 + image.multisampled * 4 + (image.role == "image") * 2 + takes_sampler,
    )
    forms = _FORMS.get(key)
    if forms is not None:
        return forms
    forms = []
    _, action, *texts = _METHODS[name]
    for text in texts if _has_action(image, action) else EMPTY:
        if "compare" in text and image.dim == Dim.Dim3D:
            continue
        if ("offset1" in text and image.dim == Dim.Cube) or ("levels" in text and not _has_levels(image)):
            continue
        form: list[tuple[str, Type]] = []
        for word in text.split():
            parameter = _parameter_type(image, action, word.lstrip("?"))
            if parameter is not None and (takes_sampler or word != "sampler"):
                forms += [form] if word[0] == "?" else []
                form = [*form, (word.lstrip("?"), parameter)]
        forms.append(form)
    return _FORMS.setdefault(key, forms)


def method_signature(name: str, form: list[tuple[str, Type]]) -> str:
    types = ["SamplerState" if type is VOID else "out " * (each in _OUTPUTS) + spell(type) for each, type in form]
    return f"{name}({', '.join([f'{type} {form[at][0]}' for at, type in enumerate(types)])})"


def _fits(context: Context, form: list[tuple[str, Type]], arguments: list[Expr]) -> bool:
    if len(form) != len(arguments):
        return False
    for (_, type), argument in zip(form, arguments, strict=True):
        if type is VOID:
            made = context.objects.get(argument.type)
            if made is None or made.letter != "s":
                return False
        elif argument.type is not type and conversion_cost(context, argument.type, type) == IMPOSSIBLE:
            return False
    return True


def call_texture(context: Context, call: Call, texture: Expr) -> Expr:
    token, type = call.token, texture.type
    name = token.text
    takes_sampler = not context.objects[type].name.startswith(("vk::", "sampler"))
    forms = forms_of(type, takes_sampler, name) if name in _METHODS else EMPTY
    for form in forms:
        if _fits(context, form, call.arguments):
            return _follow(context, token, texture, _operands(context, texture, form, call.arguments))
    if not forms:
        hint = context.suggestion(name, lambda: [each for each in _METHODS if forms_of(type, takes_sampler, each)])
        return context.wrong(token, f"{spell(type)} has no method '{name}'{hint}")
    given = ", ".join([spell(argument.type) for argument in call.arguments])
    problem = context.error(token, f"no overload of '{name}' on {spell(type)} takes ({given})")
    for form in forms:
        problem.note(f"candidate: {method_signature(name, form)}")
    return Missing(token)


def _operands(context: Context, texture: Expr, form: list[tuple[str, Type]], arguments: list[Expr]) -> dict[str, Expr]:
    operands = {"image": texture}
    for (name, type), argument in zip(form, arguments, strict=True):
        if name in _OUTPUTS:
            require_writable(context, argument, f"write the {name} to")
            operands[">status" if name == "status" else name] = argument
        elif type is not VOID:
            operands[name] = implicit(context, argument, type)
        elif image_of(texture.type).role != "sampler":
            if argument.type.kind != OPAQUE:  # an element of the heap, or a Direct3D 9 sampler that has a shape
                argument = convert(context, argument, context.builtin_named(argument.token, "SamplerState"))
            operands[name] = argument
    return operands


def _follow(context: Context, token: Token, texture: Expr, operands: dict[str, Expr]) -> Expr:
    name, type = token.text, texture.type
    action = _METHODS[name][1]
    offset = operands.get("offset")
    if offset is not None and offset.value is None and action != "load":
        context.program.needs_legalizing |= action != "gather"
    elif offset is not None and offset.value is not None and not any(offset.value):
        del operands["offset"]
    elif offset is not None and action != "gather" and not all(-8 <= part <= 7 for part in offset.value or EMPTY):
        context.warn(offset.token, "not every device allows a texel offset outside -8 to 7")
    if action == "sample":
        if name == "SampleCmpLevelZero":
            operands["lod"] = number_literal(token, FLOAT, 0)
        if "lod" not in operands and "dPdx" not in operands:
            context.need("levels", token)
        if "compare" in operands:
            return to_scalar(instruction(token, type.element.element, "@sample", operands), F32)
        return _as_content(context, instruction(token, type.element, "@sample", operands), type)
    if action == "gather":
        return _gather(context, token, operands)
    if action == "load":
        return _load(context, token, operands)
    if action == "subpass":
        context.need("@frag", token)
        return _as_content(context, instruction(token, type.element, "@read", operands), type)
    if action == "level":
        context.need("derivatives", token)
        levels = instruction(token, numeric(F32, 2), "ImageQueryLod(@sampled, P)", operands)
        return element_at(levels, int(name.endswith("Unclamped")))
    return _dimensions(context, token, operands) if action == "size" else _sample_position(context, token, operands)


def _as_content(context: Context, texel: Expr, texture: Type) -> Expr:
    content = context.objects[texture].content
    if content.components < 4:
        texel = swizzle_of(texel, list(range(content.components)))
    return (
        from_values(context, texel.token, content, [texel])
        if content.kind == STRUCT
        else convert(context, texel, content)
    )


def _gather(context: Context, token: Token, operands: dict[str, Expr]) -> Expr:
    type = operands["image"].type
    channel = _CHANNELS.get(token.text.removeprefix("Gather").removeprefix("Cmp"), 0)
    if "compare" not in operands:
        operands["comp"] = Literal(token, INT, [channel])
    elif channel:
        return context.wrong(token, f"Vulkan compares only the red part of a texel, so it has no '{token.text}'")
    content = context.objects[type].content
    scalar = scalar_of(content) if content.kind <= MATRIX and "compare" not in operands else type.element.base
    offsets = [operands.pop(f"offset{number}") for number in range(1, 5)] if "offset1" in operands else EMPTY
    if offsets and all(offset.value is not None for offset in offsets):
        operands["offsets"] = assemble(token, array_of(numeric(I32, 2), 4), offsets)
    elif offsets:
        steps = Steps()
        held = {
            name: steps.hold_place(each) if name == ">status" else steps.hold(each) for name, each in operands.items()
        }
        gathers = [instruction(token, type.element, "@gather", {**held, "offset": offset}) for offset in offsets]
        parts = [element_at(gather, index) for index, gather in enumerate(gathers)]
        return to_scalar(steps.then(assemble(token, type.element, parts)), scalar)
    return to_scalar(instruction(token, type.element, "@gather", operands), scalar)


def _load(context: Context, token: Token, operands: dict[str, Expr]) -> Expr:
    type = operands["image"].type
    image = image_of(type)
    steps = Steps()
    if _has_levels(image) and "lod" not in operands:
        operands["image"] = steps.hold_place(operands["image"])
        position = steps.hold(operands["P"])
        last = position.type.rows - 1
        operands["P"], operands["lod"] = swizzle_of(position, list(range(last))), element_at(position, last)
    if "offset" in operands and operands["offset"].value is None:  # SPIR-V takes only constants
        layer: list[Expr] = [number_literal(token, INT, 0)] * image.arrayed
        moved = from_values(context, token, operands["P"].type, [operands.pop("offset"), *layer])
        operands["P"] = context.expand(token, "P + moved", {"P": operands["P"], "moved": moved})
    texel = instruction(token, type.element, "@read" if image.role == "image" else "@fetch", operands)
    return steps.then(_as_content(context, texel, type))


def _dimensions(context: Context, token: Token, operands: dict[str, Expr]) -> Expr:
    steps = Steps()
    texture = {"image": steps.hold_place(operands["image"])}
    level = (
        {"lod": operands.get("lod") or number_literal(token, UINT, 0)}
        if _has_levels(image_of(operands["image"].type))
        else {}
    )
    outputs = [operands[name] for name in ("width", "height", "depth") if name in operands]
    size = steps.hold(instruction(token, numeric(U32, len(outputs)), "@size", {**texture, **level}))
    values = [element_at(size, index) for index in range(len(outputs))]
    for name in ("levels", "samples"):
        if name in operands:
            outputs.append(operands[name])
            values.append(instruction(token, UINT, f"ImageQuery{name.capitalize()}(@image)", texture))
    for output, value in zip(outputs, values, strict=True):
        steps.add(assignment(output, implicit(context, value, output.type)))
    return steps.done(token)


def _sample_position(context: Context, token: Token, operands: dict[str, Expr]) -> Expr:
    steps = Steps()
    count = steps.hold(instruction(token, UINT, "ImageQuerySamples(@image)", {"image": operands["image"]}))
    index = steps.hold(operands["sample"])
    place = context.expand(
        token, "(uint)index < count && count <= 16 ? count + index : 0", {"index": index, "count": count}
    )
    table = Literal(token, array_of(shaped(F32, 0, 2), len(SAMPLE_POSITIONS) // 2), [n / 16 for n in SAMPLE_POSITIONS])
    return steps.then(element_of(table, place))


def texture_member(context: Context, node: Field) -> Expr | None:
    """`mips` and `sample`, which take two subscripts."""
    image, name = image_of(node.operand.type), node.token.text
    if not (_has_levels(image) if name == "mips" else name == "sample" and image.multisampled):
        return None
    node.type, node.traits = _PARTLY_INDEXED, RUNTIME
    context.unfinished[node] = f"'{name}' needs two subscripts"
    return node


def texture_subscript(context: Context, node: Index) -> Expr | None:
    token, texture = node.token, node.operand
    chosen: Expr = number_literal(token, INT, 0)  # the level or sample
    made = context.objects.get(texture.type)
    if made is not None and made.family == "heap":
        from shadewright.front.hlsl.heaps import heap_element

        return heap_element(context, node)
    if texture.type is _PARTLY_INDEXED and isinstance(texture, Field):
        node.type, node.traits = _PARTLY_INDEXED, RUNTIME
        return node
    if texture.type is _PARTLY_INDEXED and isinstance(texture, Index) and isinstance(texture.operand, Field):
        context.unfinished.pop(texture.operand, "")
        chosen, texture = coerce(context, texture.index, INT, "to choose a level or sample"), texture.operand.operand
    elif texture.type.kind == FOREIGN or not _has_action(image_of(texture.type), "load"):
        return None
    type = texture.type
    image = image_of(type)
    position = coerce(context, node.index, numeric(U32, image.axes + image.arrayed), "to index this texture")
    if position.type is ERROR or chosen.type is ERROR:
        return Missing(token)
    operands = {"image": texture, "P": position}
    if image.multisampled or _has_levels(image):
        operands["sample" if image.multisampled else "lod"] = chosen
    if image.role != "image":
        return _load(context, token, operands)
    steps = Steps()
    held = {name: steps.hold(operand) for name, operand in operands.items()}
    content = context.objects[type].content
    incoming = incoming_value(token, content)
    padding: list[Expr] = [number_literal(token, INT, 0)] * (4 - content.components)
    data = from_values(context, token, type.element, [incoming, *padding])
    setter = instruction(token, VOID, "@write", {**held, "data": data})
    texel = steps.as_property(_load(context, token, held), incoming, setter, None)
    context.texels[texel] = list(operands.values())
    return texel
