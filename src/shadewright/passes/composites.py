"""Looks through the instructions that build and take apart vectors, matrices, arrays and structs.

Each function returns the value that replaces the instruction, the instruction itself if it changed, or None.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.passes.constants import Constants, index_value, is_constant, member_count
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Decoration, Op

_MOST_STEPS: Final = 64  # back along a chain of insertions, so that a long chain does not take quadratic time
_MOST_REBUILT: Final = 16  # members of an aggregate whose insertions become one construction


@final
class Composites:
    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.depth = 0  # with `index`, what `trace` has left to take: see there
        self.index = 0

    def fold(self, inst: Inst) -> Inst | None:
        op = inst.op
        if op == Op.CompositeExtract:
            return self.extract(inst)
        type = inst.result_type
        if op == Op.VectorExtractDynamic or op == Op.VectorInsertDynamic:
            index = index_value(inst.args[-1])
            if not 0 <= index < member_count(inst.args[0].result_type):
                return None
            fixed = Op.CompositeExtract if op == Op.VectorExtractDynamic else Op.CompositeInsert
            return _become(inst, fixed, inst.args[-2::-1], [index])
        if type.op == Op.TypeVector:
            return self.vector(inst, type)
        if op == Op.CompositeConstruct:
            return self.aggregate(inst, type)
        return self.insert(inst, type) if op == Op.CompositeInsert else None

    def trace(self, value: Inst, path: list[int]) -> Inst:
        """Follows a part of `value` back to its source. The part is then `[index] + path[depth + 1:]` of the result,
        or the result itself if `depth` is the length of `path`."""
        depth = 0
        index = path[0]
        for _ in range(_MOST_STEPS):
            op = value.op
            part: Inst | None = None
            if op > Op.CompositeInsert or (value.notes and value.has(Decoration.NonUniform)):
                break
            if op == Op.CompositeInsert:
                shared = _shared_length(value.words, index, path, depth)
                if shared == len(value.words):
                    part = value.args[0]
                    depth += shared - 1
                elif depth + shared == len(path):
                    break
                else:
                    value = value.args[1]
            elif op == Op.VectorShuffle:
                source = value.words[index]
                size = value.args[0].result_type.words[0]
                if source == 0xFFFFFFFF:
                    part = self.constants.pool.undefined(value.result_type.args[0])
                else:
                    value, index = (value.args[0], source) if source < size else (value.args[1], source - size)
            elif op == Op.CompositeConstruct and member_count(value.result_type) == len(value.args):
                part = value.args[index]
            elif op == Op.CompositeConstruct and value.result_type.op == Op.TypeVector and _is_plain(value):
                for piece in value.args:
                    size = max(member_count(piece.result_type), 1)
                    if index < size:
                        value = piece
                        part = piece if size == 1 else None
                        break
                    index -= size
            else:
                part = self.constants.member(value, index) if op <= Op.ConstantNull else None
                if part is None:
                    break
            if part is not None:
                value = part
                depth += 1
                if depth == len(path):
                    break
                index = path[depth]
        self.depth = depth
        self.index = index
        return value

    def extract(self, inst: Inst) -> Inst | None:
        whole = inst.args[0]
        path = inst.words
        if whole.op == Op.CopyLogical and inst.result_type.op <= Op.TypeMatrix:
            return _become(inst, Op.CompositeExtract, [whole.args[0]], path)
        source = self.trace(whole, path)
        if self.depth == len(path):
            return source
        if source is not whole:
            _become(inst, Op.CompositeExtract, [source], [self.index] + path[self.depth + 1 :])
        return None

    def aggregate(self, inst: Inst, type: Inst) -> Inst | None:
        parts = inst.args
        if not parts or member_count(type) != len(parts):
            return None
        if all(is_constant(part) for part in parts):
            return self.constants.pool.composite(type, parts.copy())
        first = parts[0]
        if first.op != Op.CompositeExtract or first.args[0].type is not type:
            return None
        for index, part in enumerate(parts):
            if part.op != Op.CompositeExtract or part.args[0] is not first.args[0] or part.words != [index]:
                return None
        return first.args[0]

    def insert(self, inst: Inst, type: Inst) -> Inst | None:
        part, whole = inst.args[0], inst.args[1]
        if part.op == Op.CompositeExtract and part.args[0] is whole and part.words == inst.words:
            return whole
        if whole.op == Op.CompositeInsert and whole.words == inst.words:
            return _become(inst, Op.CompositeInsert, [part, whole.args[1]], inst.words)
        if len(inst.words) == 2 and type.op == Op.TypeMatrix and is_constant(part) and is_constant(whole):
            values = self.constants.numbers(whole)
            number = self.constants.numbers(part)
            if values is not None and number is not None:
                at = inst.words[0] * type.args[0].words[0] + inst.words[1]
                return self.constants.make(type, values[:at] + number + values[at + 1 :])
        if not 0 < member_count(type) <= _MOST_REBUILT:
            return None
        parts: list[Inst] = []
        for index in range(member_count(type)):
            parts.append(self.trace(inst, [index]))
            if self.depth == 0:
                return None
        return _become(inst, Op.CompositeConstruct, parts, EMPTY)

    def vector(self, inst: Inst, type: Inst) -> Inst | None:
        """Finds where each component comes from, and builds the vector from there in the cheapest way."""
        count = type.words[0]
        if inst.op == Op.CompositeConstruct and not _is_plain(inst):
            return None
        scalars: list[Inst | None] = []  # each component, where some instruction gives it by itself
        sources: list[Inst] = []
        lanes: list[int] = []  # the component of its source, or -1 where the source is a scalar
        for lane in range(count):
            source = self.trace(inst, [lane])
            index = -1 if self.depth else self.index
            if source is inst:
                return None
            scalars.append(source if self.depth else None)
            if self.depth and _is_component(source):
                source, index = source.args[0], source.words[0]
            sources.append(source)
            lanes.append(index)
        if all(is_constant(source) for source in sources) and max(lanes) < 0:
            return self.constants.pool.composite(type, sources)
        parts: list[Inst] = []
        extracted = False
        lane = 0
        while lane < count:
            size = _run_length(sources, lanes, lane)
            part = sources[lane] if size else scalars[lane]
            if part is None:
                break
            extracted = extracted or (not size and lanes[lane] >= 0)
            parts.append(part)
            lane += size or 1
        if lane == count and len(parts) == 1:
            return parts[0] if parts[0].type is type else None
        if (extracted or lane < count) and min(lanes) >= 0 and _shuffle(inst, sources, lanes):
            return None
        if lane == count and (inst.op != Op.VectorShuffle or not extracted):
            _become(inst, Op.CompositeConstruct, parts, EMPTY)
        return None


def _become(inst: Inst, op: int, args: list[Inst], words: list[int]) -> Inst:
    inst.op, inst.args, inst.words = op, args, words
    return inst


def _shared_length(inserted: list[int], index: int, path: list[int], depth: int) -> int:
    if inserted[0] != index:
        return 0
    length = 1
    while length < len(inserted) and depth + length < len(path) and inserted[length] == path[depth + length]:
        length += 1
    return length


def _is_plain(construct: Inst) -> bool:
    """Whether a vector is made of parts whose sizes are known."""
    return all(part.result_type.op <= Op.TypeVector for part in construct.args)


def _is_component(value: Inst) -> bool:
    if value.op != Op.CompositeExtract or value.args[0].result_type.op != Op.TypeVector:
        return False
    return not (value.notes and value.has(Decoration.NonUniform))


def _run_length(sources: list[Inst], lanes: list[int], start: int) -> int:
    """The size of the vector that stands whole and in order from `start`, or 0."""
    if lanes[start] != 0:
        return 0
    size = sources[start].result_type.words[0]
    for offset in range(1, size):
        at = start + offset
        if at == len(lanes) or sources[at] is not sources[start] or lanes[at] != offset:
            return 0
    return size


def _shuffle(inst: Inst, sources: list[Inst], lanes: list[int]) -> bool:
    first = second = sources[0]
    words: list[int] = []
    for lane, source in enumerate(sources):
        if source is not first and source is not second:
            if second is not first:
                return False
            second = source
        words.append(lanes[lane] + (0 if source is first else first.result_type.words[0]))
    _become(inst, Op.VectorShuffle, [first, second], words)
    return True
