"""The built-in functions of the core language, but for those on textures.

A row is a sentence for editors to show, and then the overloads, in the notation of front/signatures.py. Families such
as sin, cos and tan leave out the sentence, and share one in descriptions.py.
"""

from __future__ import annotations

from shadewright.front.glsl.tables import requirements as R
from shadewright.front.glsl.tables.interpolation import interpolating
from shadewright.front.glsl.tables.requirements import MODERN, SHADER5


def _each(op: str, bases: str = "f", requires: str = "", parameters: str = "x") -> str:
    """A function of like arguments that works component by component."""
    return f"T<n> ({', '.join(['T<n> ' + name for name in parameters.split()])}); {bases}; {requires}; {op}"


def _bound(op: str) -> list[str]:
    ops = f"F{op}/S{op}/U{op}"
    return [
        f"T<n> (T<n> x, {y} y); {bases}; {requires}; {ops}(x, *y)"
        for bases, requires in (("f", ""), ("i u", MODERN))
        for y in ("T<n>", "T")
    ]


def _compare(ops: str, bases: str = "f i u") -> str:
    return f"bool<v> (T<v> x, T<v> y); {bases}; ; {ops}"


_SINGLE = "float float16_t"
_BITS = "330 es300 ARB_shader_bit_encoding ARB_gpu_shader5"
_PACK_2X16 = "400 es300 ARB_shading_language_packing"
_PACK_4X8 = "400 es310 ARB_shading_language_packing ARB_gpu_shader5"
_DERIVATIVE = f"110 es300 OES_standard_derivatives {R.DERIVATIVES}"
_CONTROLLED = f"450 ARB_derivative_control NV_compute_shader_derivatives KHR_compute_shader_derivatives {R.DERIVATIVES}"
_STREAMS = "400 ARB_gpu_shader5 @geom"
_SINGLE_PRECISION = {
    "radians": "Radians", "degrees": "Degrees", "sin": "Sin", "cos": "Cos", "tan": "Tan", "asin": "Asin",
    "acos": "Acos", "exp": "Exp", "log": "Log", "exp2": "Exp2", "log2": "Log2",
}  # fmt: skip
_DERIVATIVES = {"dFdx": "DPdx", "dFdy": "DPdy", "fwidth": "Fwidth"}

FUNCTIONS: dict[str, str | list[str]] = {
    **{name: _each(op, _SINGLE) for name, op in _SINGLE_PRECISION.items()},
    **{name: _each(name.capitalize(), _SINGLE, MODERN) for name in "sinh cosh tanh asinh acosh atanh".split()},
    "atan": [
        "The angle whose tangent is the argument; with two arguments, the angle of the point (x, y), from -pi to pi.",
        _each("Atan", _SINGLE),
        _each("Atan2", _SINGLE, "", "y x"),
    ],
    "pow": [
        "x to the power y. Undefined if x is negative, or if x is 0 and y is not positive.",
        _each("Pow", _SINGLE, "", "x y"),
    ],
    "sqrt": ["The square root. Undefined if x is negative.", _each("Sqrt")],
    "inversesqrt": ["One over the square root. Undefined unless x is positive.", _each("InverseSqrt")],
    "abs": ["The value without its sign.", _each("FAbs"), _each("SAbs", "i", MODERN)],
    "sign": ["-1, 0 or 1, as x is negative, zero or positive.", _each("FSign"), _each("SSign", "i", MODERN)],
    "floor": ["The whole number at or below x.", _each("Floor")],
    "ceil": ["The whole number at or above x.", _each("Ceil")],
    "fract": ["How far x lies above the whole number at or below it.", _each("Fract")],
    "trunc": ["x without its fraction, so rounded towards zero.", _each("Trunc", "f", MODERN)],
    "round": ["The nearest whole number. A half may go either way.", _each("Round", "f", MODERN)],
    "roundEven": ["The nearest whole number. A half goes to the even one.", _each("RoundEven", "f", MODERN)],
    "mod": [
        "x - y * floor(x / y), which has the sign of y.",
        _each("FMod", "f", "", "x y"),
        "T<n> (T<n> x, T y); f; ; FMod(x, *y)",
    ],
    "modf": [
        "Splits x into a fraction, which it returns, and a whole part. Both have the sign of x.",
        f"T<n> (T<n> x, out T<n> whole); f; {MODERN}; ModfStruct(x) -> return, whole",
    ],
    "min": _bound("Min"),
    "max": _bound("Max"),
    "clamp": [
        "x, kept between a lower and an upper bound.",
        *[
            f"T<n> (T<n> x, {bound} low, {bound} high); {bases}; {requires}; FClamp/SClamp/UClamp(x, *low, *high)"
            for bases, requires in (("f", ""), ("i u", MODERN))
            for bound in ("T", "T<n>")
        ],
    ],
    "mix": [
        "Blends from x at 0 to y at 1. With bools, takes y where they are true and x elsewhere.",
        "T<n> (T<n> x, T<n> y, T a); f; ; FMix(x, y, *a)",
        _each("FMix", "f", "", "x y a"),
        f"T<n> (T<n> x, T<n> y, bool<n> a); f; {MODERN}; Select(a, y, x)",
        "T<n> (T<n> x, T<n> y, bool<n> a); i u bool; 450 es310 EXT_shader_integer_mix; Select(a, y, x)",
    ],
    "step": [
        "0 where x is below the edge, and 1 elsewhere.",
        _each("Step", "f", "", "edge x"),
        "T<n> (T edge, T<n> x); f; ; Step(*edge, x)",
    ],
    "smoothstep": [
        "Rises along an S curve from 0 at the first edge to 1 at the second.",
        _each("SmoothStep", "f", "", "edge0 edge1 x"),
        "T<n> (T edge0, T edge1, T<n> x); f; ; SmoothStep(*edge0, *edge1, x)",
    ],
    "isnan": ["Whether x is not a number.", f"bool<n> (T<n> x); f; {MODERN}; IsNan"],
    "isinf": ["Whether x is infinite.", f"bool<n> (T<n> x); f; {MODERN}; IsInf"],
    "floatBitsToInt": f"int<n> (float<n> value); ; {_BITS}; Bitcast",
    "floatBitsToUint": f"uint<n> (float<n> value); ; {_BITS}; Bitcast",
    "intBitsToFloat": f"float<n> (int<n> value); ; {_BITS}; Bitcast",
    "uintBitsToFloat": f"float<n> (uint<n> value); ; {_BITS}; Bitcast",
    "fma": [
        "a * b + c, which counts as one operation under 'precise'.",
        _each("Fma", "f", f"{R.SHADER5_LATE} ARB_gpu_shader_fp64", "a b c"),
    ],
    "frexp": [
        "Splits x into a significand from 0.5 up to 1, which it returns, and a power of two.",
        f"highp T<n> (T<n> x, out int<n> exponent); f; {SHADER5} ARB_gpu_shader_fp64; FrexpStruct(x) -> return, exponent",
    ],
    "ldexp": [
        "x times 2 to a whole power.",
        f"highp T<n> (T<n> x, int<n> exponent); f; {SHADER5} ARB_gpu_shader_fp64; Ldexp",
    ],
    "packUnorm2x16": f"uint (vec2 v); ; {_PACK_2X16} ARB_gpu_shader5; PackUnorm2x16",
    "packSnorm2x16": f"uint (vec2 v); ; {_PACK_2X16}; PackSnorm2x16",
    "packHalf2x16": f"uint (vec2 v); ; {_PACK_2X16}; PackHalf2x16",
    "packUnorm4x8": f"uint (vec4 v); ; {_PACK_4X8}; PackUnorm4x8",
    "packSnorm4x8": f"uint (vec4 v); ; {_PACK_4X8}; PackSnorm4x8",
    "packDouble2x32": f"double (uvec2 v); ; {R.FLOAT64}; PackDouble2x32",
    "unpackUnorm2x16": f"vec2 (uint p); ; {_PACK_2X16} ARB_gpu_shader5; UnpackUnorm2x16",
    "unpackSnorm2x16": f"vec2 (uint p); ; {_PACK_2X16}; UnpackSnorm2x16",
    "unpackHalf2x16": f"vec2 (uint p); ; {_PACK_2X16}; UnpackHalf2x16",
    "unpackUnorm4x8": f"vec4 (uint p); ; {_PACK_4X8}; UnpackUnorm4x8",
    "unpackSnorm4x8": f"vec4 (uint p); ; {_PACK_4X8}; UnpackSnorm4x8",
    "unpackDouble2x32": f"uvec2 (double v); ; {R.FLOAT64}; UnpackDouble2x32",
    "length": ["The Euclidean length of a vector.", "T (T<n> x); f; ; Length"],
    "distance": ["The Euclidean distance between two points.", "T (T<n> p0, T<n> p1); f; ; Distance"],
    "dot": ["T (T<v> x, T<v> y); f bfloat16_t; ; Dot", "T (T x, T y); f; ; FMul"],
    "cross": [
        "The vector at right angles to both, as long as their parallelogram's area.",
        "T<3> (T<3> x, T<3> y); f; ; Cross",
    ],
    "normalize": ["The same direction with length 1.", _each("Normalize")],
    "faceforward": ["N if dot(Nref, I) is negative, and otherwise -N.", _each("FaceForward", "f", "", "N I Nref")],
    "reflect": ["The direction I, mirrored at a surface whose unit normal is N.", _each("Reflect", "f", "", "I N")],
    "refract": [
        "The unit direction I, bent at a surface by a ratio of indices; zero on total reflection.",
        "T<n> (T<n> I, T<n> N, T eta); f; ; Refract",
    ],
    "matrixCompMult": ["Multiplies two matrices component by component.", "T<c,r> (T<c,r> x, T<c,r> y); f; ; *FMul"],
    "outerProduct": [
        "The matrix that is a column vector times a row vector.",
        "T<c,r> (T<r> column, T<c> row); f; 120 es300; OuterProduct",
    ],
    "transpose": ["The matrix with its rows and columns swapped.", "T<r,c> (T<c,r> m); f; 120 es300; Transpose"],
    "determinant": ["The determinant of a square matrix.", "T (T<c,c> m); f; 150 es300; Determinant"],
    "inverse": [
        "The inverse of a square matrix. Undefined if it is singular.",
        "T<c,c> (T<c,c> m); f; 140 es300; MatrixInverse",
    ],
    "lessThan": _compare("FOrdLessThan/SLessThan/ULessThan"),
    "lessThanEqual": _compare("FOrdLessThanEqual/SLessThanEqual/ULessThanEqual"),
    "greaterThan": _compare("FOrdGreaterThan/SGreaterThan/UGreaterThan"),
    "greaterThanEqual": _compare("FOrdGreaterThanEqual/SGreaterThanEqual/UGreaterThanEqual"),
    "equal": _compare("FOrdEqual/IEqual/IEqual/LogicalEqual", "f i u bool"),
    "notEqual": _compare("FUnordNotEqual/INotEqual/INotEqual/LogicalNotEqual", "f i u bool"),
    "any": ["Whether some component is true.", "bool (bool<v> x); ; ; Any"],
    "all": ["Whether every component is true.", "bool (bool<v> x); ; ; All"],
    "not": ["Each component, negated.", "bool<v> (bool<v> x); ; ; LogicalNot"],
    "uaddCarry": [
        "The sum modulo 2^32, and whether it carried.",
        f"uint<n> (uint<n> x, uint<n> y, out uint<n> carry); ; {SHADER5}; IAddCarry(x, y) -> return, carry",
    ],
    "usubBorrow": [
        "The difference modulo 2^32, and whether it borrowed.",
        f"uint<n> (uint<n> x, uint<n> y, out uint<n> borrow); ; {SHADER5}; ISubBorrow(x, y) -> return, borrow",
    ],
    "umulExtended": f"void (T<n> x, T<n> y, out T<n> msb, out T<n> lsb); uint; {SHADER5}; UMulExtended(x, y) -> lsb, msb",
    "imulExtended": f"void (T<n> x, T<n> y, out T<n> msb, out T<n> lsb); int; {SHADER5}; SMulExtended(x, y) -> lsb, msb",
    "bitfieldExtract": [
        "A run of bits, moved to the low end. A signed value keeps its sign.",
        f"highp T<n> (T<n> value, int offset, int bits); int uint; {SHADER5}; "
        "BitFieldSExtract/BitFieldSExtract/BitFieldUExtract",
    ],
    "bitfieldInsert": [
        "The base with a run of bits replaced.",
        f"highp T<n> (T<n> base, T<n> insert, int offset, int bits); int uint; {SHADER5}; BitFieldInsert",
    ],
    "bitfieldReverse": ["The bits in the opposite order.", f"highp T<n> (T<n> value); int uint; {SHADER5}; BitReverse"],
    "bitCount": ["How many bits are set.", f"int<n> (T<n> value); int uint; {SHADER5}; BitCount"],
    "findLSB": ["The place of the lowest set bit, or -1.", f"int<n> (T<n> value); int uint; {SHADER5}; FindILsb"],
    "findMSB": [
        "The place of the highest set bit, or of the highest clear one in a negative number; or -1.",
        f"int<n> (T<n> value); int uint; {SHADER5}; FindSMsb/FindSMsb/FindUMsb",
    ],
    **{name: _each(op, "float", _DERIVATIVE, "p") for name, op in _DERIVATIVES.items()},
    **{
        n + how: _each(op + how, "float", _CONTROLLED, "p")
        for n, op in _DERIVATIVES.items()
        for how in ("Fine", "Coarse")
    },
    "interpolateAtCentroid": [
        "An input's value at a point that both the pixel and the primitive cover.",
        *interpolating("", "InterpolateAtCentroid(@interpolant)"),
    ],
    "interpolateAtSample": [
        "An input's value at one of the pixel's samples.",
        *interpolating(", int sample", "InterpolateAtSample(@interpolant, sample)"),
    ],
    "interpolateAtOffset": [
        "An input's value at an offset from the pixel's centre.",
        *interpolating(", vec2 offset", "InterpolateAtOffset(@interpolant, offset)"),
    ],
    "EmitVertex": "void (); ; @geom; EmitVertex",
    "EndPrimitive": "void (); ; @geom; EndPrimitive",
    "EmitStreamVertex": f"void (const int stream); ; {_STREAMS}; EmitStreamVertex",
    "EndStreamPrimitive": f"void (const int stream); ; {_STREAMS}; EndStreamPrimitive",
    "barrier": [
        "Waits until every invocation of the workgroup or patch is here.",
        "void (); ; @tesc,comp,task,mesh; @barrier",
    ],
    # The masks are MemorySemantics: AcquireRelease with the kinds of memory that each covers.
    "memoryBarrier": [
        "Makes earlier accesses to memory visible before later ones.",
        f"void (); ; 400 {R.IMAGES}; MemoryBarrier(@scope, 0xD48u)",
    ],
    "memoryBarrierAtomicCounter": f"void (); ; {R.COMPUTE}; MemoryBarrier(@scope, 0x448u)",
    "memoryBarrierBuffer": f"void (); ; {R.COMPUTE}; MemoryBarrier(@scope, 0x48u)",
    "memoryBarrierImage": f"void (); ; {R.COMPUTE}; MemoryBarrier(@scope, 0x808u)",
    "memoryBarrierShared": f"void (); ; {R.WORKGROUP_STAGES}; MemoryBarrier(@scope, 0x108u)",
    "groupMemoryBarrier": [
        "Orders accesses to memory as the workgroup sees them.",
        f"void (); ; {R.WORKGROUP_STAGES}; MemoryBarrier(2u, 0xD48u)",
    ],
}

# Built-ins that are written in GLSL itself. name: (requirement, definition)
DEFINED = {
    "ftransform": (
        f"{R.FIXED_FUNCTION} @vert",
        "vec4 ftransform() { return gl_ModelViewProjectionMatrix * gl_Vertex; }",
    ),
}
