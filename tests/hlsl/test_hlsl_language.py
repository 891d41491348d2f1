"""What HLSL's expressions, statements and declarations compute."""

from hlsl_cases import assembly, assert_values, module_of


def test_conversions_and_literals(runner):
    cases = [
        ("int3 v = float4(1.9, -1.9, 3, 4) * f; v", [1, -1, 3]),
        ("float2 v = one; v", [1, 1]),
        ("float x = float3(5, 6, 7) * f; x", 5),
        ("bool3 b = float3(0, -0.5, 2) * f; b + b", [0, 2, 2]),
        ("float2x2 m = float3x3(1, 2, 3, 4, 5, 6, 7, 8, 9) * f; m", [1, 2, 4, 5]),
        ("(float3x1)(float3x2(1, 2, 3, 4, 5, 6) * f)", [1, 3, 5]),
        ("(float1x2)(float3x2(1, 2, 3, 4, 5, 6) * f)", [1, 2]),
        ("float2x2 m = float4(1, 2, 3, 4) * f; m[1]", [3, 4]),
        ("float2x2 m = 3 * f; m", [3, 3, 3, 3]),
        ("float3(1, 2, 3) * f + float2(10, 20)", [11, 22]),
        ("7 * one / 2", 3),
        ("7 * one / 2.0", 3.5),
        ("-one < 1u", 0),
        ("-one < 1", 1),
        ("(1.0 + 1e-10) - 1.0 > 0", 1),
        ("(double)f + 1e-10 > 1", 1),
        ("(0xffffffff * (uint64_t)one + 1) >> 32", 1),
        ("int64_t big = one > 0 ? 0x80000000 : 0; big > 0", 1),
        ("float4(010, 0x1F, 1e2f, 'a') * f", [8, 31, 100, 97]),
        ("1.5.xx * f + 2.xx + 1.0f.xxx.xy", [4.5, 4.5]),
        ("float4(1.#INF > 1e30, 2.h, 3.L, 4ul)", [1, 2, 3, 4]),
        ("-7 * one % 4", -3),
        ("5.5 * f % -2", 1.5),
        ("int2(1, -16) * one << int2(33, 0) >> uint2(0, 34)", [2, -4]),
        ("0xFFFFFFFF >> 28 * one", 15),
        ("float2(1 << 31u * one > 0, -8 >> (uint)one)", [1, -4]),
        ("int n = 0; select(one > 0, n += 1, n += 10); n", 11),
        ("int k = 5 * one, r; if (one) r = k; else if (int k = one) r = -k; r", 5),
        ("int r = 0; switch (7 * one) { case 6: { r += 1; case 7: r += 2; } default: r += 4; }; r", 6),
        ("~one + !float2(0, f)", [-1, -2]),
        ("int i = 5 * one; i *= 1.5; i", 7),
        ("bool b = one; b += 1; b", 1),
        ("float x = f; x += float3(2, 3, 4); x", 3),
        ("uint x = 8 * one; x >>= 33; x", 4),
        ("int i = one; (i += 2) *= 3; ++i += 1; i++ + i", 23),
        ("float4(10, 20, 30, 40)[1.9 * f]", 20),
        ("uint3(sizeof(double3), sizeof(bool[3]), sizeof(f))", [24, 12, 4]),
    ]
    assert_values(runner, cases)


def test_matrices_of_every_shape(runner):
    m = "float2x3 m = float2x3(1, 2, 3, 4, 5, 6) * f;"
    cases = [
        (f"{m} m._m12_m00_m11", [6, 1, 5]),
        (f"{m} m._23_11 += float2(10, 20); float2(m[1][2], m[0][0])", [16, 21]),
        (f"{m} m._11_22_13.zx = 0; m[0]", [0, 2, 0]),
        (f"{m} m._11_22[one]++; m[1]", [4, 6, 6]),
        (f"{m} swap(m._11_23); float2(m._11, m._23)", [6, 1]),
        (f"{m} (m > 2 * m - 3)[0]", [1, 1, 0]),
        (f"{m} (-m % 4)[1]", [0, -1, -2]),
        ("float1x3 r = float3(1, 2, 3) * f; r[0][one] = 7; r[0]", [1, 7, 3]),
        ("float3x1 c = {1, 2, 3}; c[one][0] = 7; c._31 = 8; c", [1, 7, 8]),
        ("float1x1 s = f; float1 v = s[0]; v[0] += s._11; v.xx", [2, 2]),
        ("int2x2 m = {1, 2, 3, 4}; m[one] <<= 2; m ^ 1", [0, 3, 13, 17]),
        ("matrix<uint, 2, 2> m = one; vector<float, 2> v = m[0] + 0.5; v", [1.5, 1.5]),
    ]
    assert_values(runner, cases, "void swap(inout float2 v) { v = v.yx; }")


def test_lists_and_casts(runner):
    prelude = """struct A { float2 a; int b[2]; }; struct B : A { bool c; }; struct C { float4 v; };
        static int calls = 0; float2 next() { return ++calls; }"""
    cases = [
        ("B b = {1, float3(2, 3.7, 4) * f, 5}; float4(b.a.y, b.b[0], b.b[1], b.c)", [2, 3, 4, 1]),
        ("B b = (B)(2.5 * f); float3(b.a.x, b.b[1], b.c)", [2.5, 2, 1]),
        ("A a = {{1}, {2, 3}, 4 * one}; ((C)a).v", [1, 2, 3, 4]),
        ("B b = {1, 2, 3, 4 * one, 0}; A a = b; (float4)a", [1, 2, 3, 4]),
        ("float2 v[] = {1, 2, float3(3, 4, 5) * f, 6}; float3(v[2], v.Length)", [5, 6, 3]),
        ("float3 v[2] = {next(), next(), next()}; float4(v[0].z, v[1])", [2, 2, 3, 3]),
        ("float2x2(f, float2(2, 3), 4)[1]", [3, 4]),
        ("float big[100] = (float[100])0; big[one]", 0),
        ("float a[2][2] = {1, 2, 3, 4 * f}; ((float2[2])a)[1]", [3, 4]),
    ]
    assert_values(runner, cases, prelude)


def test_functions(runner):
    prelude = """
        int kind(float x) { return 1; } int kind(half x) { return 2; } int kind(int x) { return 3; }
        int kind(uint x) { return 4; } int kind(float3 x) { return 5; } int kind(min16float x) { return 6; }
        int widest(float2 x) { return 2; } int widest(float3 x) { return 3; }
        float scaled(float x, float by = 2, float plus = 0.5); float scaled(float x, float by, float plus) { return x * by + plus; }
        void three(out float3 v) { v = float3(1.5, 2.5, 3.5); }
        void maybe(bool really, out float x) { if (really) x = 9; }
        float lerp(int a) { return -a; }
        int ticket(int first) { static int next = first; return next++; }
        void nothing() {} void forward() { return nothing(); }
    """
    cases = [
        ("int4(kind(f), kind((half)f * 2), kind(one), kind(1u))", [1, 2, 3, 4]),
        ("int4(kind(1.0), kind(1), kind(float3(1, 2, 3)), kind((min16float)f))", [1, 3, 5, 6]),
        ("widest(f.xxxx)", 3),
        ("float2(scaled(f), scaled(f, 4))", [2.5, 4.5]),
        ("int2 v; three(v); v", [1, 2]),
        ("float a[2] = {3, 4}; maybe(false, a[one]); a[1]", 4),
        ("float2(lerp(one), lerp(0, 4, 0.5 * f))", [-1, 2]),
        ("int a = ticket(5 * one); forward(); int2(a, ticket(50))", [5, 6]),
        ("float length = 2; length * length(float2(3, 4) * f)", 10),
    ]
    assert_values(runner, cases, prelude)


def test_structs_namespaces_and_enumerations(runner):
    prelude = """
        namespace shapes { static const float SCALE = 2; namespace inner { float twice(float x) { return x * SCALE; } }
            struct Base { float w; float area() { return w * w; } void widen() { add(1); } void add(float d); };
            void Base::add(float d) { w += d; } float size(Base b) { return b.w; } }
        struct Box : shapes::Base { float h; static const int SIDES = 6; static int made;
            float area() { return Base::area() * h; } static Box unit() { made++; Box b = {1, 1}; return b; }
            Box operator+(Box other) { Box b = {w + other.w, h + other.h}; return b; }
            float operator[](int i) { return i ? h : w; } float operator()(float x) { return h * x; } };
        using shapes::inner::twice; typedef Box Boxes[2]; using Real = float;
        enum Colour { RED, GREEN = 4, BLUE }; enum class Mode : uint { OFF, ON };
        struct Padded { uint x : 4; uint : 4; uint y : 4; };
        struct Bits { uint low : 4; int middle : 8; uint high : 20; uint next : 1; Mode mode : 1; };
        void set(out uint x) { x = 19; }
        static const Box FIXED = {3, 4};
    """
    cases = [
        ("Box b = {f, 5}; b.widen(); float3(b.area(), b.Base::area(), size(b))", [20, 4, 2]),
        ("Boxes b = {1, 2, 3, 4}; b[one].add(2); float2(b[0].w, b[1].w)", [1, 5]),
        ("FIXED.widen(); Box::unit().widen(); float3(FIXED.w, Box::made, Box::SIDES)", [3, 1, 6]),
        ("Box b = Box::unit() + FIXED; float3(b[0], b[one], b(2))", [4, 5, 10]),
        ("Real r = twice(f) + ::shapes::SCALE; r", 4),
        ("Colour c = (Colour)(4 * one); int3(c == GREEN, Colour::BLUE + 1, (int)Mode::ON)", [1, 6, 1]),
        ("Padded p = {1, 2 * one}; uint a[] = {p}; uint4(a, p.y, (uint)p)", [1, 2, 2, 0x201]),
        ("Bits b = {17 * one, -3, 5, 1, Mode::ON}; int4(b.low, b.middle, b.high, sizeof(Bits))", [1, -3, 5, 12]),
        (
            "Bits b = (Bits)0; b.middle -= 129 * one; set(b.low); b.next++; int4(b.low, b.middle, b.high, b.next)",
            [3, 127, 0, 1],
        ),
        ("struct Local { int x; int get() { return x + 1; } } l = {one}; l.get()", 2),
        ("int r = 0; if (int n = 3 * one) r = n; switch ((bool)r) { case true: r++; }; r", 4),
    ]
    assert_values(runner, cases, prelude)


def test_templates(runner):
    prelude = """
        template <typename T> T sum(T a, T b) { return a + b; }
        template <> bool sum<bool>(bool a, bool b) { return a != b; }
        template <typename T, int N> T last(vector<T, N> v) { return v[N - 1]; }
        template <typename T, uint N> uint count(T items[N]) { return N; }
        template <typename T> int rank(T x) { return 0; } template <typename T> int rank(vector<T, 2> x) { return 2; }
        template <int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
        template <> struct Factorial<0> { static const int value = 1; };
        template <typename T, typename U = T> struct Pair { T a; U b; T first(); T broken() { return a.nothing; }
            template <typename V> V as() { return (V)b; } };
        template <typename T, typename U> T Pair<T, U>::first() { return a; }
        template <typename T> struct Pair<T, bool> { int special; };
        template <bool B, typename T> struct enable_if {}; template <typename T> struct enable_if<true, T> { using type = T; };
        template <typename T> typename enable_if<sizeof(T) == 4, int>::type width(T x) { return 32; }
        template <typename T> typename enable_if<sizeof(T) == 8, int>::type width(T x) { return 64; }
        template <typename T> using Two = vector<T, 2>;
        template <typename T> T later(T x); float early(float x) { return later(x); }
        template <typename T> T later(T x) { return x * 3; }
    """
    cases = [
        ("float3(sum(f, 2), sum<int>(1.5, 1.5 * f), sum(true, one > 0))", [3, 2, 0]),
        ("float a[3] = {1, 2, 3}; float2(last(float3(1, 2, 7) * f), count(a))", [7, 3]),
        ("int2(rank(f), rank(f.xx))", [0, 2]),
        ("Factorial<5>::value", 120),
        ("Pair<float> p = {f, 2.5}; float2(p.first(), p.as<int>())", [1, 2]),
        ("Pair<Pair<int, bool>, Two<float>> p = {4, f, 6}; float3(p.a.special, p.b)", [4, 1, 6]),
        ("int2(width(f), width((double)f))", [32, 64]),
        ("auto x = early(f); x", 3),
    ]
    assert_values(runner, cases, prelude)


def test_what_the_language_version_changes(runner):
    prelude = "static int calls = 0; bool touch() { return ++calls; }"
    both = "bool b = one == 0 && touch(); b = one == 1 || touch(); b = one ? true : touch(); calls"
    leaked = "int i = 7; { for (int i = 0; i < 3 * one; i++) {} calls = i; }; calls"
    assert_values(runner, [(both, 0), (leaked, 7), ("__HLSL_VERSION", 2021)], prelude)
    older = [(both, 3), (leaked, 3), ("int2(one, 0) && true ? 3 : float2(4, 5)", [3, 5])]
    assert_values(runner, older, prelude, "-HV 2018")


def test_truncation_warns_and_a_cast_does_not():
    module = module_of("float4 main(float4 v : A) : SV_Target { float2 a = v; return ((float2)v + a).xyxy; }")
    assert [warning.message for warning in module.warnings] == ["this vector is truncated from float4 to float2"]


def test_minimum_precision_relaxes_only_its_own_operations():
    text = assembly(
        """float4 main(min16float4 low : A, float4 high : B) : SV_Target {
            min16float4 square = low * low; float4 mixed = low + high; return square + mixed; }"""
    )
    assert "%square RelaxedPrecision" in text and "%mixed RelaxedPrecision" not in text


def test_functions_keep_their_names_and_unreached_ones_are_left_out():
    text = assembly(
        """Texture2D t; SamplerState s; float4 unused() { return 1; }
        float4 fetch(Texture2D from, float2 uv) { return from.Sample(s, uv); }
        float4 main(float2 uv : UV) : SV_Target { return fetch(t, uv); }"""
    )
    assert "%fetch = OpFunction" in text and "unused" not in text
