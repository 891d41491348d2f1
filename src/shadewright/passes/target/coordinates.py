"""Flips y and converts depth between the clip spaces, in the position that a stage gives out."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.source.diagnostics import UsageError
from shadewright.spirv.graph import WHOLE, Inst, Module
from shadewright.spirv.layout import without_arrays
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionModel, Op, StorageClass


def depth_change(clip_space: str | None, target_is_opengl: bool) -> int:
    """`clip_space` names the convention that the shader was written for.

    Returns 1 to go from OpenGL's depth (-w to w) to everyone else's (0 to w), -1 for the way back, or 0.
    """
    if clip_space is None:
        return 0
    if clip_space not in ("opengl", "vulkan", "direct3d"):
        raise UsageError(f"unknown clip space '{clip_space}'; use opengl, vulkan or direct3d")
    return int(clip_space == "opengl") - int(target_is_opengl)


def adjust_coordinates(module: Module, flip_y: bool, clip_space: str | None, to_opengl: bool = False) -> None:
    """For every entry point of the module."""
    pool = Pool(module)
    done: set[Inst] = set()
    for entry in module.entry_points:
        if entry.args[0] not in done:
            adjust_position(entry, module.functions, pool, flip_y, depth_change(clip_space, to_opengl))
        done.add(entry.args[0])


def adjust_position(entry: Inst, functions: list[Inst], pool: Pool, flip_y: bool, depth: int) -> None:
    """Changes the position wherever a vertex is complete. Stages that do not feed the rasteriser stay as they are."""
    stage = entry.words[0]
    for variable in entry.args[1:]:
        if variable.words[0] != StorageClass.Output:
            continue
        for note in variable.notes + without_arrays(variable.result_type.args[0]).notes:
            if note.kind == Decoration.BuiltIn and note.words[0] == BuiltIn.Position:
                adjuster = _Adjuster(pool, variable, note.member, flip_y, depth)
                if stage == ExecutionModel.Vertex or stage == ExecutionModel.TessellationEvaluation:
                    adjuster.before([entry.args[0]], [Op.Return])
                elif stage == ExecutionModel.Geometry:
                    adjuster.before(functions, [Op.EmitVertex, Op.EmitStreamVertex])


@final
class _Adjuster:
    def __init__(self, pool: Pool, variable: Inst, member: int, flip_y: bool, depth: int) -> None:
        self.pool = pool
        self.real = pool.float_type()
        self.path = [variable] if member == WHOLE else [variable, pool.uint(member)]
        self.flip_y = flip_y
        self.depth = depth
        self.out: list[Inst] = []

    def before(self, functions: list[Inst], ops: list[int]) -> None:
        for function in functions:
            for label in function.body:
                self.out = []
                for inst in label.body:
                    if inst.op in ops:
                        self.adjust()
                    self.out.append(inst)
                label.body = self.out

    def add(self, op: int, args: list[Inst]) -> Inst:
        self.out.append(Inst(op, None if op == Op.Store else self.real, args, EMPTY))
        return self.out[-1]

    def lane(self, index: int) -> Inst:
        pointer = self.add(Op.AccessChain, self.path + [self.pool.uint(index)])
        pointer.type = self.pool.pointer(StorageClass.Output, self.real)
        return pointer

    def adjust(self) -> None:
        if self.flip_y:
            y = self.lane(1)
            self.add(Op.Store, [y, self.add(Op.FNegate, [self.add(Op.Load, [y])])])
        if self.depth:
            z = self.lane(2)
            value = self.add(Op.Load, [z])
            w = self.add(Op.Load, [self.lane(3)])
            if self.depth > 0:
                value = self.add(Op.FMul, [self.add(Op.FAdd, [value, w]), self.pool.real(self.real, 0.5)])
            else:
                value = self.add(Op.FSub, [self.add(Op.FMul, [value, self.pool.real(self.real, 2.0)]), w])
            self.add(Op.Store, [z, value])
