"""The peers that run inside a process: C libraries through ctypes, and naga through wgpu. Each frees what it made."""

import ctypes
import ctypes.util
import os
from ctypes import byref, c_char_p, c_size_t, c_void_p
from functools import cache

from bench.downloads import REFS

SHADER_KINDS = {"vert": 0, "frag": 1, "comp": 2}
BACKENDS = {"glsl": 1, "hlsl": 2, "json": 5}
# Options of SPIRV-Cross that match what we are asked for: GLSL 4.60 for Vulkan, and shader model 5.1.
BACKEND_OPTIONS = {"glsl": {0x2000008: 460, 0x2000009: 0, 0x200000A: 1}, "hlsl": {0x400000D: 51}}
SPIRV_1_0 = 0
INDENT_AND_FRIENDLY_NAMES = 8 | 64  # as spirv-dis prints


class PeerFailed(Exception):
    pass


class _Buffer(ctypes.Structure):
    """SPIRV-Tools' spv_binary_t and spv_text_t."""

    _fields_ = [("start", c_void_p), ("length", c_size_t)]


@cache
def _shaderc() -> tuple[ctypes.CDLL, c_void_p]:
    library = ctypes.CDLL(str(next((REFS / "lib").glob("libshaderc*.so"))))
    for name in ("compiler_initialize", "compile_options_initialize", "compile_into_spv", "result_get_bytes"):
        getattr(library, f"shaderc_{name}").restype = c_void_p
    library.shaderc_result_get_length.restype = c_size_t
    library.shaderc_result_get_error_message.restype = c_char_p
    return library, c_void_p(library.shaderc_compiler_initialize())


@cache
def _shaderc_options(lang: str, optimize: bool) -> c_void_p:
    library, _ = _shaderc()
    options = c_void_p(library.shaderc_compile_options_initialize())
    library.shaderc_compile_options_set_source_language(options, int(lang == "hlsl"))
    library.shaderc_compile_options_set_optimization_level(options, 2 if optimize else 0)
    library.shaderc_compile_options_set_auto_bind_uniforms(options, True)
    library.shaderc_compile_options_set_auto_map_locations(options, True)
    library.shaderc_compile_options_set_vulkan_rules_relaxed(options, lang == "glsl")
    return options


def shaderc(text: str, stage: str, lang: str = "glsl", optimize: bool = False) -> bytes:
    library, compiler = _shaderc()
    source, options = text.encode(), _shaderc_options(lang, optimize)
    result = c_void_p(
        library.shaderc_compile_into_spv(
            compiler, source, c_size_t(len(source)), SHADER_KINDS[stage], b"input", b"main", options
        )
    )
    try:
        if library.shaderc_result_get_compilation_status(result):
            raise PeerFailed(library.shaderc_result_get_error_message(result).decode())
        return ctypes.string_at(library.shaderc_result_get_bytes(result), library.shaderc_result_get_length(result))
    finally:
        library.shaderc_result_release(result)


def shaderc_accepts(text: str, stage: str, lang: str) -> bool:
    try:
        shaderc(text, stage, lang)
    except PeerFailed:
        return False
    return True


@cache
def _spirv_cross() -> ctypes.CDLL:
    library = ctypes.CDLL(ctypes.util.find_library("spirv-cross-c-shared") or REFS / "lib/libspirv-cross-c-shared.so")
    library.spvc_context_get_last_error_string.restype = c_char_p
    return library


def spirv_cross(binary: bytes, to: str) -> str:
    library = _spirv_cross()
    context, parsed, compiler, options, text = c_void_p(), c_void_p(), c_void_p(), c_void_p(), c_char_p()

    def check(status: int) -> None:
        if status:
            raise PeerFailed(library.spvc_context_get_last_error_string(context).decode())

    library.spvc_context_create(byref(context))
    try:
        check(library.spvc_context_parse_spirv(context, binary, c_size_t(len(binary) // 4), byref(parsed)))
        check(library.spvc_context_create_compiler(context, BACKENDS[to], parsed, 1, byref(compiler)))
        check(library.spvc_compiler_create_compiler_options(compiler, byref(options)))
        for option, value in BACKEND_OPTIONS.get(to, {}).items():
            check(library.spvc_compiler_options_set_uint(options, option, value))
        check(library.spvc_compiler_install_compiler_options(compiler, options))
        check(library.spvc_compiler_compile(compiler, byref(text)))
        return text.value.decode()
    finally:
        library.spvc_context_destroy(context)


@cache
def _spirv_tools() -> tuple[ctypes.CDLL, c_void_p]:
    library = ctypes.CDLL(str(REFS / "lib/libSPIRV-Tools-shared.so"))
    library.spvContextCreate.restype = c_void_p
    return library, c_void_p(library.spvContextCreate(SPIRV_1_0))


def assemble(text: str) -> bytes:
    library, context = _spirv_tools()
    source, made = text.encode(), ctypes.POINTER(_Buffer)()
    if library.spvTextToBinary(context, source, c_size_t(len(source)), byref(made), None):
        raise PeerFailed("SPIRV-Tools cannot assemble it")
    binary = ctypes.string_at(made.contents.start, made.contents.length * 4)
    library.spvBinaryDestroy(made)
    return binary


def disassemble(binary: bytes) -> str:
    library, context = _spirv_tools()
    made = ctypes.POINTER(_Buffer)()
    if library.spvBinaryToText(
        context, binary, c_size_t(len(binary) // 4), INDENT_AND_FRIENDLY_NAMES, byref(made), None
    ):
        raise PeerFailed("SPIRV-Tools cannot disassemble it")
    text = ctypes.string_at(made.contents.start, made.contents.length).decode()
    library.spvTextDestroy(made)
    return text


@cache
def _device():
    """wgpu on the software Vulkan driver."""
    os.environ["VK_DRIVER_FILES"] = str(next((REFS / "share/vulkan/icd.d").glob("lvp_icd*.json")))
    os.environ["WGPU_BACKEND_TYPE"] = "Vulkan"
    ctypes.CDLL(str(REFS / "lib/libvulkan.so.1"))
    import wgpu

    return wgpu.gpu.request_adapter_sync().request_device_sync()


def naga(code: str | bytes, stage: str) -> None:
    """Parses and validates GLSL or SPIR-V. Nothing is written: wgpu leaves that until a pipeline is made."""
    device = _device()
    import wgpu

    try:
        device.create_shader_module(label=stage, code=code)
    except (wgpu.GPUError, ValueError) as error:
        raise PeerFailed(str(error)) from None
