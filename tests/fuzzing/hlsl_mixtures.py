"""Random HLSL that puts values and types of every kind in every place. Most of it is wrong."""

import re
from pathlib import Path

from shadewright.front.hlsl.tables.intrinsics import INTRINSICS
from shadewright.front.hlsl.tables.methods import METHODS, TEXTURE_METHODS
from shadewright.front.hlsl.tables.semantics import SEMANTICS

# Each is declared if its name is used. One may use those above it.
DECLARATIONS = {
    "S": "struct S { float3 x; int y[2]; bool z; float get() { return x.x; } void set(float v) { x = v; } };",
    "D": "struct D : S { float2x3 w; };",
    "Nil": "struct Nil {};",
    "Bits": "struct Bits { uint x : 3; int y : 5; uint z : 9; };",
    "Kit": "struct Kit { Texture2D x; SamplerState y; float z; };",
    "Ops": "struct Ops { float x; Ops operator+(Ops o) { return o; } float operator[](int n) { return x; } };",
    "E": "enum E { E0, E1 };",
    "Box": "template <typename U> struct Box { U x; U get() { return x; } };",
    "same": "template <typename U> U same(U x) { return x; }",
    "swap": "template <typename U, typename V> void swap(inout U x, out V y) { y = (V)x; }",
    "give": "void give(out float3 x) { x = 1; }",
    "bump": "int bump(inout int x) { return x++; }",
    "none": "void none() {}",
    "spec": "[[vk::constant_id(1)]] const int spec = 2;",
    "specf": "[[vk::constant_id(2)]] const float specf = 2;",
    "table": "static const float2 table[2] = {1, 2, 3, 4};",
    "known": "static const S known = {1, 2, 3, 4, 5, true};",
    "lds": "groupshared uint lds[4];",
    "cb": "ConstantBuffer<S> cb;",
    "tex": "Texture2D tex;",
    "texs": "Texture2D texs[2];",
    "ints": "Texture2DArray<int2> ints;",
    "cube": "TextureCube<float> cube;",
    "ms": "Texture2DMS<float3> ms;",
    "rw": "RWTexture2D<uint> rw;",
    "texels": "RWBuffer<float2> texels;",
    "smp": "SamplerState smp;",
    "cmp": "SamplerComparisonState cmp;",
    "old": "sampler old;",
    "sb": "RWStructuredBuffer<D> sb;",
    "sbs": "RWStructuredBuffer<uint> sbs[2];",
    "raw": "RWByteAddressBuffer raw;",
    "app": "AppendStructuredBuffer<float2> app;",
    "scene": "RaytracingAccelerationStructure scene;",
    **{
        name: f"static {type} {name};"
        for type, name in map(
            str.split,
            "float f,float2 f2,float3 f3,float4 f4,int i,int2 i2,int3 i3,uint u,uint4 u4,bool b,bool3 b3,half h,double d,"
            "int64_t l,min16int2 m2,float1 f1,float2x2 f22,float3x3 f33,int2x3 i23,bool2x2 b22,float1x3 f13,float3x1 f31,"
            "S s,D derived,Nil nil,Bits bits,Kit kit,Ops ops,E e,RayDesc ray,RayQuery<0> query".split(","),
        )
    },
}
NUMBERS = "f f2 f3 f4 i i2 i3 u u4 b b3 h d l m2 f1 f22 f33 i23 b22 f13 f31 e 0 1 2 -1 0.5 1u true spec specf".split()
NUMBERS += (
    "E::E1 lds[i] sb[0].x sb[u].w sb[1].z sbs[1][u] rw[i2] texels[0] bits.y cb.z table[i] f22._11_22 f4.zx".split()
)
OTHERS = (
    "s derived nil bits kit ops ray query table known lds cb tex texs ints cube ms rw texels smp cmp old sb".split()
)
OTHERS += 'sbs raw app scene none() "text" sb[0] texs[i] tex.mips kit.x ResourceDescriptorHeap[1] s.y'.split()
OTHERS += ["SamplerDescriptorHeap[u]", "vk::BufferPointer<S>(l)"]
SCALARS = "f i u b h l e 0 1 spec f1 bits.x".split()
WRITABLE = [each for each in NUMBERS if each[0] in "fiubhdlmsr" and "spec" not in each] + [
    "s",
    "derived",
    "kit",
    "kit.x",
]
PLAIN_TYPES = "float float2 float3 float4 int uint2 bool bool2 half double3 int64_t min16float float1 float2x2".split()
PLAIN_TYPES += "int2x3 bool2x2 float1x3 float3x1 float4x3 S D Nil Bits E uint".split()
ODD_TYPES = (
    "void Kit Ops Texture2D SamplerState sampler sampler2D RWByteAddressBuffer RayQuery<0> RayDesc string".split()
)
ODD_TYPES += "RWTexture2D<uint> RWStructuredBuffer<D> ConstantBuffer<S> uint16_t2 auto".split()
HOLDERS = (
    "Box Box RWStructuredBuffer StructuredBuffer ConstantBuffer TextureBuffer Texture2D RWTexture2D Buffer".split()
)
HOLDERS += "vk::BufferPointer TriangleStream SubpassInput".split()
RECEIVERS = {"structured": "sb", "append": "app", "bytes": "raw", "query": "query"}
CALLS = [(name, rows[1:]) for name, rows in INTRINSICS.items() if rows[0]]
CALLS += [(f"{RECEIVERS[kind]}.{name}", rows[1:]) for kind in RECEIVERS for name, rows in METHODS[kind].items()]

# $x is a value, $l likely a writable one, $c likely a scalar, $t a type, $d array sizes, $m a semantic, $s a statement; the others choose from CHOICES.
VALUES = (
    "$x $o $x;$x $o $x;$u$x;$c ? $x : $x;$l $a $x;$l++;$x[$c];$x.$f;$x.$f;($t)$x;($t$d)$x;$t($x);$t($x, $x);$x, $x;"
    "sizeof($x);same($x);same<$t>($x);swap($l, $l);give($l);bump($l);$S.get();$S.set($x);raw.Load<$t>($c);"
    "raw.Store($c, $x);vk::BufferPointer<$t>(l).Get();vk::RawBufferLoad<$t>(l);$r.$M($x);$r.$M(smp, $x);$r.$M(smp, $x, $x);$r.$M($x, $x, $x);"
    "$r.$M(cmp, $x, $x, $x);$r[$x]"
).split(";")
STATEMENTS = [
    *["$x;", "f4 += $x;", "sb[0].y[0] = $x;", "$l = $x;", "$l $a $x;"],
    *[
        "$q $t v$d = ($t$d)$x; $l $a v;",
        "$q $t v$d = {$x, $x}; f = v.$f;",
        "$t v$d; v = $x; f = v[$c];",
        "$t v = ($t)0; $l = v;",
    ],
    *["if ($c) { $s }", "for (; $c; $x) { $s break; }", "switch ($c) { case $n: $s default: $s }", "$l = ($t)$x;"],
]
GLOBALS = [
    *[
        "$Q $t g$d;",
        "$Q $t g$d;",
        "$Q $t g$d = $x;",
        "$Q $t g$d = ($t)$x;",
        "cbuffer C { $t p; $Q $t g$d : $P; $t q; }",
    ],
    *["struct G { $t x$d; $Q $t y; }; $Q G g$d;", "struct G { $t x; $t y$d; }; RWStructuredBuffer<G> g;"],
    *["typedef $t G$d; $Q G g$d;", "struct G : $t { $t x; }; $Q G g;"],
]
USES = ["$l = g;", "f4 = g.$f;", "f4 = g[$c];", "g[$c] = $x;", "f4 = g[0].$f;", "same(g);", "g = $x;", "f = (float)g;"]
FUNCTIONS = [
    "$t g($p $t x$d) { $s return x; }",
    "$t g($p $t x$d = $x) { x = $x; return $x; }",
    "void g($p $t x) { f = x.$f; }",
]
PORT = "struct V { $i $t x$d : $m; $i $t y : $m; };"
ENTRIES = [
    ("ps", "$t main($i $t x$d : $m, V v) : $m { $s return ($t)x; }"),
    ("ps", "float4 main($p V v, out $t y$d : $m) : SV_Target { return $e; }"),
    ("vs", "V main($p $t x$d : $m) { V v = (V)0; return v; }"),
    ("gs", "[maxvertexcount(3)] void main(line V v[2], $t x : $m, inout PointStream<V> o) { o.Append(v[i]); $s }"),
    ("ds", '[domain("tri")] V main(OutputPatch<V, 3> v, $t x$d : $m) { return v[i]; }'),
    (
        "hs",
        '$t patch(InputPatch<V, 3> v, out $t y$d : $m) : $m { return ($t)1; } [domain("tri")] [outputcontrolpoints(3)] '
        '[patchconstantfunc("patch")] V main(InputPatch<V, 3> v, $t x : $m) { return v[i]; }',
    ),
    (
        "ms",
        '[outputtopology("line")] [numthreads(1, 1, 1)] void main(out $k V v[2], out indices uint2 n[2], in payload $t p) '
        "{ v[i].x$j = $x; v[0] = (V)0; n[0]$j = $x; $s }",
    ),
    ("as", "groupshared $t g$d; [numthreads(1, 1, 1)] void main($t x : $m) { $s DispatchMesh(1, 1, 1, g); }"),
    ("lib", '[shader("closesthit")] void main(inout $t x, $p $t y) { TraceRay(scene, 0, 0, 0, 0, 0, ray, $x); $s }'),
    ("lib", "export $t main($p $t x$d) { $s return $x; }"),
]
CHOICES = {
    "o": "+ - * / % << >> & | ^ == != < >= && ||".split(),
    "a": "= = += *= %= <<= |=".split(),
    "u": "- ~ ! + --".split(),
    "f": "x x x x x y z w xy xxx _m00 _11_12 Length Origin".split(),
    "r": "tex tex ints cube ms rw texels texs[i] kit.x".split(),
    "M": list(TEXTURE_METHODS),
    "d": [""] * 16 + ["[2]"] * 4 + ["[1][3]", "[]", "[2][]", "[spec]"],
    "q": ["", "", "const", "static", "static const", "precise"],
    "Q": ["", "", "", "static", "static const", "const", "groupshared", "row_major", "globallycoherent"]
    + [f"[[vk::{each}]]" for each in ("push_constant", "offset(6)", "offset(64)", "constant_id(7)", "binding(1)")],
    "P": ["A", "packoffset(c4)", "packoffset(c4.y)", "register(c2)"],
    "p": ["", "", "", "out", "inout", "const", "uniform"],
    "i": ["", "", "", "", "nointerpolation", "sample", "centroid noperspective", "[[vk::location(1)]]", "precise"],
    "e": [
        "1",
        "GetAttributeAtVertex(v.x, u)",
        "EvaluateAttributeCentroid(v.y)",
        "EvaluateAttributeAtSample(v.x[1], i)",
    ],
    "n": "0 1 -1 1u true E::E1 spec 5000000000".split(),
    "S": "s derived known cb sb[i] table kit Box<S>(s)".split(),
    "k": ["vertices", "primitives"],
    "j": ["", "", ".x", "[0]", "[i]", ".yx"],
}


def _value(rng, depth):
    if depth <= 0 or rng.random() < 0.45:
        return rng.choice(NUMBERS if rng.random() < 0.75 else OTHERS)
    if rng.random() < 0.6:
        return f"({_filled(rng.choice(VALUES), rng, depth - 1)})"
    name, rows = rng.choice(CALLS)
    signature = rng.choice(rows).partition(";")[0].partition("(")[2]
    parameters, outputs = re.findall(r"(\w+)[,)]", signature), re.findall(r"(?:out|ref) \S+ (?!self)(\w+)", signature)
    fitting = (
        {"self": "", "s": "old", "scene": "scene", "ray": "ray"}
        if name.startswith(("tex", "Trace")) or "." in name
        else {}
    )
    return f"{name}({', '.join(filter(None, [fitting.get(each, None) or '$l' * (each in outputs) or '$x' * (each != 'self') for each in parameters]))})"


def _type(rng):
    if rng.random() < 0.1:
        return f"{rng.choice(HOLDERS)}<{_type(rng)}{rng.choice(CHOICES['d'])} >"
    return rng.choice(PLAIN_TYPES if rng.random() < 0.85 else ODD_TYPES)


def _shape(rng):
    return {"t": _type(rng), "d": rng.choice(CHOICES["d"])}


def _filled(text, rng, depth):
    favourites = _shape(rng)  # parts that agree get further

    def part(match):
        match match[1]:
            case "x":
                return _filled(value, rng, depth - 1) if "$" in (value := _value(rng, depth)) else value
            case "l" | "c":
                return (
                    _filled("$x", rng, depth)
                    if rng.random() < 0.25
                    else rng.choice(WRITABLE if match[1] == "l" else SCALARS)
                )
            case "t" | "d":
                return favourites[match[1]] if rng.random() < 0.8 else _shape(rng)[match[1]]
            case "s":
                return _filled(rng.choice(STATEMENTS), rng, depth - 1) if depth > 0 and rng.random() < 0.5 else ""
            case "m":
                return rng.choice(list(SEMANTICS)) if rng.random() < 0.2 else f"T{rng.randrange(99)}"
        return rng.choice(CHOICES[match[1]])

    return re.sub(r"\$(\w)", part, text)


def mixture(rng):
    """Flags and a shader."""
    profile, head = rng.choice([("ps", "void main()"), ("cs", "[numthreads(4, 1, 1)] void main()")])
    roll = rng.random()
    if roll < 0.5:
        text = f"{head} {{ {rng.choice(STATEMENTS)} }}"
    elif roll < 0.68:
        text = f"{rng.choice(GLOBALS)} {head} {{ {rng.choice(USES)} }}"
    elif roll < 0.78:
        text = f"{rng.choice(FUNCTIONS)} {head} {{ {rng.choice(['g($x);', '$l = g($x);', 'g(($t)0);'])} }}"
    else:
        profile, text = rng.choice(ENTRIES)
        text = PORT + text
    text = _filled(text, rng, rng.choice([1, 1, 2, 3]))
    return f"-T {profile}_6_8", _with_declarations(text)


def corners():
    """The flags and shaders of hlsl_corners.txt. A line is `stage flags|shader` or `stage flags|globals@statements`."""
    for line in Path(__file__).with_name("hlsl_corners.txt").read_text(encoding="utf-8").splitlines():
        head, _, text = line.partition("|")
        stage, _, flags = head.partition(" ")
        if "main(" not in text:
            before, _, statements = text.rpartition("@")
            entry = (
                "[numthreads(4, 1, 1)] void main() { %s }"
                if stage == "cs"
                else "float4 main() : SV_Target { %s return f4; }"
            )
            text = before + entry % statements
        yield f"-T {stage}_6_8 {flags}", _with_declarations(text)


def _with_declarations(text):
    used = set(re.findall(r"\w+", text))
    for name in reversed(DECLARATIONS):
        if name in used:
            used.update(re.findall(r"\w+", DECLARATIONS[name]))
            text = f"{DECLARATIONS[name]}\n{text}"
    return text
