"""Makes legal for Vulkan what HLSL allows: resources in variables, structs, parameters and results.

A front end may emit all of these, and then calls `legalize` before it declares the module's requirements:
- Function and Private variables, composites, phis, selects, parameters and results that hold images, samplers,
  acceleration structures, or pointers to buffers;
- a pointer of any storage class, or an access chain, as the argument for a pointer parameter;
- OpImageTexelPointer on such a variable, or on the image itself;
- ConstOffset, ConstOffsets and gather components that are constant only after inlining or unrolling;
- UniformConstant structs of resources (see `resource_structs`).

Only the functions that hold such things are changed, and only those that cannot be cured alone are inlined.
"""

from __future__ import annotations

from shadewright.passes.legal_rules import Rules
from shadewright.spirv.graph import Module
from shadewright.spirv.spec import Capability


def legalize(module: Module) -> None:
    """Changes the module in place. Raises CompileError for what cannot be resolved."""
    if any(inst.words == [Capability.BindlessTextureNV] for inst in module.capabilities):
        return
    rules = Rules(module)
    if rules.statics or any(rules.offences(function) or rules.bars_calls(function) for function in module.functions):
        from shadewright.passes.legalizer import Legalizer

        Legalizer(module, rules).run()
