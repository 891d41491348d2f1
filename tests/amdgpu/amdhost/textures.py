"""The texture unit. Samplers repeat, and compare with "less", as `spvrun`'s do."""

import math
from itertools import product

import numpy as np

from .numbers import bits, real, signed

_COORDINATES = {
    "1d": "x", "2d": "xy", "3d": "xyz", "cube": "xyl", "1darray": "xl", "2darray": "xyl", "2dmsaa": "xys",
    "2darraymsaa": "xyls",
}  # fmt: skip


class Texture:
    def __init__(self, levels, samples):
        """`levels` are indexed [layer, z, y, x, channel]. A multisampled image has its samples in their place."""
        self.levels = [level.view(np.uint32) for level in levels]
        self.samples = samples
        self.one = bits(1) if levels[0].dtype.kind == "f" else 1

    def texel(self, level, layer, z, y, x, sample):
        """Empty if out of bounds."""
        inside = level + sample < len(self.levels) and all(
            index < size for index, size in zip((layer, z, y, x), self.levels[level + sample].shape, strict=False)
        )
        return self.levels[level + sample][layer, z, y, x] if inside else np.zeros(0, np.uint32)

    def fetch(self, *place):
        texel = self.texel(*place).tolist()
        return texel + [0, 0, 0, self.one if self.levels[0].shape[-1] < 4 else 0][len(texel) :]

    def store(self, lane, place, data):
        texel = self.texel(*place)
        if not lane.helper:
            texel[:] = [*np.atleast_1d(data), 0, 0, 0][: len(texel)]

    def size(self, level):
        """Width, height, depth."""
        return self.levels[min(level, len(self.levels) - 1)].shape[3:0:-1]


class _Sampling:
    def __init__(self, texture, nearest, words, operands):
        self.texture, self.nearest, self.cube = texture, nearest, words[-1] == "cube"
        names = _COORDINATES[words[-1]]
        axes = len(names.rstrip("l"))
        packed = operands.pop(0) if "o" in words else 0
        self.offset = [signed(packed >> 8 * axis & 63, 6) for axis in range(axes)]
        operands = list(map(real, operands))
        self.bias = operands.pop(0) if "b" in words else 0
        self.reference = operands.pop(0) if "c" in words else None
        self.gradients = [[operands.pop(0) for _ in range(axes)] for _ in "hv"] if "d" in words else None
        self.position = [operands.pop(0) - self.cube for _ in range(axes)]
        layer = int(operands.pop(0)) if "l" in names else 0
        layers = len(texture.levels[0])
        self.layer = min(max(layer, 0), layers - 1)
        if self.cube:
            self.layer = min(max(layer // 8, 0), layers // 6 - 1) * 6 + layer % 8
        self.lod = operands.pop(0) if "l" in words else 0 if "lz" in words else None
        self.least = operands.pop(0) if "cl" in words else 0
        assert not operands

    def level_of_detail(self, lane, exact):
        if self.lod is not None:
            return self.lod
        gradients = self.gradients or lane.meet(_quad_gradients, self.position)
        scale = max(math.hypot(*np.multiply(one, self.texture.size(0)[: len(one)])) for one in gradients)
        if exact:
            return math.log2(max(scale, 1e-9))
        mantissa, exponent = math.frexp(
            max(scale, 1e-9) ** 2
        )  # linear between powers of two, as on the software driver
        return (exponent - 2 + 2 * mantissa) / 2 + self.bias

    def texel(self, level, indices):
        sizes = self.texture.size(level)
        wrapped = [min(max(i, 0), n - 1) if self.cube else i % n for i, n in zip(indices, sizes, strict=False)]
        texel = self.texture.fetch(level, self.layer, *(wrapped + [0, 0])[2::-1], 0)
        return texel if self.reference is None else [bits(self.reference < real(texel[0]))] * 4

    def footprint(self, level):
        """Along each axis, the first texel and the weight of the one after."""
        scaled = np.nan_to_num(np.multiply(self.position, self.texture.size(level)[: len(self.position)])) + self.offset
        return [(int(first), weight) for first, weight in (divmod(x - 0.5 * (not self.nearest), 1) for x in scaled)]

    def filtered(self, level):
        sides = [((first, 1 - weight), (first + 1, weight)) for first, weight in self.footprint(level)]
        return sum(
            math.prod(weight for _, weight in corner)
            * np.array(list(map(real, self.texel(level, [i for i, _ in corner]))))
            for corner in product(*sides)
        )

    def sample(self, lod):
        lod = min(max(lod, self.least, 0), len(self.texture.levels) - 1)
        if self.nearest:
            return self.texel(round(lod), [first for first, _ in self.footprint(round(lod))])
        level, weight = divmod(lod, 1)
        colour = self.filtered(int(level)) * (1 - weight) + (self.filtered(int(level) + 1) * weight if weight else 0)
        return list(map(bits, colour))

    def gather(self, channel):
        self.nearest = False
        (x, _), (y, _) = self.footprint(0)
        return [self.texel(0, at)[channel] for at in ([x, y + 1], [x + 1, y + 1], [x + 1, y], [x, y])]


def _quad_gradients(positions):
    def towards(lane, step):
        return np.subtract(positions.get(lane & ~3 | step, positions[lane]), positions.get(lane & ~3, positions[lane]))

    return {lane: [towards(lane, 1), towards(lane, 2)] for lane in positions}


def _place(words, operands):
    named = dict(zip(_COORDINATES[words[-1]] + "m" * ("mip" in words), operands, strict=True))
    return [named.get(name, 0) for name in "mlzyxs"]


def image_intrinsic(hardware, lane, words, arguments):
    """`words` are those of the intrinsic's name, such as sample, c, lz, 2darray."""
    kind, dim = words[0], words[-1]
    assert hardware.generation != 9 or not dim.startswith("1d"), "gfx9 has no 1D images"
    at = next(index for index, one in enumerate(arguments) if isinstance(one, tuple) and len(one) == 8)
    texture, operands = hardware.resources[arguments[at][0]], arguments[:at]
    if kind == "store":
        return texture.store(lane, _place(words, operands[2:]), operands[0])
    if kind == "atomic":
        count = 2 if words[1] == "cmpswap" else 1
        memory = texture.texel(*_place(words, operands[count:]))[:1].view(np.uint8)
        return hardware.atomic(lane, words[1], memory, operands[:count])
    dmask = operands.pop(0)
    if kind == "load":
        result = texture.fetch(*_place(words, operands))
    elif kind == "getresinfo":
        sizes = dict(zip("xyz", texture.size(operands[0]), strict=True), l=len(texture.levels[0]), s=0)
        result = [*(sizes[name] for name in _COORDINATES[dim]), 0, 0][:3] + [len(texture.levels)]
    else:
        sampling = _Sampling(texture, arguments[at + 1][0], words, operands)
        if kind == "gather4":
            return sampling.gather(dmask.bit_length() - 1)
        lod = sampling.level_of_detail(lane, exact=kind == "getlod")
        levels = [bits(min(max(lod, 0), len(texture.levels) - 1)), bits(lod), 0, 0]
        result = levels if kind == "getlod" else sampling.sample(lod)
    return [value for index, value in enumerate(result) if dmask >> index & 1]
