"""The graph: one class for every instruction, and the module that holds them.

Invariants:
- Id operands are references (`args`), literals are words (`words`), each in the grammar's order.
- A function holds its `params` and, in `body`, its labels. A label holds its block's instructions in `body`,
  ending with the terminator. OpFunctionEnd is implied.
- Names and decorations are `notes` on their target.
- A list that starts out as `EMPTY` is shared: replace it, never append to it.
- A module owns its blocks: they are released when it is freed.
- `id` is 0 until the module is first written. Numbers that were read are kept.
"""

from __future__ import annotations

from shadewright._empty import RELEASED
from shadewright._guard import WORKING
from shadewright._shim import EMPTY, TYPE_CHECKING, Any, Final, final
from shadewright.source.diagnostics import Diagnostic
from shadewright.source.token import Token
from shadewright.spirv.spec import Capability, ExecutionModel, MemoryModel, Op
from shadewright.spirv.words import words_string

if TYPE_CHECKING:
    from shadewright.spirv.edit.editor import Editor
    from shadewright.spirv.scanner import Places

WHOLE: Final = -1  # Note.member of a note on the node itself
NAME: Final = -1  # Note.kind of a name
NEW: Final = -1  # Note.position of a note that was not read from a binary
IMPLIED: Final = -2  # Note.position of a note that another instruction, such as OpGroupDecorate, writes


@final
class Note:
    """A name or a decoration."""

    def __init__(self, op: int, member: int, kind: int, words: list[int], text: str) -> None:
        self.op = op  # OpName, OpDecorate, OpMemberDecorateString, ...
        self.member = member
        self.kind = kind  # a Decoration, or NAME
        self.words = words
        self.args: list[Inst] = EMPTY
        self.text = text  # of a name
        self.position = NEW


@final
class Inst:
    def __init__(self, op: int, type: Inst | None, args: list[Inst], words: list[int]) -> None:
        self.op = op
        self.type = type
        self.args = args
        self.words = words
        self.id = 0
        self.notes: list[Note] = EMPTY
        self.params: list[Inst] = EMPTY
        self.body: list[Inst] = EMPTY
        self.origin: Token | None = None  # the source that it was compiled from
        self.mark = 0  # scratch for whichever pass is running

    @property
    def result_type(self) -> Inst:
        """`type`, for a node that is known to have one."""
        if self.type is None:
            raise ValueError(f"{self!r} has no result type")
        return self.type

    @property
    def name(self) -> str:
        return self.member_name(WHOLE)

    @name.setter
    def name(self, text: str) -> None:
        self.set_member_name(WHOLE, text)

    def member_name(self, member: int) -> str:
        note = self.note(NAME, member)
        return note.text if note is not None else ""

    def set_member_name(self, member: int, text: str) -> None:
        note = self.note(NAME, member)
        if note is None:
            self.add_name(text, member)
        else:
            note.text = text

    def add_name(self, text: str, member: int = WHOLE) -> None:
        """Names a node or member that has no name yet."""
        self.add_note(Note(Op.Name if member == WHOLE else Op.MemberName, member, NAME, EMPTY, text))

    def add_note(self, note: Note) -> None:
        if self.notes:
            self.notes.append(note)
        else:
            self.notes = [note]

    def note(self, kind: int, member: int = WHOLE) -> Note | None:
        for note in self.notes:
            if note.kind == kind and note.member == member:
                return note
        return None

    def has(self, decoration: int, member: int = WHOLE) -> bool:
        return self.note(decoration, member) is not None

    def decoration(self, decoration: int, member: int = WHOLE, default: int = -1) -> int:
        """The first literal of a decoration, such as a Binding's number."""
        note = self.note(decoration, member)
        return note.words[0] if note is not None and note.words else default

    def decorate(self, decoration: int, value: int = -1, member: int = WHOLE) -> None:
        """Adds a decoration that takes one literal, or none."""
        op = Op.Decorate if member == WHOLE else Op.MemberDecorate
        self.add_note(Note(op, member, decoration, [value] if value >= 0 else EMPTY, ""))

    def undecorate(self, decoration: int, member: int = WHOLE) -> None:
        self.notes = [note for note in self.notes if note.kind != decoration or note.member != member]

    def string(self, start: int = 0) -> str:
        """The literal string that starts at `words[start]`."""
        return words_string(self.words, start)

    def __repr__(self) -> str:
        from shadewright.spirv.grammar import op_name

        label = self.name or self.id
        return f"<{op_name(self.op)} %{label}>" if label else f"<{op_name(self.op)}>"


@final
class Module:
    """The sections of a SPIR-V module, in the order in which they are written."""

    def __init__(self, version: int = 0x10000) -> None:
        self.version = version
        self.generator = 0
        self.bound = 1
        self.schema = 0
        self.capabilities: list[Inst] = []
        self.extensions: list[Inst] = []
        self.imports: list[Inst] = []
        self.memory_model: list[Inst] = []
        self.entry_points: list[Inst] = []
        self.modes: list[Inst] = []
        self.sources: list[Inst] = []  # OpString, OpSource and their kin
        self.annotations: list[Inst] = []  # OpModuleProcessed and decoration groups, written among the notes
        self.globals: list[Inst] = []  # types, constants and variables, each after its operands
        self.functions: list[Inst] = []
        self.trailer: list[Inst] = []  # whatever follows the last function
        # These four make a module that was read come back word for word.
        self.positions: dict[Inst, int] = {}  # where each of `annotations` stood among the notes
        self.preludes: dict[Inst, list[Inst]] = {}  # what stood before a function, parameter or label, such as OpLine
        self.epilogues: dict[Inst, list[Inst]] = {}  # what stood after a function's last block
        self.opaque = False  # it has instructions that the grammar lacks, whose words may hold ids
        self.places: Places | None = None  # of one that was assembled, to find a note's line by its position
        self.unverified = False  # it was read or edited, and `verify` has yet to pass it
        self.needs_legalizing = False  # fresh from a front end, it keeps handles where SPIR-V has no room for them
        self.warnings: list[Diagnostic] = []  # from the compilation that made it
        self.editor: Any = None  # made by `edit`

    def __del__(self) -> None:
        """Loops and phis make cycles. Left to the garbage collector, they would cost a third of a compilation."""
        for function in self.functions:
            for label in function.body:
                for inst in label.body:
                    if inst.op == Op.Phi:
                        inst.args = RELEASED
                label.body = RELEASED

    @staticmethod
    def from_bytes(data: bytes) -> Module:
        from shadewright.spirv.reader import read

        with WORKING:
            return read(data)

    def to_bytes(self) -> bytes:
        from shadewright.spirv.writer import write

        self.settle()
        with WORKING:
            return write(self)

    def clone(self) -> Module:
        from shadewright.spirv.clone import clone_module

        self.settle()
        return clone_module(self)

    def edit(self) -> Editor:
        """Opens it for changes in place. Every call gives the same editor."""
        from shadewright.spirv.edit.editor import Editor

        if self.editor is None:
            self.editor = Editor(self)
        editor: Editor = self.editor
        return editor

    def settle(self) -> None:
        """Brings capabilities, interfaces and the order of globals up to date with any edits."""
        if self.editor is not None:
            self.editor.settle()

    def verify(self, unknown_allowed: bool = False) -> None:
        """Raises CompileError if it is too damaged to be optimised, reflected or translated. One call pays for all.

        With `unknown_allowed`, a module with instructions that the grammar lacks has only its declarations checked.
        """
        self.settle()
        if self.unverified:
            from shadewright.spirv.verify import verify

            with WORKING:
                verify(self, unknown_allowed)

    def is_kernel(self) -> bool:
        """Whether it is OpenCL's, whose control flow need not be structured."""
        if any(entry.words[:1] != [ExecutionModel.Kernel] for entry in self.entry_points):
            return False
        declared = any(inst.words == [Capability.Kernel] for inst in self.capabilities)
        return declared or any(inst.words[1:] == [MemoryModel.OpenCL] for inst in self.memory_model)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        """How Jupyter shows it."""
        from shadewright.spirv.picture import notebook_display

        return notebook_display(self)

    def preamble(self) -> list[list[Inst]]:
        """The sections that come before names and decorations."""
        return [
            self.capabilities,
            self.extensions,
            self.imports,
            self.memory_model,
            self.entry_points,
            self.modes,
            self.sources,
        ]

    def sections(self) -> list[list[Inst]]:
        return self.preamble() + [self.annotations, self.globals, self.functions, self.trailer]

    def instructions(self, ends: bool = False) -> list[Inst]:
        """Every node in order, each function followed by its parameters, labels, instructions and, if asked, end."""
        found: list[Inst] = []
        for section in self.sections():
            for inst in section:
                if inst.op != Op.Function:
                    found.append(inst)
                    continue
                for head in [inst] + inst.params + inst.body:
                    found.extend(self.preludes.get(head, EMPTY))
                    found.append(head)
                    if head is not inst:
                        found.extend(head.body)
                found.extend(self.epilogues.get(inst, EMPTY))
                if ends:
                    found.append(Inst(Op.FunctionEnd, None, EMPTY, EMPTY))
        return found
