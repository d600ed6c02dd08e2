// Draws mountains by a lake at sunset, for when no picture is given.
// Points are in picture heights, from the middle of the shore, with y upwards.

float random_at(int2 cell) {
    uint hash = (uint)cell.x * 0x9E3779B1u ^ (uint)cell.y * 0x85EBCA77u;
    hash = (hash ^ hash >> 15) * 0x2C1B3C6Du;
    hash = (hash ^ hash >> 13) * 0x297A2D39u;
    return (hash >> 8) / 16777216.0f;
}

// Smooth noise from 0 to 1, with detail at six scales.
float fractal(float2 point) {
    float sum = 0;
    for (float amplitude = 0.5f; amplitude > 0.01f; amplitude *= 0.55f) {
        const int2 cell = convert_int2_rtn(point);
        const float2 t = smoothstep(0.0f, 1.0f, point - floor(point));
        const float below = mix(random_at(cell), random_at(cell + (int2)(1, 0)), t.x);
        const float above = mix(random_at(cell + (int2)(0, 1)), random_at(cell + 1), t.x);
        sum += 0.9f * amplitude * mix(below, above, t.y);
        point = 2.1f * point + 7.3f;
    }
    return sum;
}

float3 sky(float2 point) {
    const float from_sun = distance(point, (float2)(0.3f, 0.33f));
    float3 colour = mix((float3)(1.0f, 0.55f, 0.25f), (float3)(0.1f, 0.25f, 0.55f),
                        smoothstep(0.15f, 0.65f, point.y));
    colour += (float3)(0.9f, 0.55f, 0.2f) * exp(-6 * from_sun);
    const float cloud = fractal((float2)(4 * point.x, 13 * point.y - 2 * point.x));
    colour = mix(colour, (float3)(1.0f, 0.72f, 0.62f), smoothstep(0.5f, 0.7f, cloud));
    return from_sun < 0.045f ? (float3)(1.6f, 1.25f, 0.85f) : colour;
}

float3 scenery(float2 point) {
    float3 colour = sky(point);
    for (int ridge = 0; ridge < 3; ++ridge) {
        const float roughness = fractal((float2)(point.x * (2.5f + ridge), 11.0f * ridge + 3));
        if (point.y > (0.5f - 0.14f * ridge) * roughness) continue;
        const float3 shade = mix((float3)(0.38f, 0.3f, 0.52f), (float3)(0.03f, 0.13f, 0.16f),
                                 0.5f * ridge);
        const float3 lit = mix((float3)(0.95f, 0.6f, 0.55f), (float3)(0.75f, 0.45f, 0.1f),
                               0.5f * ridge);
        colour = mix(shade, lit, smoothstep(0.45f, 0.8f, fractal(point * (16 + 16 * ridge))));
    }
    return colour;
}

kernel void landscape(global uchar4* picture, int width, int height) {
    const int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 point = (float2)(pixel.x - 0.5f * width, 0.64f * height - pixel.y) / height;
    float3 tint = 1;
    if (point.y < 0) {
        const float ripple = fractal((float2)(10, 90) * point) - 0.5f;
        point = (float2)(point.x, -1.2f * point.y) + ripple * (0.02f - 0.3f * point.y);
        tint = (float3)(0.65f, 0.75f, 0.88f);
    }
    const float3 colour = tint * scenery(point) + 0.08f * (random_at(pixel) - 0.5f);
    picture[(size_t)pixel.y * width + pixel.x] = convert_uchar4_sat(255 * (float4)(colour, 1));
}
