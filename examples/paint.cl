// Turns a picture into an oil painting with a generalised Kuwahara filter. The disc around a pixel
// is cut into eight overlapping sectors, and the pixel takes the colour of the calmest ones, which
// flattens texture into dabs and keeps edges sharp. A float8 holds one value for each sector.

#define DIAGONAL 0.70710678f

float total(float8 v) {
    return dot(v.lo + v.hi, (float4)(1.0f));
}

// How much a point of the unit disc belongs to each sector.
float8 sector_weights(float2 point) {
    const float8 axis_x = (float8)(1, DIAGONAL, 0, -DIAGONAL, -1, -DIAGONAL, 0, DIAGONAL);
    const float8 axis_y = axis_x.s67012345;
    const float8 along = axis_x * point.x + axis_y * point.y;
    const float8 across = axis_x * point.y - axis_y * point.x;
    const float8 inside = max(along + 0.15f - 3.5f * across * across, 0.0f);
    return inside * inside * (1.0f - dot(point, point));
}

kernel void paint(global const uchar4* picture, global uchar4* painting, int width, int height,
                  int radius) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const size_t here = (size_t)y * width + x;
    const float4 centre = convert_float4(picture[here]);

    // Sums are of differences from the centre, which keeps the variances precise.
    float8 weight = 0, red = 0, green = 0, blue = 0, squares = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
        global const uchar4* row = picture + (size_t)clamp(y + dy, 0, height - 1) * width;
        for (int dx = -radius; dx <= radius; ++dx) {
            if (dx * dx + dy * dy >= radius * radius) continue;
            const float3 colour = (convert_float4(row[clamp(x + dx, 0, width - 1)]) - centre).xyz;
            const float8 w = sector_weights((float2)(dx, dy) / radius);
            weight += w;
            red += w * colour.x;
            green += w * colour.y;
            blue += w * colour.z;
            squares += w * dot(colour, colour);
        }
    }
    red /= weight;
    green /= weight;
    blue /= weight;

    const float8 variance = squares / weight - (red * red + green * green + blue * blue);
    const float8 unrest = 1.0f + max(variance, 0.0f) / 16;
    const float8 calm = 1.0f / (unrest * unrest * unrest * unrest);
    const float4 shift = (float4)(total(calm * red), total(calm * green), total(calm * blue), 0);
    painting[here] = convert_uchar4_sat_rte(centre + shift / total(calm));
}
