#version 450
#extension GL_GOOGLE_include_directive : require
#include "camera.glsl"

layout(set = 1, binding = 0, std430) readonly buffer Skeleton {
    mat4 bones[];
};

layout(location = 0) in vec3 inPosition;
layout(location = 1) in vec3 inNormal;
layout(location = 2) in vec4 inTangent;
layout(location = 3) in vec2 inUv;
layout(location = 4) in uvec4 inJoints;
layout(location = 5) in vec4 inWeights;

layout(location = 0) out vec3 worldPosition;
layout(location = 1) out vec3 worldNormal;
layout(location = 2) out vec4 worldTangent;
layout(location = 3) out vec2 uv;

void main() {
    mat4 skin = mat4(0.0);
    for (int i = 0; i < 4; i++) {
        skin += bones[inJoints[i]] * inWeights[i];
    }
    vec4 position = skin * vec4(inPosition, 1.0);
    worldPosition = position.xyz;
    worldNormal = normalize(transpose(inverse(mat3(skin))) * inNormal);
    worldTangent = vec4(normalize(mat3(skin) * inTangent.xyz), inTangent.w);
    uv = inUv;
    gl_Position = camera.viewProjection * position;
}
