"""The rows of `signature_table` as objects, each parsed when its opcode is first met."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op, Std450
from shadewright.spirv.verify import signature_table
from shadewright.spirv.verify.rules import RULES, STD450_RULES
from shadewright.spirv.verify.traits import (
    BOOL,
    BVEC,
    COOPERATIVE,
    COUNT,
    COUNT_SHIFT,
    FLOAT,
    FVEC,
    IMAGE,
    INT,
    IVEC,
    MATRIX,
    OTHER,
    POINTER,
    SAMPLED_IMAGE,
    SAMPLER,
    SCALARS,
    STRUCT,
    VALUES,
    VECTORS,
    VOID,
    WIDTH,
    WIDTH_SHIFT,
)

if TYPE_CHECKING:
    from collections.abc import Callable

    from mypy_extensions import i64

# Where an instruction may stand.
CODE: Final = 1
GLOBAL: Final = 2
END: Final = 4
MERGE: Final = 8
PHI: Final = 16
_PLACES: Final = {"preamble": 0, "global": GLOBAL, "anywhere": CODE | GLOBAL, "end": END, "merge": MERGE, "phi": PHI}

# Slot.defined_by, where that is no opcode.
ANYTHING: Final = -1
A_TYPE: Final = -2

# Slot.relation
FREE: Final = 0
SAME: Final = 1
PART: Final = 2  # the other's component, or what it points to
ALIKE: Final = 3  # the same in the bits `Slot.shared`

_CLASSES: Final = {
    "": (VALUES, "a value"),
    "any": (VALUES, "a value"),
    "some": (VALUES | VOID, "a value or void"),
    "bool": (BOOL, "a boolean"),
    "int": (INT, "an integer"),
    "float": (FLOAT, "a float"),
    "number": (INT | FLOAT, "a number"),
    "bvec": (BVEC | COOPERATIVE, "a boolean vector"),
    "ivec": (IVEC, "an integer vector"),
    "fvec": (FVEC | COOPERATIVE, "a float vector"),
    "nvec": (IVEC | FVEC, "a vector of numbers"),
    "vec": (VECTORS | COOPERATIVE, "a vector"),
    "bools": (BOOL | BVEC | COOPERATIVE, "a boolean scalar or vector"),
    "ints": (INT | IVEC | COOPERATIVE, "an integer scalar or vector"),
    "floats": (FLOAT | FVEC | COOPERATIVE, "a float scalar or vector"),
    "numbers": (INT | FLOAT | IVEC | FVEC, "a scalar or vector of numbers"),
    "plain": (SCALARS | VECTORS | COOPERATIVE, "a scalar or vector"),
    "mat": (MATRIX | COOPERATIVE, "a matrix"),
    "struct": (STRUCT, "a struct"),
    "ptr": (POINTER, "a pointer"),
    "image": (IMAGE, "an image"),
    "sampler": (SAMPLER, "a sampler"),
    "sampled": (SAMPLED_IMAGE, "a sampled image"),
    "handle": (OTHER, "a handle"),
}
_NO_VALUES: Final = {
    "id": (ANYTHING, "defined before it"),
    "-": (ANYTHING, ""),
    "type": (A_TYPE, "a type that is defined before it"),
    "label": (Op.Label, "a label"),
    "function": (Op.Function, "a function"),
    "string": (Op.String, "an OpString"),
    "set": (Op.ExtInstImport, "an OpExtInstImport"),
}
_LIKENESSES: Final = {"~": (COUNT | WIDTH, "size and width"), "#": (COUNT, "size"), "@": (WIDTH, "width")}
_FIRST_VENDOR_OPCODE: Final = 4096


@final
class Slot:
    """What one operand, or the result, must be."""

    def __init__(self, word: str) -> None:
        self.classes: i64 = 0  # none for an operand that is no value
        self.defined_by = ANYTHING
        self.fixed: i64 = 0  # the bits of the type's traits that must be as in `wanted`
        self.wanted: i64 = 0
        self.relation: i64 = FREE
        self.shared: i64 = 0
        self.to_result = "R" in word  # the other type is the result's, not the first operand's
        self.constant = word.endswith("!")
        if word in _NO_VALUES:
            self.defined_by, self.text = _NO_VALUES[word]
            return
        head = word.rstrip("!RA[]=~#@")
        shape, _, width = head.partition("/")
        name = shape.rstrip("234")
        self.classes, self.text = _CLASSES[name]
        if shape != name:
            self._fix(COUNT, int(shape[-1]) << COUNT_SHIFT, f" of {shape[-1]}")
        if width:
            self._fix(WIDTH, int(width) << WIDTH_SHIFT, f" with a width of {width}")
        self._relate(word[len(head) :].strip("!="))

    def _fix(self, field: int, value: int, text: str) -> None:
        self.fixed |= field
        self.wanted |= value
        self.text += text

    def _relate(self, suffix: str) -> None:
        other = "the result" if self.to_result else "operand 1"
        if suffix[:1] in _LIKENESSES:
            self.relation = ALIKE
            self.shared, what = _LIKENESSES[suffix[0]]
            self.text += f" with the {what} of {other}"
        elif suffix.endswith("[]"):
            self.relation = PART
            self.text += f" of the type that {other} holds"
        elif suffix:
            self.relation = SAME
            self.text += f" of the same type as {other}"
        elif self.constant:
            self.text += " that is constant"


@final
class Signature:
    def __init__(self, place: int, row: str, rule: Callable[[Inst], str] | None) -> None:
        result, _, operands = row.partition("<-")
        self.place = place
        self.result = _slot(result.strip())
        self.operands = [_slot(word) for word in operands.split()]
        self.rule = rule  # for what a row cannot say; it returns the problem, or ""


_SLOTS: Final[dict[str, Slot]] = {}


def _slot(word: str) -> Slot:
    return _SLOTS.get(word) or _SLOTS.setdefault(word, Slot(word))


def _rows(table: str, names: type) -> dict[int, tuple[int, str]]:
    rows: dict[int, tuple[int, str]] = {}
    for line in table.strip().replace("\n\n", "\n").split("\n"):
        heading, _, row = line.partition(":")
        words = heading.split()
        entry = (_PLACES[words.pop(0)] if words[0] in _PLACES else CODE, row)
        for word in words:
            rows[getattr(names, word)] = entry
    return rows


ANY_VALUES: Final = Signature(CODE, "some <- any", None)
_CORE_ROWS: Final = _rows(signature_table.CORE, Op)
_STD450_ROWS: Final = _rows(signature_table.STD450, Std450)
_CORE: Final[list[Signature | None]] = [None] * _FIRST_VENDOR_OPCODE
_VENDOR: Final[dict[int, Signature]] = {}
_STD450: Final[list[Signature | None]] = [None] * (Std450.NClamp + 1)


def signature_of(op: i64) -> Signature:
    found = _CORE[op] if op < _FIRST_VENDOR_OPCODE else _VENDOR.get(op)
    return found if found is not None else _first_use(op)


def _first_use(op: int) -> Signature:
    place, row = _CORE_ROWS.get(op, (CODE if op < _FIRST_VENDOR_OPCODE else CODE | GLOBAL, _unlisted(op)))
    found = Signature(place, row, RULES.get(op))
    if op < _FIRST_VENDOR_OPCODE:
        _CORE[op] = found
    else:
        _VENDOR[op] = found
    return found


def _unlisted(op: int) -> str:
    """The instructions of OpenCL and of its extensions also take types and functions, and nothing here reads them."""
    kernels = Op.EnqueueMarker <= op <= Op.GetKernelMaxNumSubgroups or Op.SubgroupShuffleINTEL <= op
    return "some <- id" if kernels or Op.GraphConstantARM <= op <= Op.TypeGraphARM else "some <- any"


def std450_signature(number: int) -> Signature | None:
    found = _STD450[number] if number < len(_STD450) else None
    if found is None and number in _STD450_ROWS:
        found = _STD450[number] = Signature(CODE, _STD450_ROWS[number][1], STD450_RULES.get(number))
    return found
