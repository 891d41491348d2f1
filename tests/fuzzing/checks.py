"""What every outcome is held to."""

import ctypes
import functools
import random
import zlib

from reference import REFS

import shadewright as sw
from fuzzing.driver import Fault


def chooser(data):
    """Random numbers that depend on the input alone."""
    return random.Random(zlib.crc32(data))


def check_refusal(error, located=True):
    """Returns False, which is what a target's `run` returns for a refusal."""
    str(error)  # rendering must work too
    errors = [diagnostic for diagnostic in error.diagnostics if diagnostic.severity == "error"]
    if not errors:
        raise Fault("refused without an error")
    for diagnostic in errors:
        if "internal error" in diagnostic.message:
            raise Fault(diagnostic.message)
        if located and not diagnostic.column:
            raise Fault(f"error without a place: {diagnostic.message}")
    return False


class _Binary(ctypes.Structure):
    _fields_ = (("code", ctypes.c_char_p), ("words", ctypes.c_size_t))


class _Diagnostic(ctypes.Structure):
    _fields_ = (("position", ctypes.c_size_t * 3), ("message", ctypes.c_char_p))


@functools.cache
def _validator(env, layout):
    tools = ctypes.CDLL(str(REFS / "lib/libSPIRV-Tools-shared.so"))
    tools.spvContextCreate.restype = tools.spvValidatorOptionsCreate.restype = ctypes.c_void_p
    number = ctypes.c_int()
    assert tools.spvParseTargetEnv(env.encode(), ctypes.byref(number)) & 255, env
    options = ctypes.c_void_p(tools.spvValidatorOptionsCreate())
    tools.spvValidatorOptionsSetRelaxBlockLayout(options, layout == "relaxed")
    tools.spvValidatorOptionsSetScalarBlockLayout(options, layout == "scalar")
    tools.spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, layout == "scalar")
    return tools, ctypes.c_void_p(tools.spvContextCreate(number)), options


def spirv_val(binary, env="vulkan1.3", layout="scalar"):
    """What spirv-val objects to, or "". The block layout is "scalar", "relaxed", or "" for the environment's own."""
    tools, context, options = _validator("opengl4.5" if env == "opengl" else env, layout)
    found = ctypes.POINTER(_Diagnostic)()
    words = _Binary(binary, len(binary) // 4)
    if not tools.spvValidateWithOptions(context, options, ctypes.byref(words), ctypes.byref(found)):
        return ""
    message = found.contents.message.decode(errors="replace") if found else "refused"
    tools.spvDiagnosticDestroy(found)
    return message


def check_valid(module, env="vulkan1.3", what="invalid", layout="scalar"):
    if objection := spirv_val(module.to_bytes(), env, layout):
        raise Fault(f"{what}: {objection}\nunder {env}")


def check_consumers(module, rng, env="vulkan1.3", layout="scalar"):
    """Gives a valid module to one of the things that take a module, which may refuse it clearly."""
    consumer = rng.choice(
        [
            lambda: check_valid(sw.optimize(module), env, "invalid once optimised", layout),
            lambda: check_valid(sw.optimize(module), env, "invalid once optimised", layout),
            lambda: sw.disassemble(module),
            lambda: sw.reflect(module),
            lambda: sw.to_hlsl(module, shader_model=rng.choice(["5.1", "6.6"])),
            lambda: sw.to_glsl(module, version=rng.choice(["460", "330", "300es", "100es"])),
            lambda: sw.to_glsl(module, version="460", vulkan=True),
            lambda: sw.to_wgsl(module),
        ]
    )
    try:
        consumer()
    except sw.CompileError as error:
        check_refusal(error, located=False)
