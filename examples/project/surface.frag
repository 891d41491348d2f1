#version 450
#include "/Engine/frame.glsl"
#if LIGHTS > 0
#include "/Engine/lights.glsl"
#endif

layout(set = 2, binding = 0) uniform sampler2D albedoMap;
#ifdef NORMAL_MAP
layout(set = 2, binding = 1) uniform sampler2D normalMap;
#endif

in vec3 position;
in vec3 normal;
in vec4 tangent;
in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = texture(albedoMap, uv);
#if LIGHTS > 0
    vec3 n = normalize(normal);
#ifdef NORMAL_MAP
    vec3 t = normalize(tangent.xyz);
    n = normalize(mat3(t, cross(n, t) * tangent.w, n) * (texture(normalMap, uv).xyz * 2.0 - 1.0));
#endif
    colour.rgb = shade(colour.rgb, position, n);
#endif
#ifdef FOG
    colour.rgb = mix(colour.rgb, frame.fogColour, FOG(distance(frame.eye, position)));
#endif
#ifdef ALPHA_TEST
    if (colour.a < 0.5) {
        discard;
    }
#endif
}
