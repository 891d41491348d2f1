"""Turns specialisation constants into ordinary ones."""

from __future__ import annotations

from shadewright.source.diagnostics import failure
from shadewright.spirv.constants import ORDINARY, Folder, scalar_constant, scalar_shape
from shadewright.spirv.evaluate import convert
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.groups import dissolve_groups
from shadewright.spirv.pool import Pool
from shadewright.spirv.shape import FLOAT, INT, Number, Shape
from shadewright.spirv.spec import Decoration, Op


def freeze_specialization(module: Module, values: dict[int, Number] | None = None) -> None:
    """Fixes each at `values[its SpecId]`, or else at its default, and works out those that derive from them."""
    dissolve_groups(module)
    wanted = values or {}
    missing = set(wanted) - {inst.decoration(Decoration.SpecId) for inst in module.globals}
    if missing:
        raise failure(f"the module has no specialisation constant {min(missing)}")
    declared = module.globals
    module.globals = []  # filled as we go, so that a new constant stands before its first use
    folder = Folder(Pool(module))
    for inst in declared:
        if any(arg.type is None or arg.op in ORDINARY or arg.op == Op.SpecConstantOp for arg in inst.args):
            pass  # it depends on what only the driver knows, such as the length of a cooperative matrix
        elif inst.op in ORDINARY:
            inst.op = ORDINARY[inst.op]
            if inst.decoration(Decoration.SpecId) in wanted:
                _become(inst, _constant(inst, wanted[inst.decoration(Decoration.SpecId)]))
            inst.undecorate(Decoration.SpecId)
        elif inst.op == Op.SpecConstantOp:
            _become(inst, folder.fold(inst))
        module.globals.append(inst)


def _become(inst: Inst, model: Inst) -> None:
    inst.op, inst.args, inst.words = model.op, model.args.copy(), model.words.copy()


def _constant(inst: Inst, value: Number) -> Inst:
    shape = scalar_shape(inst.result_type)
    converted = convert(value, Shape(FLOAT if isinstance(value, float) else INT, 64, 1, 1), shape)
    if shape.kind != FLOAT and converted != value:
        raise failure(f"the specialisation constant {inst!r} cannot hold {value}")
    return scalar_constant(Pool(Module()), inst.result_type, converted)
