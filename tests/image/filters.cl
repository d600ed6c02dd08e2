// Kernels that take images and samplers. Each runs on a range of the size of what it writes.

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// A piece needs its own rows of `in`, and one more on each side.
kernel void sharpen(read_only image2d_t in, write_only image2d_t out, float amount) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    if (p.x >= get_image_width(out) || p.y >= get_image_height(out)) return;
    float4 centre = read_imagef(in, nearest, p);
    float4 around = read_imagef(in, nearest, p - (int2)(1, 0)) + read_imagef(in, nearest, p + (int2)(1, 0)) +
                    read_imagef(in, nearest, p - (int2)(0, 1)) + read_imagef(in, nearest, p + (int2)(0, 1));
    write_imagef(out, p, centre + amount * (4 * centre - around));
}

// Normalised coordinates and sizes are those of the whole image, even on a device that holds a part.
kernel void resize(read_only image2d_t in, write_only image2d_t out) {
    const sampler_t linear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, p, read_imagef(in, linear, (convert_float2(p) + 0.5f) / convert_float2(get_image_dim(out))));
}

// The host passes the sampler: normalised, CLK_ADDRESS_REPEAT, and nearest or linear. Any piece may read
// any pixel of `pattern`.
kernel void tile(read_only image2d_t pattern, sampler_t repeat, write_only image2d_t out) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    float2 size = (float2)(get_image_width(pattern), get_image_height(pattern));
    write_imagef(out, p, read_imagef(pattern, repeat, (convert_float2(p) + 0.25f) / size));
}

// CLK_ADDRESS_CLAMP reads zeros outside the image. It must not do so at the edge of a piece.
kernel void erode(read_only image2d_t in, write_only image2d_t out) {
    const sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    uint4 least = UINT_MAX;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) least = min(least, read_imageui(in, border, p + (int2)(dx, dy)));
    write_imageui(out, p, least);
}

// A colour table in three dimensions, read at places that depend on data. The result is a buffer.
kernel void grade(read_only image2d_t in, read_only image3d_t table, global float4* out) {
    const sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    float4 colour = clamp(read_imagef(in, nearest, p), 0.0f, 1.0f);
    out[p.y * get_image_width(in) + p.x] = read_imagef(table, linear, colour * (get_image_depth(table) - 1) + 0.5f);
}

kernel void brighten(read_only image2d_t in, write_only image2d_t out, uint by) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, p, read_imageui(in, p) + by);
}

// The row that it reads comes from data.
kernel void shuffle_rows(read_only image2d_t in, global const int* rows, write_only image2d_t out) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, p, read_imageui(in, nearest, (int2)(p.x, rows[p.y])));
}

// And here the row that it writes.
kernel void scatter_rows(read_only image2d_t in, global const int* rows, write_only image2d_t out) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, (int2)(p.x, rows[p.y]), read_imageui(in, p));
}

kernel void shift_line(read_only image1d_buffer_t in, write_only image1d_buffer_t out, int last) {
    int x = get_global_id(0);
    write_imageui(out, x, read_imageui(in, min(x + 1, last)));
}

kernel void number(global uchar4* out) { out[get_global_id(0)] = (uchar4)(get_global_id(0) % 251); }
