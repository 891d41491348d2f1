"""Root signatures. The input is the text of one, and is compiled as the attribute of a small shader."""

import shadewright as sw
from fuzzing import checks, mutators, sources
from shadewright.front.hlsl.tables.root_signatures import ROOT_CLAUSES, TABLE_CLAUSES, WORDS

SHADER = b'Texture2D t[2] : register(t1, space1); [RootSignature("%s")] float4 main() : SV_Target { return t[1][0]; }'
CLAUSES = ROOT_CLAUSES | TABLE_CLAUSES
TABLE = "DescriptorTable(SRV(t0, numDescriptors = 3, space = 1))"
MORE = [
    "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT | DENY_HULL_SHADER_ROOT_ACCESS)",
    "RootConstants(num32BitConstants = 3, b10, space = 2, visibility = SHADER_VISIBILITY_PIXEL)",
    "CBV(b0, flags = DATA_STATIC), SRV(t0), UAV(u0, space = 0x10)",
    "DescriptorTable(CBV(b1), UAV(u1, numDescriptors = unbounded, offset = DESCRIPTOR_RANGE_OFFSET_APPEND, "
    "flags = DESCRIPTORS_VOLATILE | DATA_VOLATILE), visibility = SHADER_VISIBILITY_ALL)",
    "DescriptorTable(Sampler(s0, space = 1, numDescriptors = 4, offset = 2))",
    "StaticSampler(s2, addressU = TEXTURE_ADDRESS_CLAMP, filter = FILTER_ANISOTROPIC, mipLODBias = -0.5f, "
    "maxAnisotropy = 16, comparisonFunc = COMPARISON_LESS, borderColor = STATIC_BORDER_COLOR_OPAQUE_WHITE, maxLOD = 3e38)",
]

mutate = mutators.token_mutator(
    "RootFlags RootConstants CBV SRV UAV Sampler DescriptorTable StaticSampler",
    " ".join(sorted({name for _, parameters in CLAUSES.values() for name in parameters})),
    "b0 b1 b10 t0 t1 t2 u0 u1 s0 s2 t4294967295 t99999999999 t² t",
    f"0 3 16 0x10 0X10 010 1_0 1.5 1e999 nan inf unbounded DESCRIPTOR_RANGE_OFFSET_APPEND {'9' * 5000}",
    *[" ".join(words) for words in WORDS.values()],
)


def seeds(folder):
    if folder is not None:
        return [path.read_bytes() for path in sources.files(folder, "*.rootsig")]
    return [", ".join(parts).encode() for parts in [[TABLE, *MORE], *[[TABLE, more] for more in MORE]]]


def run(data):
    escaped = data.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
    try:
        module = sw.compile(SHADER % escaped, "hlsl", "frag")
    except sw.CompileError as error:
        return checks.check_refusal(error)
    if checks.chooser(data).random() < 0.05:  # the signature leaves no trace in it
        checks.check_valid(module)
    return True
