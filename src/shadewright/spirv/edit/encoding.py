"""Python values to an instruction's ids and literal words, and back, as the grammar lays them out."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Any
from shadewright.source.suggest import nearest
from shadewright.spirv.constants import scalar_value
from shadewright.spirv.disassembler import spell_literal
from shadewright.spirv.forms import form_of
from shadewright.spirv.grammar import CORE, PAIRS, InstructionSet, Operand, Table, op_name
from shadewright.spirv.graph import Inst
from shadewright.spirv.literals import FLOAT32, UINT32, NumberType, number_type, parse_number
from shadewright.spirv.operands import Slot, describe, grammar_of, operands_after
from shadewright.spirv.spec import Op
from shadewright.spirv.words import bits_float, float_bits, number_words, string_words

if TYPE_CHECKING:
    from shadewright.spirv.edit.editor import Editor

# Id operands for which a Python int can only mean a 32-bit unsigned constant.
_COUNTING = ("indexes", "length")


class EditError(ValueError):
    """An edit that would damage the module. The module is left as it was."""


def flatten(values: Any) -> list[Any]:
    if not isinstance(values, (list, tuple)):
        return [] if values is None else [values]
    return [item for value in values for item in flatten(value)]


def decode(editor: Editor, inst: Inst) -> list[tuple[Slot, Any]]:
    """Each operand with its value: a node, a string or a number."""
    values: list[tuple[Slot, Any]] = []
    for slot in describe(inst).slots:
        words = inst.words[slot.index : slot.index + slot.size]
        if slot.is_id:
            value: Any = editor.node(inst.args[slot.index])
        elif slot.kind == "LiteralString":
            value = inst.string(slot.index)
        elif slot.kind == "LiteralContextDependentNumber":
            value = scalar_value(Inst(Op.Constant, inst.type or inst.args[0].type, [], words))
        else:
            value = bits_float(words[0], 32) if slot.kind == "LiteralFloat" else words[0]
        values.append((slot, value))
    return values


class Encoder:
    """Takes operands in the order of the assembly text, then by name. Fills `args` and `words`."""

    def __init__(self, editor: Editor, op: int, type: Inst | None = None) -> None:
        self.editor = editor
        self.op = op
        self.type = type
        self.args: list[Inst] = []
        self.words: list[int] = []
        self.grammar: InstructionSet = CORE
        self.title = op_name(op)

    def error(self, operand: str, problem: str) -> EditError:
        return EditError(f"{self.title}: operand '{operand}' {problem}")

    def encode(self, values: Any, named: dict[str, Any]) -> Encoder:
        entry = CORE.instructions.get(self.op)
        if entry is None:
            raise EditError(f"the grammar has no {self.title}")
        named = {name: value for name, value in named.items() if value is not None}
        expected = [(operand, False) for operand in reversed(entry.operands) if operand.kind != "IdResult"]
        pending = flatten(values)[::-1]
        keyword = skipped = ""  # the name that `pending` was given under; an optional operand that was left out
        offered = []
        while expected:
            operand, is_parameter = expected.pop()
            offered.append(operand.name)
            if pending and keyword and operand.name != keyword and not is_parameter:
                raise self.error(keyword, "takes one value")
            if not pending:
                keyword = operand.name
                pending = self.named_values(operand, named)[::-1]
            if not pending:
                if not operand.quantifier:
                    raise self.error(operand.name, "is missing")
                skipped = skipped or operand.name * (operand.quantifier == "?")
                continue
            if skipped:
                raise self.error(operand.name, f"needs '{skipped}' before it")
            kind = operand.kind
            if operand.quantifier == "*":
                expected.append((operand, is_parameter))
            if kind in PAIRS:
                expected.append((Operand(PAIRS[kind][1], "", operand.name), True))
                kind = PAIRS[kind][0]
            following = self.take(kind, operand.name, pending.pop())
            if kind == "LiteralExtInstInteger":
                expected.clear()
            expected += [(each, not kind.startswith("Literal")) for each in reversed(following)]
        if pending:
            raise EditError(
                f"{self.title}: {pending[-1]!r} is one operand too many after '{offered[-1:] and offered[-1]}'"
            )
        for name in named:
            raise self.error(name, f"is unknown or given twice; the operands are {', '.join(dict.fromkeys(offered))}")
        return self

    def named_values(self, operand: Operand, named: dict[str, Any]) -> list[Any]:
        """Naming a mask's parameter, as in `lod=x`, sets its bit."""
        values = flatten(named.pop(operand.name, None))
        table = self.grammar.kinds.get(operand.kind)
        if named and table is not None and table.is_mask and len(values) <= 1:
            entries = [entry for entry in map(table.get, table.rows) if entry is not None and entry.inputs]
            bits = sum(entry.value for entry in entries if entry.inputs[0].name in named)
            if bits:
                return [bits | (self.enumerant(table, operand.kind, operand.name, values[0]) if values else 0)]
        return values

    def take(self, kind: str, name: str, value: Any) -> list[Operand]:
        """Returns the operands that this one brings with it."""
        if kind.startswith("Id"):
            inst = self.id(kind, name, value)
            if kind == "IdResultType":
                self.type = inst
            else:
                self.args.append(inst)
            return []
        if kind == "LiteralString":
            if not isinstance(value, str) or "\0" in value:
                raise self.error(name, f"must be a string with no zero in it, not {value!r}")
            self.words += string_words(value)
        elif kind == "LiteralInteger" or kind == "LiteralFloat":
            self.words += self.number(name, value, UINT32 if kind == "LiteralInteger" else FLOAT32)
        elif kind == "LiteralContextDependentNumber":
            type = self.type or self.args[0].type
            numeric = type is not None and type.op in (Op.TypeInt, Op.TypeFloat)
            format = number_type(type.op == Op.TypeFloat, type.words) if type is not None and numeric else None
            if format is None:
                raise self.error(name, f"is a number, which {type!r} cannot hold")
            self.words += self.number(name, value, format)
        elif kind == "LiteralExtInstInteger":
            self.extended_instruction(name, value)
        elif kind == "LiteralSpecConstantOpInteger":
            self.words.append(self.enumerant(CORE.instructions, "opcode", name, value))
        else:
            self.words.append(self.enumerant(self.grammar.kinds[kind], kind, name, value))
        return operands_after(self.grammar, kind, self.words[-1]) or []

    def id(self, kind: str, name: str, value: Any) -> Inst:
        if type(value) is int and (kind in ("IdScope", "IdMemorySemantics") or name in _COUNTING):
            return self.editor.shared(Op.Constant, self.uint_type(), [], self.number(name, value, UINT32))
        inst = getattr(value, "inst", value)
        if not isinstance(inst, Inst):
            hint = "; make a constant of it with Builder.constant" if isinstance(value, (int, float)) else ""
            raise self.error(name, f"must be a node, not {value!r}{hint}")
        if not self.editor.holds(inst):
            raise self.error(name, f"is {inst!r}, which is not in this module")
        if not form_of(inst.op).numbered:
            raise self.error(name, f"is {inst!r}, which has no result")
        if kind == "IdResultType" and not op_name(inst.op).startswith("OpType"):
            raise self.error(name, f"must be a type, not {inst!r}")
        return inst

    def uint_type(self) -> Inst:
        return self.editor.shared(Op.TypeInt, None, [], [32, 0])

    def extended_instruction(self, name: str, value: Any) -> None:
        if self.args[0].op != Op.ExtInstImport:
            raise self.error("set", f"must be an OpExtInstImport, not {self.args[0]!r}")
        self.grammar = grammar_of(self.args[0].string())
        if self.grammar.non_semantic and not isinstance(value, str):
            self.words += self.number(name, value, UINT32)
        else:
            self.words.append(
                self.enumerant(self.grammar.instructions, f"{self.args[0].string()} instruction", name, value)
            )
        self.title += f" {self.grammar.instructions.spell(self.words[-1])}".rstrip()

    def enumerant(self, table: Table, kind: str, name: str, value: Any) -> int:
        word = table.parse(value) if isinstance(value, str) else value
        if type(word) is not int or word < 0 or None in table.entries_in(word):
            guess = nearest(value, table.values()) if isinstance(value, str) else None
            raise self.error(
                name, f"is {value!r}, which is no {kind}" + (f"; did you mean '{guess}'?" if guess else "")
            )
        return word

    def number(self, name: str, value: Any, format: NumberType) -> list[int]:
        """A string is read as the assembler would, which gives any NaN a spelling."""
        try:
            if isinstance(value, str):
                return parse_number(value, format)
            if not format.exponent_bits:
                return parse_number(str(int(value.__index__())), format)
            if (format.width, format.exponent_bits) in ((16, 5), (32, 8), (64, 11)):
                return number_words(float_bits(float(value), format.width), format.width)
            beyond = {"inf": "0x1p+999", "-inf": "-0x1p+999", "nan": f"0x1.fep+{format.bias + 1}"}
            return parse_number(beyond.get(repr(float(value)), repr(float(value))), format)
        except (ValueError, OverflowError) as error:
            raise self.error(name, f"cannot be {value!r}: {error}") from None
        except (AttributeError, TypeError):
            raise self.error(
                name, f"must be {'a number' if format.exponent_bits else 'an integer'}, not {value!r}"
            ) from None


def with_operand(editor: Editor, inst: Inst, name: str, new: Any) -> Encoder:
    """The same instruction with one operand changed. An enumerant keeps those of its parameters that still apply."""
    groups: dict[str, list[tuple[Slot, Any]]] = {}
    owner = ""
    for slot, value in decode(editor, inst):
        if slot.kind == "LiteralContextDependentNumber" and value != value:  # a float would lose a NaN's bits
            value = spell_literal(CORE, slot.kind, inst.words, inst.type)
        owner = owner if slot.depth else slot.name
        groups.setdefault(owner, []).append((slot, value))
    named: dict[str, Any] = {each: [value for _, value in group] for each, group in groups.items()}
    named["result_type"] = inst.type
    encoder = Encoder(editor, inst.op)
    candidates = [group for group in groups.values() if any(slot.name == name for slot, _ in group)]
    enumerated = [group for group in candidates or groups.values() if group[-1][0].depth]
    if enumerated and not isinstance(new, (list, tuple)):
        (head, word), *parameters = enumerated[0]
        table = describe(inst).grammar.kinds[head.kind]
        if head.name == name:
            word = new = new and encoder.enumerant(table, head.kind, name, new)
        entries = [entry for entry in table.entries_in(word or 0) if entry is not None]
        named[head.name] = sum(entry.value for entry in entries if not entry.inputs) if table.is_mask else word
        applicable = [operand.name for entry in entries for operand in entry.inputs]
        named |= {slot.name: value for slot, value in parameters if slot.name in applicable}
    return encoder.encode([], named | {name: new})
