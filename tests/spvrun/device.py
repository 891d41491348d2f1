"""The lavapipe device, and the Vulkan objects that live for one run.

Importing this module loads the Vulkan loader, so only the worker process does.
"""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import vulkan as vk  # type: ignore[import-untyped]

from .errors import CannotRun
from .inputs import SAMPLES, Array
from .reflect import ImageType

Handle = Any

GENERAL = vk.VK_IMAGE_LAYOUT_GENERAL
_EXTENSIONS = [
    "VK_EXT_fragment_shader_interlock",
    "VK_EXT_robustness2",
    "VK_EXT_shader_atomic_float",
    "VK_EXT_shader_object",
    "VK_EXT_shader_stencil_export",
]
_BUFFER_USAGE = (
    vk.VK_BUFFER_USAGE_TRANSFER_SRC_BIT
    | vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT
    | vk.VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_VERTEX_BUFFER_BIT
)


def texel_format(dtype: str, channels: int) -> int:
    components = "".join(f"{channel}32" for channel in "RGBA"[:channels])
    number = {"f": "SFLOAT", "i": "SINT", "u": "UINT"}[dtype[0]]
    return int(getattr(vk, f"VK_FORMAT_{components}_{number}"))


class Device:
    """A device with every feature that shaders commonly need, and robust access."""

    def __init__(self) -> None:
        application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
        instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
        physical = vk.vkEnumeratePhysicalDevices(instance)[0]
        features: list[Handle] = []
        for structure in (
            vk.VkPhysicalDeviceFragmentShaderInterlockFeaturesEXT,
            vk.VkPhysicalDeviceRobustness2FeaturesEXT,
            vk.VkPhysicalDeviceShaderAtomicFloatFeaturesEXT,
            vk.VkPhysicalDeviceShaderObjectFeaturesEXT,
            vk.VkPhysicalDeviceVulkan11Features,
            vk.VkPhysicalDeviceVulkan12Features,
            vk.VkPhysicalDeviceVulkan13Features,
            vk.VkPhysicalDeviceFeatures2,
        ):
            features.append(structure(pNext=features[-1] if features else None))
        vk.vkGetPhysicalDeviceFeatures2(physical, vk.ffi.addressof(features[-1]))
        queues = [vk.VkDeviceQueueCreateInfo(queueCount=1, pQueuePriorities=[1.0])]
        info = vk.VkDeviceCreateInfo(pNext=features[-1], pQueueCreateInfos=queues, ppEnabledExtensionNames=_EXTENSIONS)
        self.handle = vk.vkCreateDevice(physical, info, None)
        self.queue = vk.vkGetDeviceQueue(self.handle, 0, 0)
        self._functions: dict[str, Callable[..., Any]] = {}
        self._samplers: dict[tuple[bool, bool], Handle] = {}

    def extension(self, name: str) -> Callable[..., Any]:
        """An extension function, with its plain C signature."""
        if name not in self._functions:
            address = vk.lib.vkGetDeviceProcAddr(self.handle, name.encode())
            self._functions[name] = vk.ffi.cast(f"PFN_{name}", address)
        return self._functions[name]

    def sampler(self, compare: bool, nearest: bool) -> Handle:
        if (compare, nearest) not in self._samplers:
            texels = vk.VK_FILTER_NEAREST if nearest else vk.VK_FILTER_LINEAR
            mips = vk.VK_SAMPLER_MIPMAP_MODE_NEAREST if nearest else vk.VK_SAMPLER_MIPMAP_MODE_LINEAR
            info = vk.VkSamplerCreateInfo(  # the address mode defaults to repeat
                magFilter=texels,
                minFilter=texels,
                mipmapMode=mips,
                compareEnable=compare,
                compareOp=vk.VK_COMPARE_OP_LESS,
                maxLod=16.0,
            )
            self._samplers[compare, nearest] = vk.vkCreateSampler(self.handle, info, None)
        return self._samplers[compare, nearest]

    def shader(self, spv: bytes, stage: int, **fields: Any) -> Handle:
        """A shader object for the entry point "main"; the caller destroys it."""
        info = vk.VkShaderCreateInfoEXT(
            stage=stage,
            codeType=vk.VK_SHADER_CODE_TYPE_SPIRV_EXT,
            codeSize=len(spv),
            pCode=spv,
            pName="main",
            **fields,
        )
        shader = vk.ffi.new("VkShaderEXT*")
        create = self.extension("vkCreateShadersEXT")
        result = create(self.handle, 1, vk.ffi.addressof(info), vk.ffi.NULL, shader)
        if result != vk.VK_SUCCESS or not shader[0]:
            raise CannotRun(f"the driver rejected the shader (VkResult {result})")
        return shader[0]


class Bound(NamedTuple):
    """A buffer or a view, and the host's window on its bytes."""

    handle: Handle
    data: Array


class Job(ExitStack):
    """One command buffer and its objects, all destroyed when the `with` block ends."""

    def __init__(self, device: Device) -> None:
        super().__init__()
        self.device = device
        pool = self.create("CommandPool")
        info = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        self._command_buffers = vk.vkAllocateCommandBuffers(device.handle, info)
        self.commands = self._command_buffers[0]
        vk.vkBeginCommandBuffer(self.commands, vk.VkCommandBufferBeginInfo())
        self._downloads: list[tuple[Handle, Handle, list[Handle]]] = []

    def create(self, kind: str, **fields: Any) -> Handle:
        """vkCreate<kind> from the fields of its Vk<kind>CreateInfo."""
        info = getattr(vk, f"Vk{kind}CreateInfo")(**fields)
        handle = getattr(vk, f"vkCreate{kind}")(self.device.handle, info, None)
        self.callback(getattr(vk, f"vkDestroy{kind}"), self.device.handle, handle, None)
        return handle

    def shader(self, spv: bytes, stage: int, **fields: Any) -> Handle:
        shader = self.device.shader(spv, stage, **fields)
        destroy = self.device.extension("vkDestroyShaderEXT")
        self.callback(destroy, self.device.handle, shader, vk.ffi.NULL)
        return shader

    def _allocate(self, kind: str, handle: Handle) -> Array:
        """Give a "Buffer" or an "Image" memory; lavapipe has one type, host-coherent."""
        device = self.device.handle
        size = getattr(vk, f"vkGet{kind}MemoryRequirements")(device, handle).size
        memory = vk.vkAllocateMemory(device, vk.VkMemoryAllocateInfo(allocationSize=size), None)
        self.callback(vk.vkFreeMemory, device, memory, None)
        getattr(vk, f"vkBind{kind}Memory")(device, handle, memory, 0)
        return np.frombuffer(vk.vkMapMemory(device, memory, 0, size, 0), np.uint8)

    def buffer(self, contents: Array) -> Bound:
        handle = self.create("Buffer", size=contents.nbytes, usage=_BUFFER_USAGE)
        data = self._allocate("Buffer", handle)[: contents.nbytes]
        data[:] = contents.ravel().view(np.uint8)
        return Bound(handle, data)

    def image(self, image: ImageType, levels: list[Array]) -> Bound:
        """A view of a new image or texel buffer. Storage images are read back after the run."""
        texels = np.concatenate([level.ravel() for level in levels])
        staging = self.buffer(texels)
        vk_format = texel_format(image.dtype, image.channels)
        if image.dim == "buffer":
            view = self.create("BufferView", buffer=staging.handle, format=vk_format, range=texels.nbytes)
            return Bound(view, staging.data)

        aspect = vk.VK_IMAGE_ASPECT_COLOR_BIT
        usage = vk.VK_IMAGE_USAGE_TRANSFER_SRC_BIT | vk.VK_IMAGE_USAGE_TRANSFER_DST_BIT
        if image.depth:
            vk_format, aspect = vk.VK_FORMAT_D32_SFLOAT, vk.VK_IMAGE_ASPECT_DEPTH_BIT
        if image.storage:
            usage |= vk.VK_IMAGE_USAGE_STORAGE_BIT
        else:
            usage |= vk.VK_IMAGE_USAGE_SAMPLED_BIT | vk.VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT
        layers = len(levels[0])
        extents = [vk.VkExtent3D(*level.shape[3:0:-1]) for level in levels]
        cube = image.dim == "cube"
        handle = self.create(
            "Image",
            flags=vk.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT if cube else 0,
            imageType=getattr(vk, f"VK_IMAGE_TYPE_{'2D' if cube else image.dim}"),
            format=vk_format,
            extent=extents[0],
            mipLevels=len(levels),
            arrayLayers=layers,
            samples=SAMPLES if image.multisampled else 1,
            usage=usage,
        )
        memory = self._allocate("Image", handle)
        view_type = f"VK_IMAGE_VIEW_TYPE_{image.dim.upper()}{'_ARRAY' * image.arrayed}"
        view = self.create(
            "ImageView",
            image=handle,
            viewType=getattr(vk, view_type),
            format=vk_format,
            subresourceRange=vk.VkImageSubresourceRange(aspect, 0, len(levels), 0, layers),
        )
        if image.multisampled:
            # No command copies to these, but lavapipe keeps one plain image after another.
            samples = [np.roll(texels, 37 * image.channels * n) for n in range(SAMPLES)]
            memory[:] = np.resize(np.concatenate(samples).view(np.uint8), len(memory))
            return Bound(view, memory)

        regions = [
            vk.VkBufferImageCopy(
                bufferOffset=sum(level.nbytes for level in levels[:index]),
                imageSubresource=vk.VkImageSubresourceLayers(aspect, index, 0, layers),
                imageExtent=extent,
            )
            for index, extent in enumerate(extents)
        ]
        vk.vkCmdCopyBufferToImage(self.commands, staging.handle, handle, GENERAL, len(regions), regions)
        if image.storage:
            self._downloads.append((handle, staging.handle, regions))
        return Bound(view, staging.data)

    def barrier(self) -> None:
        access = vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT
        barriers = [vk.VkMemoryBarrier(srcAccessMask=access, dstAccessMask=access)]
        stages = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
        vk.vkCmdPipelineBarrier(self.commands, stages, stages, 0, 1, barriers, 0, None, 0, None)

    def finish(self) -> None:
        """Execute the commands; afterwards the data of every `Bound` is up to date."""
        self.barrier()
        for image, buffer, regions in self._downloads:
            vk.vkCmdCopyImageToBuffer(self.commands, image, GENERAL, buffer, len(regions), regions)
        vk.vkEndCommandBuffer(self.commands)
        submits = [vk.VkSubmitInfo(pCommandBuffers=[self.commands])]
        vk.vkQueueSubmit(self.device.queue, 1, submits, vk.VK_NULL_HANDLE)
        vk.vkQueueWaitIdle(self.device.queue)
