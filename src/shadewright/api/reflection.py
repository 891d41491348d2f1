"""Reflection, joined with the names and bindings that a back end gives."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Any
from shadewright.reflect.interface import Reflector
from shadewright.reflect.model import Reflection, TargetName
from shadewright.source.diagnostics import UsageError
from shadewright.spirv.graph import Module

if TYPE_CHECKING:
    from shadewright.back.bindings import TargetBinding


def reflect(module: Module, *, target: str | None = None, **options: Any) -> Reflection:
    """With a `target` ("hlsl", "glsl" or "wgsl") and its options, each `.target` tells how that text declares it."""
    reflector = Reflector(module)
    reflection = reflector.reflection()
    if target is None:
        if options:
            raise UsageError(f"the option '{min(options)}' needs a target")
        return reflection
    from shadewright.back.bindings import target_bindings

    return with_target(reflection, reflector, target, target_bindings(module, target, **options))


def with_target(reflection: Reflection, reflector: Reflector, target: str, bindings: list[TargetBinding]) -> Reflection:
    """Adds what a translation of the reflector's module has named and bound."""
    reflection.target = target
    for binding in bindings:
        name = TargetName(
            name=binding.name,
            place=binding.place or None,
            role=binding.role or None,
            set=binding.set if binding.set >= 0 else None,
            binding=binding.binding if binding.binding >= 0 else None,
            members=binding.members,
        )
        sources = reflector.reported.get(binding.source, []) if binding.source is not None else []
        for source in sources:
            source.target.append(name)
        if not sources:
            reflection.target_additions.append(name)
    return reflection
