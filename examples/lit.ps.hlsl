// Metal-and-roughness shading with a shadowed sun and point lights.

static const float PI = 3.14159265;
static const int MAX_LIGHTS = 8;

struct PointLight {
    float3 position;
    float radius;
    float3 colour;

    float3 radianceAt(float3 place) {
        float3 apart = position - place;
        float squared = dot(apart, apart);
        float window = saturate(1 - pow(squared / (radius * radius), 2));
        return colour * window * window / (squared + 1);
    }
};

cbuffer Frame : register(b0) {
    float4x4 shadowMatrix;
    float3 eye;
    float exposure;
    float3 sunDirection;
    uint lightCount;
    float3 sunColour;
    float shadowBias;
    PointLight lights[MAX_LIGHTS];
};

Texture2D albedoMap : register(t0, space1);
Texture2D<float2> normalMap : register(t1, space1);
Texture2D<float3> surfaceMap : register(t2, space1);
Texture2D<float> shadowMap : register(t3, space1);
TextureCube<float3> sky : register(t4, space1);
SamplerState linearWrap : register(s5, space1);
SamplerComparisonState shadowTest : register(s6, space1);

struct Pixel {
    float4 screen : SV_Position;
    float3 place : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv : TEXCOORD0;
};

struct Surface {
    float3 diffuse;
    float3 specular;
    float3 normal;
    float roughness;
};

namespace brdf {
    float distribution(float nh, float alpha) {
        float d = nh * nh * (alpha * alpha - 1) + 1;
        return alpha * alpha / (PI * d * d);
    }

    float visibility(float nv, float nl, float alpha) {
        return 0.5 / max(lerp(2 * nl * nv, nl + nv, alpha), 1e-5);
    }

    float3 fresnel(float3 atNormal, float vh) {
        return atNormal + (1 - atNormal) * pow(1 - vh, 5);
    }
}

float3 reflected(Surface surface, float3 view, float3 light) {
    float3 halfway = normalize(view + light);
    float nl = saturate(dot(surface.normal, light));
    float nv = abs(dot(surface.normal, view)) + 1e-5;
    float alpha = surface.roughness * surface.roughness;
    float lobe = brdf::distribution(saturate(dot(surface.normal, halfway)), alpha) * brdf::visibility(nv, nl, alpha);
    return (surface.diffuse / PI + lobe * brdf::fresnel(surface.specular, saturate(dot(view, halfway)))) * nl;
}

float3 bumpedNormal(Pixel pixel) {
    float2 slope = normalMap.Sample(linearWrap, pixel.uv) * 2 - 1;
    float3 n = normalize(pixel.normal);
    float3 t = normalize(pixel.tangent.xyz);
    float3x3 frame = float3x3(t, cross(n, t) * pixel.tangent.w, n);
    return normalize(mul(float3(slope, sqrt(saturate(1 - dot(slope, slope)))), frame));
}

float sunlit(float3 place) {
    float4 projected = mul(shadowMatrix, float4(place, 1));
    projected.xyz /= projected.w;
    float2 size;
    shadowMap.GetDimensions(size.x, size.y);
    float lit = 0;
    [unroll] for (int y = -1; y <= 1; y++)
        [unroll] for (int x = -1; x <= 1; x++)
            lit += shadowMap.SampleCmpLevelZero(shadowTest, projected.xy + float2(x, y) / size, projected.z - shadowBias);
    return lit / 9;
}

float4 main(Pixel pixel) : SV_Target {
    float4 albedo = albedoMap.Sample(linearWrap, pixel.uv);
    clip(albedo.a - 0.1);
    float3 packed = surfaceMap.Sample(linearWrap, pixel.uv);
    Surface surface = {albedo.rgb * (1 - packed.b), lerp(0.04, albedo.rgb, packed.b), bumpedNormal(pixel), packed.g};
    float3 view = normalize(eye - pixel.place);

    float3 colour = reflected(surface, view, -sunDirection) * sunColour * sunlit(pixel.place);
    [loop] for (uint i = 0; i < min(lightCount, MAX_LIGHTS); i++) {
        float3 light = normalize(lights[i].position - pixel.place);
        colour += reflected(surface, view, light) * lights[i].radianceAt(pixel.place);
    }
    float3 mirrored = sky.SampleLevel(linearWrap, reflect(-view, surface.normal), surface.roughness * 6);
    colour += packed.r * mirrored * brdf::fresnel(surface.specular, saturate(dot(surface.normal, view)));
    return float4(1 - exp(-colour * exposure), albedo.a);
}
