#version 450
// A luminance histogram for automatic exposure.
#define BINS 256

layout(local_size_x = 16, local_size_y = 16) in;

layout(binding = 0, rgba16f) readonly uniform image2D frame;
layout(binding = 1, std430) buffer Histogram {
    uint counts[BINS];
};
layout(push_constant) uniform Range {
    float lowestStop;
    float stops;
} range;

shared uint localCounts[BINS];

uint binOf(vec3 colour) {
    float luminance = dot(colour, vec3(0.2126, 0.7152, 0.0722));
    if (luminance < 0.001) {
        return 0u;
    }
    float place = clamp((log2(luminance) - range.lowestStop) / range.stops, 0.0, 1.0);
    return uint(place * float(BINS - 2)) + 1u;
}

void main() {
    localCounts[gl_LocalInvocationIndex] = 0u;
    barrier();

    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, imageSize(frame)))) {
        atomicAdd(localCounts[binOf(imageLoad(frame, pixel).rgb)], 1u);
    }
    barrier();

    atomicAdd(counts[gl_LocalInvocationIndex], localCounts[gl_LocalInvocationIndex]);
}
