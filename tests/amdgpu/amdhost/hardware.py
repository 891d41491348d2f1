"""What the amdgcn intrinsics do. Floats come and go as their bits."""

import math

import numpy as np

from .numbers import bits, real, signed
from .textures import image_intrinsic
from .waves import Lane, barrier, current_lane, run_waves

_ATOMICS = {
    "swap": lambda old, x: x,
    "add": lambda old, x: old + x,
    "sub": lambda old, x: old - x,
    "umin": min,
    "umax": max,
    "and": lambda old, x: old & x,
    "or": lambda old, x: old | x,
    "xor": lambda old, x: old ^ x,
    "fadd": lambda old, x: bits(real(old) + real(x)),
    "fmin": lambda old, x: min(old, x, key=real),
    "fmax": lambda old, x: max(old, x, key=real),
    "cmpswap": lambda old, new, expected: new if old == expected else old,
}


def _cube(x, y, z):
    """Face, s, t and twice the major axis, as in the table of Vulkan's "Cube Map Face Selection"."""
    if abs(z) >= abs(x) and abs(z) >= abs(y):
        return (5, -x, -y, 2 * z) if z < 0 else (4, x, -y, 2 * z)
    if abs(y) >= abs(x):
        return (3, x, -z, 2 * y) if y < 0 else (2, x, z, 2 * y)
    return (1, z, -y, 2 * x) if x < 0 else (0, -z, -y, 2 * x)


def _from_lanes(source):
    """An exchange in which `source(lane, *arguments)` names the lane to read. One that is off reads as zero."""
    return lambda lanes: {i: lanes.get(source(i, *own[1:]), [0])[0] for i, own in lanes.items()}


def _quad(lane, pattern):
    return lane & ~3 | pattern >> 2 * (lane & 3) & 3


def _dpp_source(lane, control, *_):
    assert control < 0x100 or 0x160 <= control < 0x170, "only quad_perm and row_xmask are modelled"
    return _quad(lane, control) if control < 0x100 else lane ^ control & 15


def _swizzle_source(lane, pattern):
    return (
        _quad(lane, pattern)
        if pattern & 0x8000
        else lane & 32 | (lane & pattern & 31 | pattern >> 5 & 31) ^ pattern >> 10
    )


def _permlane_source(lane, low, high, *_):
    return (lane ^ 16) & ~15 | (high << 32 | low) >> 4 * (lane & 15) & 15


class Hardware:
    def __init__(self, program, resources, generation, wave):
        self.program = program
        self.resources = resources  # by the first word of a descriptor
        self.generation = generation
        self.wave = wave
        self._registers = {}
        program.handler = self.intrinsic

    def run(self, waves):
        names = self.program.arguments
        run_waves(waves, lambda lane: self.program.call("main", [lane.registers[name] for name in names]))

    def intrinsic(self, name, arguments):
        lane = current_lane()
        if name.startswith("image."):
            return image_intrinsic(self, lane, name.split(".")[1:], arguments)
        if ".buffer." in name:
            return self._buffer(lane, name, arguments)
        if name.startswith("cube"):
            return bits(_cube(*map(real, arguments))[["id", "sc", "tc", "ma"].index(name[4:])])
        if name.startswith("workgroup.id"):
            return lane.registers[f"group_{name[-1]}"]
        return getattr(self, name.replace(".", "_"))(lane, *arguments)

    def atomic(self, lane, kind, memory, data):
        """`memory` is the bytes of one number, or none if that is out of bounds."""
        old, width = int.from_bytes(memory, "little"), 8 * len(memory)
        if width and not lane.helper:
            if kind in ("smin", "smax"):
                new = {"smin": min, "smax": max}[kind](old, *data, key=lambda x: signed(x, width))
            else:
                new = _ATOMICS[kind](old, *data)
            memory[:] = np.frombuffer((new % (1 << width)).to_bytes(len(memory), "little"), np.uint8)
        return old

    def _buffer(self, lane, name, arguments):
        at = max(index for index, argument in enumerate(arguments) if isinstance(argument, tuple))
        data, (handle, *_), place = arguments[:at], arguments[at], arguments[at + 1]
        if name.startswith("struct") and handle == 0:  # a vertex attribute
            return lane.vertices[place, arguments[at][1]].tolist()
        resource = self.resources[handle]
        if name.startswith("struct"):
            texel = (0, 0, 0, 0, place, 0)
            if "atomic" in name:
                return self.atomic(lane, name.rpartition(".")[2], resource.texel(*texel)[:1].view(np.uint8), data)
            return resource.store(lane, texel, *data) if data else resource.fetch(*texel)
        format = self.program.formats[0] if data else self.program.result
        memory = resource[place : place + format.size]
        if "atomic" in name:
            return self.atomic(lane, name.rpartition(".")[2], memory, data)
        if not data:
            return format.unpack(memory.tobytes().ljust(format.size, b"\0"))
        if not lane.helper:
            packed = format.pack(*data[0]) if isinstance(data[0], tuple) else format.pack(data[0])
            memory[:] = np.frombuffer(packed[: len(memory)], np.uint8)
        return None

    def rsq(self, _lane, x):
        with np.errstate(all="ignore"):
            return bits(1 / np.sqrt(real(x)))

    def fract(self, _lane, x):
        return bits(min(real(x) % 1, 1 - 2**-24) if math.isfinite(real(x)) else math.nan)

    def _corners(self, lane, channel, attribute):
        first, second, third = lane.attributes[attribute][:, channel].tolist()
        return first, real(second) - real(first), real(third) - real(first)

    def interp_mov(self, lane, which, channel, attribute, _mask):
        assert which == 2
        return self._corners(lane, channel, attribute)[0]

    def interp_p1(self, lane, i, channel, attribute, _mask):
        first, towards_second, _ = self._corners(lane, channel, attribute)
        return bits(real(first) + real(i) * towards_second)

    def interp_p2(self, lane, partial, j, channel, attribute, _mask):
        return bits(real(partial) + real(j) * self._corners(lane, channel, attribute)[2])

    def lds_param_load(self, lane, channel, attribute, _mask):
        """Lanes 0, 1 and 2 of a quad get the first corner and the two differences."""
        first, *differences = lane.corners = self._corners(lane, channel, attribute)
        return [first, *map(bits, differences), 0][lane.index & 3]

    def interp_inreg_p10(self, lane, _corners, i, _again):
        return bits(real(lane.corners[0]) + real(i) * lane.corners[1])

    def interp_inreg_p2(self, lane, _corners, j, partial):
        return bits(real(partial) + real(j) * lane.corners[2])

    def exp(self, lane, target, mask, *channels):
        lane.exports[target] = {index: channels[index] for index in range(4) if mask >> index & 1}

    def kill(self, lane, stays):
        lane.killed |= not stays

    def wqm_demote(self, lane, stays):
        lane.killed = lane.helper = lane.helper or not stays

    def live_mask(self, lane):
        return not lane.helper

    def wqm(self, _lane, value):
        return value

    def s_wait_event_export_ready(self, _lane):
        """No two of our triangles cover one pixel."""

    def mbcnt_lo(self, lane, mask, count):
        return count + (mask & (1 << lane.index) - 1).bit_count()

    def mbcnt_hi(self, lane, mask, count):
        return count + (mask << 32 & (1 << lane.index) - 1).bit_count()

    def block(self, lane, number):
        lane.position = (number, 0)
        self.wave_barrier(lane)

    def wave_barrier(self, lane):
        lane.meet(dict.fromkeys, None)

    def s_barrier(self, lane):
        lane.meet(barrier, None)

    def ballot(self, lane, condition):
        return lane.meet(lambda lanes: dict.fromkeys(lanes, sum(on << i for i, on in lanes.items())), condition)

    def readfirstlane(self, lane, value):
        return lane.meet(lambda lanes: dict.fromkeys(lanes, lanes[min(lanes)]), value)

    def readlane(self, lane, value, source):
        """A lane that has left a loop still has the value in its register."""
        register = self._registers.setdefault(lane.position, {})
        register[lane.index] = value
        return lane.meet(lambda lanes: {i: register.get(lanes[i] % self.wave, 0) for i in lanes}, source)

    def update_dpp(self, lane, _old, *arguments):
        assert self.generation >= (8 if arguments[1] < 0x100 else 10)
        return lane.meet(_from_lanes(_dpp_source), arguments)

    def ds_swizzle(self, lane, *arguments):
        return lane.meet(_from_lanes(_swizzle_source), arguments)

    def permlanex16(self, lane, _old, *arguments):
        return lane.meet(_from_lanes(_permlane_source), arguments)

    def ds_bpermute(self, lane, address, value):
        reach = 31 if self.generation >= 10 else 63
        return lane.meet(_from_lanes(lambda own, address: own & ~reach | address >> 2 & reach), (value, address))

    def whole_wave(self, lane, number, value, otherwise):
        def on_every_lane(values):
            def body(one):
                results[one.index] = self.program.call(f"whole_wave{number}", [values.get(one.index, otherwise)])

            results = {}
            run_waves([[Lane(index) for index in range(self.wave)]], body)
            return results

        return lane.meet(on_every_lane, value)
