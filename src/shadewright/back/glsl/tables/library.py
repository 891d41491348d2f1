"""The functions that some version of GLSL lacks. `back.supplied` explains the placeholders.

Those that ESSL 1.00 needs use nothing newer, and none leans on an implicit conversion.
"""

from __future__ import annotations

from shadewright.back.supplied import C_LIKE, definitions

_ANY_VERSION = """
== floored_rem
$signed $name($signed x, $signed y) {
    $signed r = x - y * (x / y);
    return $signed($each(r# != 0 && (r# < 0) != (y# < 0) ? r# + y# : r#));
}
== truncated_mod
$T $name($T x, $T y) {
    return x - y * sign(x / y) * floor(abs(x / y));
}
== scale_exponent
$T $name($T x, $int exponent) {
    $float e = clamp($float(exponent), -252.0, 254.0);
    $float first = floor(e * 0.5);
    return x * $T(exp2(first)) * $T(exp2(e - first));
}
"""

_FOR_100 = """
== component
$T $name($A v, int i) {
    return $sum((i == ## ? v# : $T(0)));
}
== truncate
$T $name($T x) {
    return sign(x) * floor(abs(x));
}
== round_even
$T $name($T x) {
    $T low = floor(x);
    $T rest = x - low;
    return low + $T($each(rest# == 0.5 ? mod(low#, 2.0) : float(rest# > 0.5)));
}
== split_whole
$A $name($A x, out $A whole) {
    whole = sign(x) * floor(abs(x));
    return x - whole;
}
== whole_parts
$T $name($A x) {
    $A whole = sign(x) * floor(abs(x));
    return $T(x - whole, whole);
}
== integer_abs
$T $name($T x) {
    return $T($each(x# < 0 ? -x# : x#));
}
== integer_min
$T $name($T x, $T y) {
    return $T($each(y# < x# ? y# : x#));
}
== integer_max
$T $name($T x, $T y) {
    return $T($each(y# > x# ? y# : x#));
}
== is_nan
$T $name($A x) {
    return $T($each(!(x# < 0.0 || x# >= 0.0)));
}
== is_inf
$T $name($A x) {
    return $T($each(abs(x#) > 3.4028234e38));
}
== sinh
$T $name($T x) {
    $T low = x + x * x * x * (1.0 / 6.0 + x * x / 120.0);
    $T high = exp(x - 0.6931472) - exp(-x - 0.6931472);
    return $T($each(abs(x#) < 0.25 ? low# : high#));
}
== cosh
$T $name($T x) {
    return exp(x - 0.6931472) + exp(-x - 0.6931472);
}
== tanh
$T $name($T x) {
    $T a = clamp(x, -10.0, 10.0);
    return @sinh(a) / @cosh(a);
}
== asinh
$T $name($T x) {
    $T a = abs(x);
    $T near = a * (1.0 - a * a * (1.0 / 6.0 - a * a * 0.075));
    $T root = sqrt(a * a + 1.0);
    return sign(x) * $T($each(a# < 0.125 ? near# : a# < 4096.0 ? log(a# + root#) : log(a#) + 0.6931472));
}
== acosh
$T $name($T x) {
    $T root = sqrt(x - 1.0) * sqrt(x + 1.0);
    return log(0.5 * x + 0.5 * root) + 0.6931472;
}
== atanh
$T $name($T x) {
    $T near = x * (1.0 + x * x * (1.0 / 3.0 + x * x * 0.2));
    return $T($each(abs(x#) < 0.125 ? near# : 0.5 * log((1.0 + x#) / (1.0 - x#))));
}
== outer_product
$T $name($A c, $B r) {
    return $T($columns(c * r#));
}
== determinant_of:2
float $name(mat2 m) {
    return m[0].x * m[1].y - m[0].y * m[1].x;
}
== determinant_of:3
float $name(mat3 m) {
    return dot(m[0], cross(m[1], m[2]));
}
== determinant_of:4
float $name(mat4 m) {
    return dot(cross(m[0].xyz, m[1].xyz), m[2].xyz * m[3].w - m[3].xyz * m[2].w)
        + dot(cross(m[2].xyz, m[3].xyz), m[0].xyz * m[1].w - m[1].xyz * m[0].w);
}
== inverse_of:2
mat2 $name(mat2 m) {
    return mat2(m[1].y, -m[0].y, -m[1].x, m[0].x) / (m[0].x * m[1].y - m[0].y * m[1].x);
}
== inverse_of:3
mat3 $name(mat3 m) {
    mat3 rows = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return @transposed(rows) / dot(m[0], rows[0]);
}
== inverse_of:4
mat4 $name(mat4 m) {
    vec3 a = m[0].xyz, b = m[1].xyz, c = m[2].xyz, d = m[3].xyz;
    vec3 ab = cross(a, b), cd = cross(c, d);
    vec3 front = a * m[1].w - b * m[0].w, back = c * m[3].w - d * m[2].w;
    mat4 rows = mat4(
        cross(b, back) + cd * m[1].w, -dot(b, cd), cross(back, a) - cd * m[0].w, dot(a, cd),
        cross(d, front) + ab * m[3].w, -dot(d, ab), cross(front, c) - ab * m[2].w, dot(c, ab));
    return @transposed(rows) / (dot(ab, back) + dot(cd, front));
}
"""
_FOR_100 += "".join(
    f"== transposed:{size}\n$T $name($T m) {{\n    return $T("
    + ", ".join(f"$each(m[##].{lane})" for lane in "xyzw"[:size])
    + ");\n}\n"
    for size in (2, 3, 4)
)

_SINCE_130 = """
== number_min
$T $name($T x, $T y) {
    return mix(mix(min(x, y), x, isnan(y)), y, isnan(x));
}
== number_max
$T $name($T x, $T y) {
    return mix(mix(max(x, y), x, isnan(y)), y, isnan(x));
}
== modf_parts
$T $name($A x) {
    $A whole;
    $A fraction = modf(x, whole);
    return $T(fraction, whole);
}
== frexp_parts
$T $name($A x) {
    $int exponent;
    $A significand = frexp(x, exponent);
    return $T(significand, $M1(exponent));
}
== split_exponent
$A $name($A x, out $int exponent) {
    $uint bits = floatBitsToUint(x);
    $uint field = bits >> 23 & 255u;
    $uint nonzero = min(field, 1u);
    exponent = $int((field - 126u) * nonzero);
    return uintBitsToFloat(bits & 0x80000000u | (bits & 0x7FFFFFu | 126u << 23) * nonzero);
}
== exponent_parts
$T $name($A x) {
    $int exponent;
    $A significand = @split_exponent(x, exponent);
    return $T(significand, $M1(exponent));
}
== quantize
$T $name($T x) {
    $uint bits = floatBitsToUint(x);
    $uint size = bits & 0x7FFFFFFFu;
    $uint rounded = (size + 0xFFFu + (size >> 13 & 1u)) & ~0x1FFFu;
    rounded = $uint($each(rounded# > 0x477FE000u ? 0x7F800000u : rounded# < 0x38800000u ? 0u : rounded#));
    return uintBitsToFloat(bits & 0x80000000u | $uint($each(size# > 0x7F800000u ? size# : rounded#)));
}
== add_carry
$T $name($A x, $A y) {
    $unsigned sum = $unsigned(x + y), first = $unsigned(x);
    return $T(x + y, $A($each(sum# < first#)));
}
== sub_borrow
$T $name($A x, $A y) {
    $unsigned first = $unsigned(x), second = $unsigned(y);
    return $T(x - y, $A($each(first# < second#)));
}
== umul_extended
$T $name($A x, $A y) {
    $uint high, low;
    umulExtended($uint(x), $uint(y), high, low);
    return $T($A(low), $A(high));
}
== imul_extended
$T $name($A x, $A y) {
    $int high, low;
    imulExtended($int(x), $int(y), high, low);
    return $T($A(low), $A(high));
}
== high_word
$uint $name($uint x, $uint y) {
    $uint x0 = x & 0xFFFFu, x1 = x >> 16, y0 = y & 0xFFFFu, y1 = y >> 16;
    $uint across = x1 * y0 + (x0 * y0 >> 16);
    return x1 * y1 + (across >> 16) + ((x0 * y1 + (across & 0xFFFFu)) >> 16);
}
== umul_by_halves
$T $name($A x, $A y) {
    return $T(x * y, $A(@high_word($uint(x), $uint(y))));
}
== imul_by_halves
$T $name($A x, $A y) {
    $int a = $int(x), b = $int(y);
    return $T(x * y, $A($int(@high_word($uint(x), $uint(y))) - (a >> 31 & b) - (b >> 31 & a)));
}
== bitfield_insert
$T $name($T base, $T insert, int offset, int bits) {
    if (bits == 0) return base;
    uint mask = 0xFFFFFFFFu >> (32 - bits) << offset;
    return $T($uint(base) & ~mask | $uint(insert) << offset & mask);
}
== bitfield_extract
$int $name($int value, int offset, int bits) {
    return bits == 0 ? $int(0) : value << (32 - offset - bits) >> (32 - bits);
}
== unsigned_field
$uint $name($uint value, int offset, int bits) {
    return bits == 0 ? $uint(0u) : value << (32 - offset - bits) >> (32 - bits);
}
== reverse_bits
$uint $name($uint x) {
    x = (x & 0x55555555u) << 1 | x >> 1 & 0x55555555u;
    x = (x & 0x33333333u) << 2 | x >> 2 & 0x33333333u;
    x = (x & 0x0F0F0F0Fu) << 4 | x >> 4 & 0x0F0F0F0Fu;
    x = (x & 0x00FF00FFu) << 8 | x >> 8 & 0x00FF00FFu;
    return x << 16 | x >> 16;
}
== count_bits
$int $name($uint x) {
    x -= x >> 1 & 0x55555555u;
    x = (x & 0x33333333u) + (x >> 2 & 0x33333333u);
    return $int(((x + (x >> 4)) & 0x0F0F0F0Fu) * 0x01010101u >> 24);
}
== highest_bit
$int $name($uint x) {
    for (int shift = 1; shift < 32; shift *= 2) x |= x >> shift;
    return @count_bits(x) - 1;
}
== highest_signed_bit
$int $name($int x) {
    return @highest_bit($uint(x ^ x >> 31));
}
== lowest_bit
$int $name($uint x) {
    return @highest_bit(x & (0u - x));
}
== pack_half2x16
uint $name(vec2 v) {
    uvec2 bits = floatBitsToUint(v);
    uvec2 size = bits & 0x7FFFFFFFu;
    uvec2 normal = min((size - 0x38000000u + 0xFFFu + (size >> 13 & 1u)) >> 13, 0x7C00u);
    uvec2 tiny = uvec2(roundEven(min(abs(v), 1.0) * 16777216.0));
    uvec2 h = uvec2($each(size# > 0x7F800000u ? 0x7E00u : size# < 0x38800000u ? tiny# : normal#));
    h |= bits >> 16 & 0x8000u;
    return h.x | h.y << 16;
}
== unpack_half2x16
vec2 $name(uint p) {
    uvec2 h = uvec2(p & 0xFFFFu, p >> 16);
    uvec2 size = h & 0x7FFFu;
    uvec2 bits = (size << 13) + 0x38000000u * (1u + uvec2(greaterThanEqual(size, uvec2(0x7C00u))));
    vec2 v = mix(uintBitsToFloat(bits), vec2(size) / 16777216.0, lessThan(size, uvec2(0x400u)));
    return uintBitsToFloat(floatBitsToUint(v) | (h & 0x8000u) << 16);
}
"""


def _norms(signed: bool, count: int) -> str:
    """Packs `count` normalised integers into a word, and unpacks them."""
    name, width = f"{'s' if signed else 'u'}norm{count}x{32 // count}", 32 // count
    integers = f"{'i' if signed else 'u'}vec{count}"
    scale = f"{(1 << width - signed) - 1}.0"
    shifts = f"ivec{count}({', '.join(str(width * lane) for lane in range(count))})"
    return f"""== pack_{name}
uint $name($A v) {{
    $uint n = ($uint($int(round(clamp(v, {-signed}.0, 1.0) * {scale}))) & {(1 << width) - 1}u) << {shifts};
    return $sum(n#);
}}
== unpack_{name}
$T $name(uint p) {{
    return max($T({integers}(p) << ({32 - width} - {shifts}) >> {32 - width}) / {scale}, -1.0);
}}
"""


_NORMS = "".join(_norms(signed, count) for signed in (False, True) for count in (2, 4))
LIBRARY = definitions(C_LIKE + _ANY_VERSION + _FOR_100 + _SINCE_130 + _NORMS)
