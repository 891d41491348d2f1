"""What a caller can ask of the front end."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.spirv.spec import ExecutionModel

STAGES: Final = {
    "vert": ExecutionModel.Vertex,
    "tesc": ExecutionModel.TessellationControl,
    "tese": ExecutionModel.TessellationEvaluation,
    "geom": ExecutionModel.Geometry,
    "task": ExecutionModel.TaskEXT,
    "mesh": ExecutionModel.MeshEXT,
    "frag": ExecutionModel.Fragment,
    "comp": ExecutionModel.GLCompute,
    "rgen": ExecutionModel.RayGenerationKHR,
    "rint": ExecutionModel.IntersectionKHR,
    "rahit": ExecutionModel.AnyHitKHR,
    "rchit": ExecutionModel.ClosestHitKHR,
    "rmiss": ExecutionModel.MissKHR,
    "rcall": ExecutionModel.CallableKHR,
}


@final
class Options:
    def __init__(self, lang: str, stage: str) -> None:
        self.lang = lang  # "glsl" or "hlsl"
        self.stage = stage  # a key of STAGES
        self.entry = "main"  # the entry point's name in the output
        self.defines: dict[str, str] = {}
        self.include_dirs: list[str] = []
        self.opengl = False  # SPIR-V for OpenGL, not for Vulkan
        self.spirv_version = 0x10000
        self.debug = False  # keep source text and lines
        self.assign_locations = True  # False makes a missing location an error, as in glslc
        self.assign_bindings = True  # False makes a missing binding an error
        self.gather_uniforms = True  # False makes a loose uniform an error under Vulkan
