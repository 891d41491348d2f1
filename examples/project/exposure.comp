#version 450
layout(local_size_x = 64) in;

layout(set = 0, binding = 0) buffer Pixels {
    float exposure;
    vec4 pixels[];
};

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index < uint(pixels.length())) {
        pixels[index].rgb = 1.0 - exp(-pixels[index].rgb * exposure);
    }
}
