"""Cuts a module down to one entry point."""

from __future__ import annotations

from shadewright.passes.unused import remove_unused
from shadewright.source.diagnostics import failure
from shadewright.spirv.graph import Inst, Module


def select_entry_point(module: Module, name: str | None = None) -> Inst:
    """Keeps the first entry point of that name, or the very first, and returns its OpEntryPoint.

    Resources that it does not use stay only if it was the module's one entry point.
    """
    names = [entry.string(1) for entry in module.entry_points]
    if not names:
        raise failure("the module has no entry point")
    if name is not None and name not in names:
        raise failure(f"the module has no entry point '{name}'; it has {', '.join([repr(other) for other in names])}")
    chosen = module.entry_points[0 if name is None else names.index(name)]
    module.entry_points = [chosen]
    module.modes = [mode for mode in module.modes if mode.args[0] is chosen.args[0]]
    remove_unused(module, len(names) == 1)
    return chosen
