"""Stage inputs. Each is fetched or interpolated where it is read, which keeps it out of the registers till then."""

from __future__ import annotations

from shadewright.amdgpu.lower.builtins import BUILT_INS, vertex_index
from shadewright.amdgpu.lower.ir import Value
from shadewright.amdgpu.lower.lanes import derivative, quad_permute, with_helpers
from shadewright.amdgpu.lower.memory import pointee_layout, pointer_of
from shadewright.amdgpu.lower.shader import Shader, lowers
from shadewright.amdgpu.lower.spaces import Pointer, Space
from shadewright.amdgpu.lower.std450 import STD450
from shadewright.amdgpu.lower.types import Unsupported, byte_size, leaves
from shadewright.amdgpu.lower.varyings import Varying, varyings
from shadewright.spirv.grammar import enumerant_name
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import BuiltIn, Decoration, Std450

MAX_ATTRIBUTES = 32
# These reach a fragment shader the way that the user's own inputs do.
_AS_ATTRIBUTES = (BuiltIn.ClipDistance, BuiltIn.CullDistance, BuiltIn.PointCoord, BuiltIn.PrimitiveId,
                  BuiltIn.ViewportIndex)  # fmt: skip
_PROVOKING_VERTEX = 2  # v_interp_mov's name for it


def _barycentrics(shader: Shader, varying: Varying, place: str = "") -> list[Value]:
    """The weights of the triangle's second and third corners, at the "center", "centroid" or "sample"."""
    marks = varying.decorations
    place = place or (
        "sample" if Decoration.Sample in marks else "centroid" if Decoration.Centroid in marks else "center"
    )
    kind = "linear" if Decoration.NoPerspective in marks else "perspective"
    return shader.ir.parts(shader.argument(f"{kind}_{place}", "<2 x float>"))


def _is_flat(varying: Varying) -> bool:
    return Decoration.Flat in varying.decorations or varying.scalar not in ("float", "half")


def _attribute(shader: Shader, varying: Varying, position: int, weights: list[Value] | None) -> Value:
    ir, attributes = shader.ir, shader.interface.attributes
    key: int | str = position // 4
    if varying.built_in is not None:
        key = f"{enumerant_name('BuiltIn', varying.built_in)}{key}"
    if key not in attributes:
        attributes.append(key)
    if len(attributes) > MAX_ATTRIBUTES:
        raise Unsupported(f"a fragment shader with more than {MAX_ATTRIBUTES} input locations")
    where: list[Value | int] = [position % 4, attributes.index(key), shader.argument("primitive_mask")]
    weights = [] if _is_flat(varying) else weights or _barycentrics(shader, varying)
    if shader.generation < 11:
        if not weights:
            return ir.call("float", "amdgcn.interp.mov", _PROVOKING_VERTEX, *where)
        return ir.call(
            "float", "amdgcn.interp.p2", ir.call("float", "amdgcn.interp.p1", weights[0], *where), weights[1], *where
        )
    corners = ir.call("float", "amdgcn.lds.param.load", *where)  # one to a lane of the quad
    if not weights:
        return with_helpers(shader, quad_permute(shader, corners, [0] * 4))
    return corners.call(
        "amdgcn.interp.inreg.p2", weights[1], corners.call("amdgcn.interp.inreg.p10", weights[0], corners)
    )


def _vertex_attribute(shader: Shader, position: int) -> Value:
    """Each location has a buffer descriptor that holds its format. LLVM merges the reads, and cuts them to size."""
    descriptor = shader.table_entry("vertex_buffers", "<4 x i32>", 16 * (position // 4))
    fetched = shader.ir.call(
        "<4 x float>", "amdgcn.struct.buffer.load.format", descriptor, vertex_index(shader), 0, 0, 0
    )
    return shader.ir.parts(fetched)[position % 4]


class Input(Space):
    def __init__(self, shader: Shader, varyings: dict[int, Varying]) -> None:
        super().__init__(shader)
        self.varyings = varyings

    def load(self, pointer: Pointer, offset: int, scalar: str, count: int) -> list[Value]:
        return [pointer.gather(offset, lambda at: self.read(at).resize(scalar))]

    def read(self, offset: int, weights: list[Value] | None = None) -> Value:
        shader = self.shader
        varying = self.varyings.get(offset) or next(iter(self.varyings.values()))  # an index may be out of range
        if Decoration.PerVertexKHR in varying.decorations:
            raise Unsupported("a per-vertex fragment input")
        if varying.built_in in BUILT_INS:
            parts = BUILT_INS[varying.built_in](shader)
            return parts[varying.position] if varying.position < len(parts) else parts[0].like(0)
        if varying.built_in is not None and varying.built_in not in _AS_ATTRIBUTES:
            raise Unsupported(f"the built-in {enumerant_name('BuiltIn', varying.built_in)}")
        positions = range(varying.position, varying.position + (2 if byte_size(varying.scalar) == 8 else 1))
        if shader.stage == "vertex":
            dwords = [_vertex_attribute(shader, position) for position in positions]
        else:
            dwords = [_attribute(shader, varying, position, weights) for position in positions]
        if len(dwords) == 2:
            return self.ir.reinterpret(dwords, varying.scalar)[0]
        return (dwords[0].bits() if varying.scalar.startswith("i") else dwords[0]).resize(varying.scalar)


def declare_input(shader: Shader, variable: Inst) -> None:
    layout = pointee_layout(shader, variable)
    shader.types.scalars(layout.type)  # refuses what is too large
    shader.pointers[variable] = Pointer(Input(shader, varyings(variable, layout)), layout)


def _weights_at(shader: Shader, inst: Inst, varying: Varying) -> list[Value]:
    if inst.words[0] == Std450.InterpolateAtCentroid:
        return _barycentrics(shader, varying, "centroid")
    operand = shader.value(inst.args[2])
    if inst.words[0] == Std450.InterpolateAtSample:
        position = shader.table_entry("sample_positions", "<2 x float>", 0, operand[0].resize("i32"), 8)
        operand = [coordinate - 0.5 for coordinate in shader.ir.parts(position)]
    x, y = (coordinate.resize("float") for coordinate in operand)
    centre = _barycentrics(shader, varying, "center")
    return [derivative(shader, one, 2) * y + (derivative(shader, one, 1) * x + one) for one in centre]


@lowers(Std450.InterpolateAtCentroid, Std450.InterpolateAtSample, Std450.InterpolateAtOffset, extended=STD450)
def _interpolate(shader: Shader, inst: Inst) -> list[Value]:
    pointer = pointer_of(shader, inst.args[1])
    space = pointer.space
    if not isinstance(space, Input):
        raise Unsupported("interpolating a copy of an input")
    weights = _weights_at(shader, inst, space.varyings[pointer.offset])
    offsets = [offset for offset, _ in leaves(pointer.layout, pointer.offset)]
    return [pointer.gather(offset, lambda at: space.read(at, weights)) for offset in offsets]
