"""Plays the driver: fills the descriptor tables and starting registers, and collects the exports."""

import math
from collections import defaultdict
from itertools import product

import numpy as np
from spvrun import inputs, spirv
from spvrun.outputs import UNWRITTEN, Memory, Outputs
from spvrun.reflect import PUSH_CONSTANTS, Descriptor, reflect

from shadewright.amdgpu.gpus import choose_target
from shadewright.amdgpu.lower import lower
from shadewright.spirv.graph import Module

from .hardware import Hardware
from .jit import Program
from .numbers import bits
from .textures import Texture
from .waves import Lane

# How `spvrun` launches each stage.
GROUPS, INSTANCES, TARGET, TILE = (2, 3, 1), 2, 16, 4
_BUILT_INS = {
    "position": ["Position[0]", "Position[1]", "Position[2]", "Position[3]"],
    "misc": ["PointSize[0]", "", "Layer[0]", "ViewportIndex[0]"],
    "depth": ["FragDepth[0]", "FragStencilRef[0]", "SampleMask[0]", ""],
}


class _Launch:
    def __init__(self, spv, gpu, wave, seed):
        self.gpu, self.wave = choose_target(gpu, wave)
        self.seed = seed
        self.declared = reflect(spirv.Module(spv), None)
        self.typing = inputs.own_typing(self.declared)
        module = Module.from_bytes(spv)
        for inst in module.globals:
            inst.name = str(inst.id)  # `spvrun` knows resources by their ids, which lowering does not keep
        lowered = lower(module, self.gpu, self.wave)
        self.interface = lowered.interface
        self.program = Program(lowered.ir)
        self.hardware = Hardware(self.program, [None], self.gpu.generation, self.wave)
        self.handles, self.memories = {}, {}
        self.tables = defaultdict(lambda: np.zeros(1 << 20, np.uint32))
        self.tables["vertex_buffers"][1 : 4 * 32 : 4] = range(32)
        self.tables["sample_positions"][:32] = bits(0.5)
        if self.declared.push_constants:
            data = inputs.buffer_data(self.typing.buffers[PUSH_CONSTANTS], PUSH_CONSTANTS, seed)[0]
            self.tables["push"].view(np.uint8)[: len(data)] = data
        for resource in self.declared.resources:
            self._bind(resource)

    def _bind(self, resource):
        """`spvrun` pads short arrays; a table has room only for the elements that are declared."""
        descriptors = [self._descriptor(resource, element) for element in range(resource.count)]
        for slot in self.interface.descriptors:
            if slot.variable.name == str(resource.variable):
                for element, words in enumerate(descriptors[: slot.count]):
                    start = (slot.offset + element * slot.stride) // 4
                    self.tables[f"set{slot.set}"][start : start + len(words)] = words

    def _descriptor(self, resource, element):
        sampler = [resource.nearest, 0, 0, 0]
        if resource.descriptor == Descriptor.SAMPLER:
            return sampler
        key = resource.key._replace(element=element % inputs.DISTINCT_ELEMENTS)
        if key not in self.handles:
            self.handles[key] = len(self.hardware.resources)
            self.hardware.resources.append(
                self._image(resource, key) if resource.image else self._buffer(resource, key)
            )
        handle = self.handles[key]
        made = self.hardware.resources[handle]
        if not resource.image:
            return [handle, 0, len(made), 0]
        if resource.image.dim == "buffer":
            return [handle, 16 << 16, made.size(0)[0] * (16 if self.gpu.generation == 8 else 1), 0]
        words = [handle, 0, 0, int(math.log2(made.samples)) << (15 if self.gpu.generation >= 12 else 16), 0, 0, 0, 0]
        return words + sampler * (resource.descriptor == Descriptor.COMBINED_IMAGE_SAMPLER)

    def _buffer(self, resource, key):
        data, dtypes = inputs.buffer_data(self.typing.buffers[resource.key], key, self.seed)
        if resource.descriptor == Descriptor.STORAGE_BUFFER:
            self.memories[key] = Memory(data.copy(), data, dtypes)
        return data

    def _image(self, resource, key):
        image = self.typing.images[resource.key]._replace(dtype=resource.image.dtype)
        levels, samples = inputs.image_data(image, key, self.seed), inputs.SAMPLES if image.multisampled else 1
        if image.multisampled:
            levels = [
                np.roll(levels[0].ravel(), 37 * image.channels * n).reshape(levels[0].shape) for n in range(samples)
            ]
        if image.storage:
            levels = list(whole := np.array(levels))
            data = whole.ravel().view(np.uint8)
            dtypes = np.zeros(len(data), "S2")
            dtypes[::4] = image.dtype
            self.memories[key] = Memory(data.copy(), data, dtypes)
        return Texture(levels, samples)

    def lane(self, index, registers, **facts):
        defaults = dict.fromkeys(self.program.arguments, 0) | {"pull_model": (0, 0, 0)}
        tables = {f"table.{name}": table.ctypes.data for name, table in self.tables.items()}
        return Lane(index % self.wave, defaults | tables | registers, **facts)

    def in_waves(self, lanes):
        return [lanes[start : start + self.wave] for start in range(0, len(lanes), self.wave)]

    def compute(self):
        for group in product(*map(range, GROUPS[::-1])):
            lanes = []
            for index, (z, y, x) in enumerate(product(*map(range, self.interface.workgroup[::-1]))):
                local = (x | y << 10 | z << 20, 0, 0) if self.gpu.generation >= 11 else (x, y, z)
                rows = {"group": group[::-1], "groups": GROUPS, "local": local}
                lanes.append(
                    self.lane(index, {f"{k}_{axis}": v[i] for k, v in rows.items() for i, axis in enumerate("xyz")})
                )
            self.program.clear_shared_memory()
            self.hardware.run(self.in_waves(lanes))
        return []

    def vertex(self):
        lanes = []
        for triangle, instance in product(inputs.vertex_data(self.typing, self.seed, False), range(INSTANCES)):
            lanes += [self.lane(n, {"vertex": n, "instance": instance}, vertices=triangle) for n in range(3)]
            self.hardware.run([lanes[-3:]])
        return lanes

    def fragment(self, row=0):
        corners = product(range(0, TARGET, TILE), repeat=2)
        tiles = [(0, 0, row, 1)] if row else [(x, y, TILE, TILE) for y, x in corners]
        found = {}
        for tile, triangle in zip(tiles, inputs.vertex_data(self.typing, self.seed, bool(row)), strict=False):
            left, top, width, height = tile
            quads = product(range(top, top + height, 2), range(left, left + width, 2), (0, 1), (0, 1))
            places = [(x + dx, y + dy) for y, x, dy, dx in quads]
            lanes = [self._pixel(index, *place, tile, triangle) for index, place in enumerate(places)]
            found |= {place[::-1]: lane for place, lane in zip(places, lanes, strict=True) if not lane.helper}
            self.hardware.run(self.in_waves([lane for lane in lanes if self.program.crosses_lanes or not lane.helper]))
        return [found[place] for place in sorted(found)]

    def _pixel(self, index, x, y, tile, triangle):
        left, top, width, height = tile
        clip = triangle[:, -1].view(np.float32).astype(float)
        corners = np.array([*(clip[:, :2] / clip[:, 3:]).T, np.ones(3)])
        linear = np.linalg.solve(corners, [2 * (x - left + 0.5) / width - 1, 2 * (y - top + 0.5) / height - 1, 1])
        over_w = linear / clip[:, 3]
        position = x + 0.5, y + 0.5, over_w @ clip[:, 2], 1 / over_w.sum()
        registers = {f"position_{axis}": bits(value) for axis, value in zip("xyzw", position, strict=True)}
        for (kind, weights), place in product(
            {"linear": linear, "perspective": over_w / over_w.sum()}.items(), ("sample", "center", "centroid")
        ):
            registers[f"{kind}_{place}"] = bits(weights[1]), bits(weights[2])
        registers |= {"front": int(np.linalg.det(corners) > 0), "coverage": 1}
        others = defaultdict(lambda: np.zeros((3, 4), np.uint32), ClipDistance0=triangle[:, -2] & 0x7FFFFFFF)
        attributes = [others[key] if isinstance(key, str) else triangle[:, key] for key in self.interface.attributes]
        return self.lane(index, registers, attributes=attributes, helper=x >= left + width or y >= top + height)

    def labelled(self, lanes):
        """The exports, under `spvrun`'s names."""
        values = defaultdict(lambda: np.full(len(lanes), UNWRITTEN, np.uint32))
        declared = [slot.label for slot in self.declared.outputs]
        distances = [f"ClipDistance[{n}]" for n in range(self.interface.clip_distances)]
        distances += [f"CullDistance[{n}]" for n in range(8)]
        for (number, lane), (target, key) in product(enumerate(lanes), self.interface.exports.items()):
            for channel, word in lane.exports.get(target, {}).items():
                if isinstance(key, int):
                    label = f"location {key}.{'xyzw'[channel]}"
                    label = label if label in declared else f"location {key - 1} index 1.{'xyzw'[channel]}"
                elif key.startswith("distances"):
                    label = distances[4 * int(key[-1]) + channel]
                else:
                    label = _BUILT_INS[key][channel]
                if label == "Layer[0]" and self.gpu.generation >= 9:
                    values["ViewportIndex[0]"][number], word = divmod(word, 1 << 16)
                values[label][number] = word
        types = {slot.label: slot.dtype[0] + "4" for slot in self.declared.outputs}
        return {label: words.view(types.get(label, "u4")) for label, words in values.items()}


def run(spv, gpu="gfx1030", wave=None, seed=0):
    """Like `Runner.run`."""
    launch = _Launch(spv, gpu, wave, seed)
    stage = launch.interface.stage
    lanes = getattr(launch, stage)()
    finished = np.array([not lane.killed for lane in lanes], bool)
    return Outputs(stage, seed, launch.typing, TARGET, finished, launch.labelled(lanes), launch.memories)


def pixels(spv, width, gpu="gfx1030"):
    """Like `Runner.pixels`."""
    lanes = _Launch(spv, gpu, None, 0).fragment(width)
    colours = [lane.exports.get(0, {}) for lane in lanes]
    return np.array([[colour.get(index, 0) for index in range(4)] for colour in colours], np.uint32).view(np.float32)
