#pragma once
#include "frame.glsl"

struct Light {
    vec3 position;
    float range;
    vec3 colour;
};

layout(set = 0, binding = 1) uniform Lights {
    Light lights[LIGHTS];
};

vec3 shade(vec3 albedo, vec3 position, vec3 normal) {
    vec3 view = normalize(frame.eye - position);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < LIGHTS; i++) {
        vec3 offset = lights[i].position - position;
        vec3 direction = normalize(offset);
        float falloff = max(1.0 - length(offset) / lights[i].range, 0.0);
        float highlight = pow(max(dot(normal, normalize(direction + view)), 0.0), 48.0);
        sum += (albedo * max(dot(normal, direction), 0.0) + highlight) * lights[i].colour * falloff;
    }
    return sum;
}
