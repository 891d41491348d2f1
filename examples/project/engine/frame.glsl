#pragma once

layout(set = 0, binding = 0) uniform Frame {
    mat4 viewProjection;
    vec3 eye;
    float fogDensity;
    vec3 fogColour;
} frame;

float fog_linear(float distance) {
    return clamp(distance * frame.fogDensity, 0.0, 1.0);
}

float fog_exponential(float distance) {
    return 1.0 - exp(-distance * frame.fogDensity);
}
