"""Matches an instruction's operands to the grammar, one by one."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.spirv.grammar import CORE, InstructionSet, Operand, extended_set
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op
from shadewright.spirv.words import string_length

_PAIRS: Final = {
    "PairIdRefIdRef": ("IdRef", "IdRef"),
    "PairIdRefLiteralInteger": ("IdRef", "LiteralInteger"),
    "PairLiteralIntegerIdRef": ("LiteralContextDependentNumber", "IdRef"),
}
_RESULT_KINDS: Final = ("IdResultType", "IdResult")
_MORE_IDS: Final = Operand("IdRef", "*", "operand")
_UNKNOWN_WORDS: Final = Operand("LiteralInteger", "*", "unknown")


@final
class Slot:
    """One operand: `args[index]` if it is an id, else `words[index : index + size]`."""

    def __init__(self, kind: str, name: str, index: int, size: int) -> None:
        self.kind = kind
        self.name = name
        self.is_id = kind.startswith("Id")
        self.index = index
        self.size = size


@final
class Description:
    """The operands of one instruction, in binary order."""

    def __init__(self, op: int, first: Inst | None, words: list[int], total: int, flat: bool) -> None:
        """`first` is its first id operand. With `flat`, `words` holds the ids too, and every index is into it."""
        self.slots: list[Slot] = []
        self.problem = ""  # why the operands do not fit the grammar
        self.grammar: InstructionSet = CORE  # where the kinds of `slots` are found
        self._op = op
        self._first = first
        self._words = words
        self._left = total
        self._flat = flat
        self._next_word = 0
        self._next_id = 0
        self._unknown = False
        entry = CORE.instructions.get(op)
        self._take_all(entry.operands if entry is not None else [_UNKNOWN_WORDS])
        if self._left and not self._unknown and not self.problem:
            self.problem = "it has too many operands"
        self._take_all([_UNKNOWN_WORDS])

    def _take_all(self, operands: list[Operand]) -> None:
        for operand in operands:
            if operand.kind in _RESULT_KINDS:
                continue
            if not operand.quantifier or (operand.quantifier == "?" and self._left):
                self._take(operand.kind, operand.name)
            while operand.quantifier == "*" and self._left and not self.problem:
                self._take(operand.kind, operand.name)
            if operand.kind == "LiteralExtInstInteger":
                return

    def _take(self, kind: str, name: str) -> None:
        if kind in _PAIRS:
            self._take(_PAIRS[kind][0], name)
            self._take(_PAIRS[kind][1], name)
        elif kind.startswith("Id"):
            if self._fits(1, name):
                self.slots.append(Slot(kind, name, self._next_word if self._flat else self._next_id, 1))
                self._next_id += 1
                self._next_word += 1 if self._flat else 0
        else:
            start = self._next_word
            size = self._literal_size(kind)
            if self._fits(size if start + size <= len(self._words) else self._left + 1, name):
                self.slots.append(Slot(kind, name, start, size))
                self._next_word += size
                self._take_all(self._operands_after(kind, self._words[start]))

    def _fits(self, size: int, name: str) -> bool:
        if size > self._left:
            self.problem = self.problem or f"its operand '{name}' is missing or cut short"
            return False
        self._left -= size
        return True

    def _literal_size(self, kind: str) -> int:
        if kind == "LiteralString":
            return string_length(self._words, self._next_word)
        if kind != "LiteralContextDependentNumber":
            return 1
        if self._op != Op.Switch:
            return max(self._left, 1)
        selector_type = self._first.type if self._first is not None else None
        return max((selector_type.words[0] + 31) >> 5, 1) if selector_type is not None and selector_type.words else 1

    def _operands_after(self, kind: str, word: int) -> list[Operand]:
        """The operands that a literal brings with it."""
        if kind == "LiteralExtInstInteger":
            name = self._first.string() if self._first is not None else ""
            self.grammar = extended_set(name) or CORE
            entry = self.grammar.instructions.get(word) if self.grammar is not CORE else None
            if name.startswith("NonSemantic."):
                return (entry.operands if entry is not None else []) + [_MORE_IDS]
            entries = [entry]
        elif kind == "LiteralSpecConstantOpInteger":
            entries = [CORE.instructions.get(word) if word != Op.SpecConstantOp else None]
        elif kind in self.grammar.kinds:
            entries = self.grammar.kinds[kind].entries_in(word)
        else:
            return []
        self._unknown = self._unknown or None in entries
        return [operand for entry in entries if entry is not None for operand in entry.operands]


def describe(inst: Inst) -> Description:
    first = inst.args[0] if inst.args else None
    return Description(inst.op, first, inst.words, len(inst.args) + len(inst.words), False)
