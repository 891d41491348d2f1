"""The built-in functions of the core language, but for those on textures. front/signatures.py explains the rows."""

from __future__ import annotations

from shadewright.front.glsl.tables import requirements as R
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
    "atan": [_each("Atan", _SINGLE), _each("Atan2", _SINGLE, "", "y x")],
    "pow": _each("Pow", _SINGLE, "", "x y"),
    "sqrt": _each("Sqrt"),
    "inversesqrt": _each("InverseSqrt"),
    "abs": [_each("FAbs"), _each("SAbs", "i", MODERN)],
    "sign": [_each("FSign"), _each("SSign", "i", MODERN)],
    "floor": _each("Floor"),
    "ceil": _each("Ceil"),
    "fract": _each("Fract"),
    "trunc": _each("Trunc", "f", MODERN),
    "round": _each("Round", "f", MODERN),
    "roundEven": _each("RoundEven", "f", MODERN),
    "mod": [_each("FMod", "f", "", "x y"), "T<n> (T<n> x, T y); f; ; FMod(x, *y)"],
    "modf": f"T<n> (T<n> x, out T<n> whole); f; {MODERN}; ModfStruct(x) -> return, whole",
    "min": _bound("Min"),
    "max": _bound("Max"),
    "clamp": [
        f"T<n> (T<n> x, {bound} low, {bound} high); {bases}; {requires}; FClamp/SClamp/UClamp(x, *low, *high)"
        for bases, requires in (("f", ""), ("i u", MODERN))
        for bound in ("T", "T<n>")
    ],
    "mix": [
        "T<n> (T<n> x, T<n> y, T a); f; ; FMix(x, y, *a)",
        _each("FMix", "f", "", "x y a"),
        f"T<n> (T<n> x, T<n> y, bool<n> a); f; {MODERN}; Select(a, y, x)",
        "T<n> (T<n> x, T<n> y, bool<n> a); i u bool; 450 es310 EXT_shader_integer_mix; Select(a, y, x)",
    ],
    "step": [_each("Step", "f", "", "edge x"), "T<n> (T edge, T<n> x); f; ; Step(*edge, x)"],
    "smoothstep": [
        _each("SmoothStep", "f", "", "edge0 edge1 x"),
        "T<n> (T edge0, T edge1, T<n> x); f; ; SmoothStep(*edge0, *edge1, x)",
    ],
    "isnan": f"bool<n> (T<n> x); f; {MODERN}; IsNan",
    "isinf": f"bool<n> (T<n> x); f; {MODERN}; IsInf",
    "floatBitsToInt": f"int<n> (float<n> value); ; {_BITS}; Bitcast",
    "floatBitsToUint": f"uint<n> (float<n> value); ; {_BITS}; Bitcast",
    "intBitsToFloat": f"float<n> (int<n> value); ; {_BITS}; Bitcast",
    "uintBitsToFloat": f"float<n> (uint<n> value); ; {_BITS}; Bitcast",
    "fma": _each("Fma", "f", f"{R.SHADER5_LATE} ARB_gpu_shader_fp64", "a b c"),
    "frexp": f"highp T<n> (T<n> x, out int<n> exponent); f; {SHADER5} ARB_gpu_shader_fp64; FrexpStruct(x) -> return, exponent",
    "ldexp": f"highp T<n> (T<n> x, int<n> exponent); f; {SHADER5} ARB_gpu_shader_fp64; Ldexp",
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
    "length": "T (T<n> x); f; ; Length",
    "distance": "T (T<n> p0, T<n> p1); f; ; Distance",
    "dot": ["T (T<v> x, T<v> y); f bfloat16_t; ; Dot", "T (T x, T y); f; ; FMul"],
    "cross": "T<3> (T<3> x, T<3> y); f; ; Cross",
    "normalize": _each("Normalize"),
    "faceforward": _each("FaceForward", "f", "", "N I Nref"),
    "reflect": _each("Reflect", "f", "", "I N"),
    "refract": "T<n> (T<n> I, T<n> N, T eta); f; ; Refract",
    "matrixCompMult": "T<c,r> (T<c,r> x, T<c,r> y); f; ; *FMul",
    "outerProduct": "T<c,r> (T<r> column, T<c> row); f; 120 es300; OuterProduct",
    "transpose": "T<r,c> (T<c,r> m); f; 120 es300; Transpose",
    "determinant": "T (T<c,c> m); f; 150 es300; Determinant",
    "inverse": "T<c,c> (T<c,c> m); f; 140 es300; MatrixInverse",
    "lessThan": _compare("FOrdLessThan/SLessThan/ULessThan"),
    "lessThanEqual": _compare("FOrdLessThanEqual/SLessThanEqual/ULessThanEqual"),
    "greaterThan": _compare("FOrdGreaterThan/SGreaterThan/UGreaterThan"),
    "greaterThanEqual": _compare("FOrdGreaterThanEqual/SGreaterThanEqual/UGreaterThanEqual"),
    "equal": _compare("FOrdEqual/IEqual/IEqual/LogicalEqual", "f i u bool"),
    "notEqual": _compare("FUnordNotEqual/INotEqual/INotEqual/LogicalNotEqual", "f i u bool"),
    "any": "bool (bool<v> x); ; ; Any",
    "all": "bool (bool<v> x); ; ; All",
    "not": "bool<v> (bool<v> x); ; ; LogicalNot",
    "uaddCarry": f"uint<n> (uint<n> x, uint<n> y, out uint<n> carry); ; {SHADER5}; IAddCarry(x, y) -> return, carry",
    "usubBorrow": f"uint<n> (uint<n> x, uint<n> y, out uint<n> borrow); ; {SHADER5}; ISubBorrow(x, y) -> return, borrow",
    "umulExtended": f"void (T<n> x, T<n> y, out T<n> msb, out T<n> lsb); uint; {SHADER5}; UMulExtended(x, y) -> lsb, msb",
    "imulExtended": f"void (T<n> x, T<n> y, out T<n> msb, out T<n> lsb); int; {SHADER5}; SMulExtended(x, y) -> lsb, msb",
    "bitfieldExtract": f"highp T<n> (T<n> value, int offset, int bits); int uint; {SHADER5}; "
    "BitFieldSExtract/BitFieldSExtract/BitFieldUExtract",
    "bitfieldInsert": f"highp T<n> (T<n> base, T<n> insert, int offset, int bits); int uint; {SHADER5}; BitFieldInsert",
    "bitfieldReverse": f"highp T<n> (T<n> value); int uint; {SHADER5}; BitReverse",
    "bitCount": f"int<n> (T<n> value); int uint; {SHADER5}; BitCount",
    "findLSB": f"int<n> (T<n> value); int uint; {SHADER5}; FindILsb",
    "findMSB": f"int<n> (T<n> value); int uint; {SHADER5}; FindSMsb/FindSMsb/FindUMsb",
    **{name: _each(op, "float", _DERIVATIVE, "p") for name, op in _DERIVATIVES.items()},
    **{
        n + how: _each(op + how, "float", _CONTROLLED, "p")
        for n, op in _DERIVATIVES.items()
        for how in ("Fine", "Coarse")
    },
    "interpolateAtCentroid": f"T<n> (ref T<n> x); f; {R.INTERPOLATION} @frag; InterpolateAtCentroid(&x)",
    "interpolateAtSample": f"T<n> (ref T<n> x, int sample); f; {R.INTERPOLATION} @frag; InterpolateAtSample(&x, sample)",
    "interpolateAtOffset": f"T<n> (ref T<n> x, vec2 offset); f; {R.INTERPOLATION} @frag; InterpolateAtOffset(&x, offset)",
    "EmitVertex": "void (); ; @geom; EmitVertex",
    "EndPrimitive": "void (); ; @geom; EndPrimitive",
    "EmitStreamVertex": f"void (const int stream); ; {_STREAMS}; EmitStreamVertex",
    "EndStreamPrimitive": f"void (const int stream); ; {_STREAMS}; EndStreamPrimitive",
    "barrier": "void (); ; @tesc,comp,task,mesh; @barrier",
    # The masks are MemorySemantics: AcquireRelease with the kinds of memory that each covers.
    "memoryBarrier": f"void (); ; 400 {R.IMAGES}; MemoryBarrier(@scope, 0xD48u)",
    "memoryBarrierAtomicCounter": f"void (); ; {R.COMPUTE}; MemoryBarrier(@scope, 0x448u)",
    "memoryBarrierBuffer": f"void (); ; {R.COMPUTE}; MemoryBarrier(@scope, 0x48u)",
    "memoryBarrierImage": f"void (); ; {R.COMPUTE}; MemoryBarrier(@scope, 0x808u)",
    "memoryBarrierShared": f"void (); ; {R.WORKGROUP_STAGES}; MemoryBarrier(@scope, 0x108u)",
    "groupMemoryBarrier": f"void (); ; {R.WORKGROUP_STAGES}; MemoryBarrier(2u, 0xD48u)",
}

# Built-ins that are written in GLSL itself. name: (requirement, definition)
DEFINED = {
    "ftransform": (
        f"{R.FIXED_FUNCTION} @vert",
        "vec4 ftransform() { return gl_ModelViewProjectionMatrix * gl_Vertex; }",
    ),
}
