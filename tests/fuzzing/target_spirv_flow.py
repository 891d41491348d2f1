"""Control flow that no front end would write. An input is a list of blocks, which becomes a function.

The check must pass whatever spirv-val does, and the optimiser must keep the values, which a small interpreter finds.
"""

import contextlib
import operator

import shadewright as sw
from fuzzing import checks
from fuzzing.driver import Fault
from shadewright.spirv.spec import Op

# A block is its ending, the kind of its merge instruction, a merge block, a continue target and three targets.
SIZE = 7
BRANCH, EITHER, ALWAYS, COUNTED, SWITCH, RETURN, KILL, UNREACHABLE = range(8)
PLAIN, SELECTION, LOOP, UNROLLED = range(4)
MODULE = """OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main "main" %in %out
OpExecutionMode %main OriginUpperLeft OpDecorate %in Flat OpDecorate %in Location 0 OpDecorate %out Location 0
%void = OpTypeVoid %bool = OpTypeBool %u = OpTypeInt 32 0 %fn = OpTypeFunction %void %ufn = OpTypeFunction %u %u
%pi = OpTypePointer Input %u %po = OpTypePointer Output %u %pf = OpTypePointer Function %u %yes = OpConstantTrue %bool
%in = OpVariable %pi Input %out = OpVariable %po Output %k = OpConstant %u 2654435761 %bit = OpConstant %u 2147483648
%zero = OpConstant %u 0 %one = OpConstant %u 1 %three = OpConstant %u 3 %top = OpConstant %u 30
%main = OpFunction %void None %fn %start = OpLabel %x = OpLoad %u %in %y = OpFunctionCall %u %g %x {again}
OpStore %out %y OpReturn OpFunctionEnd
%g = OpFunction %u None %ufn %a = OpFunctionParameter %u %first = OpLabel %sum = OpVariable %pf Function
%count = OpVariable %pf Function %zero OpStore %sum %a OpBranch %b0 {blocks} OpFunctionEnd"""
BLOCK = "%b# = OpLabel %s# = OpLoad %u %sum %t# = OpIAdd %u %s# %one %v# = OpIMul %u %t# %k OpStore %sum %v# "
ENDINGS = [
    "{merge} OpBranch {0}",
    "%c# = OpULessThan %bool %v# %bit {merge} OpBranchConditional %c# {0} {1}",
    "{merge} OpBranchConditional %yes {0} {1}",
    "%n# = OpLoad %u %count %m# = OpIAdd %u %n# %one OpStore %count %m# %c# = OpULessThan %bool %n# %three "
    "{merge} OpBranchConditional %c# {0} {1}",
    "%c# = OpShiftRightLogical %u %v# %top {merge} OpSwitch %c# {0} 1 {1} 2 {2}",
    "OpReturnValue %v#",
    "OpKill",
    "OpUnreachable",
]
MERGES = ["", "OpSelectionMerge {0} None", "OpLoopMerge {0} {1} None", "OpLoopMerge {0} {1} Unroll"]
# What can take the place of a block. A target counts from that block; the last of them keeps the old ending.
SHAPES = [
    [(BRANCH, PLAIN, 0, 0, 1, 1, 1)],
    [(EITHER, SELECTION, 2, 0, 1, 2, 2), (BRANCH, PLAIN, 0, 0, 2, 2, 2)],
    [(EITHER, SELECTION, 3, 0, 1, 2, 2), (BRANCH, PLAIN, 0, 0, 3, 3, 3), (BRANCH, PLAIN, 0, 0, 3, 3, 3)],
    [(SWITCH, SELECTION, 3, 0, 3, 1, 2), (BRANCH, PLAIN, 0, 0, 2, 3, 3), (BRANCH, PLAIN, 0, 0, 3, 3, 3)],
    [(COUNTED, UNROLLED, 3, 2, 1, 3, 3), (BRANCH, PLAIN, 0, 0, 2, 2, 2), (BRANCH, PLAIN, 0, 0, 0, 3, 3)],
    [(BRANCH, LOOP, 3, 2, 1, 3, 3), (BRANCH, PLAIN, 0, 0, 2, 2, 2), (EITHER, PLAIN, 0, 0, 0, 3, 3)],
    [(EITHER, LOOP, 1, 0, 0, 1, 1)],
]
OPERATIONS = {
    Op.IAdd: operator.add,
    Op.IMul: operator.mul,
    Op.ULessThan: operator.lt,
    Op.ShiftRightLogical: operator.rshift,
    Op.LogicalNot: operator.not_,
    Op.LogicalAnd: operator.and_,
    Op.LogicalOr: operator.or_,
    Op.Select: lambda condition, yes, no: yes if condition else no,
}


def seeds(_folder):
    return [bytes([RETURN, PLAIN, 0, 0, 0, 0, 0])]


def _blocks(data):
    return [list(data[at : at + SIZE]) for at in range(0, len(data) - SIZE + 1, SIZE)][:40] or [[RETURN] * SIZE]


def mutate(data, rng, _seeds):
    """Piles up changes that pass the check, and then makes one that may not."""
    for _ in range(3):
        changed = _mutated(data, rng)
        with contextlib.suppress(Exception):  # whatever goes wrong here is for `run` to find
            sw.assemble(_text(changed, False)).verify()
            data = changed
    return _mutated(data, rng) if rng.random() < 0.3 else data


def _mutated(data, rng):
    blocks = _blocks(data)
    for _ in range(rng.randint(1, 3) if len(blocks) < 11 else 0):
        at, shape = rng.randrange(len(blocks)), rng.choice(SHAPES)
        is_loop = blocks[at][1] >= LOOP  # a back edge must go on finding its header
        for block in blocks:
            block[2:] = [to + len(shape) * (to > at or (to == at and is_loop)) for to in block[2:]]
        blocks[at:at] = [[*row[:2], *[at + to for to in row[2:]]] for row in shape]
    for _ in range(rng.choice([1, 1, 2])):
        block, field = rng.choice(blocks), rng.choice([0, 0, 0, 1, 2, 3, 4, 4, 5, 5, 6])
        exits = [to for other in blocks if other[1] for to in other[2:4]]
        block[field] = rng.randrange(len(blocks) if field > 1 else 8)
        block[field] = rng.choice(exits) if field > 3 and exits and rng.random() < 0.7 else block[field]
        block[5] = rng.choice(exits) if field == 0 and exits and not block[1] else block[5]
    return bytes(byte & 0xFF for block in blocks for byte in block)


def _text(data, twice):
    blocks, lines = _blocks(data), []
    for index, (ending, merge, *targets) in enumerate(blocks):
        names = [f"%b{to % len(blocks)}" for to in targets]
        line = BLOCK + ENDINGS[ending % 8].format(*names[2:], merge=MERGES[merge % 4].format(*names))
        lines.append(line.replace("#", str(index)))
    return MODULE.format(blocks="\n".join(lines), again="%z = OpFunctionCall %u %g %one" * twice)


def _outcome(function, arguments, memory):
    """The function's result, or the opcode that stopped it. OpUnreachable also stands for a loop without end."""
    values = dict(zip(function.params, arguments, strict=True))

    def value(inst):
        return values.get(inst, inst.words[0] if inst.op == Op.Constant else inst.op == Op.ConstantTrue)

    previous, label = None, function.body[0]
    for _ in range(300):
        values |= {phi: value(phi.args[phi.args.index(previous) - 1]) for phi in label.body if phi.op == Op.Phi}
        for inst in label.body:
            given = [value(arg) for arg in inst.args]
            if inst.op in OPERATIONS:
                values[inst] = OPERATIONS[inst.op](*given) & 0xFFFFFFFF
            elif inst.op == Op.Load:
                values[inst] = memory.get(inst.args[0], memory["input"])
            elif inst.op == Op.Store or (inst.op == Op.Variable and given):
                memory[inst.args[0] if inst.op == Op.Store else inst] = memory["stored"] = given[-1]
            elif inst.op == Op.FunctionCall:
                stopped, values[inst] = _outcome(inst.args[0], given[1:], memory)
                if stopped != Op.ReturnValue:
                    return stopped, None
            elif inst.op not in (Op.Phi, Op.Variable) and not Op.LoopMerge <= inst.op <= Op.Unreachable:
                raise Fault(f"the interpreter lacks {inst!r}")
        if inst.op > Op.Switch:
            return inst.op, given[0] if given else memory["stored"] if inst.op == Op.Return else None
        case = inst.words.index(given[0]) + 2 if inst.op == Op.Switch and given[0] in inst.words else 1
        previous, label = label, inst.args[{Op.Branch: 0, Op.BranchConditional: 2 - given[0]}.get(inst.op, case)]
    return Op.Unreachable, None


def run(data):
    rng = checks.chooser(data)
    module = sw.assemble(_text(data, rng.random() < 0.4), target_env="spv1.3")
    valid = not checks.spirv_val(module.to_bytes())
    try:
        optimised = sw.optimize(module)
    except sw.CompileError as error:
        if valid:
            raise Fault(f"refused what spirv-val accepts: {error.diagnostics[0].message}") from None
        return checks.check_refusal(error)
    if valid:
        checks.check_valid(optimised, what="invalid once optimised")
    for number in [rng.getrandbits(32) for _ in range(3)]:
        before = _outcome(module.functions[0], [], {"input": number})
        if before[0] != Op.Unreachable and before != _outcome(optimised.functions[0], [], {"input": number}):
            raise Fault(f"another value once optimised, from {'a valid' if valid else 'an invalid'} module")
    try:
        rng.choice([sw.to_glsl, sw.to_hlsl, sw.to_wgsl])(rng.choice([module, optimised]))
    except sw.CompileError as error:
        checks.check_refusal(error, located=False)
    return True
