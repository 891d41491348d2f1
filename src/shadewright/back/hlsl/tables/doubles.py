"""Supplied functions on doubles, for which HLSL has little but arithmetic."""

from __future__ import annotations

SOURCE = """
== dot64
double $name($A a, $A b) {
    return $sum(a# * b#);
}
== length64
double $name($A x) {
    return @scalar_sqrt($sum(x# * x#));
}
== scalar_trunc
double $name(double x) {
    uint low;
    uint high;
    asuint(x, low, high);
    int places = clamp(1075 - int((high >> 20u) & 0x7FFu), 0, 53);
    uint low_mask = places >= 32 ? 0u : 0xFFFFFFFFu << uint(places);
    uint high_mask = places == 53 ? 0x80000000u : 0xFFFFFFFFu << uint(max(places - 32, 0));
    return asdouble(low & low_mask, high & high_mask);
}
== scalar_round
double $name(double x) {
    double whole = @scalar_trunc(x);
    double rest = abs(x - whole);
    bool away = rest > 0.5L || (rest == 0.5L && @scalar_trunc(whole * 0.5L) != whole * 0.5L);
    return !away ? whole : x < 0.0L ? whole - 1.0L : whole + 1.0L;
}
== round64
$A $name($A x) {
    return $A($each(@scalar_round(x#)));
}
== trunc64
$A $name($A x) {
    return $A($each(@scalar_trunc(x#)));
}
== floor64
$A $name($A x) {
    $A whole = @trunc64(x);
    return whole - $A(whole > x);
}
== mod/64
$T $name($T x, $T y) {
    return x - y * @floor64(x / y);
}
== truncated_mod/64
$T $name($T x, $T y) {
    return x - y * @trunc64(x / y);
}
== split_whole/64
$A $name($A x, out $A whole) {
    whole = @trunc64(x);
    return $A($each(x# == whole# ? 0.0L : x# - whole#));
}
== is_nan/64
$T $name($A x) {
    return $T($each(@scalar_size(x#) > 0x7FF00000u));
}
== is_inf/64
$T $name($A x) {
    return $T($each(@scalar_size(x#) == 0x7FF00000u));
}
== scalar_size
uint $name(double x) {
    uint low;
    uint high;
    asuint(x, low, high);
    return (high & 0x7FFFFFFFu) | uint(low != 0u);
}
== scalar_scale
double $name(double x, int exponent) {
    int e = clamp(exponent, -2044, 2046);
    int first = e >> 1;
    precise double scaled = x * asdouble(0u, uint(first + 1023) << 20u) * asdouble(0u, uint(e - first + 1023) << 20u);
    return scaled;
}
== scalar_exponent
int $name(double x) {
    int biased = int(@scalar_size(x) >> 20u);
    int tiny = int(@scalar_size(x * 18014398509481984.0L) >> 20u) - 54;
    return x == 0.0L ? 0 : (biased == 0 ? tiny : biased) - 1022;
}
== scale_exponent/64
$T $name($T x, $int exponent) {
    return $T($each(@scalar_scale(x#, exponent#)));
}
== split_exponent/64
$A $name($A x, out $int exponent) {
    exponent = $int($each(@scalar_exponent(x#)));
    return $A($each(@scalar_scale(x#, -exponent#)));
}
== scalar_sqrt
double $name(double x) {
    int halved = @scalar_exponent(x) >> 1;
    double near_one = @scalar_scale(x, -2 * halved);
    double root = double(sqrt(float(near_one)));
    root = 0.5L * (root + near_one / root);
    root = 0.5L * (root + near_one / root);
    return x == 0.0L || x > 1.7976931348623157e308L ? x : @scalar_scale(root, halved);
}
== sqrt64
$A $name($A x) {
    return $A($each(@scalar_sqrt(x#)));
}
== smoothstep64
$T $name($T low, $T high, $T x) {
    $T t = min(max((x - low) / (high - low), 0.0L), 1.0L);
    return t * t * (3.0L - 2.0L * t);
}
== refract64
$T $name($T i, $T n, double eta) {
    double cosine = @dot64(n, i);
    double k = 1.0L - eta * eta * (1.0L - cosine * cosine);
    return k < 0.0L ? ($T)0.0L : eta * i - (eta * cosine + @scalar_sqrt(k)) * n;
}
== cofactor:2
double $name($A m, int i, int j) {
    return i == j ? m[1 - i][1 - j] : -m[1 - i][1 - j];
}
== cofactor:3
double $name($A m, int i, int j) {
    double3 a = m[(i + 1) % 3];
    double3 b = m[(i + 2) % 3];
    double3 crossed = a.yzx * b.zxy - a.zxy * b.yzx;
    return crossed[j];
}
== cofactor:4
double $name($A m, int i, int j) {
    int3 k = (int3(1, 2, 3) + j) % 4;
    double4 a = m[(i + 1) % 4];
    double4 b = m[(i + 2) % 4];
    double4 c = m[(i + 3) % 4];
    double minor = a[k.x] * (b[k.y] * c[k.z] - b[k.z] * c[k.y]) + a[k.y] * (b[k.z] * c[k.x] - b[k.x] * c[k.z])
        + a[k.z] * (b[k.x] * c[k.y] - b[k.y] * c[k.x]);
    return (i + j) % 2 == 0 ? minor : -minor;
}
== determinant64
double $name($A m) {
    return $sum(m[0]# * @cofactor(m, 0, ##));
}
== adjugate_column
$column $name($A m, int j) {
    return $column($each(@cofactor(m, ##, j)));
}
== inverse64
$T $name($T m) {
    return $T($columns(@adjugate_column(m, ##))) / @determinant64(m);
}
"""
