"""Renders one frame of a Shadertoy-style shader to a PNG, with wgpu.

pip install wgpu numpy pillow
python render.py lagoon.glsl -o lagoon.png --size 960 540 --time 2
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import wgpu
from PIL import Image

import shadewright as sw

# Shadertoy counts rows from the bottom, and WebGPU from the top.
PRELUDE = """#version 300 es
precision highp float;
uniform vec3 iResolution;
uniform float iTime;
uniform int iFrame;
uniform vec4 iMouse;
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
out vec4 shadertoy_colour;
void mainImage(out vec4 fragColor, in vec2 fragCoord);
void main() { mainImage(shadertoy_colour, vec2(gl_FragCoord.x, iResolution.y - gl_FragCoord.y)); }
#line 1
"""
ONE_TRIANGLE = """#version 450
void main() { gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, 0.0, 1.0); }
"""


def noise(device):
    """What every channel holds."""
    texels = np.random.default_rng(0).integers(0, 256, (256, 256, 4), np.uint8)
    texture = device.create_texture(size=(256, 256, 1), format="rgba8unorm", usage="TEXTURE_BINDING|COPY_DST")
    device.queue.write_texture({"texture": texture}, texels, {"bytes_per_row": 1024}, texture.size)
    return texture.create_view()


def bind_group_entries(device, module, values):
    """Reflection says where the WGSL wants each resource, and where in the block each uniform lies."""
    repeat = {"address_mode_u": "repeat", "address_mode_v": "repeat"}
    halves = {
        "texture": noise(device),
        "sampler": device.create_sampler(mag_filter="linear", min_filter="linear", **repeat),
    }
    entries = []
    for resource in sw.reflect(module, target="wgsl").resources:
        for target in resource.target:
            bound = halves[target.role] if target.role else {"buffer": uniform_buffer(device, resource, values)}
            entries.append({"binding": target.binding, "resource": bound})
    return entries


def uniform_buffer(device, block, values):
    data = bytearray(block.size + -block.size % 16)
    for member in block.members:
        value = values.get(member.name, np.float32([])).tobytes()
        data[member.offset : member.offset + len(value)] = value
    return device.create_buffer_with_data(data=data, usage="UNIFORM")


def render(path, width, height, seconds):
    module = sw.compile(PRELUDE + path.read_text(), stage="frag", path=path)
    device = wgpu.gpu.request_adapter_sync().request_device_sync()
    pipeline = device.create_render_pipeline(
        layout="auto",
        vertex={"module": device.create_shader_module(code=sw.to_wgsl(sw.compile(ONE_TRIANGLE, stage="vert")))},
        fragment={
            "module": device.create_shader_module(code=sw.to_wgsl(module)),
            "targets": [{"format": "rgba8unorm"}],
        },
    )
    values = {
        "iResolution": np.float32([width, height, 1]),
        "iTime": np.float32(seconds),
        "iFrame": np.int32(seconds * 60),
    }
    entries = bind_group_entries(device, module, values)
    target = device.create_texture(size=(width, height, 1), format="rgba8unorm", usage="RENDER_ATTACHMENT|COPY_SRC")
    encoder = device.create_command_encoder()
    attachment = {"view": target.create_view(), "load_op": "clear", "store_op": "store", "clear_value": (0, 0, 0, 1)}
    commands = encoder.begin_render_pass(color_attachments=[attachment])
    commands.set_pipeline(pipeline)
    if entries:
        commands.set_bind_group(0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries))
    commands.draw(3)
    commands.end()
    device.queue.submit([encoder.finish()])
    pixels = device.queue.read_texture({"texture": target}, {"bytes_per_row": 4 * width}, target.size)
    return Image.frombytes("RGBA", (width, height), bytes(pixels)).convert("RGB")


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shader", type=Path, help="a file that defines mainImage")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--size", type=int, nargs=2, default=(960, 540), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--time", type=float, default=0.0, help="iTime, in seconds")
    options = parser.parse_args(argv)
    try:
        render(options.shader, *options.size, options.time).save(options.output)
    except (sw.CompileError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
