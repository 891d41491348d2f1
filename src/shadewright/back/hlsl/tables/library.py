"""The functions that HLSL lacks or defines otherwise. `back.supplied` explains the placeholders."""

from __future__ import annotations

from shadewright.back.hlsl.tables import doubles
from shadewright.back.supplied import C_LIKE, definitions

_SOURCE = """
== set_component
void $name(inout $A v, uint i, $scalar x) {
    v = $A($each(i == ##u ? x : v#));
}
== set_column
void $name(inout $T m, uint i, $A column) {
    m = $T($columns(i == ##u ? column : m#));
}
== floored_rem
$signed $name($signed x, $signed y) {
    $signed r = x - y * (x / y);
    return r + y * $signed(r != 0) * $signed((r ^ y) < 0);
}
== truncated_mod
$T $name($T x, $T y) {
    return x - y * trunc(x / y);
}
== mod
$T $name($T x, $T y) {
    return x - y * floor(x / y);
}
== outer_product
$T $name($A column, $B row) {
    return $T($columns(column * row#));
}
== add_carry
$T $name($A x, $A y) {
    $T result;
    result.$m0 = x + y;
    result.$m1 = $A(result.$m0 < x);
    return result;
}
== sub_borrow
$T $name($A x, $A y) {
    $T result;
    result.$m0 = x - y;
    result.$m1 = $A(x < y);
    return result;
}
== high_product
$uint $name($uint x, $uint y) {
    $uint middle = (x >> 16u) * (y & 0xFFFFu) + ((x & 0xFFFFu) * (y & 0xFFFFu) >> 16u);
    $uint other = (x & 0xFFFFu) * (y >> 16u) + (middle & 0xFFFFu);
    return (x >> 16u) * (y >> 16u) + (middle >> 16u) + (other >> 16u);
}
== high_product/16
$unsigned $name($unsigned x, $unsigned y) {
    return $unsigned($uint(x) * $uint(y) >> 16u);
}
== high_product/64
$unsigned $name($unsigned x, $unsigned y) {
    $unsigned middle = (x >> 32) * (y & 0xFFFFFFFFull) + ((x & 0xFFFFFFFFull) * (y & 0xFFFFFFFFull) >> 32);
    $unsigned other = (x & 0xFFFFFFFFull) * (y >> 32) + (middle & 0xFFFFFFFFull);
    return (x >> 32) * (y >> 32) + (middle >> 32) + (other >> 32);
}
== umul_extended
$T $name($A x, $A y) {
    $T result;
    result.$m0 = x * y;
    result.$m1 = @high_product(x, y);
    return result;
}
== imul_extended
$T $name($A x, $A y) {
    $T result;
    result.$m0 = x * y;
    result.$m1 = $A(@high_product($unsigned(x), $unsigned(y))) - $A($signed(x) < 0) * y - $A($signed(y) < 0) * x;
    return result;
}
== is_nan
$T $name($A x) {
    return (asuint($float(x)) & 0x7FFFFFFFu) > 0x7F800000u;
}
== is_inf
$T $name($A x) {
    return (asuint($float(x)) & 0x7FFFFFFFu) == 0x7F800000u;
}
== bitfield_insert
$T $name($T base, $T insert, uint offset, uint count) {
    uint mask = (count >= 32u ? 0xFFFFFFFFu : (1u << count) - 1u) << (offset & 31u);
    return $T(($uint(base) & ~mask) | (($uint(insert) << (offset & 31u)) & mask));
}
== bitfield_extract
$T $name($T value, uint offset, uint count) {
    uint mask = count >= 32u ? 0xFFFFFFFFu : (1u << count) - 1u;
    return $T(($uint(value) >> (offset & 31u)) & mask);
}
== bitfield_extract_signed
$T $name($T value, uint offset, uint count) {
    $int top = $int($uint(value) << ((32u - count - offset) & 31u));
    return $T((top >> int((32u - count) & 31u)) * int(count != 0u));
}
== find_msb
$uint $name($int x) {
    return firstbithigh($uint(x ^ (x >> 31)));
}
== safe_tanh
$T $name($T x) {
    return tanh(clamp(x, -10.0, 10.0));
}
== asinh
$T $name($T x) {
    $float a = abs($float(x));
    $float low = a - a * a * a * (1.0f / 6.0f - a * a * 0.075f);
    $float middle = log(a + sqrt(a * a + 1.0f));
    $float high = log(a) + 0.6931472f;
    return $T($float(sign(x)) * $float($each(a# < 0.125f ? low# : a# < 4096.0f ? middle# : high#)));
}
== acosh
$T $name($T x) {
    $float a = $float(x);
    $float middle = log(a + sqrt((a - 1.0f) * (a + 1.0f)));
    $float high = log(a) + 0.6931472f;
    return $T($each(a# < 4096.0f ? middle# : high#));
}
== atanh
$T $name($T x) {
    $float a = $float(x);
    $float low = a + a * a * a * (1.0f / 3.0f + a * a * 0.2f);
    $float high = 0.5f * log((1.0f + a) / (1.0f - a));
    return $T($each(abs(a#) < 0.125f ? low# : high#));
}
== safe_atan2
$T $name($T y, $T x) {
    return atan2(y, $T($each(x# == 0.0 && y# == 0.0 ? $scalar(1.0) : x#)));
}
== inverse:2
$T $name($T m) {
    return $T(m[1][1], -m[0][1], -m[1][0], m[0][0]) / (m[0][0] * m[1][1] - m[0][1] * m[1][0]);
}
== inverse:3
$T $name($T m) {
    $T adjugate = $T(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return transpose(adjugate) / dot(m[0], adjugate[0]);
}
== inverse:4
$T $name($T m) {
    $triple s = cross(m[0].xyz, m[1].xyz);
    $triple t = cross(m[2].xyz, m[3].xyz);
    $triple u = m[0].xyz * m[1].w - m[1].xyz * m[0].w;
    $triple v = m[2].xyz * m[3].w - m[3].xyz * m[2].w;
    $T adjugate = $T(
        $column(cross(m[1].xyz, v) + t * m[1].w, -dot(m[1].xyz, t)),
        $column(cross(v, m[0].xyz) - t * m[0].w, dot(m[0].xyz, t)),
        $column(cross(m[3].xyz, u) + s * m[3].w, -dot(m[3].xyz, s)),
        $column(cross(u, m[2].xyz) - s * m[2].w, dot(m[2].xyz, s)));
    return transpose(adjugate) / (dot(s, v) + dot(t, u));
}
== split_whole
$A $name($A x, out $A whole) {
    whole = trunc(x);
    return $A($each(x# == whole# ? $scalar(0.0) : x# - whole#));
}
== whole_parts
$T $name($A x) {
    $T result;
    $A whole;
    result.$m0 = @split_whole(x, whole);
    result.$m1 = whole;
    return result;
}
== split_exponent
$A $name($A x, out $int exponent) {
    $uint bits = asuint($float(x));
    $uint biased = (bits >> 23u) & 0xFFu;
    $uint normal = min(biased, 1u);
    exponent = ($int(biased) - 126) * $int(normal);
    return $A(asfloat((bits & 0x80000000u) | ((bits & 0x007FFFFFu) | 0x3F000000u) * normal));
}
== exponent_parts
$T $name($A x) {
    $T result;
    $int exponent;
    result.$m0 = @split_exponent(x, exponent);
    result.$m1 = exponent;
    return result;
}
== scale_exponent
$T $name($T x, $int exponent) {
    $int e = clamp(exponent, -252, 254);
    $int first = e >> 1;
    precise $float scaled = $float(x) * asfloat((first + 127) << 23) * asfloat((e - first + 127) << 23);
    return $T(scaled);
}
== pack_snorm4x8
uint $name(float4 v) {
    uint4 n = uint4(int4(round(clamp(v, -1.0f, 1.0f) * 127.0f))) & 0xFFu;
    return n.x | (n.y << 8u) | (n.z << 16u) | (n.w << 24u);
}
== pack_unorm4x8
uint $name(float4 v) {
    uint4 n = uint4(round(saturate(v) * 255.0f));
    return n.x | (n.y << 8u) | (n.z << 16u) | (n.w << 24u);
}
== pack_snorm2x16
uint $name(float2 v) {
    uint2 n = uint2(int2(round(clamp(v, -1.0f, 1.0f) * 32767.0f))) & 0xFFFFu;
    return n.x | (n.y << 16u);
}
== pack_unorm2x16
uint $name(float2 v) {
    uint2 n = uint2(round(saturate(v) * 65535.0f));
    return n.x | (n.y << 16u);
}
== pack_half2x16
uint $name(float2 v) {
    uint2 n = f32tof16(v);
    return n.x | (n.y << 16u);
}
== pack_double2x32
double $name(uint2 v) {
    return asdouble(v.x, v.y);
}
== unpack_snorm4x8
float4 $name(uint p) {
    int4 n = int4(uint4(p << 24u, p << 16u, p << 8u, p)) >> 24;
    return max(float4(n) / 127.0f, -1.0f);
}
== unpack_unorm4x8
float4 $name(uint p) {
    return float4(uint4(p, p >> 8u, p >> 16u, p >> 24u) & 0xFFu) / 255.0f;
}
== unpack_snorm2x16
float2 $name(uint p) {
    int2 n = int2(uint2(p << 16u, p)) >> 16;
    return max(float2(n) / 32767.0f, -1.0f);
}
== unpack_unorm2x16
float2 $name(uint p) {
    return float2(uint2(p & 0xFFFFu, p >> 16u)) / 65535.0f;
}
== unpack_half2x16
float2 $name(uint p) {
    return f16tof32(uint2(p & 0xFFFFu, p >> 16u));
}
== unpack_double2x32
uint2 $name(double x) {
    uint low;
    uint high;
    asuint(x, low, high);
    return uint2(low, high);
}
== make_ray
RayDesc $name(float3 origin, float nearest, float3 direction, float furthest) {
    RayDesc ray;
    ray.Origin = origin;
    ray.TMin = nearest;
    ray.Direction = direction;
    ray.TMax = furthest;
    return ray;
}
== ballot_bit
bool $name(uint4 ballot, uint lane) {
    return ((ballot[lane / 32u] >> (lane % 32u)) & 1u) != 0u;
}
== ballot_below
uint4 $name(uint4 ballot, uint lane) {
    uint4 count = uint4(clamp(int(lane) - int4(0, 32, 64, 96), 0, 32));
    return ballot & (((uint4(1u, 1u, 1u, 1u) << (count / 2u)) << ((count + 1u) / 2u)) - 1u);
}
== ballot_count
uint $name(uint4 ballot, uint lanes) {
    uint4 counts = countbits(@ballot_below(ballot, lanes));
    return counts.x + counts.y + counts.z + counts.w;
}
== ballot_lowest
uint $name(uint4 ballot) {
    uint4 at = firstbitlow(ballot) | uint4(0u, 32u, 64u, 96u);
    return min(min(at.x, at.y), min(at.z, at.w));
}
== ballot_highest
uint $name(uint4 ballot) {
    int4 at = int4(firstbithigh(@ballot_below(ballot, WaveGetLaneCount())) | uint4(0u, 32u, 64u, 96u));
    return uint(max(max(at.x, at.y), max(at.z, at.w)));
}
== face_forward
$T $name($T n, $T i, $T reference) {
    return dot(reference, i) < 0.0 ? n : -n;
}
== face_forward:1
$T $name($T n, $T i, $T reference) {
    return reference * i < 0.0 ? n : -n;
}
== mirror
$T $name($T i, $T n) {
    return i - 2.0 * n * i * n;
}
== bend
$T $name($T i, $T n, $C eta) {
    $T k = 1.0 - eta * eta * (1.0 - n * i * n * i);
    return k < 0.0 ? $T(0.0) : eta * i - (eta * n * i + sqrt(k)) * n;
}
"""

LIBRARY = definitions(C_LIKE + _SOURCE + doubles.SOURCE)
