"""Atomic functions on memory, images and counters, and the votes of GLSL 4.60."""

from __future__ import annotations

from shadewright.front.glsl.tables import requirements as R

_WIDE = "int64_t uint64_t"
_FLOATS = "EXT_shader_atomic_float"

# name: (opcodes, when it takes floats)
OPERATIONS = {
    "Add": ("AtomicFAddEXT/AtomicIAdd", _FLOATS),
    "Min": ("AtomicFMinEXT/AtomicSMin/AtomicUMin", "EXT_shader_atomic_float2"),
    "Max": ("AtomicFMaxEXT/AtomicSMax/AtomicUMax", "EXT_shader_atomic_float2"),
    "And": ("AtomicAnd", None),
    "Or": ("AtomicOr", None),
    "Xor": ("AtomicXor", None),
    "Exchange": ("AtomicExchange", _FLOATS),
    "CompSwap": ("AtomicCompareExchange", None),
    "Load": ("AtomicLoad", _FLOATS),
    "Store": ("AtomicStore", _FLOATS),
}


def atomic_forms(name: str, type: str, pointer: str) -> list[tuple[str, str, str, str]]:
    """An operation without and with explicit scope: (result, its own parameters, requirement, recipe)."""
    ops = OPERATIONS[name][0]
    data = {"Load": [], "CompSwap": ["compare", "data"]}.get(name, ["data"])
    suffixes = ["Equal", "Unequal"] if name == "CompSwap" else [""]
    given = "".join([f", {type} {word}" for word in data])
    scoped = ", const int scope" + "".join([f", const int storage{s}, const int semantics{s}" for s in suffixes])
    passed = "".join([f", {word}" for word in reversed(data)])
    semantics = ", ".join([f"storage{s}|semantics{s}" for s in suffixes])
    result = "void" if name == "Store" else f"highp {type}"
    forms = [(result, given + scoped, R.SCOPES, f"{ops}({pointer}, scope, {semantics}{passed})")]
    if name not in ("Load", "Store"):
        forms.insert(0, (result, given, "", f"{ops}({pointer}, @scope{', 0u' * len(suffixes)}{passed})"))
    return forms


def _on_memory(name: str) -> list[str]:
    kinds = [("T", "int uint", f"{R.BUFFERS} ARB_compute_shader"), ("T", _WIDE, "EXT_shader_atomic_int64")]
    floats = OPERATIONS[name][1]
    if floats:
        kinds += [("T", "f", floats)] + [(f"T<{n}>", "float16_t", "NV_shader_atomic_fp16_vector") for n in (2, 4)]
    return [
        f"{result} (ref {type} memory{rest}); {bases}; {f'{needs}+{also}' if also and ' ' not in needs else also or needs}; {recipe}"
        for type, bases, needs in kinds
        for result, rest, also, recipe in atomic_forms(name, type, "&memory")
    ]


def _on_counter(name: str, requirement: str) -> str:
    _, rest, _, recipe = atomic_forms("Add" if name == "Subtract" else name, "uint", "&counter")[0]
    recipe = recipe.replace("AtomicIAdd", "AtomicISub") if name == "Subtract" else recipe
    return f"uint (atomic_uint counter{rest}); uint; {requirement}; {recipe}"


FUNCTIONS: dict[str, str | list[str]] = {
    **{f"atomic{name}": _on_memory(name) for name in OPERATIONS},
    **{
        f"atomicCounter{name}{suffix}": _on_counter(name, requirement)
        for name in "Add Subtract Min Max And Or Xor Exchange CompSwap".split()
        for suffix, requirement in (("", "460"), ("ARB", "ARB_shader_atomic_counter_ops"))
    },
    "atomicCounter": f"uint (atomic_uint counter); ; {R.COUNTERS}; AtomicLoad(&counter, @scope, 0u)",
    "atomicCounterIncrement": [
        "Adds 1 to a counter, and returns the value before.",
        f"uint (atomic_uint counter); ; {R.COUNTERS}; AtomicIIncrement(&counter, @scope, 0u)",
    ],
    "atomicCounterDecrement": [
        "Takes 1 from a counter, and returns the value after.",
        f"uint (atomic_uint counter); ; {R.COUNTERS}; ISub(AtomicIDecrement(&counter, @scope, 0u), 1u)",
    ],
    **{
        name + suffix: f"bool (bool value); ; {requirement}; {op}"
        for name, op in (
            ("anyInvocation", "SubgroupAnyKHR"),
            ("allInvocations", "SubgroupAllKHR"),
            ("allInvocationsEqual", "SubgroupAllEqualKHR"),
        )
        for suffix, requirement in (("", "460"), ("ARB", "ARB_shader_group_vote"))
    },
}
