"""Runs the LLVM IR that is made for AMD GPUs on this CPU, with a model of the hardware behind its intrinsics.

It is fed what `spvrun` feeds the software Vulkan driver, so that the two can be compared. The model is written from
the meaning of each intrinsic and uses none of the product's tables. It proves the lowering, not the machine code.
"""

from .launch import pixels, run

__all__ = ["pixels", "run"]
