"""Slang, from the slangpy package, as a second reader of HLSL."""

import ctypes
import functools
import importlib.util
import tempfile
from pathlib import Path

from reference import Refused

STAGES = {"vert": "vertex", "frag": "fragment", "comp": "compute", "geom": "geometry", "tesc": "hull"}
STAGES |= {"tese": "domain", "mesh": "mesh", "task": "amplification", "rgen": "raygeneration", "rmiss": "miss"}
STAGES |= {"rchit": "closesthit", "rahit": "anyhit", "rint": "intersection", "rcall": "callable"}


@functools.cache
def _library():
    folder = Path(importlib.util.find_spec("slangpy").submodule_search_locations[0])
    library = ctypes.CDLL(str(next(folder.glob("libslang-compiler.*"))))
    library.spCreateSession.restype = library.spCreateCompileRequest.restype = ctypes.c_void_p
    library.spGetCompileRequestCode.restype = ctypes.c_void_p
    library.spGetDiagnosticOutput.restype = ctypes.c_char_p
    return library, ctypes.c_void_p(library.spCreateSession(None))


def slang(text, stage, entry="main", target="spirv"):
    """Compiles HLSL. Registers keep their numbers as bindings, and constant buffers Direct3D's packing."""
    library, session = _library()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "shader.hlsl")
        source.write_text(text)
        flags = [source, "-entry", entry, "-stage", STAGES[stage], "-target", target, "-O0"]
        flags += ["-D__spirv__", "-whole-program", "-fvk-use-dx-layout", "-fvk-use-entrypoint-name"]
        flags += [word for letter in "bstu" for word in (f"-fvk-{letter}-shift", "0", "all")]
        words = (ctypes.c_char_p * len(flags))(*[str(flag).encode() for flag in flags])
        request = ctypes.c_void_p(library.spCreateCompileRequest(session))
        try:
            if library.spProcessCommandLineArguments(request, words, len(flags)) or library.spCompile(request):
                raise Refused("slang: " + library.spGetDiagnosticOutput(request).decode(errors="replace"))
            size = ctypes.c_size_t()
            return ctypes.string_at(library.spGetCompileRequestCode(request, ctypes.byref(size)), size.value)
        finally:
            library.spDestroyCompileRequest(request)
