// One direction of a Gaussian blur, with the row of texels held in shared memory.

#define GROUP 64
static const int RADIUS = 4;
static const float WEIGHTS[RADIUS + 1] = {0.2270, 0.1946, 0.1216, 0.0541, 0.0162};

struct Pass {
    int2 direction;
};
[[vk::push_constant]] Pass current;
Texture2D source : register(t0);
[[vk::image_format("rgba16f")]] RWTexture2D<float4> target : register(u1);

groupshared float4 row[GROUP + 2 * RADIUS];

template <typename T>
T weighted(T left, T right, float weight) {
    return (left + right) * weight;
}

float4 texel(int2 place, int2 size) {
    return source[clamp(place, 0, size - 1)];
}

[numthreads(GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    int2 size;
    source.GetDimensions(size.x, size.y);
    int2 place = current.direction.x ? thread.xy : thread.yx;
    row[lane] = texel(place - RADIUS * current.direction, size);
    if (lane < 2 * RADIUS)
        row[lane + GROUP] = texel(place + (GROUP - RADIUS) * current.direction, size);
    GroupMemoryBarrierWithGroupSync();

    float4 sum = row[lane + RADIUS] * WEIGHTS[0];
    for (int step = 1; step <= RADIUS; step++)
        sum += weighted(row[lane + RADIUS - step], row[lane + RADIUS + step], WEIGHTS[step]);
    if (all(place < size))
        target[place] = sum;
}
