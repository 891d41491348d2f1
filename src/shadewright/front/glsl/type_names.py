"""From the names of GLSL's types to types, and back."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import types
from shadewright.front.glsl.tables import type_names as table
from shadewright.front.types import ARRAY, IMAGE, MATRIX, OPAQUE, SCALAR, VECTOR, Type, image_of
from shadewright.spirv.spec import Op

TYPE_NAMES: Final = [*table.NUMERIC, *table.IMAGES, *table.HANDLES, *table.TEMPLATES, "void", "samplerExternalOES"]
_HANDLES: Final[dict[str, Type]] = {}


def requirements_of(name: str) -> list[str] | None:
    """All that a built-in type needs; None if there is no such type."""
    row = table.NUMERIC.get(name)
    if row is not None:
        return [row[0]]
    if name in table.IMAGES:
        prefix, role, shape = table.IMAGES[name]
        if shape in table.ATTACHMENT_SHAPES:
            return [table.ATTACHMENT_SHAPES[shape][4]]
        return [table.IMAGE_ROLES[role], table.IMAGE_SHAPES[shape][4], table.IMAGE_PREFIXES[prefix][1]]
    if name in table.HANDLES:
        return [table.HANDLES[name][0]]
    if name in table.TEMPLATES:
        return [table.TEMPLATES[name][0]]
    if name in table.STRUCTS:
        return [table.STRUCTS[name][0]]
    return [""] if name == "void" else ["OES_EGL_image_external"] if name == "samplerExternalOES" else None


def plain_type(name: str) -> Type:
    """A built-in type that needs no arguments and no parsing. Tables may write `vec3[2]`."""
    row = table.NUMERIC.get(name)
    if row is not None:
        return types.numeric(row[1], row[2], row[3])
    if name[-1] == "]":
        element, _, sizes = name[:-1].partition("[")
        length, _, inner = sizes.partition("][")
        return types.array_of(plain_type(f"{element}[{inner}]" if "][" in sizes else element), int(length or "0"))
    if name in table.HANDLES:
        if name.startswith("sampler"):
            return types.SAMPLER
        op = table.HANDLES[name][1]
        name = name.replace("StructureNV", "StructureEXT")
        handle = types.declared_by(OPAQUE, name, op, [32, 0], types.U32) if op == Op.TypeInt else None
        return _HANDLES.setdefault(name, handle or types.declared_by(OPAQUE, name, op, []))
    if name in ("void", "string"):
        return types.VOID if name == "void" else types.TEXT
    prefix, role, shape = table.IMAGES["sampler2D" if name == "samplerExternalOES" else name]
    dim, arrayed, multisampled, shadow, _ = table.IMAGE_SHAPES.get(shape) or table.ATTACHMENT_SHAPES[shape]
    return types.image_type(table.IMAGE_PREFIXES[prefix][0], dim, arrayed, multisampled, shadow, role)


def spell(type: Type) -> str:
    if type.kind <= MATRIX:
        _, scalar, prefix, _ = [family for family in table.FAMILIES if family[0] == type.base][0]
        if type.kind == SCALAR:
            return scalar
        if type.kind == VECTOR:
            return f"{prefix}vec{type.rows}" if type.rows <= 4 else f"vector<{scalar}, {type.rows}>"
        return f"{prefix}mat{type.columns}" + ("" if type.rows == type.columns else f"x{type.rows}")
    if type.kind == ARRAY:
        sizes = ""
        while type.kind == ARRAY:
            sizes += f"[{type.length or ''}]"
            type = type.element
        return spell(type) + sizes
    if type.kind == IMAGE:
        image = image_of(type)
        prefix = [text for text, row in table.IMAGE_PREFIXES.items() if row[0] == type.element.base][0]
        key = (image.dim, image.arrayed, image.multisampled, image.shadow)
        shape = [text for text, row in (table.IMAGE_SHAPES | table.ATTACHMENT_SHAPES).items() if row[:4] == key][0]
        return prefix + (shape if shape in table.ATTACHMENT_SHAPES else image.role + shape)
    if type.kind == types.COOPERATIVE:
        return type.name.replace("<", f"<{spell(type.element)}, ", 1)
    return type.name or "this struct"
