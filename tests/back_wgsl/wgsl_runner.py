"""Runs our WGSL in wgpu on the inputs that spvrun gave the reference, and returns what spvrun would."""

import re
from collections import defaultdict

import numpy as np
from back_wgsl.wgsl_readers import COVER, device
from spvrun import draw, inputs
from spvrun.outputs import Memory, Outputs
from spvrun.reflect import PUSH_CONSTANTS, Descriptor, reflect
from spvrun.spirv import Module

import shadewright as sw
from shadewright.back.bindings import target_bindings
from shadewright.spirv.spec import Op

_FORMATS = {"f4": "float", "i4": "sint", "u4": "uint"}
_BUILT_INS = {
    "Position": "position",
    "ClipDistance": "clip_distances",
    "FragDepth": "frag_depth",
    "SampleMask": "sample_mask",
}
_CAPTURE, _CORNERS = 998, 997  # bindings
_CHANNELS = {1: "r", 2: "rg", 4: "rgba"}


class Wgsl:
    """A translation that can stand where spvrun takes SPIR-V, through `EitherRunner`."""

    def __init__(self, module, **options):
        binary = module.to_bytes()
        module = self.module = sw.Module.from_bytes(binary)
        self.interface = reflect(Module(binary), None)
        self.text = sw.to_wgsl(module, **options)
        self.bindings = [binding for binding in target_bindings(module, "wgsl") if binding.binding >= 0]

    def pixels(self, width):
        gpu = device()
        pipeline = gpu.create_render_pipeline(
            layout="auto",
            vertex={"module": gpu.create_shader_module(code=COVER)},
            fragment={"module": gpu.create_shader_module(code=self.text), "targets": [{"format": "rgba32float"}]},
        )
        target = gpu.create_texture(size=(width, 1, 1), format="rgba32float", usage="RENDER_ATTACHMENT|COPY_SRC")
        encoder = gpu.create_command_encoder()
        attachment = {"view": target.create_view(), "load_op": "clear", "store_op": "store", "clear_value": (0,) * 4}
        commands = encoder.begin_render_pass(color_attachments=[attachment])
        commands.set_pipeline(pipeline)
        commands.draw(3)
        commands.end()
        gpu.queue.submit([encoder.finish()])
        data = gpu.queue.read_texture({"texture": target}, {"bytes_per_row": 16 * width}, (width, 1, 1))
        return np.frombuffer(data, np.float32).reshape(width, 4)

    def run(self, like):
        interface, text = self.interface, self.text
        outputs = [
            slot for slot in interface.outputs if slot.location >= 0 or _BUILT_INS.get(_built_in(slot), "?") in text
        ]
        count = {"vertex": draw.VERTEX_RECORDS, "fragment": like.width**2, "compute": 0}[interface.stage]
        capture = _buffer(np.zeros(1 + count * (1 + len(outputs)), np.uint32))
        groups, written, made = defaultdict(list), {}, {}
        if count:
            text = _capturing(text, interface.stage, outputs, like.width)
            groups[0].append({"binding": _CAPTURE, "resource": {"buffer": capture}})
        resources = {resource.variable: resource for resource in interface.resources}
        for binding in self.bindings:
            resource = resources.get(binding.source.id)
            if resource is None:
                bound = {"buffer": _buffer(_bytes(like, PUSH_CONSTANTS, 0)[0])}
            elif binding.role == "sampler" or resource.descriptor == Descriptor.SAMPLER:
                bound = _sampler(resource)
            else:
                is_array = binding.source.type.args[0].op == Op.TypeArray
                element = int(re.findall(r"\d+", binding.name)[-1]) % inputs.DISTINCT_ELEMENTS if is_array else 0
                key = resource.key._replace(element=element)
                bound = made[key] = made.get(key) or _resource(resource, key, like, written)
                if resource.image and resource.image.storage:  # spvrun's texels have 32-bit channels
                    declared = rf"( {binding.name}: texture_storage_\w+<)\w+"
                    text = re.sub(declared, rf"\g<1>{_format(resource.image)}", text)
            groups[binding.set].append({"binding": binding.binding, "resource": bound})
        _launch(text, interface, groups, inputs.vertex_data(like.typing, like.seed, upright=False))
        columns = (
            _read(capture).view(np.uint32)[1:][: count * (1 + len(outputs))].reshape(count, 1 + len(outputs)).T.copy()
        )
        values = {
            slot.label: column.view(slot.dtype[0] + "4") for slot, column in zip(outputs, columns[1:], strict=True)
        }
        if "PointSize[0]" in like.values:
            values["PointSize[0]"] = np.ones(count, np.float32)
        memories = {key: Memory(old.before, old.before, old.dtypes) for key, old in like.memories.items()}
        for key, read in written.items():
            memories[key].after = read()[: len(memories[key].before)]
        return Outputs(interface.stage, like.seed, like.typing, like.width, columns[0] == 1, values, memories)


class EitherRunner:
    """Runs SPIR-V in spvrun and `Wgsl` in wgpu."""

    def __init__(self, runner):
        self.runner = runner

    def run(self, shader, **options):
        return shader.run(**options) if isinstance(shader, Wgsl) else self.runner.run(shader, **options)

    def pixels(self, shader, width):
        return shader.pixels(width) if isinstance(shader, Wgsl) else self.runner.pixels(shader, width)


def _built_in(slot):
    return re.match(r"\w+", slot.label)[0]


def _capturing(text, stage, outputs, width):
    """Demotes the entry point to a function, and adds one that stores what it gives out."""
    head = re.search(rf"@{stage}\nfn (\w+)\((\w*)(: \w+)?\)", text)
    words = ["1u"]
    for slot in outputs:
        if slot.location >= 0:
            name, type = re.search(rf"Output\w* \{{[^}}]*@location\({slot.location}\).* (\w+): (\w+)", text).groups()
            part = f"{name}[{slot.component}]" if "vec" in type else name
        else:
            part = _BUILT_INS[_built_in(slot)]
            part += f"[{slot.path[-1]}]" if part in ("position", "clip_distances") else ""
        words.append(f"bitcast<u32>({slot.dtype[0]}32(out.{part}))")
    parameters = [f"input{head[3]}"] if head[2] else []
    call = f"{'let out = ' * (' -> ' in text[head.end() :])}{head[1]}({'input' * len(parameters)});"
    if stage == "vertex":
        at, result, end = "atomicAdd(&captured.count, 1u)", "-> @builtin(position) vec4f", "return vec4f();"
    else:
        has_position = "@builtin(position)" in text
        parameters += [] if has_position else ["@builtin(position) position: vec4f"]
        position = "input.position" if has_position else "position"
        at, result, end = f"u32({position}.y) * {width} + u32({position}.x)", "", ""
    stores = [f"captured.words[at * {len(words)} + {index}] = {word};" for index, word in enumerate(words)]
    return f"""{text.replace(f"@{stage}", "")}
        struct Captured {{ count: atomic<u32>, words: array<u32> }}
        @group(0) @binding({_CAPTURE}) var<storage, read_write> captured: Captured;
        @{stage} fn capture({", ".join(parameters)}) {result} {{ {call} let at = {at}; {" ".join(stores)} {end} }}"""


def _bytes(like, key, element):
    return inputs.buffer_data(like.typing.buffers[key._replace(element=0)], key._replace(element=element), like.seed)


def _buffer(data, usage="UNIFORM|STORAGE|COPY_SRC", multiple=16):
    data = data.tobytes()
    return device().create_buffer_with_data(data=data + bytes(-len(data) % multiple), usage=usage)


def _read(buffer):
    return np.frombuffer(device().queue.read_buffer(buffer), np.uint8)


def _sampler(resource):
    filters = dict.fromkeys(["mag_filter", "min_filter", "mipmap_filter"], "nearest" if resource.nearest else "linear")
    repeat = dict.fromkeys(["address_mode_u", "address_mode_v", "address_mode_w"], "repeat")
    return device().create_sampler(**filters, **repeat, compare="less" if resource.compare else None)


def _format(image):
    return "depth16unorm" if image.depth else f"{_CHANNELS[image.channels]}32{_FORMATS[image.dtype]}"


def _resource(resource, key, like, written):
    if not resource.image:
        data = _bytes(like, key, key.element)[0]
        buffer = _buffer(data)
        if resource.descriptor == Descriptor.STORAGE_BUFFER:
            written[key] = lambda: _read(buffer)
        return {"buffer": buffer, "size": len(data) if len(data) > 256 else buffer.size}
    image = like.typing.images[resource.key]._replace(dtype=resource.image.dtype)
    dim = "2D" if image.dim == "1D" and (image.arrayed or image.depth) else image.dim
    levels = inputs.image_data(image, key, like.seed)[: 1 if dim == "1D" else None]
    copies = []
    for level in levels:
        layers, depth, height, width, _ = level.shape
        data = (level * 65535).round().astype(np.uint16) if image.depth else level
        layout = {"bytes_per_row": data[0, 0, 0].nbytes, "rows_per_image": height}
        copies.append((data, layout, (width, height, layers * depth)))
    texture = device().create_texture(
        size=copies[0][2],
        mip_level_count=len(levels),
        dimension=dim.lower().replace("cube", "2d"),
        format=_format(image),
        usage="COPY_DST|COPY_SRC|" + ("STORAGE_BINDING" if image.storage else "TEXTURE_BINDING"),
    )
    for number, copy in enumerate(copies):
        device().queue.write_texture({"texture": texture, "mip_level": number}, *copy)
    if image.storage:
        written[key] = lambda: np.frombuffer(device().queue.read_texture({"texture": texture}, *copies[0][1:]), "u1")
    return texture.create_view(dimension=dim.lower() + "-array" * image.arrayed)


def _feeder(text):
    """A vertex shader that hands the fragment shader its inputs, from a buffer."""
    found = re.search(r"struct FragmentInput \{(.*?)\}", text, re.S)
    members = re.findall(r"(@location\((\d+)\).* (\w+): (\w+)),", found[1] if found else "")
    lines = [
        f"out.{name} = bitcast<{type}>(words[i][{location}].{'xyzw'[: int(type[3]) if 'vec' in type else 1]});"
        for _, location, name, type in members
    ]
    return f"""
        struct Out {{ @builtin(position) corner: vec4f, {", ".join(member[0] for member in members)} }}
        @group(0) @binding({_CORNERS}) var<storage> words: array<array<vec4u, {inputs.LOCATIONS + 1}>>;
        @vertex fn main(@builtin(vertex_index) i: u32) -> Out {{
            var out: Out;
            out.corner = bitcast<vec4f>(words[i][{inputs.LOCATIONS}]) * vec4f(1, -1, 1, 1);
            {" ".join(lines)}
            return out;
        }}"""


def _launch(text, interface, groups, vertices):
    gpu = device()
    # wgpu has subgroup operations, but does not know their directives.
    shader = {"module": gpu.create_shader_module(code=re.sub(r".*(enable subgroups|subgroup_uniformity).*", "", text))}
    encoder = gpu.create_command_encoder()
    corners = _buffer(vertices, "STORAGE|VERTEX")
    depth = {"format": "depth32float", "depth_write_enabled": True, "depth_compare": "always"}
    if interface.stage == "compute":
        pipeline = gpu.create_compute_pipeline(layout="auto", compute=shader)
        commands = encoder.begin_compute_pass()
    else:
        if interface.stage == "vertex":
            dtypes = {slot.location: slot.dtype for slot in interface.inputs}
            attributes = [
                {"format": _FORMATS[dtype] + "32x4", "offset": 16 * location, "shader_location": location}
                for location, dtype in dtypes.items()
            ]
            buffers = [{"array_stride": vertices[0, 0].nbytes, "attributes": attributes}]
            stages = {"vertex": shader | {"buffers": buffers}, "primitive": {"topology": "point-list"}}
        else:
            stages = {"vertex": {"module": gpu.create_shader_module(code=_feeder(text))}}
            stages |= {"fragment": shader | {"targets": []}, "primitive": {"front_face": "cw"}}
            groups[0].append({"binding": _CORNERS, "resource": {"buffer": corners}})
        pipeline = gpu.create_render_pipeline(layout="auto", depth_stencil=depth, **stages)
        target = gpu.create_texture(
            size=(draw.TARGET, draw.TARGET, 1), format="depth32float", usage="RENDER_ATTACHMENT"
        )
        operations = {"depth_load_op": "clear", "depth_store_op": "store", "depth_clear_value": 1.0}
        commands = encoder.begin_render_pass(
            color_attachments=[], depth_stencil_attachment={"view": target.create_view()} | operations
        )
    commands.set_pipeline(pipeline)
    for group in range(max(groups, default=-1) + 1):
        layout = pipeline.get_bind_group_layout(group)
        commands.set_bind_group(group, gpu.create_bind_group(layout=layout, entries=groups[group]))
    if interface.stage == "compute":
        commands.dispatch_workgroups(*draw.GROUPS)
    elif interface.stage == "vertex":
        for index, triangle in enumerate(vertices):
            commands.set_vertex_buffer(0, corners, index * triangle.nbytes)
            commands.draw(3, draw.INSTANCES)
    else:
        for index, tile in enumerate(draw.TILES):
            commands.set_viewport(*tile, 0, 1)
            commands.set_scissor_rect(*tile)
            commands.draw(3, 1, 3 * index)
    commands.end()
    gpu.queue.submit([encoder.finish()])
