"""Each target is a row: how to get from a module to text, and how other people's tools run that text."""

import functools

import numpy as np
import reference
from back_wgsl.wgsl_runner import Wgsl
from slang import slang

import shadewright as sw

ENV = "vulkan1.1"


def hlsl(reader, model):
    return lambda module, stage, **options: reader(sw.to_hlsl(module, shader_model=model, **options), stage)


def glsl(version, vulkan):
    """Text for OpenGL is read as Vulkan's too. tests/back_glsl runs it on OpenGL itself."""
    return lambda module, stage, **options: reference.glslang(
        sw.to_glsl(module, version=version, vulkan=vulkan, **options), stage
    )


# (module, stage, **options) -> the SPIR-V that another compiler makes of our text
TARGETS = {
    "hlsl": hlsl(reference.glslang_hlsl, "5.1"),
    "hlsl-slang": hlsl(slang, "6.0"),
    "glsl": glsl("460", True),
    "essl-opengl": glsl("310es", False),
    "wgsl": lambda module, stage, **options: Wgsl(module, **options),  # the `runner` here takes these too
}


@functools.cache
def glslang(source, stage):
    return reference.glslang(source, stage, env=ENV)


# Where the module comes from.
ORIGINS = {
    "ours": lambda source, stage: sw.compile(source, stage=stage, target_env=ENV),
    "glslang": lambda source, stage: sw.Module.from_bytes(glslang(source, stage)),
    "spirv-opt": lambda source, stage: sw.Module.from_bytes(
        reference.tool("spirv-opt", glslang(source, stage), "-O", "-o", "OUT")
    ),
}


def assert_translates(runner, target, source, stage, origin="ours"):
    """The translation computes what glslang's own compilation of the source does."""
    module = ORIGINS[origin](source, stage)
    reference.assert_same_behaviour(runner, glslang(source, stage), TARGETS[target](module, stage))


def assert_assembly_translates(runner, target, text, stage="comp"):
    binary = reference.validate(reference.assemble(text, env=ENV), env=ENV)
    reference.assert_same_behaviour(runner, binary, TARGETS[target](sw.Module.from_bytes(binary), stage))


def pixel(runner, target, module):
    """The first pixel of a fragment shader's colour."""
    return np.asarray(runner.pixels(TARGETS[target](module, "frag"), 1)[0])
