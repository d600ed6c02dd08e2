// Each kernel reads an image at an affine function of its ids, and writes its own pixel of another.

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#ifdef PLAIN  // PoCL by itself misreads a typedef for an image.
#define picture image2d_t
#else
typedef image2d_t picture;
#endif

typedef struct {
    float4 rows[3];  // Of a matrix, for float coordinates.
    int4 steps;      // Integer ones are (id * steps) / 2 + shifts.
    int4 shifts;
    int4 size;  // Of the output.
    int how;  // 0 for floats, 1 for floats made integers, and 2 for integers.
} Warp;

#define ID ((int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0))
#define ALONG(row) ((row).x * ID.x + (row).y * ID.y + (row).z * ID.z + (row).w)
#define FLOATS ((float4)(ALONG(w.rows[0]), ALONG(w.rows[1]), ALONG(w.rows[2]), 0.0f))
#define INTEGERS (ID * w.steps / 2 + w.shifts)
#define READ(read, image, lanes)                                     \
    (w.how == 0   ? read((image), s, FLOATS.lanes)                   \
     : w.how == 1 ? read((image), s, convert_int4_rtn(FLOATS).lanes) \
                  : read((image), s, INTEGERS.lanes))

float4 through_helper(picture in, sampler_t s, Warp w) { return READ(read_imagef, in, xy); }

kernel void warp_2d(picture in, sampler_t s, write_only image2d_t out, Warp w) {
    if (any(ID.xy >= get_image_dim(out))) return;
    const float2 sizes = convert_float2(get_image_dim(in) + get_image_dim(out)) / 4096;
    write_imagef(out, ID.xy, through_helper(in, s, w) + (float4)(sizes, 0, 0));
}

kernel void warp_2d_integers(read_only image2d_t in, sampler_t s, write_only image2d_t out, Warp w) {
    if (any(ID >= w.size)) return;
    write_imageui(out, ID.xy, READ(read_imageui, in, xy) ^ (get_image_height(in) & 63));
}

#define WARP(name, type, lanes, side)                                             \
    kernel void name(read_only type in, sampler_t s, write_only type out, Warp w) { \
        if (any(ID >= w.size)) return; \
        write_imagef(out, ID.lanes, READ(read_imagef, in, lanes) + side(in) / 4096.0f); \
    }

WARP(warp_1d, image1d_t, x, get_image_width)
WARP(warp_1d_array, image1d_array_t, xy, get_image_array_size)
WARP(warp_2d_array, image2d_array_t, xyzw, get_image_array_size)
WARP(warp_3d, image3d_t, xyzw, get_image_depth)
