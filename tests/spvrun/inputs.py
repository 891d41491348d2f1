"""Deterministic input data, a function of the seed and of where the data is bound."""

import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import CannotRun
from .layout import Layout
from .reflect import PUSH_CONSTANTS, ImageType, Interface, Key

Array = NDArray[Any]

LOCATIONS = 31  # of the device's 32 attributes, one carries the position
TRIANGLES = 16  # sets of three vertices, drawn one by one
DISTINCT_ELEMENTS = 16  # longer descriptor arrays repeat their resources
LAYERS = 4
SAMPLES = 4
_EXTENTS = {  # width, height, depth
    "1D": (32, 1, 1),
    "2D": (32, 16, 1),
    "3D": (16, 8, 4),
    "cube": (16, 16, 1),
    "buffer": (512, 1, 1),
}


@dataclass
class Typing:
    """The types that data is generated from; one module's typing can be imposed on another."""

    buffers: dict[Key, list[Layout]] = field(default_factory=dict)  # several if aliased
    images: dict[Key, ImageType] = field(default_factory=dict)
    attributes: dict[tuple[int, int], str] = field(default_factory=dict)  # by location, component


def own_typing(interface: Interface) -> Typing:
    typing = Typing()
    if interface.push_constants:
        typing.buffers[PUSH_CONSTANTS] = [interface.push_constants]
    for resource in interface.resources:
        if resource.layout:
            typing.buffers.setdefault(resource.key, []).append(resource.layout)
        elif resource.image:
            known = typing.images.get(resource.key, resource.image)
            typing.images[resource.key] = max(known, resource.image)
    for aliases in typing.buffers.values():  # declaration order must not matter
        aliases.sort(key=lambda a: [(f.dtype, f.role, f.offsets.tobytes()) for f in a.fields])
    for slot in interface.inputs:
        if slot.dtype[1] != "4":
            raise CannotRun("unsupported stage input that is not 32 bits wide")
        if slot.location >= LOCATIONS:
            raise CannotRun(f"unsupported input location {slot.location}")
        typing.attributes[slot.location, slot.component] = slot.dtype
    return typing


def impose(own: Typing, like: Typing) -> tuple[Typing, dict[Key, Key]]:
    """Merge two typings in favour of `like`, and say which buffer stands in for which.

    HLSL has no push constants, so they may come back as a uniform buffer at a new binding.
    """
    stand_ins: dict[Key, Key] = {}
    kinds = ("uniform buffer", PUSH_CONSTANTS.kind)
    extra = [key for key in own.buffers if key.kind in kinds and key not in like.buffers]
    missing = [key for key in like.buffers if key.kind in kinds and key not in own.buffers]
    if len(extra) == 1 and PUSH_CONSTANTS in missing:
        stand_ins[extra[0]] = PUSH_CONSTANTS
    elif len(missing) == 1 and PUSH_CONSTANTS in extra:
        stand_ins[PUSH_CONSTANTS] = missing[0]
    merged = Typing(own.buffers | like.buffers, own.images | like.images, own.attributes | like.attributes)
    return merged, stand_ins


def _noise(counters: Array, *identity: object) -> Array:
    """A number in [0, 1) for each counter, independent of all other counters (SplitMix64)."""
    x = counters.astype(np.uint64) + np.uint64(zlib.crc32(repr(identity).encode()) << 32)
    x *= np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(((x ^ (x >> np.uint64(31))) >> np.uint64(11)) / float(1 << 53))


def _grid(shape: tuple[int, ...], *identity: object) -> Array:
    return _noise(np.arange(np.prod(shape)).reshape(shape), *identity)


def _values(noise: Array, dtype: str, role: str = "plain") -> Array:
    """Tame values: integers 0..3, floats of size 0.1..2, diagonally dominant matrices."""
    if dtype[0] != "f":  # few zeros, since a count of zero switches a shader off
        values = np.ceil(noise * 3.3 - 0.3).clip(0, 3)
    elif role == "diagonal":
        values = 1.0 + 0.5 * noise
    elif role == "off-diagonal":
        values = 0.6 * noise - 0.3
    else:
        negative = noise * 1024 % 1 < 0.12
        values = np.where(negative, -1, 1) * (0.1 + 1.9 * noise**2)
    return values.astype(dtype)


def buffer_data(aliases: list[Layout], key: Key, seed: int) -> tuple[Array, Array]:
    """The bytes of a buffer, and for each the dtype code of the scalar starting there, or b""."""
    size = max(layout.size for layout in aliases)
    size += -size % 4
    # Padding holds data too, so that a read at a wrong offset shows.
    data = _values(_noise(np.arange(0, size, 4), seed, *key), "f4").view(np.uint8)
    dtypes = np.zeros(size, "S2")
    for layout in reversed(aliases):
        for dtype, role, offsets in layout.fields:
            values = _values(_noise(offsets, seed, *key), dtype, role)
            span = offsets[:, None] + np.arange(values.itemsize)
            data[span] = values.view(np.uint8).reshape(span.shape)
            dtypes[span] = b""
            dtypes[offsets] = dtype
    return data, dtypes


def image_data(image: ImageType, key: Key, seed: int) -> list[Array]:
    """The mip levels of an image, each indexed [layer, z, y, x, channel]."""
    width, height, depth = _EXTENTS[image.dim]
    layers = (LAYERS if image.arrayed else 1) * (6 if image.dim == "cube" else 1)
    mipmapped = not (image.storage or image.multisampled or image.dim == "buffer")
    identity = seed, key.set, key.binding, key.element
    levels = []
    for level in range(width.bit_length() if mipmapped else 1):
        d, h, w = (max(1, extent >> level) for extent in (depth, height, width))
        z, y, x = np.indices((d, h, w))
        # Two waves that tile, with a phase of their own for each level, layer and channel.
        phases = 2 * np.pi * _grid((2, layers, 1, 1, 1, 4), *identity, level)
        first = 2 * np.pi * (x / w + y / h)[..., None]
        second = 2 * np.pi * (2 * x / w - y / h + z / d)[..., None]
        texels = 0.52 + 0.3 * np.sin(first + phases[0]) + 0.17 * np.sin(second + phases[1])
        if image.dtype != "f4" or image.dim == "buffer":
            texels = _values(_grid(texels.shape, *identity, level), image.dtype)
        levels.append(np.ascontiguousarray(texels[..., : image.channels], image.dtype))
    return levels


def vertex_data(typing: Typing, seed: int, upright: bool) -> Array:
    """Words indexed [triangle, corner, location, component]; the last location is a position.

    The triangle covers the viewport. If `upright`, it faces front with z = 0 and w = 1.
    """
    shape = (TRIANGLES, 3, LOCATIONS + 1, 4)
    noise = _grid(shape, seed, "vertices")
    floats = _values(noise, "f4")
    floats[::2] = 0.02 + 0.96 * noise[::2]  # colours and texture coordinates
    # Gradients range from steep to gentle, to reach all mip levels.
    spread = np.array([1.0, 1.0, 0.5, 0.25])[np.arange(TRIANGLES) // 4 % 4, None, None, None]
    floats += (1 - spread) * (floats[:, :1] - floats)

    position = np.array([[[-1.0, -1, 0, 1], [3, -1, 0, 1], [-1, 3, 0, 1]]] * TRIANGLES)
    if not upright:
        position[1::3] = position[1::3, ::-1]  # back faces
        position[..., 2] = 0.1 + 0.8 * noise[:, :, -1, 2]
        position *= 0.7 + 0.8 * noise[:, :, -1, 3:]
    floats[:, :, -1] = position

    words = floats.view(np.uint32)
    for (location, component), dtype in typing.attributes.items():
        if dtype != "f4":
            words[:, :, location, component] = noise[:, :, location, component] * 4
    return words
