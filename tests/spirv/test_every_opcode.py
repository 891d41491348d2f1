"""The whole grammar goes through the builder, both forms, and Khronos's tools."""

from functools import reduce
from operator import or_

import pytest
import reference
from spirv_samples import canonical

import shadewright as sw
from shadewright import Decoration, Op
from shadewright.spirv.forms import form_of, is_note
from shadewright.spirv.grammar import CORE, PAIRS, extended_set
from shadewright.spirv.tables.extended import SETS
from shadewright.spirv.writer import write

# Their results have no types to give meaning to, so the modules are written without working out capabilities.
FIXED = {"LiteralString": "text", "LiteralFloat": 0.5, "LiteralInteger": 1, "LiteralContextDependentNumber": 7}


def entries(table):
    return [table.get(value) for value in table.rows]


class Samples:
    def __init__(self):
        self.builder = b = sw.Builder(version=0x10600)
        self.type = b.uint_type()
        self.value = b.constant(self.type, 3)
        self.function = b.function("f", b.void_type())

    def operands(self, operands, grammar=CORE):
        return [self.operand(kind, grammar) for each in operands for kind in PAIRS.get(each.kind, [each.kind])]

    def operand(self, kind, grammar):
        if kind.startswith("Id"):
            return {"IdResult": None, "IdResultType": self.type}.get(kind, self.value)
        if kind in FIXED:
            return FIXED[kind]
        table = grammar.kinds[kind]
        chosen = entries(table) if table.is_mask else entries(table)[-1:]
        return [
            reduce(or_, [entry.value for entry in chosen]),
            *[self.operands(entry.inputs, grammar) for entry in chosen],
        ]

    def instruction(self, entry):
        b, op = self.builder, entry.value
        struct = b.OpTypeStruct(self.type, self.type) if "Member" in entry.name else None
        special = {
            Op.ExtInst: lambda: [self.type, b.OpExtInstImport("GLSL.std.450"), "Sqrt", self.value],
            Op.ExtInstWithForwardRefsKHR: lambda: [self.type, b.OpExtInstImport("NonSemantic.Own"), 1, self.value],
            Op.SpecConstantOp: lambda: [self.type, Op.IAdd, self.value, self.value],
            Op.ExecutionModeId: lambda: [self.function, "LocalSizeId", *[self.value] * 3],
            Op.TypeFloat: lambda: [32],
            Op.ExtInstImport: lambda: ["OpenCL.std"],
            Op.Variable: lambda: [b.OpTypePointer("Private", self.type), "Private"],
            Op.UntypedVariableKHR: lambda: [b.OpTypeUntypedPointerKHR("Private"), "Private", self.type],
            Op.DecorateId: lambda: [self.value, Decoration.AlignmentId, self.value],
            Op.DecorateString: lambda: [self.value, Decoration.UserSemantic, "text"],
            Op.MemberDecorateIdEXT: lambda: [struct, 1, Decoration.OffsetIdEXT, self.value],
            Op.MemberDecorateString: lambda: [struct, 1, Decoration.UserSemantic, "text"],
            Op.Decorate: lambda: [self.value, Decoration.Binding, 1],
            Op.MemberDecorate: lambda: [struct, 1, Decoration.Offset, 4],
            Op.MemberName: lambda: [struct, 1, "text"],
            Op.GroupDecorate: lambda: [b.OpDecorationGroup(), self.value],
            Op.GroupMemberDecorate: lambda: [b.OpDecorationGroup(), struct, 1],
        }
        b.OpLabel()
        return getattr(b, entry.name)(*(special[op]() if op in special else self.operands(entry.operands)))

    def check(self, with_spirv_dis=True):
        """Returns the module as read back."""
        module = self.builder.module
        binary = write(module)
        again = sw.Module.from_bytes(binary)
        assert again.to_bytes() == binary
        text = sw.disassemble(again, raw_ids=True)
        assert sw.assemble(text).to_bytes()[20:] == reference.assemble(text)[20:] == binary[20:]
        if with_spirv_dis:
            assert canonical(sw.assemble(reference.disassemble(binary)).to_bytes()) == canonical(binary)
        return again


def plain(node):
    return [(name, value.inst.id if isinstance(value, sw.Node) else value) for name, value in node.operand_items()]


def test_builds_decorates_writes_and_rereads_every_opcode():
    samples = Samples()
    built = []
    for entry in entries(CORE.instructions):
        if entry.value == Op.FunctionEnd:
            continue
        node = samples.instruction(entry)
        if form_of(entry.value).numbered:
            built.append(node.with_decoration(Decoration.Location, entry.value).with_name(entry.name))
        if not is_note(entry.value):
            before = node.inst.args, node.inst.words
            for name, _ in node.operand_items():
                node[name] = node[name]
            assert (node.inst.args, node.inst.words) == before
    samples.builder.OpFunctionEnd()
    again = samples.check()
    binary = again.to_bytes()
    seen, at = set(), 20
    while at < len(binary):
        seen.add(int.from_bytes(binary[at : at + 2], "little"))
        at += 4 * int.from_bytes(binary[at + 2 : at + 4], "little")
    assert seen == set(CORE.instructions.rows)
    by_id = {node.inst.id: node for node in again.edit().walk()}
    for node in built:
        twin = by_id[node.inst.id]
        assert (twin.op, twin.inst.name, plain(twin)) == (node.op, node.inst.name, plain(node))
        assert twin.decoration(Decoration.Location) == node.op


@pytest.mark.parametrize("name", SETS)
def test_every_extended_instruction(name):
    samples = Samples()
    grammar = extended_set(name)
    revision = {
        "NonSemantic.ClspvReflection": ".6",
        "NonSemantic.VkspReflection": ".1",
        "NonSemantic.Shader.DebugInfo": ".101",
    }
    instructions = samples.builder.extended(name + revision.get(name, ""))
    made = [
        getattr(instructions, entry.name)(samples.type, *samples.operands(entry.operands, grammar))
        for entry in entries(grammar.instructions)
    ]
    assert [plain(node) for node in samples.check().edit().walk(Op.ExtInst)] == [plain(node) for node in made]


def test_every_decoration_and_execution_mode():
    samples = Samples()
    b = samples.builder
    for entry in entries(CORE.kinds["Decoration"]):
        values = samples.operands(entry.inputs)
        b.OpTypeStruct(samples.type).with_decoration(entry.name, *values).with_decoration(
            entry.value, *values, member=0
        )
    for entry in entries(CORE.kinds["ExecutionMode"]):
        by_id = any(operand.kind.startswith("Id") for operand in entry.inputs)
        b.emit(
            Op.ExecutionModeId if by_id else Op.ExecutionMode,
            samples.function,
            entry.name,
            samples.operands(entry.inputs),
        )
    # spirv-dis fails on one of Intel's decorations.
    structs = samples.check(with_spirv_dis=False).edit().walk(Op.TypeStruct)
    assert [[each[:2] for each in struct.decorations] for struct in structs] == [
        [(entry.name, None), (entry.name, 0)] for entry in entries(CORE.kinds["Decoration"])
    ]
