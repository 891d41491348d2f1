"""One run from start to end: reflect, generate inputs, bind, launch and read back."""

from collections import Counter

import numpy as np
import vulkan as vk  # type: ignore[import-untyped]

from . import draw, inputs
from .device import GENERAL, Bound, Device, Handle, Job
from .errors import CannotRun
from .inputs import Array, Typing
from .outputs import Memory, Outputs
from .patch import patch
from .reflect import PUSH_CONSTANTS, Descriptor, Interface, Key, Resource, reflect
from .spirv import Module

MAX_PUSH_BYTES = 256
MAX_DESCRIPTORS = 1 << 16


class _Resources:
    """The buffers and images of one run, created on first use so that aliases share them."""

    def __init__(self, job: Job, interface: Interface, like: Typing | None, seed: int) -> None:
        self.job = job
        self.seed = seed
        self.typing = inputs.own_typing(interface)
        self._stand_ins: dict[Key, Key] = {}
        if like:
            self.typing, self._stand_ins = inputs.impose(self.typing, like)
        self._bound: dict[Key, Bound] = {}
        self._writable: dict[Key, tuple[Array, Array]] = {}  # initial bytes and their dtypes

    def buffer_data(self, key: Key) -> tuple[Array, Array]:
        first = key._replace(element=0)
        source = self._stand_ins.get(first, first)
        layouts = self.typing.buffers[source]
        return inputs.buffer_data(layouts, source._replace(element=key.element), self.seed)

    def get(self, resource: Resource, element: int) -> Bound:
        key = resource.key._replace(element=element % inputs.DISTINCT_ELEMENTS)
        if key in self._bound:
            return self._bound[key]
        if resource.image:
            image = self.typing.images[resource.key]
            # Signedness is the module's own business: the bits are the same.
            image = image._replace(dtype=resource.image.dtype)
            bound = self.job.image(image, inputs.image_data(image, key, self.seed))
            if image.storage:
                dtypes = np.zeros(len(bound.data), "S2")
                dtypes[::4] = image.dtype
                self._writable[key] = bound.data.copy(), dtypes
        else:
            data, dtypes = self.buffer_data(key)
            bound = self.job.buffer(data)
            if resource.descriptor == Descriptor.STORAGE_BUFFER:
                self._writable[key] = data, dtypes
        self._bound[key] = bound
        return bound

    def descriptors(self, resource: Resource) -> dict[str, list[Handle]]:
        """The field of VkWriteDescriptorSet that holds the elements of this resource."""
        sampler = None
        if resource.descriptor in (Descriptor.SAMPLER, Descriptor.COMBINED_IMAGE_SAMPLER):
            sampler = self.job.device.sampler(resource.compare, resource.nearest)
        if resource.descriptor == Descriptor.SAMPLER:
            return {"pImageInfo": [vk.VkDescriptorImageInfo(sampler)] * resource.count}
        elements = [self.get(resource, element) for element in range(resource.count)]
        if not resource.image:
            return {"pBufferInfo": [_buffer_info(bound) for bound in elements]}
        if resource.image.dim == "buffer":
            return {"pTexelBufferView": [bound.handle for bound in elements]}
        return {"pImageInfo": [vk.VkDescriptorImageInfo(sampler, b.handle, GENERAL) for b in elements]}

    def memories(self) -> dict[Key, Memory]:
        return {
            key: Memory(before, self._bound[key].data.copy(), dtypes)
            for key, (before, dtypes) in self._writable.items()
        }


def _buffer_info(buffer: Bound) -> Handle:
    return vk.VkDescriptorBufferInfo(buffer.handle, 0, len(buffer.data))


def _prepare(spv: bytes, interface: Interface, resources: _Resources, capture: Bound) -> Handle:
    """Create the shader object and bind everything that it uses."""
    job, stage = resources.job, draw.STAGE_BITS[interface.stage]
    table = [(Descriptor.STORAGE_BUFFER, 1, {"pBufferInfo": [_buffer_info(capture)]})]
    table += [(r.descriptor, r.count, resources.descriptors(r)) for r in interface.resources]
    bindings = [
        vk.VkDescriptorSetLayoutBinding(binding, kind, count, stage) for binding, (kind, count, _) in enumerate(table)
    ]
    set_layouts = [job.create("DescriptorSetLayout", pBindings=bindings)]
    ranges = [vk.VkPushConstantRange(stage, 0, MAX_PUSH_BYTES)]
    layout = job.create("PipelineLayout", pSetLayouts=set_layouts, pPushConstantRanges=ranges)
    shader = job.shader(spv, stage, pSetLayouts=set_layouts, pPushConstantRanges=ranges)

    totals: Counter[Descriptor] = Counter()
    for kind, count, _ in table:
        totals[kind] += count
    sizes = [vk.VkDescriptorPoolSize(kind, count) for kind, count in totals.items()]
    pool = job.create("DescriptorPool", maxSets=1, pPoolSizes=sizes)
    request = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=set_layouts)
    sets = vk.vkAllocateDescriptorSets(job.device.handle, request)
    writes = [
        vk.VkWriteDescriptorSet(dstSet=sets[0], dstBinding=binding, descriptorType=kind, descriptorCount=count, **field)
        for binding, (kind, count, field) in enumerate(table)
    ]
    vk.vkUpdateDescriptorSets(job.device.handle, len(writes), writes, 0, None)
    compute = interface.stage == "compute"
    point = vk.VK_PIPELINE_BIND_POINT_COMPUTE if compute else vk.VK_PIPELINE_BIND_POINT_GRAPHICS
    vk.vkCmdBindDescriptorSets(job.commands, point, layout, 0, 1, sets, 0, None)

    if interface.push_constants:
        data = resources.buffer_data(PUSH_CONSTANTS)[0].tobytes()
        values = vk.ffi.from_buffer(data.ljust(MAX_PUSH_BYTES, b"\0"))
        vk.vkCmdPushConstants(job.commands, layout, stage, 0, MAX_PUSH_BYTES, values)
    job.barrier()
    return shader


class Executor:
    """Runs modules on one device, in this process."""

    def __init__(self) -> None:
        self._device = Device()
        self._feeder = draw.feeder_shader(self._device)

    def run(self, spv: bytes, entry: str | None, seed: int, like: Typing | None, row: int | None) -> Outputs:
        """With `row`, a fragment shader covers a target of that width and of height 1."""
        module = Module(spv)
        interface = reflect(module, entry)
        stage = interface.stage
        if row and stage != "fragment":
            raise CannotRun(f"a {stage} shader has no pixels")
        if interface.push_constants and interface.push_constants.size > MAX_PUSH_BYTES:
            raise CannotRun(f"unsupported push constants of more than {MAX_PUSH_BYTES} bytes")
        if sum(resource.count for resource in interface.resources) > MAX_DESCRIPTORS:
            raise CannotRun(f"unsupported use of more than {MAX_DESCRIPTORS} descriptors")
        width = row or draw.TARGET
        count = {"vertex": draw.VERTEX_RECORDS, "fragment": row or width**2, "compute": 0}[stage]
        shape = count, 1 + len(interface.outputs)

        with Job(self._device) as job:
            resources = _Resources(job, interface, like, seed)
            capture = job.buffer(np.zeros(1 + shape[0] * shape[1], np.uint32))
            shader = _prepare(patch(module, interface, width), interface, resources, capture)
            vertices = inputs.vertex_data(resources.typing, seed, upright=bool(row))
            if stage == "compute":
                draw.dispatch(job, shader)
            elif stage == "vertex":
                draw.draw_vertices(job, shader, interface.inputs, vertices)
            else:
                tiles = [(0, 0, row, 1)] if row else draw.TILES
                draw.draw_tiles(job, self._feeder, shader, tiles, vertices)
            job.finish()
            columns = capture.data.view(np.uint32)[1:].reshape(shape).T.copy()
            memories = resources.memories()

        values = {
            slot.label: column.view(slot.dtype[0] + "4")
            for slot, column in zip(interface.outputs, columns[1:], strict=True)
        }
        return Outputs(stage, seed, resources.typing, width, columns[0] == 1, values, memories)
