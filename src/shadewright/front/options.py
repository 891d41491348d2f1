"""What a caller can ask of the front end."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.front.lexed import Lexed
from shadewright.spirv.spec import ExecutionModel

if TYPE_CHECKING:
    from collections.abc import Callable

    from shadewright.front.hlsl.options import HlslOptions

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
        self.undefines: list[str] = []  # predefined macros to leave out
        self.include_dirs: list[str] = []
        self.virtual_dirs: dict[str, str] = {}  # a name such as "/Engine", and the folder that it stands for
        self.opengl = False  # SPIR-V for OpenGL, not for Vulkan
        self.spirv_version = 0x10000
        self.debug = False  # keep source text and lines
        self.assign_locations = True  # False makes a missing location an error, as in glslc
        self.assign_bindings = True  # False makes a missing binding an error
        self.first_assigned_binding = 0  # the lowest number given to a resource that states none
        self.gather_uniforms = True  # False makes a loose uniform an error under Vulkan
        self.loader: Callable[[str], str | None] | None = None  # a path's text, or None if there is no such file
        self.real_path: Callable[[str], str] | None = None  # resolves links, if the loader's files are not local
        self.why_missing: Callable[[str], str] | None = None  # what lies there instead, for such a loader
        self.lexed: Lexed | None = None  # work shared between the variants of one source
        self.search_includers = lang == "hlsl"  # #include "x" also looks beside every file that led to it
        self.version = 0  # of GLSL; if set, it and `profile` win over #version
        self.profile = ""
        self.default_version = 100  # for a source with no #version
        self.hlsl_profile = ""  # such as "ps_6_0"
        self.hlsl: HlslOptions | None = None  # None for the defaults
