"""Modules that are extreme in one way each, as assembly. `n` sets how extreme."""

HEAD = """OpCapability Shader OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out {entries} OpExecutionMode %main OriginUpperLeft {notes}
OpDecorate %in Location 0 OpDecorate %out Location 0
%void = OpTypeVoid %bool = OpTypeBool %f = OpTypeFloat 32 %u = OpTypeInt 32 0 %fn = OpTypeFunction %void
%ffn = OpTypeFunction %f %f %pi = OpTypePointer Input %f %po = OpTypePointer Output %f %pf = OpTypePointer Function %f
%in = OpVariable %pi Input %out = OpVariable %po Output
%zero = OpConstant %u 0 %one = OpConstant %u 1 %turns = OpConstant %u 1000 %half = OpConstant %f 0.5
{types}
%main = OpFunction %void None %fn %start = OpLabel {variables}
%v0 = OpLoad %f %in %c = OpFOrdLessThan %bool %v0 %half %index = OpConvertFToU %u %v0
{code}
OpReturn OpFunctionEnd
{functions}
"""


def module(**parts):
    return HEAD.format(**dict.fromkeys(["entries", "notes", "types", "variables", "code", "functions"], "") | parts)


def each(n, text, backward=False):
    """`i` counts from 1, `h` is the one before and `j` the one after."""
    return "\n".join(text.format(h=i - 1, i=i, j=i + 1) for i in range(1, n + 1)[:: -1 if backward else 1])


def long_sum(n):
    return module(code=each(n, "%v{i} = OpFAdd %f %v{h} %v0") + f" OpStore %out %v{n}")


def else_ifs(n):
    test = "OpSelectionMerge %m{i} None OpBranchConditional %c %t{i} %e{i}"
    down = each(n, test + " %t{i} = OpLabel OpStore %out %v0 OpBranch %m{i} %e{i} = OpLabel")
    return module(code=down + " " + each(n, "OpBranch %m{i} %m{i} = OpLabel", True))


def early_returns(n):
    test = "%a{i} = OpFAdd %f %a{h} %half %c{i} = OpFOrdLessThan %bool %a{i} %half OpSelectionMerge %m{i} None "
    body = each(n, test + "OpBranchConditional %c{i} %t{i} %m{i} %t{i} = OpLabel OpReturnValue %a{i} %m{i} = OpLabel")
    callee = f"%g = OpFunction %f None %ffn %a0 = OpFunctionParameter %f %l = OpLabel {body} OpReturnValue %half"
    return module(code="%r = OpFunctionCall %f %g %v0 OpStore %out %r", functions=callee + " OpFunctionEnd")


def wide_switch(n):
    cases = each(n, "%t{i} = OpLabel %v{i} = OpFAdd %f %v0 %half OpBranch %m")
    head = f"OpSelectionMerge %m None OpSwitch %index %m {each(n, '{i} %t{i}')}"
    return module(code=f"{head} {cases} %m = OpLabel %r = OpPhi %f %v0 %start {each(n, '%v{i} %t{i}')} OpStore %out %r")


def many_variables(n):
    test = "OpSelectionMerge %m{i} None OpBranchConditional %c %t{i} %m{i} "
    code = each(n, test + "%t{i} = OpLabel OpStore %x{i} %v0 OpBranch %m{i} %m{i} = OpLabel")
    total = each(n, "%l{i} = OpLoad %f %x{i} %v{i} = OpFAdd %f %v{h} %l{i}")
    return module(variables=each(n, "%x{i} = OpVariable %pf Function %half"), code=f"{code} {total} OpStore %out %v{n}")


def _calls(n, body):
    head = "%g{i} = OpFunction %f None %ffn %a{i} = OpFunctionParameter %f %l{i} = OpLabel "
    last = head.format(i=0) + "%r0 = OpFAdd %f %a0 %half OpReturnValue %r0 OpFunctionEnd "
    functions = last + each(n, head + body + " OpReturnValue %r{i} OpFunctionEnd")
    return module(code=f"%r = OpFunctionCall %f %g{n} %v0 OpStore %out %r", functions=functions)


def call_chain(n):
    return _calls(n, "%b{i} = OpFAdd %f %a{i} %half %r{i} = OpFunctionCall %f %g{h} %b{i}")


def doubling_calls(n):
    return _calls(n, "%b{i} = OpFunctionCall %f %g{h} %a{i} %r{i} = OpFunctionCall %f %g{h} %b{i}")


def calls_in_branches(n):
    test = "%c{i} = OpFOrdLessThan %bool %a{i} %half OpSelectionMerge %m{i} None OpBranchConditional %c{i} %t{i} %m{i}"
    call = "%t{i} = OpLabel %d{i} = OpFAdd %f %a{i} %half %b{i} = OpFunctionCall %f %g{h} %d{i} OpBranch %m{i}"
    return _calls(n, f"{test} {call} " + "%m{i} = OpLabel %r{i} = OpPhi %f %a{i} %l{i} %b{i} %t{i}")


def _nested(n, row):
    """A variable of a nested type, which is set to zero as a whole and then read in one place."""
    types = f"%t0 = OpTypeStruct %f {each(n, row)} %null = OpConstantNull %t{n} %p = OpTypePointer Function %t{n}"
    code = f"OpStore %x %null %e = OpAccessChain %pf %x {'%zero ' * (n + 1)} %r = OpLoad %f %e OpStore %out %r"
    return module(types=types, variables="%x = OpVariable %p Function", code=code)


def deep_types(n):
    return _nested(n, "%t{i} = OpTypeStruct %t{h}")


def doubling_types(n):
    return _nested(n, "%t{i} = OpTypeStruct %t{h} %t{h}")


def huge_arrays(n):
    return _nested(n, "%t{i} = OpTypeArray %t{h} %turns")


def doubling_block(n):
    types = f"%t0 = OpTypeStruct %f {each(n, '%t{i} = OpTypeStruct %t{h} %t{h}')} %p = OpTypePointer Uniform %t{n}"
    notes = f"OpDecorate %t{n} Block OpDecorate %x Binding 0 OpDecorate %x DescriptorSet 0"
    code = f"%e = OpAccessChain %pu %x {'%zero ' * (n + 1)} %r = OpLoad %f %e OpStore %out %r"
    return module(notes=notes, types=types + " %x = OpVariable %p Uniform %pu = OpTypePointer Uniform %f", code=code)


def doubling_constant(n):
    rows = each(n, "%t{i} = OpTypeStruct %t{h} %t{h} %k{i} = OpConstantComposite %t{i} %k{h} %k{h}")
    types = f"%t0 = OpTypeStruct %f %k0 = OpConstantComposite %t0 %half {rows}"
    return module(types=types, code=f"%r = OpCompositeExtract %f %k{n} {'0 ' * (n + 1)} OpStore %out %r")


def specialisation_chain(n):
    types = f"%k0 = OpSpecConstant %u 1 {each(n, '%k{i} = OpSpecConstantOp %u BitwiseOr %k{h} %k{h}')}"
    types += f" %a = OpTypeArray %f %k{n} %p = OpTypePointer Function %a"
    code = "%e = OpAccessChain %pf %x %index OpStore %e %v0 %r = OpLoad %f %e OpStore %out %r"
    return module(notes="OpDecorate %k0 SpecId 0", types=types, variables="%x = OpVariable %p Function", code=code)


def huge_specialised_array(n):
    types = f"%n = OpConstant %u {n} %a = OpTypeArray %u %n %null = OpConstantNull %a "
    types += "%b = OpSpecConstantOp %a CompositeInsert %one %null 5 %k = OpSpecConstantOp %u CompositeExtract %b 5"
    return module(types=types, code="%r = OpConvertUToF %f %k OpStore %out %r")


def pointer_copies(n):
    return module(code="%p0 = OpCopyObject %po %out " + each(n, "%p{i} = OpCopyObject %po %p{h} OpStore %p{i} %v0"))


def unrolled_nest(n):
    head = "OpBranch %h{i} %h{i} = OpLabel %i{i} = OpPhi %u %zero %b{h} %j{i} %n{i} "
    test = "%c{i} = OpULessThan %bool %i{i} %turns OpLoopMerge %m{i} %n{i} Unroll OpBranchConditional %c{i} %b{i} %m{i}"
    latch = "OpBranch %n{i} %n{i} = OpLabel %j{i} = OpIAdd %u %i{i} %one OpBranch %h{i} %m{i} = OpLabel"
    loops = each(n, head + test + " %b{i} = OpLabel")
    return module(code=f"OpBranch %b0 %b0 = OpLabel {loops} OpStore %out %v0 {each(n, latch, True)}")


def many_entry_points(n):
    entries = each(n, 'OpEntryPoint Fragment %main "e{i}" %in %out')
    return module(entries=entries, code=each(n, "%v{i} = OpLoad %f %in OpStore %out %v{i}"))


def many_notes(n):
    notes = each(n, 'OpDecorate %f UserTypeGOOGLE "t" OpDecorate %out RelaxedPrecision')
    return module(notes=notes, code=each(n, "%v{i} = OpFAdd %f %v{h} %v0 OpStore %out %v{i}"))


def huge_groups(n):
    notes = each(n, "OpDecorate %g RelaxedPrecision") + " %g = OpDecorationGroup OpGroupDecorate %g " + "%out " * n
    return module(notes=notes)


def huge_bound(n):
    return module(code=f"%{n} = OpFAdd %f %v0 %v0 OpStore %out %{n}")
