"""HLSL's intrinsic functions: `name: (description, row, ...)`. front/signatures.py explains a row's four fields.

Here `<n>` is any shape, a matrix included, and `<v>` a scalar or vector. T is what the arguments have in common; the
first row that lists it is chosen, and failing that the first row. A recipe may also be

    = expression        HLSL, in which T and R are the types of the first parameter and of the result
    $BuiltIn            a built-in input
    !handler words      code in front/hlsl/handlers.py

The third field may hold: `@vert,frag` for the stages that have it; `derivatives`; `wave`; `ends` if it ends the shader;
`each` to apply the recipe
to one component at a time; `nv` for a row of NVIDIA's extensions; `finite` for one that may ignore NaN; and
`slot=Class` to give the expression a global `slot` of that storage class, with the type of the last argument.
Names that start with two underscores serve these expressions, and shaders cannot see them.
"""

from __future__ import annotations

_SINGLE = "float float16_t"
_NUMBERS = "f i u"
_HITS = "@rint,rahit,rchit"
_RAYS = "@rint,rahit,rchit,rmiss"
_TRACERS = "@rgen,rchit,rmiss"
_GROUPS = "@comp,task,mesh"


def _each(recipe: str, bases: str = "f", parameters: str = "x", needs: str = "", result: str = "T") -> str:
    """A function of like arguments that works component by component."""
    return f"{result}<n> ({', '.join(['T<n> ' + name for name in parameters.split()])}); {bases}; {needs}; {recipe}"


def _single(op: str, description: str) -> tuple[str, ...]:
    return description, _each(op, _SINGLE)


def _derivative(op: str, description: str) -> tuple[str, ...]:
    return description, _each(op, "float", "x", "derivatives")


def _bound(op: str, description: str) -> tuple[str, ...]:
    return description, _each(f"F{op}", "f", "x y", "finite"), _each(f"N{op}/S{op}/U{op}", _NUMBERS, "x y")


def _bits(result: str, bases: str, description: str, *more: str) -> tuple[str, ...]:
    return description, _each("= x", result, result=result), _each("Bitcast", bases, result=result), *more


def _atomic(op: str, what: str, parameters: str = "T value", original: str = "?") -> tuple[str, ...]:
    forms = [f"ref T dest, {parameters}"] * (original != "!") + [f"ref T dest, {parameters}, out T original"] * bool(
        original
    )
    return f"{what}, as one indivisible step.", *[f"void ({form}); i u; ; !atomic {op}" for form in forms]


def _wave(ops: str, mode: int, bases: str, description: str) -> tuple[str, ...]:
    names = "/".join([f"GroupNonUniform{op}" for op in ops.split("/")])
    partitioned = mode > 2
    signature = "T<n> (T<n> value, uint4 mask)" if partitioned else "T<n> (T<n> value)"
    return description, f"{signature}; {bases}; wave; {names}(3u, #{mode}, value{', mask' * partitioned})"


def _lanes(recipe: str, description: str, index: str = "") -> tuple[str, ...]:
    return description, f"T<n> (T<n> value{index}); {_NUMBERS} bool; wave; GroupNonUniform{recipe}"


def _barrier(scope: str, semantics: int, memory: str, name: str) -> dict[str, tuple[str, ...]]:
    stages = _GROUPS if scope == "2u" else f"{_GROUPS},tesc"
    return {
        name: (
            f"Waits until earlier accesses to {memory} are complete.",
            f"void (); ; {_GROUPS * (scope == '2u')}; MemoryBarrier({scope}, {semantics}u)",
        ),
        f"{name}WithGroupSync": (
            f"Waits until every thread of the group is here, and their accesses to {memory} are complete.",
            f"void (); ; {stages}; ControlBarrier(2u, {scope}, {semantics}u)",
        ),
    }


def _input(result: str, built_in: str, stages: str, description: str) -> tuple[str, ...]:
    return description, f"{result} (); ; {stages}; ${built_in}"


def _transforms(name: str, what: str) -> dict[str, tuple[str, ...]]:
    transposed = (f"The instance's {what} matrix, for column vectors.", f"float3x4 (); ; ; = transpose({name}4x3())")
    stored = _input("float4x3", f"{name}KHR", _HITS, f"The instance's {what} matrix, for row vectors.")
    return {name: transposed, f"{name}3x4": transposed, f"{name}4x3": stored}


def _classify(test: str, description: str) -> tuple[str, ...]:
    return description, _each(test, result="bool")


def _old_sampling() -> dict[str, tuple[str, ...]]:
    rows: dict[str, tuple[str, ...]] = {}
    for shape, size in (("1D", 1), ("2D", 2), ("3D", 3), ("CUBE", 3)):
        position, head = f"float{size}".rstrip("1"), f"float4 (sampler{shape} s"
        part = "p." + "xyz"[:size]
        graded = f"{head}, {position} p, {position} dx, {position} dy); ; ; = s.SampleGrad(p, dx, dy)"
        name = f"tex{shape}"
        rows[name] = ("Samples a Direct3D 9 texture.", f"{head}, {position} p); ; ; = s.Sample(p)", graded)
        rows[f"{name}grad"] = ("Samples a Direct3D 9 texture with given derivatives.", graded)
        for suffix, recipe, how in (
            ("lod", f"SampleLevel({part}, p.w)", "at the level p.w"),
            ("bias", f"SampleBias({part}, p.w)", "with p.w added to the level"),
            ("proj", f"Sample({part} / p.w)", "after dividing by p.w"),
        ):
            rows[name + suffix] = (f"Samples a Direct3D 9 texture {how}.", f"{head}, float4 p); ; ; = s.{recipe}")
    return rows


def _packing() -> dict[str, tuple[str, ...]]:
    rows: dict[str, tuple[str, ...]] = {}
    for letter, scalar, low, high in (("s", "int", -128, 127), ("u", "uint", 0, 255)):
        rows[f"pack_{letter}8"] = (
            "Packs the low bytes of four integers into one word.",
            "uint (uint4 x); ; ; = x.x & 255 | (x.y & 255) << 8 | (x.z & 255) << 16 | x.w << 24",
        )
        rows[f"pack_clamp_{letter}8"] = (
            f"Clamps four integers from {low} to {high} and packs them into one word.",
            f"uint (int4 x); ; ; = pack_u8(clamp(x, {low}, {high}))",
        )
        for width, result in ((16, f"{scalar}16_t4"), (32, f"{scalar}4")):
            rows[f"unpack_{letter}8{letter}{width}"] = (
                "Widens each of a word's four bytes.",
                f"{result} (uint x); ; ; = (R)(({scalar})x << {scalar}4(24, 16, 8, 0) >> 24)",
            )
        rows[f"dot4add_{scalar[0]}8packed"] = (
            "Adds the products of two words' four bytes to a sum.",
            f"{scalar} (uint a, uint b, {scalar} sum); ; ; "
            f"= sum + dot(unpack_{letter}8{letter}32(a), unpack_{letter}8{letter}32(b))",
        )
    return rows


_TRACE = "RaytracingAccelerationStructure scene, uint flags, uint mask, uint offset, uint stride, uint miss"
_TRACED = "scene, flags, mask, offset, stride, miss, ray.Origin, ray.TMin, ray.Direction, ray.TMax"
_RAY = "float3 origin, float near, float3 direction, float far"
_LOW_HIGH = "uint<n> (T<n> x); uint64_t int64_t; ; = "
_WINDOWS = "uint4(s.x, s.x >> 8 | s.y << 24, s.x >> 16 | s.y << 16, s.x >> 24 | s.y << 8)"

INTRINSICS: dict[str, tuple[str, ...]] = {
    "abs": ("The magnitude of x.", _each("FAbs/SAbs", "f i"), _each("= x", "u")),
    "acos": _single("Acos", "The angle, in radians, whose cosine is x."),
    "asin": _single("Asin", "The angle, in radians, whose sine is x."),
    "atan": _single("Atan", "The angle, in radians, whose tangent is x."),
    "atan2": ("The angle, from -pi to pi, of the point (x, y).", _each("Atan2", _SINGLE, "y x")),
    "cos": _single("Cos", "The cosine of an angle in radians."),
    "sin": _single("Sin", "The sine of an angle in radians."),
    "tan": _single("Tan", "The tangent of an angle in radians."),
    "cosh": _single("Cosh", "The hyperbolic cosine of x."),
    "sinh": _single("Sinh", "The hyperbolic sine of x."),
    "tanh": _single("Tanh", "The hyperbolic tangent of x."),
    "sincos": (
        "Both the sine and the cosine of an angle.",
        f"void (T<n> x, out T<n> s, out T<n> c); {_SINGLE}; ; = s = sin(x), c = cos(x)",
    ),
    "degrees": _single("Degrees", "Radians converted to degrees."),
    "radians": _single("Radians", "Degrees converted to radians."),
    "exp": _single("Exp", "e to the power x."),
    "exp2": _single("Exp2", "2 to the power x."),
    "log": _single("Log", "The natural logarithm of x."),
    "log2": _single("Log2", "The base-2 logarithm of x."),
    "log10": _single("= log2(x) * 0.30102999566398120", "The base-10 logarithm of x."),
    "pow": ("x to the power y. x must not be negative.", _each("Pow", _SINGLE, "x y")),
    "sqrt": ("The square root of x.", _each("Sqrt")),
    "rsqrt": ("One over the square root of x.", _each("InverseSqrt")),
    "rcp": ("One over x.", _each("= 1 / x")),
    "ceil": ("The nearest whole number at or above x.", _each("Ceil")),
    "floor": ("The nearest whole number at or below x.", _each("Floor")),
    "round": ("The nearest whole number; halves go to the even one.", _each("RoundEven")),
    "trunc": ("x without its fraction.", _each("Trunc")),
    "frac": ("How far x lies above the whole number at or below it.", _each("Fract")),
    "fmod": ("The remainder of x / y, with the sign of x.", _each("FRem", "f", "x y")),
    "modf": (
        "Splits x into a fraction and a whole part, both with its sign.",
        "T<n> (T<n> x, out T<n> whole); f; ; ModfStruct(x) -> return, whole",
    ),
    "frexp": (
        "Splits x into a mantissa from 0.5 to 1 and a power of two.",
        "T<n> (T<n> x, out int<n> exponent); f; ; FrexpStruct(x) -> return, exponent",
    ),
    "ldexp": ("x times 2 to the power exponent.", _each("= x * exp2(exponent)", _SINGLE, "x exponent")),
    "sign": (
        "-1, 0 or 1, as an integer.",
        _each("ConvertFToS(FSign:x(x))", result="int"),
        _each("SSign", "int", result="int"),
        _each("= (R)(x > 0) - (R)(x < 0)", "i u", result="int"),
    ),
    "min": _bound("Min", "The smaller of two values. NaN loses to a number."),
    "max": _bound("Max", "The larger of two values. NaN loses to a number."),
    "clamp": ("x, kept from low to high.", _each("FClamp/SClamp/UClamp", _NUMBERS, "x low high")),
    "saturate": ("x, kept from 0 to 1. NaN becomes 0.", _each("!saturate")),
    "lerp": ("The blend x + s * (y - x).", _each("FMix", "f", "x y s")),
    "step": ("1 where x is at least edge, else 0.", _each("Step", "f", "edge x")),
    "smoothstep": ("A smooth rise from 0 at low to 1 at high.", _each("SmoothStep", "f", "low high x")),
    "mad": ("a * b + c.", _each("Fma", "f", "a b c"), _each("= a * b + c", "i u", "a b c")),
    "fma": ("a * b + c, rounded once.", _each("Fma", "f", "a b c")),
    "isnan": _classify("IsNan", "Whether x is not a number."),
    "isinf": _classify("IsInf", "Whether x is infinite."),
    "isfinite": _classify("= !(isnan(x) || isinf(x))", "Whether x is neither infinite nor NaN."),
    "isnormal": (
        "Whether x is finite, and neither zero nor subnormal.",
        _each("= (asuint(x) >> 23 & 255) - 1 < 254", "float", result="bool"),
        _each("= (asuint16(x) >> 10 & 31) - 1 < 30", "float16_t", result="bool"),
    ),
    "dot": (
        "The sum of the products of two vectors' components.",
        "T (T<v> a, T<v> b); f; ; !dot",
        "T (T<v> a, T<v> b); i u; ; !dot",
    ),
    "cross": ("The vector perpendicular to both.", "T<3> (T<3> a, T<3> b); f; ; Cross"),
    "length": ("The length of a vector.", "T (T<v> x); f; ; Length"),
    "distance": ("The distance between two points.", "T (T<v> a, T<v> b); f; ; Distance"),
    "normalize": ("The vector of length 1 in the direction of x.", "T<v> (T<v> x); f; ; Normalize"),
    "reflect": ("The direction of a ray after it bounces off a surface.", "T<v> (T<v> ray, T<v> normal); f; ; Reflect"),
    "refract": (
        "The direction of a ray after it enters a surface, or zero if it cannot.",
        "T<v> (T<v> ray, T<v> normal, T ratio); f; ; Refract",
    ),
    "faceforward": (
        "n, flipped unless the ray runs against the surface's normal.",
        "T<v> (T<v> n, T<v> ray, T<v> normal); f; ; FaceForward",
    ),
    "dst": (
        "The attenuation vector (1, a.y * b.y, a.z, b.w).",
        f"T<4> (T<4> a, T<4> b); {_NUMBERS}; ; = T(1, a.y * b.y, a.z, b.w)",
    ),
    "lit": (
        "The ambient, diffuse and specular factors of Blinn-Phong lighting.",
        f"T<4> (T nl, T nh, T power); {_SINGLE}; ; = R(1, max(nl, 0), min(nl, nh) < 0 ? 0 : pow(nh, power), 1)",
    ),
    "mul": ("The product of matrices, vectors or scalars in linear algebra.", "any (any a, any b); ; ; !mul"),
    "transpose": ("The matrix with rows and columns swapped.", "any (any matrix); ; ; !transpose"),
    "determinant": ("The determinant of a square matrix.", "any (any matrix); ; ; !determinant"),
    "all": ("Whether no component is zero.", "bool (any x); ; ; !reduce All"),
    "any": ("Whether some component is not zero.", "bool (any x); ; ; !reduce Any"),
    "and": ("Logical and, for each component.", _each("LogicalAnd", "bool", "a b")),
    "or": ("Logical or, for each component.", _each("LogicalOr", "bool", "a b")),
    "select": (
        "For each component, a where the condition holds and b elsewhere.",
        "any (any condition, any a, any b); ; ; !select",
    ),
    "clip": ("Discards the pixel if any component is negative.", "void (any x); ; @frag; !clip"),
    "ddx": _derivative("DPdx", "How x changes from this pixel to the next along the screen's x."),
    "ddy": _derivative("DPdy", "How x changes from this pixel to the next along the screen's y."),
    "ddx_coarse": _derivative("DPdxCoarse", "ddx, with one value for the whole quad."),
    "ddy_coarse": _derivative("DPdyCoarse", "ddy, with one value for the whole quad."),
    "ddx_fine": _derivative("DPdxFine", "ddx, for this pixel's own row."),
    "ddy_fine": _derivative("DPdyFine", "ddy, for this pixel's own column."),
    "fwidth": _derivative("Fwidth", "abs(ddx(x)) + abs(ddy(x))."),
    "asfloat": _bits("float", "uint int", "The float with the same bits."),
    "asint": _bits("int", "uint float", "The int with the same bits."),
    "asuint": _bits(
        "uint",
        "int float",
        "The uint with the same bits, or the two halves of a double.",
        "void (double<n> x, out uint<n> low, out uint<n> high); ; each; = low = __halves(x).x, high = __halves(x).y",
    ),
    "asfloat16": _bits("float16_t", "uint16_t int16_t", "The 16-bit float with the same bits."),
    "asint16": _bits("int16_t", "uint16_t float16_t", "The 16-bit int with the same bits."),
    "asuint16": _bits("uint16_t", "int16_t float16_t", "The 16-bit uint with the same bits."),
    "asdouble": (
        "The double with these two halves as its bits.",
        "double<n> (uint<n> low, uint<n> high); ; each; = __double(uint2(low, high))",
    ),
    "__halves": ("", "uint2 (T x); double uint64_t int64_t; ; Bitcast"),
    "__double": ("", "double (uint2 x); ; ; Bitcast"),
    "f16tof32": ("The float that the low 16 bits stand for.", "float<n> (uint<n> x); ; each; = __unpack_half(x).x"),
    "f32tof16": ("The bits of x as a 16-bit float.", "uint<n> (float<n> x); ; each; = __pack_half(float2(x, 0))"),
    "__unpack_half": ("", "float2 (uint x); ; ; UnpackHalf2x16"),
    "__pack_half": ("", "uint (float2 x); ; ; PackHalf2x16"),
    "D3DCOLORtoUBYTE4": (
        "A colour's components as integers up to 255, with red and blue swapped.",
        "int4 (float4 x); ; ; = (int4)(x.zyxw * 255.001953)",
    ),
    "countbits": (
        "How many bits are set.",
        _each("BitCount", "uint int", result="uint"),
        _each("= countbits((R)x & 65535)", "uint16_t int16_t", result="uint"),
        f"{_LOW_HIGH}countbits((R)x) + countbits((R)(x >> 32))",
    ),
    "firstbitlow": (
        "The place of the lowest set bit, or all ones if there is none.",
        _each("FindILsb", "uint int", result="uint"),
        f"{_LOW_HIGH}min(firstbitlow((R)x), firstbitlow((R)(x >> 32)) | 32)",
    ),
    "firstbithigh": (
        "The place of the highest bit that differs from the sign, or all ones if there is none.",
        _each("FindUMsb/FindSMsb/FindUMsb", "uint int", result="uint"),
        _each("= firstbithigh((R)(x < 0 ? ~x : x))", "uint16_t int16_t", result="uint"),
        _each("= x >> 32 != 0 ? firstbithigh((R)(x >> 32)) + 32 : firstbithigh((R)x)", "uint64_t", result="uint"),
        _each("= firstbithigh((uint64_t)(x < 0 ? ~x : x))", "int64_t", needs="each", result="uint"),
    ),
    "reversebits": (
        "The bits in reverse order.",
        _each("BitReverse", "uint int"),
        _each("= (T)(reversebits((uint)x) >> 16)", "uint16_t int16_t", needs="each"),
        _each("= (T)reversebits((uint)x) << 32 | (T)reversebits((uint)(x >> 32))", "uint64_t int64_t", needs="each"),
    ),
    "msad4": (
        "Sums of absolute differences between four bytes and each of four windows on eight; zero bytes are left out.",
        f"uint4 (uint reference, uint2 s, uint4 sums); ; ; = sums + __difference(reference, {_WINDOWS})",
    ),
    "__difference": (
        "",
        "uint<n> (uint<n> a, uint<n> b); ; each; "
        "= dot(abs((int4)(unpack_u8u32(a) - unpack_u8u32(b))), (int4)(unpack_u8u32(a) != 0))",
    ),
    "dot2add": (
        "Adds the dot product of two half vectors to a float.",
        "float (T<2> a, T<2> b, float sum); f; ; = sum + dot((float2)a, (float2)b)",
    ),
    "AddUint64": (
        "Adds 64-bit integers that are held as pairs of words, low word first.",
        "uint2 (uint2 a, uint2 b); ; ; = a + b + uint2(0, a.x + b.x < a.x)",
        "uint4 (uint4 a, uint4 b); ; ; = uint4(AddUint64(a.xy, b.xy), AddUint64(a.zw, b.zw))",
    ),
    **_packing(),
    **_old_sampling(),
    "InterlockedAdd": _atomic("IAdd", "Adds to shared or writable memory"),
    "InterlockedMin": _atomic("SMin/SMin/UMin", "Keeps the smaller value in shared or writable memory"),
    "InterlockedMax": _atomic("SMax/SMax/UMax", "Keeps the larger value in shared or writable memory"),
    "InterlockedAnd": _atomic("And", "Clears bits in shared or writable memory"),
    "InterlockedOr": _atomic("Or", "Sets bits in shared or writable memory"),
    "InterlockedXor": _atomic("Xor", "Flips bits in shared or writable memory"),
    "InterlockedExchange": _atomic("Exchange", "Replaces a value in shared or writable memory", original="!"),
    "InterlockedCompareExchange": _atomic(
        "CompareExchange", "Replaces a value if it equals `compare`, and gives the old one", "T compare, T value", "!"
    ),
    "InterlockedCompareStore": _atomic(
        "CompareExchange", "Replaces a value if it equals `compare`", "T compare, T value", ""
    ),
    **_barrier("2u", 0x108, "groupshared memory", "GroupMemoryBarrier"),
    **_barrier("@scope", 0x848, "buffers and textures", "DeviceMemoryBarrier"),
    **_barrier("@scope", 0x948, "all memory", "AllMemoryBarrier"),
    "Barrier": (
        "Orders accesses to some kinds of memory, and may wait for the group.",
        "void (const uint memory, const uint semantics); ; ; !barrier",
    ),
    "NonUniformResourceIndex": (
        "Marks an index of a resource array that may differ between lanes.",
        "T<v> (T<v> index); u i; ; @nonuniform",
    ),
    "CheckAccessFullyMapped": (
        "Whether all the memory behind a texture access was resident.",
        "bool (uint status); ; ; ImageSparseTexelsResident",
    ),
    "EvaluateAttributeCentroid": (
        "An input's value at the covered centre.",
        "any (any input); ; @frag; !input",
    ),
    "EvaluateAttributeAtSample": (
        "An input's value at a sample.",
        "any (any input, uint sample); ; @frag; !input",
    ),
    "EvaluateAttributeSnapped": (
        "An input's value at an offset in sixteenths of a pixel.",
        "any (any input, int2 offset); ; @frag; !input",
    ),
    "GetAttributeAtVertex": (
        "A nointerpolation input's value at one vertex of the triangle.",
        "any (any input, uint vertex); ; @frag; !input",
    ),
    "IsHelperLane": ("Whether this lane runs only to give derivatives.", "bool (); ; @frag; IsHelperInvocationEXT"),
    "DebugBreak": ("Stops a debugger here.", "void (); ; ; NonSemantic.DebugBreak#1"),
    "printf": ("Sends a formatted message to the debugging layer.", "void (any format, ... values); ; ; !printf"),
    "WaveGetLaneCount": _input("uint", "SubgroupSize", "wave", "How many lanes a wave has."),
    "WaveGetLaneIndex": _input("uint", "SubgroupLocalInvocationId", "wave", "This lane's place in its wave."),
    "WaveIsFirstLane": ("Whether this is the first active lane.", "bool (); ; wave; GroupNonUniformElect(3u)"),
    "WaveActiveAnyTrue": ("Whether it holds in some active lane.", "bool (bool x); ; wave; GroupNonUniformAny(3u, x)"),
    "WaveActiveAllTrue": ("Whether it holds in every active lane.", "bool (bool x); ; wave; GroupNonUniformAll(3u, x)"),
    "WaveActiveAllEqual": (
        "For each component, whether all active lanes have the same value.",
        _each("GroupNonUniformAllEqual(3u, x)", f"{_NUMBERS} bool", "x", "wave each", "bool"),
    ),
    "WaveActiveBallot": (
        "A bit for each active lane where it holds.",
        "uint4 (bool x); ; wave; GroupNonUniformBallot(3u, x)",
    ),
    "WaveActiveCountBits": (
        "In how many active lanes it holds.",
        "uint (bool x); ; wave; GroupNonUniformBallotBitCount(3u, #0, GroupNonUniformBallot:uvec4(3u, x))",
    ),
    "WavePrefixCountBits": (
        "In how many earlier active lanes it holds.",
        "uint (bool x); ; wave; GroupNonUniformBallotBitCount(3u, #2, GroupNonUniformBallot:uvec4(3u, x))",
    ),
    "WaveActiveSum": _wave("FAdd/IAdd", 0, _NUMBERS, "The sum over the active lanes."),
    "WaveActiveProduct": _wave("FMul/IMul", 0, _NUMBERS, "The product over the active lanes."),
    "WaveActiveMin": _wave("FMin/SMin/UMin", 0, _NUMBERS, "The least value in the active lanes."),
    "WaveActiveMax": _wave("FMax/SMax/UMax", 0, _NUMBERS, "The greatest value in the active lanes."),
    "WavePrefixSum": _wave("FAdd/IAdd", 2, _NUMBERS, "The sum over the earlier active lanes."),
    "WavePrefixProduct": _wave("FMul/IMul", 2, _NUMBERS, "The product over the earlier active lanes."),
    "WaveMultiPrefixSum": _wave("FAdd/IAdd", 8, _NUMBERS, "The sum over the earlier lanes of a mask."),
    "WaveMultiPrefixProduct": _wave("FMul/IMul", 8, _NUMBERS, "The product over the earlier lanes of a mask."),
    **{
        f"Wave{kind}Bit{op}": _wave(f"Bitwise{op}", mode, "u i", f"The bitwise {op.lower()} over {lanes}.")
        for op in ("And", "Or", "Xor")
        for kind, mode, lanes in (("Active", 0, "the active lanes"), ("MultiPrefix", 8, "the earlier lanes of a mask"))
    },
    "WaveMultiPrefixCountBits": (
        "In how many earlier lanes of a mask it holds.",
        "uint (bool x, uint4 mask); ; ; = WaveMultiPrefixSum((uint)x, mask)",
    ),
    "WaveMatch": (
        "A bit for each active lane that has the same value.",
        f"uint4 (T<v> x); {_NUMBERS} bool; wave; GroupNonUniformPartitionEXT",
    ),
    "WaveReadLaneFirst": _lanes("BroadcastFirst(3u, value)", "The value in the first active lane."),
    "WaveReadLaneAt": _lanes("Shuffle(3u, value, lane)", "The value in a given lane.", ", uint lane"),
    "QuadReadAcrossX": _lanes("QuadSwap(3u, value, 0u)", "The value in the quad's other column."),
    "QuadReadAcrossY": _lanes("QuadSwap(3u, value, 1u)", "The value in the quad's other row."),
    "QuadReadAcrossDiagonal": _lanes("QuadSwap(3u, value, 2u)", "The value in the quad's opposite corner."),
    "QuadReadLaneAt": (
        *_lanes("QuadBroadcast(3u, value, lane)", "The value in a given lane of the quad.", ", const uint lane"),
        f"T<n> (T<n> value, uint lane); {_NUMBERS} bool; ; = WaveReadLaneAt(value, WaveGetLaneIndex() & ~3u | lane & 3)",
    ),
    **{
        name: (
            f"Whether it holds in {lanes} lane of the quad.",
            f"bool (bool x); ; ; = x {op} QuadReadAcrossX(x) {op} QuadReadAcrossY(x) {op} QuadReadAcrossDiagonal(x)",
        )
        for name, op, lanes in (("QuadAny", "||", "some"), ("QuadAll", "&&", "every"))
    },
    "SetMeshOutputCounts": (
        "Says how many vertices and primitives the group writes.",
        "void (uint vertices, uint primitives); ; @mesh; !mesh counts",
    ),
    "DispatchMesh": (
        "Launches groups of the mesh shader with a payload, and ends this shader.",
        "void (uint x, uint y, uint z, any payload); ; @task ends; !mesh dispatch",
    ),
    "TraceRay": (
        "Sends a ray through a scene, and runs the shaders of what it meets.",
        f"void ({_TRACE}, RayDesc ray, inout any payload); ; {_TRACERS} slot=RayPayloadKHR; "
        f"= slot = payload, __trace({_TRACED}, slot), payload = slot",
    ),
    "__trace": (
        "",
        f"void ({_TRACE}, {_RAY}, ref any slot); ; nv; "
        "TraceNV(scene, flags, mask, offset, stride, miss, origin, near, direction, far, @location(slot))",
        f"void ({_TRACE}, {_RAY}, ref any slot); ; ; "
        "TraceRayKHR(scene, flags, mask, offset, stride, miss, origin, near, direction, far, &slot)",
    ),
    "CallShader": (
        "Runs a callable shader from the shader binding table.",
        f"void (uint index, inout any data); ; {_TRACERS},rcall slot=CallableDataKHR; "
        "= slot = data, __call(index, slot), data = slot",
    ),
    "__call": (
        "",
        "void (uint index, ref any slot); ; nv; ExecuteCallableNV(index, @location(slot))",
        "void (uint index, ref any slot); ; ; ExecuteCallableKHR(index, &slot)",
    ),
    "ReportHit": (
        "Reports an intersection, and says whether it was accepted.",
        "bool (float t, uint kind, any attributes); ; @rint slot=HitAttributeKHR; = slot = attributes, __report(t, kind)",
    ),
    "__report": ("", "bool (float t, uint kind); ; ; ReportIntersectionKHR"),
    "IgnoreHit": (
        "Rejects this hit and ends the shader.",
        "void (); ; @rahit nv; IgnoreIntersectionNV",
        "void (); ; @rahit ends; IgnoreIntersectionKHR",
    ),
    "AcceptHitAndEndSearch": (
        "Accepts this hit, stops the search and ends the shader.",
        "void (); ; @rahit nv; TerminateRayNV",
        "void (); ; @rahit ends; TerminateRayKHR",
    ),
    "DispatchRaysIndex": _input("uint3", "LaunchIdKHR", f"{_RAYS},rgen,rcall", "This thread's place in the dispatch."),
    "DispatchRaysDimensions": _input("uint3", "LaunchSizeKHR", f"{_RAYS},rgen,rcall", "The size of the dispatch."),
    "WorldRayOrigin": _input("float3", "WorldRayOriginKHR", _RAYS, "Where the ray starts, in world space."),
    "WorldRayDirection": _input("float3", "WorldRayDirectionKHR", _RAYS, "The ray's direction, in world space."),
    "ObjectRayOrigin": _input("float3", "ObjectRayOriginKHR", _HITS, "Where the ray starts, in object space."),
    "ObjectRayDirection": _input("float3", "ObjectRayDirectionKHR", _HITS, "The ray's direction, in object space."),
    "RayTMin": _input("float", "RayTminKHR", _RAYS, "The distance at which the ray starts."),
    "RayTCurrent": _input("float", "RayTmaxKHR", _RAYS, "The distance of the nearest hit so far."),
    "RayFlags": _input("uint", "IncomingRayFlagsKHR", _RAYS, "The flags that the ray was traced with."),
    "InstanceIndex": _input("uint", "InstanceId", _HITS, "The instance's place in the scene."),
    "InstanceID": _input("uint", "InstanceCustomIndexKHR", _HITS, "The number that the application gave the instance."),
    "GeometryIndex": _input("uint", "RayGeometryIndexKHR", _HITS, "The geometry's place in its instance."),
    "PrimitiveIndex": _input("uint", "PrimitiveId", _HITS, "The primitive's place in its geometry."),
    "HitKind": _input("uint", "HitKindKHR", "@rahit,rchit", "Which face was hit, or what ReportHit was told."),
    **_transforms("ObjectToWorld", "object-to-world"),
    **_transforms("WorldToObject", "world-to-object"),
    "vk::ReadClock": ("A counter that rises with time.", "uint64_t (const uint scope); ; ; !clock"),
    "vk::RawBufferLoad": (
        "Reads a value at a device address.",
        "any (uint64_t address); ; ; !pointer raw",
        "any (uint64_t address, const uint alignment); ; ; !pointer raw",
    ),
    "vk::RawBufferStore": (
        "Writes a value at a device address.",
        "void (uint64_t address, any value); ; ; !pointer raw",
        "void (uint64_t address, any value, const uint alignment); ; ; !pointer raw",
    ),
    "vk::static_pointer_cast": ("A buffer pointer to a base type.", "any (any pointer); ; ; !pointer repoint"),
    "vk::reinterpret_pointer_cast": ("A buffer pointer to another type.", "any (any pointer); ; ; !pointer repoint"),
}
# Direct3D has these, and Vulkan has nothing that they could become. Name: (description, result)
ONLY_DIRECT3D = {
    "abort": ("Ends the draw or dispatch, for a debugger.", "void"),
    "errorf": ("Sends an error message to the debugging layer.", "void"),
    "noise": ("Perlin noise from -1 to 1, for shaders that fill a texture on the host.", "float"),
    "GetRenderTargetSampleCount": ("How many samples each pixel of the render target has.", "uint"),
    "GetRenderTargetSamplePosition": ("Where a sample lies in a pixel of the render target.", "float2"),
    "InterlockedCompareExchangeFloatBitwise": ("Replaces a float that has given bits, and gives the old one.", "void"),
    "InterlockedCompareStoreFloatBitwise": ("Replaces a float that has given bits.", "void"),
    "ProcessIsolineTessFactors": ("Rounds the tessellation factors of a set of lines.", "void"),
    **{
        f"Process{shape}TessFactors{how}": ("Rounds a patch's edge factors, and derives the inner ones.", "void")
        for shape in ("Tri", "Quad", "2DQuad")
        for how in ("Avg", "Max", "Min")
    },
}
