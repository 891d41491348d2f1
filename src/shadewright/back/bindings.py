"""What each resource and stage variable is called on a target, and where it is bound there."""

from __future__ import annotations

from shadewright._shim import Any, final
from shadewright.source.diagnostics import UsageError
from shadewright.spirv.graph import Inst, Module


@final
class TargetBinding:
    def __init__(self, source: Inst | None, name: str, place: str = "", set: int = -1, binding: int = -1) -> None:
        self.source = source  # a variable, a specialisation constant or an OpEntryPoint; None if we invented it
        self.name = name  # as printed
        self.place = place  # as printed, such as "t0, space1" or "TEXCOORD2"
        self.set = set
        self.binding = binding
        self.role = ""  # "texture" or "sampler" for the halves of a combined sampler
        self.members: list[str] = []  # of a block, as printed


@final
class Translation:
    def __init__(self, text: str, bindings: list[TargetBinding]) -> None:
        self.text = text
        self.bindings = bindings


def target_bindings(module: Module, target: str, **options: Any) -> list[TargetBinding]:
    """Takes the options of `to_hlsl`, `to_glsl` or `to_wgsl`. Each `source` is a node of the module given."""
    from importlib import import_module
    from importlib.util import find_spec

    found = find_spec(f"shadewright.back.{target}") if target.isascii() and target.isalnum() else None
    if found is None or found.submodule_search_locations is None:  # each folder is a target
        raise UsageError(f"unknown target '{target}'; use hlsl, glsl or wgsl")
    module.verify()
    copy = module.clone()
    originals = dict(zip(copy.globals + copy.entry_points, module.globals + module.entry_points, strict=True))
    translation: Translation = import_module(f"shadewright.back.{target}").translate(copy, **options)
    for binding in translation.bindings:
        binding.source = originals.get(binding.source) if binding.source is not None else None
    return translation.bindings
