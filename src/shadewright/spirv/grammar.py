"""The Khronos grammar as objects. Rows are parsed on first use, so importing this costs little."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.spirv.tables import core

NOT_IN_CORE: Final = 0xFFFFFFFF
PAIRS: Final = {
    "PairIdRefIdRef": ("IdRef", "IdRef"),
    "PairIdRefLiteralInteger": ("IdRef", "LiteralInteger"),
    "PairLiteralIntegerIdRef": ("LiteralContextDependentNumber", "IdRef"),
}


@final
class Operand:
    def __init__(self, kind: str, quantifier: str, name: str) -> None:
        self.kind = kind  # "IdRef", "LiteralString", "StorageClass", ...
        self.quantifier = quantifier  # "", "?" or "*"
        self.name = name  # in snake case
        self.required = not quantifier
        self.repeats = quantifier == "*"
        self.is_id = kind.startswith("Id")
        self.is_result = kind == "IdResult"
        self.is_plain = kind.startswith("Literal") and not kind.endswith(("InstInteger", "OpInteger"))  # brings no more
        self.ends_the_row = kind == "LiteralExtInstInteger"  # the set's own operands take the place of the rest
        self.pair: list[Operand] = [Operand(half, "", name) for half in PAIRS[kind]] if kind in PAIRS else EMPTY


@final
class Entry:
    """An instruction with its operands, or an enumerant with its parameters."""

    def __init__(self, value: int, row: str) -> None:
        names, operands, capabilities, extensions, version, category = row.split("|")
        self.value = value
        self.names = names.split()  # the name, then its aliases
        self.name = self.names[0]
        self.operands = [_operand(text) for text in operands.split()]
        self.inputs = [operand for operand in self.operands if not operand.kind.startswith("IdResult")]
        self.capabilities = capabilities.split()  # any one of these enables it
        self.extensions = extensions.split()
        self.version = int(version[0]) << 16 | int(version[2]) << 8 if version else NOT_IN_CORE
        self.category = category


def _operand(text: str) -> Operand:
    kind, quantifier, name = text.split(":")
    return Operand(kind, quantifier, name)


@final
class Table:
    """An instruction set, or the enumerants of one operand kind."""

    def __init__(self, rows: dict[int, str], is_mask: bool = False) -> None:
        self.rows = rows
        self.is_mask = is_mask
        self._entries: dict[int, Entry] = {}
        self._values: dict[str, int] = {}
        self._named: dict[str, Entry] = {}

    def get(self, value: int) -> Entry | None:
        entry = self._entries.get(value)
        if entry is None and value in self.rows:
            entry = self._entries[value] = Entry(value, self.rows[value])
        return entry

    def values(self) -> dict[str, int]:
        """By name, aliases included."""
        if not self._values:
            self._values = {word: value for value, row in self.rows.items() for word in row[: row.find("|")].split()}
        return self._values

    def named(self, name: str) -> Entry | None:
        entry = self._named.get(name)
        if entry is None:
            entry = self.get(self.values().get(name, -1))
            if entry is not None:
                self._named[name] = entry
        return entry

    def parse(self, text: str) -> int:
        """The value of a name, or of a mask's names joined by `|`. -1 if one is unknown."""
        word = 0
        for name in text.split("|") if self.is_mask else [text]:
            word |= self.values().get(name, -1)
        return word

    def spell(self, word: int) -> str:
        """The opposite of `parse`; empty if the value is unknown."""
        single = self.get(word)
        if single is not None:
            return single.name
        entries = self.entries_in(word) or [None]
        return "" if None in entries else "|".join([entry.name for entry in entries if entry is not None])

    def entries_in(self, word: int) -> list[Entry | None]:
        """What an operand word selects: one enumerant, or a mask's from the lowest bit up. None is unknown."""
        if not self.is_mask:
            return [self.get(word)]
        return [self.get(1 << bit) for bit in range(word.bit_length()) if word >> bit & 1]


@final
class InstructionSet:
    def __init__(self, rows: dict[int, str], kinds: dict[str, tuple[str, dict[int, str]]], non_semantic: bool) -> None:
        self.instructions = Table(rows)
        self.non_semantic = non_semantic
        self.kinds = {name: Table(kind[1], kind[0] == "BitEnum") for name, kind in kinds.items()}


CORE: Final = InstructionSet(core.INSTRUCTIONS, core.KINDS, False)
_EXTENDED: Final[dict[str, InstructionSet]] = {}


def extended_set(name: str) -> InstructionSet | None:
    """The set that OpExtInstImport names. Some names end in a revision number, which is passed over."""
    if name in _EXTENDED:
        return _EXTENDED[name]
    from shadewright.spirv.tables.extended import SETS

    if name not in SETS and name.startswith("NonSemantic."):
        name = name.rpartition(".")[0]
    if name not in _EXTENDED and name in SETS:
        rows, kinds = SETS[name]
        _EXTENDED[name] = InstructionSet(rows, core.KINDS | kinds, name.startswith("NonSemantic."))
    return _EXTENDED.get(name)


def op_name(op: int) -> str:
    entry = CORE.instructions.get(op)
    return entry.name if entry is not None else f"opcode {op}"


def enumerant_name(kind: str, value: int) -> str:
    entry = CORE.kinds[kind].get(value)
    return entry.name if entry is not None else f"{kind} {value}"
