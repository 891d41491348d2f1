// Draws instanced sprites from a structured buffer, with no vertex buffer.

struct Sprite {
    float2 centre;
    float2 halfSize;
    float4 atlasRect;
    float angle;
    uint colour;
};

cbuffer Camera : register(b0) {
    float4x4 viewProjection;
    float2 pixelSize;
    bool snapToPixels;
};
StructuredBuffer<Sprite> sprites : register(t1);

struct Corner {
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    nointerpolation float4 tint : COLOR0;
};

float4 unpackColour(uint bits) {
    return (uint4(bits, bits >> 8, bits >> 16, bits >> 24) & 255) / 255.0;
}

Corner main(uint vertex : SV_VertexID, uint instance : SV_InstanceID) {
    Sprite sprite = sprites[instance];
    float2 unit = float2(vertex & 1, vertex >> 1);
    float s, c;
    sincos(sprite.angle, s, c);
    float2 world = sprite.centre + mul(float2x2(c, -s, s, c), (unit * 2 - 1) * sprite.halfSize);
    Corner corner;
    corner.position = mul(viewProjection, float4(world, 0, 1));
    if (snapToPixels)
        corner.position.xy = round(corner.position.xy / pixelSize) * pixelSize;
    corner.uv = lerp(sprite.atlasRect.xy, sprite.atlasRect.zw, unit);
    corner.tint = unpackColour(sprite.colour);
    return corner;
}
