"""Gives built-in variables their GLSL names, and redeclares those whose size or qualifiers the module sets."""

from __future__ import annotations

from shadewright._shim import final
from shadewright.back.expr import SUM, Expr
from shadewright.back.glsl.qualifiers import is_arrayed, qualifiers
from shadewright.back.glsl.tables.variables import (
    BUILTINS,
    DEPTH_MODES,
    PER_PRIMITIVE,
    PER_VERTEX,
    STAGE_BUILTINS,
    UNSIGNED_BUILTINS,
)
from shadewright.back.glsl.writer import GlslWriter
from shadewright.back.interface import decorations_of
from shadewright.back.types import pointee
from shadewright.back.writer import SHARED
from shadewright.spirv.graph import WHOLE, Inst
from shadewright.spirv.layout import is_array, without_arrays
from shadewright.spirv.shape import INT, UINT
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass


def is_builtin(variable: Inst) -> bool:
    return variable.has(Decoration.BuiltIn) or without_arrays(pointee(variable)).has(Decoration.BuiltIn, 0)


@final
class _Builtin:
    def __init__(self, variable: Inst, owner: Inst, member: int, type: Inst, array: str) -> None:
        self.variable = variable
        self.owner = owner  # the variable, or its block
        self.member = member
        self.type = type
        self.array = array  # such as `gl_in`, if it is a member of one
        self.number = owner.decoration(Decoration.BuiltIn, member)
        self.is_input = variable.words[0] == StorageClass.Input


@final
class Builtins:
    def __init__(self, writer: GlslWriter) -> None:
        self.writer = writer
        self.stage = writer.program.stage
        self.all: list[_Builtin] = []

    def bind(self, variable: Inst) -> None:
        writer = self.writer
        type = pointee(variable)
        block = without_arrays(type)
        is_block = block.op == Op.TypeStruct
        number = block.decoration(Decoration.BuiltIn, 0) if is_block else variable.decoration(Decoration.BuiltIn)
        array = self._array(variable, number, is_block)
        if is_block and is_array(type) and not array:
            raise writer.lacks("an array of built-in blocks in this stage", variable)
        if array or is_array(type) or is_block:
            writer.scattered[variable] = UINT if number in UNSIGNED_BUILTINS and not array else INT
        elif writer.shape(type).kind == (INT if number in UNSIGNED_BUILTINS else UINT):
            writer.scattered[variable] = UINT if number in UNSIGNED_BUILTINS else INT
        if is_block:
            members = [_Builtin(variable, block, at, member, array) for at, member in enumerate(block.args)]
            names = writer.info(block).members = [self._name(member, False) for member in members]
            writer.blocks.add(block)
            writer.bind(variable, Expr(array)).parts = [Expr(name) for name in names if not array]
            self.all += members
            return
        builtin = _Builtin(variable, variable, WHOLE, type.args[0] if array else type, array)
        self.all.append(builtin)
        if variable not in writer.program.used and not variable.args:
            return
        value = writer.bind(variable, Expr(array) if array else self._value(builtin))
        if number == BuiltIn.HelperInvocation or number == BuiltIn.RayTmaxKHR or variable.has(Decoration.Volatile):
            value.reads = SHARED  # it changes as the shader runs
        if array:
            writer.lifted[value.expr] = self._name(builtin, False)

    def _array(self, variable: Inst, number: int, is_block: bool) -> str:
        if not is_arrayed(self.stage, variable):
            return ""
        if self.stage == ExecutionModel.MeshEXT and number in PER_PRIMITIVE:
            return "gl_MeshPrimitivesEXT"
        if number not in PER_VERTEX and not is_block:
            return ""
        if self.stage == ExecutionModel.MeshEXT:
            return "gl_MeshVerticesEXT"
        return "gl_in" if variable.words[0] == StorageClass.Input else "gl_out"

    def _name(self, builtin: _Builtin, is_used: bool) -> str:
        """Only for one that is used is it an error if this version lacks it."""
        ways = STAGE_BUILTINS.get((builtin.number, self.stage, builtin.is_input))
        ways = ways or BUILTINS.get(builtin.number)
        if not is_used:
            return ways[0][1] if ways is not None else "unused"
        if ways is None:
            name = builtin.owner.member_name(builtin.member) or f"number {builtin.number}"
            raise self.writer.lacks(f"the built-in {name}", builtin.variable)
        return self.writer.way(ways)

    def _value(self, builtin: _Builtin) -> Expr:
        """OpenGL counts instances from 0, and Vulkan from the first that is drawn."""
        writer = self.writer
        dialect = writer.dialect
        number = builtin.number
        has_first = dialect.vulkan or dialect.has("a first instance")
        if number == BuiltIn.BaseInstance and not has_first:
            return Expr("0")
        if number == BuiltIn.HelperInvocation and writer.survey.demotes:
            writer.need("demotion to a helper invocation")
            return Expr("helperInvocationEXT()")
        name = self._name(builtin, True)
        foreign = number == (BuiltIn.InstanceId if dialect.vulkan else BuiltIn.InstanceIndex)
        if not (foreign and has_first and self.stage == ExecutionModel.Vertex):
            return Expr(name)
        first = writer.way(BUILTINS[BuiltIn.BaseInstance])
        return Expr(f"gl_InstanceIndex - {first}" if dialect.vulkan else f"{name} + {first}", SUM)

    def _is_used(self, builtin: _Builtin) -> bool:
        if builtin.variable not in self.writer.program.used and not builtin.variable.args:
            return False
        return builtin.member == WHOLE or self.writer.info(builtin.owner).touched >> builtin.member & 1 == 1

    def declare(self) -> None:
        """Once the functions are written, which shows the members of blocks that they use."""
        writer = self.writer
        blocks: dict[str, list[_Builtin]] = {}
        for builtin in self.all:
            if not self._is_used(builtin):
                continue
            writer.origin = builtin.variable.origin or writer.program.function.origin
            if builtin.array or (builtin.number in PER_VERTEX and not builtin.is_input):
                self._name(builtin, True)
                blocks.setdefault(builtin.array, []).append(builtin)
            else:
                self._redeclare(builtin)
        for array, members in blocks.items():
            sized = array != "" and array != "gl_MeshPrimitivesEXT" and any(is_array(each.type) for each in members)
            invariant = array != "" and any(each.owner.has(Decoration.Invariant, each.member) for each in members)
            feeds_back = any(each.owner.has(Decoration.Offset, each.member) for each in members)
            if sized or invariant or (feeds_back and ExecutionMode.Xfb in writer.program.modes):
                self._redeclare_block(array, members)
            elif not array:
                for builtin in members:
                    self._redeclare(builtin)

    def _redeclare(self, builtin: _Builtin) -> None:
        writer = self.writer
        modes = writer.program.modes
        number = builtin.number
        name = self._name(builtin, False)
        storage = "in" if builtin.is_input else "out"
        lines = writer.declarations
        if number == BuiltIn.ClipDistance or number == BuiltIn.CullDistance:
            lines.append(f"{storage} {writer.declarator(builtin.type, name)};\n")
        elif number == BuiltIn.FragDepth and writer.dialect.has("conservative depth"):
            lines += [f"layout({word}) out float {name};\n" for mode, word in DEPTH_MODES.items() if mode in modes]
        elif number == BuiltIn.FragCoord and ExecutionMode.PixelCenterInteger in modes:
            writer.need("integer pixel centres")
            lines.append(f"layout(pixel_center_integer) in vec4 {name};\n")
        if not builtin.is_input and builtin.owner.has(Decoration.Invariant, builtin.member):
            lines.append(f"invariant {self._name(builtin, True)};\n")

    def _redeclare_block(self, array: str, members: list[_Builtin]) -> None:
        writer = self.writer
        writer.need("changes to the built-in blocks")
        is_input = members[0].is_input
        whole: dict[int, int] = {}
        lines: list[str] = []
        for builtin in members:
            decorations = decorations_of(builtin.variable, WHOLE) | decorations_of(builtin.owner, builtin.member)
            for kind in (Decoration.XfbBuffer, Decoration.XfbStride, Decoration.Stream):
                if kind in decorations:
                    whole[kind] = decorations.pop(kind)
            start = qualifiers(writer, decorations, is_input, False)[1]
            lines.append(f"    {start}{writer.declarator(builtin.type, self._name(builtin, False))};\n")
        start = qualifiers(writer, whole, is_input, False)[1] + ("in" if is_input else "out")
        name = "gl_MeshPerVertexEXT" if array == "gl_MeshVerticesEXT" else "gl_PerVertex"
        writer.declarations.append(f"{start} {name} {{\n{''.join(lines)}}}{f' {array}[]' if array else ''};\n")
