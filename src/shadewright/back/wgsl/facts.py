"""What the rewrites find out and the writer needs."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.source.diagnostics import CompileError, failure
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op

# None of these is SPIR-V.
ATOMIC_TYPE: Final = 0xFFF2  # atomic<T>, whose operand is T
AGREED: Final = 0xFFF3  # its operand, as the workgroup's first invocation has it
ONLY_IF: Final = 0xFFF4  # what follows, up to END_IF, runs only if its operand holds
END_IF: Final = 0xFFF5
AT_RUN_TIME: Final = 85  # its operand, but no constant expression; the number is free, and among the pure opcodes


@final
class Facts:
    def __init__(self) -> None:
        self.read: set[Inst] = set()  # storage textures
        self.written: set[Inst] = set()  # those, and buffers
        self.atomics: dict[Inst, list[Inst]] = {}  # the pointers that atomics use, by variable
        self.writes_buffers = False
        self.barriers = False
        self.fenced = 0  # the semantics of all the barriers that are for memory alone
        self.orders = False  # it has a fence, or an atomic operation that is one
        self.discards = False
        self.elements: dict[Inst, list[Inst]] = {}  # the variables that an array of resources was split into
        self.sizes: dict[Inst, list[int]] = {}  # the @size of each member of a struct, or 0
        self.members: dict[Inst, list[int]] = {}  # where each member of a buffer went
        self.repacked: dict[Inst, Inst] = {}  # what stands for a variable in the code, if it got a new type
        self.rows: dict[Inst, int] = {}  # uniform blocks that are read as this many vec4u


def lacks(feature: str, inst: Inst) -> CompileError:
    return failure(f"WGSL cannot express {feature}", inst.origin)


def meets(label: Inst, meeting: set[Inst]) -> bool:
    """Whether the block has a barrier, or calls one of the functions that reach one."""
    for inst in label.body:
        if inst.op == Op.ControlBarrier or (inst.op == Op.FunctionCall and inst.args[0] in meeting):
            return True
    return False
