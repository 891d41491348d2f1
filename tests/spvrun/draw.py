"""The commands that launch a vertex, fragment or compute shader."""

from collections.abc import Iterator
from contextlib import contextmanager

import vulkan as vk  # type: ignore[import-untyped]

from . import refs
from .device import Device, Handle, Job, texel_format
from .inputs import LOCATIONS, TRIANGLES, Array
from .reflect import Slot

Rect = tuple[int, int, int, int]  # x, y, width, height

GROUPS = (2, 3, 1)  # y is odd, so that a shader that ignores it does not undo its own work
INSTANCES = 2
VERTEX_RECORDS = TRIANGLES * 3 * INSTANCES
TARGET = 16  # the side of the render target, which is a grid of tiles with one triangle each
TILES = [(x, y, 4, 4) for y in range(0, TARGET, 4) for x in range(0, TARGET, 4)]
STAGE_BITS = {
    "vertex": vk.VK_SHADER_STAGE_VERTEX_BIT,
    "fragment": vk.VK_SHADER_STAGE_FRAGMENT_BIT,
    "compute": vk.VK_SHADER_STAGE_COMPUTE_BIT,
}

# One shader feeds all fragment shaders: lavapipe hands flat integers on bit for bit.
_FEEDER = f"""#version 450
layout(location = 0) in vec4 attributes[{LOCATIONS}];
layout(location = {LOCATIONS}) in vec4 position;
layout(location = 0) out vec4 varyings[{LOCATIONS}];
out float gl_ClipDistance[4];
void main() {{
    varyings = attributes;
    gl_Position = position;
    for (int i = 0; i < 4; i++) gl_ClipDistance[i] = abs(attributes[{LOCATIONS - 1}][i]);
}}
"""


def feeder_shader(device: Device) -> Handle:
    spv = refs.compile_glsl(_FEEDER, "vert")
    return device.shader(spv, STAGE_BITS["vertex"], nextStage=STAGE_BITS["fragment"])


def dispatch(job: Job, shader: Handle) -> None:
    _bind(job, compute=shader)
    vk.vkCmdDispatch(job.commands, *GROUPS)


def draw_vertices(job: Job, shader: Handle, inputs: list[Slot], vertices: Array) -> None:
    """Three vertices a draw, so that VertexIndex stays inside a table of corners."""
    _bind(job, vertex=shader, fragment=vk.ffi.NULL)
    _set_attributes(job, {slot.location: slot.dtype for slot in inputs}, vertices)
    buffer = job.buffer(vertices).handle
    with _rendering(job, 1, 1, rasterise=False):
        _set_viewport(job, (0, 0, 1, 1))
        for index, triangle in enumerate(vertices):
            vk.vkCmdBindVertexBuffers(job.commands, 0, 1, [buffer], [index * triangle.nbytes])
            vk.vkCmdDraw(job.commands, 3, INSTANCES, 0, 0)


def draw_tiles(job: Job, feeder: Handle, shader: Handle, tiles: list[Rect], vertices: Array) -> None:
    _bind(job, vertex=feeder, fragment=shader)
    _set_attributes(job, dict.fromkeys(range(LOCATIONS + 1), "f4"), vertices)
    vk.vkCmdBindVertexBuffers(job.commands, 0, 1, [job.buffer(vertices).handle], [0])
    x, y, width, height = tiles[-1]
    with _rendering(job, x + width, y + height, rasterise=True):
        for index, tile in enumerate(tiles):
            _set_viewport(job, tile)
            vk.vkCmdDraw(job.commands, 3, 1, 3 * index, 0)


def _bind(job: Job, **shaders: Handle) -> None:
    stages = [STAGE_BITS[stage] for stage in shaders]
    bind = job.device.extension("vkCmdBindShadersEXT")
    bind(job.commands, len(stages), stages, list(shaders.values()))


def _set_attributes(job: Job, dtypes: dict[int, str], vertices: Array) -> None:
    bindings = [vk.VkVertexInputBindingDescription2EXT(stride=vertices[0, 0].nbytes, divisor=1)]
    attributes = [
        vk.VkVertexInputAttributeDescription2EXT(location=location, format=texel_format(dtype, 4), offset=16 * location)
        for location, dtype in sorted(dtypes.items())
    ]
    set_input = job.device.extension("vkCmdSetVertexInputEXT")
    set_input(job.commands, 1, bindings, len(attributes), attributes)


def _set_viewport(job: Job, rect: Rect) -> None:
    x, y, width, height = rect
    vk.vkCmdSetViewportWithCount(job.commands, 1, [(x, y, width, height, 0.0, 1.0)])
    vk.vkCmdSetScissorWithCount(job.commands, 1, [((x, y), (width, height))])


@contextmanager
def _rendering(job: Job, width: int, height: int, rasterise: bool) -> Iterator[None]:
    """A pass without attachments: the patched shader stores its outputs in a buffer."""
    commands, extension = job.commands, job.device.extension
    area = vk.VkRect2D(extent=vk.VkExtent2D(width, height))
    vk.vkCmdBeginRendering(commands, vk.VkRenderingInfo(renderArea=area, layerCount=1))
    triangles, points = vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, vk.VK_PRIMITIVE_TOPOLOGY_POINT_LIST
    vk.vkCmdSetPrimitiveTopology(commands, triangles if rasterise else points)
    vk.vkCmdSetRasterizerDiscardEnable(commands, not rasterise)
    vk.vkCmdSetCullMode(commands, vk.VK_CULL_MODE_NONE)
    vk.vkCmdSetFrontFace(commands, vk.VK_FRONT_FACE_CLOCKWISE)
    for switch in ("PrimitiveRestart", "DepthTest", "DepthWrite", "DepthBias", "StencilTest"):
        getattr(vk, f"vkCmdSet{switch}Enable")(commands, False)
    extension("vkCmdSetPolygonModeEXT")(commands, vk.VK_POLYGON_MODE_FILL)
    extension("vkCmdSetRasterizationSamplesEXT")(commands, 1)
    extension("vkCmdSetSampleMaskEXT")(commands, 1, [0xFFFFFFFF])
    extension("vkCmdSetAlphaToCoverageEnableEXT")(commands, False)
    extension("vkCmdSetDepthClampEnableEXT")(commands, False)
    yield
    vk.vkCmdEndRendering(commands)
