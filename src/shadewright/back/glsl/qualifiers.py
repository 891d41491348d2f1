"""The qualifiers of inputs and outputs."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.glsl.resources import layout
from shadewright.back.glsl.tables.variables import INTERPOLATION, PLACES
from shadewright.back.glsl.writer import GlslWriter
from shadewright.back.types import pointee
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import is_array, without_arrays
from shadewright.spirv.spec import Decoration, ExecutionMode, ExecutionModel, StorageClass

_PLACES: Final = list(PLACES.items())
_INTERPOLATION: Final = list(INTERPOLATION.items())
_FEEDBACK: Final = (Decoration.XfbBuffer, Decoration.XfbStride, Decoration.Offset)


def is_arrayed(stage: int, variable: Inst) -> bool:
    """Whether it has an element for each vertex or primitive."""
    if not is_array(pointee(variable)):
        return False
    kinds = {note.kind for note in variable.notes + without_arrays(pointee(variable)).notes}
    if stage == ExecutionModel.Fragment:
        return Decoration.PerVertexKHR in kinds
    if Decoration.Patch in kinds:
        return False
    if variable.words[0] == StorageClass.Input:
        return ExecutionModel.TessellationControl <= stage <= ExecutionModel.Geometry
    return stage == ExecutionModel.TessellationControl or stage == ExecutionModel.MeshEXT


def qualifiers(writer: GlslWriter, decorations: dict[int, int], is_input: bool, varying: bool) -> tuple[list[str], str]:
    """The layout qualifiers, and all that goes before `in` or `out`."""
    if len(decorations) == int(Decoration.Location in decorations):
        only = [f"location = {decorations[Decoration.Location]}"] if decorations else []
        return only, layout(only)
    place: list[str] = []
    feeds_back = not is_input and ExecutionMode.Xfb in writer.program.modes
    for kind, (feature, word) in _PLACES:
        value = decorations.get(kind, -1)
        wanted = feeds_back if kind in _FEEDBACK else value > 0 or kind == Decoration.Location
        if value >= 0 and wanted:
            writer.need(feature)
            place.append(f"{word} = {value}")
    text = layout(place)
    if Decoration.Flat in decorations:
        decorations.pop(Decoration.NoPerspective, 0)
    for kind, (feature, word) in _INTERPOLATION:
        # An input is invariant only in ESSL 1.00, where it must match the output.
        ignored = is_input and writer.dialect.number > 100 if kind == Decoration.Invariant else not varying
        if kind in decorations and not ignored:
            writer.need(feature)
            text += word + " "
    return place, text
