#version 450
#include "/Engine/frame.glsl"

layout(set = 1, binding = 0) uniform Object {
    mat4 model;
#ifdef SKINNED
    mat4 joints[MAX_JOINTS];
#endif
};

layout(location = 0) in vec3 inPosition;
layout(location = 1) in vec3 inNormal;
layout(location = 2) in vec4 inTangent;
layout(location = 3) in vec2 inUv;
#ifdef SKINNED
layout(location = 4) in uvec4 inJoints;
layout(location = 5) in vec4 inWeights;
#endif

out vec3 position;
out vec3 normal;
out vec4 tangent;
out vec2 uv;

void main() {
    mat4 world = model;
#ifdef SKINNED
    world *= joints[inJoints.x] * inWeights.x + joints[inJoints.y] * inWeights.y
        + joints[inJoints.z] * inWeights.z + joints[inJoints.w] * inWeights.w;
#endif
    position = (world * vec4(inPosition, 1.0)).xyz;
    normal = mat3(world) * inNormal;
    tangent = vec4(mat3(world) * inTangent.xyz, inTangent.w);
    uv = inUv;
    gl_Position = frame.viewProjection * vec4(position, 1.0);
}
