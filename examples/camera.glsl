#ifndef CAMERA_GLSL
#define CAMERA_GLSL

layout(set = 0, binding = 0, std140) uniform Camera {
    mat4 viewProjection;
    vec3 position;
    float exposure;
} camera;

#endif
