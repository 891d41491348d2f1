"""The functions that WGSL lacks or defines otherwise. `back.supplied` explains the placeholders."""

from shadewright.back.supplied import definitions

_SOURCE = """
== at_run_time
fn $name(x: $T) -> $T {
    return x;
}
== not_finite
fn $name(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}
== floored_rem
fn $name(x: $int, y: $int) -> $int {
    let r = x - y * (x / y);
    return r + y * $int(r != $int()) * $int((r ^ y) < $int());
}
== floored_mod
fn $name(x: $T, y: $T) -> $T {
    return x - y * floor(x / y);
}
== outer_product
fn $name(column: $A, row: $B) -> $T {
    return $T($columns(column * row#));
}
== add_carry
fn $name(x: $A, y: $A) -> $T {
    return $T(x + y, $A(x + y < x));
}
== sub_borrow
fn $name(x: $A, y: $A) -> $T {
    return $T(x - y, $A(x < y));
}
== high_product
fn $name(x: $uint, y: $uint) -> $uint {
    let half = $uint(16u);
    let low = $uint(0xFFFFu);
    let middle = (x >> half) * (y & low) + (((x & low) * (y & low)) >> half);
    let other = (x & low) * (y >> half) + (middle & low);
    return (x >> half) * (y >> half) + (middle >> half) + (other >> half);
}
== umul_extended
fn $name(x: $A, y: $A) -> $T {
    return $T(x * y, @high_product(x, y));
}
== imul_extended
fn $name(x: $A, y: $A) -> $T {
    let high = $A(@high_product($uint(x), $uint(y)));
    return $T(x * y, high - $A($int(x) < $int()) * y - $A($int(y) < $int()) * x);
}
== is_nan
fn $name(x: $A) -> $T {
    return (bitcast<$uint>($float(x)) & $uint(0x7FFFFFFFu)) > $uint(0x7F800000u);
}
== is_inf
fn $name(x: $A) -> $T {
    return (bitcast<$uint>($float(x)) & $uint(0x7FFFFFFFu)) == $uint(0x7F800000u);
}
== safe_tanh
fn $name(x: $T) -> $T {
    return tanh(clamp(x, $T(-10.0), $T(10.0)));
}
== safe_asinh
fn $name(x: $T) -> $T {
    let a = abs($float(x));
    let low = select(asinh(a), a - a * a * a * (1.0 / 6.0 - a * a * 0.075), a < $float(0.125));
    return sign(x) * $T(select(log(a) + 0.6931472, low, a < $float(4096.0)));
}
== safe_acosh
fn $name(x: $T) -> $T {
    let a = $float(x);
    return $T(select(log(a) + 0.6931472, acosh(a), a < $float(4096.0)));
}
== safe_atan2
fn $name(y: $T, x: $T) -> $T {
    return atan2(y, select(x, $T(1.0), abs(x) + abs(y) == $T()));
}
== inverse:2
fn $name(m: $T) -> $T {
    return $T(m[1][1], -m[0][1], -m[1][0], m[0][0]) * (1.0 / determinant(m));
}
== inverse:3
fn $name(m: $T) -> $T {
    let adjugate = $T(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return transpose(adjugate) * (1.0 / dot(m[0], adjugate[0]));
}
== inverse:4
fn $name(m: $T) -> $T {
    let s = cross(m[0].xyz, m[1].xyz);
    let t = cross(m[2].xyz, m[3].xyz);
    let u = m[0].xyz * m[1].w - m[1].xyz * m[0].w;
    let v = m[2].xyz * m[3].w - m[3].xyz * m[2].w;
    let adjugate = $T(
        $column(cross(m[1].xyz, v) + t * m[1].w, -dot(m[1].xyz, t)),
        $column(cross(v, m[0].xyz) - t * m[0].w, dot(m[0].xyz, t)),
        $column(cross(m[3].xyz, u) + s * m[3].w, -dot(m[3].xyz, s)),
        $column(cross(u, m[2].xyz) - s * m[2].w, dot(m[2].xyz, s)));
    return transpose(adjugate) * (1.0 / (dot(s, v) + dot(t, u)));
}
== whole_parts
fn $name(x: $A) -> $T {
    let whole = trunc(x);
    return $T(select(x - whole, $A(), x == whole), whole);
}
== exponent_parts
fn $name(x: $A) -> $T {
    let parts = frexp(x);
    return $T(parts.fract, parts.exp);
}
== quantize
fn $name(x: $T) -> $T {
    let infinity = bitcast<$T>((bitcast<$uint>(x) & $uint(0x80000000u)) | $uint(0x7F800000u));
    return select(quantizeToF16(clamp(x, $T(-65504.0), $T(65504.0))), infinity, abs(x) >= $T(65520.0));
}
== pack_halves
fn $name(v: vec2f) -> u32 {
    let over = vec2u(abs(v) >= vec2f(65520.0));
    return pack2x16float(clamp(v, vec2f(-65504.0), vec2f(65504.0))) + over.x + (over.y << 16u);
}
== mirror
fn $name(i: $T, n: $T) -> $T {
    return i - 2.0 * n * i * n;
}
== bend
fn $name(i: $T, n: $T, eta: $T) -> $T {
    let k = 1.0 - eta * eta * (1.0 - n * i * n * i);
    return select(eta * i - (eta * n * i + sqrt(k)) * n, 0.0, k < 0.0);
}
"""

AGREEMENT = """
fn $name(value: {type}) -> {type} {{
    if ({index} == 0u) {{
        {slot} = value;
    }}
    return workgroupUniformLoad(&{slot});
}}
"""

LIBRARY = definitions(_SOURCE)
