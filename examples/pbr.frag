#version 450
#extension GL_GOOGLE_include_directive : require
#include "camera.glsl"

#ifndef MAX_LIGHTS
#define MAX_LIGHTS 16
#endif
#define CASCADES 4
#define PI 3.14159265
#define saturate(x) clamp(x, 0.0, 1.0)

const int DIRECTIONAL = 0;
const int POINT = 1;
const int SPOT = 2;

struct Light {
    vec3 position;
    float range;
    vec3 direction;
    int kind;
    vec3 colour;
    float intensity;
    vec2 cone;  // cosines of the inner and outer angle
};

layout(set = 0, binding = 1, std140) uniform Lighting {
    Light lights[MAX_LIGHTS];
    mat4 cascadeMatrices[CASCADES];
    vec4 cascadeEnds;
    vec4 irradiance[9];
    int lightCount;
    float environmentLevels;
};

layout(push_constant) uniform Material {
    vec4 baseColour;
    vec3 emissive;
    float alphaCutoff;
    float metallic;
    float roughness;
    float normalScale;
    float clearCoat;
} material;

layout(set = 0, binding = 2) uniform samplerCube environment;
layout(set = 0, binding = 3) uniform sampler2D brdfTable;
layout(set = 0, binding = 4) uniform sampler2DArrayShadow shadowMap;
layout(set = 2, binding = 5) uniform sampler2D baseColourMap;
layout(set = 2, binding = 6) uniform sampler2D normalMap;
layout(set = 2, binding = 7) uniform sampler2D occlusionRoughnessMetalMap;

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 2) in vec4 worldTangent;
layout(location = 3) in vec2 uv;
layout(location = 0) out vec4 outColour;

struct Surface {
    vec3 normal;
    vec3 view;
    vec3 diffuse;
    vec3 f0;
    float roughness;
    float occlusion;
};

float distribution(float nh, float alpha) {
    float a2 = alpha * alpha;
    float d = nh * nh * (a2 - 1.0) + 1.0;
    return a2 / (PI * d * d);
}

float visibility(float nv, float nl, float alpha) {
    float a2 = alpha * alpha;
    float v = nl * sqrt(nv * nv * (1.0 - a2) + a2);
    float l = nv * sqrt(nl * nl * (1.0 - a2) + a2);
    return 0.5 / max(v + l, 1e-5);
}

vec3 fresnel(float vh, vec3 f0) {
    return f0 + (1.0 - f0) * pow(1.0 - vh, 5.0);
}

vec3 shadingNormal() {
    vec3 n = normalize(gl_FrontFacing ? worldNormal : -worldNormal);
    vec3 t = normalize(worldTangent.xyz - n * dot(n, worldTangent.xyz));
    vec3 bump = texture(normalMap, uv).xyz * 2.0 - 1.0;
    bump.xy *= material.normalScale;
    return normalize(mat3(t, cross(n, t) * worldTangent.w, n) * bump);
}

float sunShadow(float nl) {
    float depth = distance(camera.position, worldPosition);
    int cascade = 0;
    while (cascade < CASCADES - 1 && depth > cascadeEnds[cascade]) {
        cascade++;
    }
    vec4 projected = cascadeMatrices[cascade] * vec4(worldPosition, 1.0);
    vec3 p = projected.xyz / projected.w;
    vec2 texel = 1.0 / vec2(textureSize(shadowMap, 0).xy);
    float reference = p.z - mix(0.004, 0.0005, nl);
    float lit = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec2 at = p.xy * 0.5 + 0.5 + vec2(x, y) * texel;
            lit += texture(shadowMap, vec4(at, cascade, reference));
        }
    }
    return lit / 9.0;
}

float falloff(Light light, out vec3 toLight) {
    if (light.kind == DIRECTIONAL) {
        toLight = -light.direction;
        return 1.0;
    }
    vec3 offset = light.position - worldPosition;
    float squared = max(dot(offset, offset), 1e-4);
    toLight = offset * inversesqrt(squared);
    float window = saturate(1.0 - pow(squared / (light.range * light.range), 2.0));
    float amount = window * window / squared;
    if (light.kind == SPOT) {
        amount *= smoothstep(light.cone.y, light.cone.x, dot(-toLight, light.direction));
    }
    return amount;
}

vec3 direct(Surface s, Light light) {
    vec3 l;
    float amount = falloff(light, l);
    vec3 h = normalize(l + s.view);
    float nl = saturate(dot(s.normal, l));
    float nv = abs(dot(s.normal, s.view)) + 1e-5;
    float nh = saturate(dot(s.normal, h));
    float vh = saturate(dot(s.view, h));
    if (light.kind == DIRECTIONAL) {
        amount *= sunShadow(nl);
    }

    float alpha = s.roughness * s.roughness;
    vec3 f = fresnel(vh, s.f0);
    vec3 base = (1.0 - f) * s.diffuse / PI + f * distribution(nh, alpha) * visibility(nv, nl, alpha);
    float coat = fresnel(vh, vec3(0.04)).x * material.clearCoat;
    vec3 layered = base * (1.0 - coat) + coat * distribution(nh, 0.01) * 0.25 / max(vh * vh, 1e-4);
    return layered * light.colour * light.intensity * amount * nl;
}

vec3 ambient(Surface s) {
    vec3 n = s.normal;
    vec3 diffuse = irradiance[0].rgb
        + irradiance[1].rgb * n.y + irradiance[2].rgb * n.z + irradiance[3].rgb * n.x
        + irradiance[4].rgb * n.x * n.y + irradiance[5].rgb * n.y * n.z
        + irradiance[6].rgb * (3.0 * n.z * n.z - 1.0)
        + irradiance[7].rgb * n.x * n.z + irradiance[8].rgb * (n.x * n.x - n.y * n.y);
    vec2 split = texture(brdfTable, vec2(saturate(dot(n, s.view)), s.roughness)).rg;
    vec3 mirrored = textureLod(environment, reflect(-s.view, n), s.roughness * environmentLevels).rgb;
    return (max(diffuse, 0.0) * s.diffuse + mirrored * (s.f0 * split.x + split.y)) * s.occlusion;
}

void main() {
    vec4 base = material.baseColour * texture(baseColourMap, uv);
    vec3 orm = texture(occlusionRoughnessMetalMap, uv).rgb;
    float metallic = material.metallic * orm.b;

    Surface s;
    s.normal = shadingNormal();
    s.view = normalize(camera.position - worldPosition);
    s.diffuse = base.rgb * (1.0 - metallic);
    s.f0 = mix(vec3(0.04), base.rgb, metallic);
    s.roughness = clamp(material.roughness * orm.g, 0.045, 1.0);
    s.occlusion = orm.r;

    vec3 colour = ambient(s) + material.emissive;
    for (int i = 0; i < min(lightCount, MAX_LIGHTS); i++) {
        colour += direct(s, lights[i]);
    }
#ifdef ALPHA_TEST
    if (base.a < material.alphaCutoff) {
        discard;
    }
#endif
    colour *= camera.exposure;
    outColour = vec4(colour / (1.0 + colour), base.a);
}
