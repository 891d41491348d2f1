"""The exports that end a vertex or fragment shader."""

from __future__ import annotations

from collections import defaultdict

from shadewright.amdgpu.lower.ir import Value
from shadewright.amdgpu.lower.lanes import lane_id
from shadewright.amdgpu.lower.shader import Shader
from shadewright.amdgpu.lower.spaces import Output
from shadewright.amdgpu.lower.types import Unsupported
from shadewright.amdgpu.lower.varyings import Varying, varyings
from shadewright.spirv.grammar import enumerant_name
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionMode

_COLOUR, _DEPTH, _NULL, _POSITION, _PARAMETER = 0, 8, 9, 12, 32  # export targets
_COLOURS, _PARAMETERS = 8, 32
# The export and first channel of each built-in. The "distances" take up to two exports.
_BUILT_INS = {
    BuiltIn.Position: ("position", 0), BuiltIn.PointSize: ("misc", 0), BuiltIn.Layer: ("misc", 2),
    BuiltIn.ViewportIndex: ("misc", 3), BuiltIn.ClipDistance: ("distances", 0), BuiltIn.CullDistance: ("distances", 0),
    BuiltIn.FragDepth: ("depth", 0), BuiltIn.FragStencilRefEXT: ("depth", 1), BuiltIn.SampleMask: ("depth", 2),
}  # fmt: skip
Channels = dict[int, Value]


def _dwords(varying: Varying, value: Value) -> list[Value]:
    if value.width < 32:
        value = value.resize("float" if value.is_float else "i32", varying.signed)
    return value.ir.reinterpret([value], "float")


def _written(shader: Shader, variables: list[Inst]) -> list[tuple[Varying, Value]]:
    found = []
    for variable in variables:
        pointer = shader.pointers[variable]
        assert isinstance(pointer.space, Output)
        for (offset, varying), value in zip(varyings(variable, pointer.layout).items(), pointer.load(), strict=True):
            if offset in pointer.space.written:
                found.append((varying, value))
    return found


def _group(shader: Shader, written: list[tuple[Varying, Value]]) -> dict[int | str, Channels]:
    """By location, or by the name of the export that a built-in belongs to."""
    groups: dict[int | str, Channels] = defaultdict(dict)
    clipping = max((one.position + 1 for one, _ in written if one.built_in == BuiltIn.ClipDistance), default=0)
    shader.interface.clip_distances = clipping
    for varying, value in written:
        if varying.decorations.get(Decoration.Index) and shader.generation >= 11:
            raise Unsupported("dual-source blending from gfx11 on")
        for position, dword in enumerate(_dwords(varying, value), varying.position):
            if varying.built_in is None:
                groups[position // 4 + varying.decorations.get(Decoration.Index, 0)][position % 4] = dword
                continue
            if varying.built_in not in _BUILT_INS:
                raise Unsupported(f"the built-in {enumerant_name('BuiltIn', varying.built_in)}")
            name, first = _BUILT_INS[varying.built_in]
            position += clipping if varying.built_in == BuiltIn.CullDistance else first
            if name == "distances":
                groups[f"distances{position // 4}"][position % 4] = dword
            elif position < 4:
                groups[name][position] = dword
    return groups


def _export(shader: Shader, target: int, channels: Channels, done: bool) -> None:
    ir = shader.ir
    values = [channels.get(index, ir.poison("float")) for index in range(4)]
    mask = sum(1 << index for index in channels)
    ir.call("void", "amdgcn.exp", target, mask, *values, done, done and shader.stage == "fragment")


def _export_fragment(shader: Shader, groups: dict[int | str, Channels]) -> None:
    targets: dict[int, int | str] = {_DEPTH: "depth"} if "depth" in groups else {}
    for location in sorted(key for key in groups if isinstance(key, int)):
        if location >= _COLOURS:
            raise Unsupported(f"a colour output beyond location {_COLOURS - 1}")
        targets[_COLOUR + location] = location
    for number, (target, key) in enumerate(targets.items(), 1):
        _export(shader, target, groups[key], number == len(targets))
    if not targets:  # the wave must still say which pixels survive
        _export(shader, _NULL if shader.generation < 11 else _COLOUR, {}, True)
    shader.interface.exports = targets


def _export_vertex(shader: Shader, groups: dict[int | str, Channels]) -> None:
    groups["position"] = {index: shader.ir.constant("float", index == 3) for index in range(4)} | groups["position"]
    misc = groups.get("misc", {})
    if 3 in misc and shader.generation >= 9:  # the viewport shares the layer's channel
        misc[2] = (misc.pop(3).bits() << 16 | misc.get(2, shader.ir.i32(0)).bits()).bitcast("float")
    positions = [name for name in ("position", "misc", "distances0", "distances1") if name in groups]
    locations = sorted(key for key in groups if isinstance(key, int))
    if len(locations) > _PARAMETERS:
        raise Unsupported(f"a vertex shader with more than {_PARAMETERS} output locations")
    exports = shader.interface.exports
    exports.update(enumerate(positions, _POSITION))
    exports.update(enumerate(locations, _PARAMETER))
    for target, key in exports.items():
        _export(shader, target, groups[key], key == positions[-1])


def _capture(shader: Shader, written: list[tuple[Varying, Value]]) -> None:
    """Transform feedback. The hardware says how many of the wave's vertices fit, and where the first goes."""
    ir, lane = shader.ir, lane_id(shader)
    with ir.when(lane < shader.argument("streamout_config").field(16, 7)):
        vertex = shader.argument("streamout_index") + lane
        for varying, value in written:
            marks = varying.decorations
            if Decoration.Offset in marks and Decoration.XfbBuffer in marks:
                buffer = marks[Decoration.XfbBuffer] & 3
                start = shader.argument(f"streamout_offset{buffer}") * 4 + vertex * marks.get(Decoration.XfbStride, 0)
                descriptor = shader.table_entry("streamout_buffers", "<4 x i32>", 16 * buffer)
                ir.call("void", "amdgcn.raw.buffer.store", value, descriptor, start + varying.captured_at, 0, 0)


def export_outputs(shader: Shader, variables: list[Inst]) -> None:
    written = _written(shader, variables)
    if shader.stage == "fragment":
        _export_fragment(shader, _group(shader, written))
    elif shader.stage == "vertex":
        if ExecutionMode.Xfb in shader.modes:
            _capture(shader, written)
        _export_vertex(shader, _group(shader, written))
