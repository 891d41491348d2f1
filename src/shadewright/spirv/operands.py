"""Matches an instruction's operands to the grammar, one by one."""

from __future__ import annotations

from shadewright._shim import Final, final, mypyc_attr
from shadewright.spirv.grammar import CORE, InstructionSet, Operand, extended_set
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op
from shadewright.spirv.words import string_length

_MORE_IDS: Final = Operand("IdRef", "*", "arguments")
_UNKNOWN_WORDS: Final = Operand("LiteralInteger", "*", "unknown")


@final
@mypyc_attr(acyclic=True)
class Slot:
    """One operand: `args[index]` if it is an id, else `words[index : index + size]`."""

    def __init__(self, operand: Operand, repeats: bool, index: int, size: int, depth: int) -> None:
        self.kind = operand.kind
        self.name = operand.name
        self.repeats = repeats
        self.depth = depth  # 1 for an enumerant's parameter
        self.is_id = operand.is_id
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
        self._depth = 0
        entry = CORE.instructions.get(op)
        self._take_all(entry.inputs if entry is not None else [_UNKNOWN_WORDS])
        if self._left and not self._unknown and not self.problem:
            self.problem = "it has too many operands"
        if self._left:
            self._take_all([_UNKNOWN_WORDS])

    def _take_all(self, operands: list[Operand]) -> None:
        for operand in operands:
            if operand.repeats:
                while self._left and not self.problem:
                    self._take(operand, True)
            elif operand.required or self._left:
                self._take(operand, False)
            if operand.ends_the_row:
                return

    def _take(self, operand: Operand, repeats: bool) -> None:
        if operand.is_id:
            if self._fits(1, operand.name):
                self.slots.append(
                    Slot(operand, repeats, self._next_word if self._flat else self._next_id, 1, self._depth)
                )
                self._next_id += 1
                self._next_word += 1 if self._flat else 0
        elif operand.pair:
            for half in operand.pair:
                self._take(half, repeats)
        else:
            start = self._next_word
            size = self._literal_size(operand.kind)
            if self._fits(size if start + size <= len(self._words) else self._left + 1, operand.name):
                self.slots.append(Slot(operand, repeats, start, size, self._depth))
                self._next_word += size
                if not operand.is_plain:
                    self._take_following(operand.kind, self._words[start])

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

    def _take_following(self, kind: str, word: int) -> None:
        if kind == "LiteralExtInstInteger":
            self.grammar = grammar_of(self._first.string() if self._first is not None else "")
        operands = operands_after(self.grammar, kind, word)
        if operands is None:
            self._unknown = True
            operands = known_parameters(self.grammar, kind, word)
        step = 0 if kind.startswith("Literal") else 1
        self._depth += step
        self._take_all(operands)
        self._depth -= step


def grammar_of(name: str) -> InstructionSet:
    """For an imported set. One that we do not know has no instructions."""
    known = extended_set(name)
    if known is not None:
        return known
    return InstructionSet({}, {}, name.startswith("NonSemantic."))


def operands_after(grammar: InstructionSet, kind: str, word: int) -> list[Operand] | None:
    """The operands that a literal brings with it, or None if the grammar does not know its value."""
    if kind == "LiteralExtInstInteger":
        entry = grammar.instructions.get(word)
        if grammar.non_semantic:  # later revisions may add operands, which are always ids
            return (entry.inputs if entry is not None else []) + [_MORE_IDS]
        return entry.inputs if entry is not None else None
    if kind == "LiteralSpecConstantOpInteger":
        entry = CORE.instructions.get(word) if word != Op.SpecConstantOp else None
        return entry.inputs if entry is not None else None
    table = grammar.kinds.get(kind)
    if table is None:
        return []
    entry = table.get(word)
    if entry is not None:
        return entry.inputs
    return None if None in table.entries_in(word) else known_parameters(grammar, kind, word)


def known_parameters(grammar: InstructionSet, kind: str, word: int) -> list[Operand]:
    entries = grammar.kinds[kind].entries_in(word) if kind in grammar.kinds else []
    return [operand for entry in entries if entry is not None for operand in entry.inputs]


def describe(inst: Inst) -> Description:
    first = inst.args[0] if inst.args else None
    return Description(inst.op, first, inst.words, len(inst.args) + len(inst.words), False)
