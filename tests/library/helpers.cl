#include <yoke/atomic.h>
#include <yoke/complex.h>
#include <yoke/group.h>
#include <yoke/random.h>
#include <yoke/sample.h>

// It uses no helper, and its name is one that a helper's variable might have had.
kernel void sum(global const float* x, global float* y) {
    y[get_global_id(0)] = x[get_global_id(0)] + 1;
}

kernel void philox(global const uint4* counters, global const uint2* keys, global uint4* bits) {
    const size_t i = get_global_id(0);
    bits[i] = yoke_philox(counters[i], keys[i]);
}

kernel void draw(ulong seed, ulong first, ulong turn, global uint4* bits, global float4* uniform,
                 global float4* normal, global float2* single) {
    const size_t i = get_global_id(0);
    const ulong item = first + i;
    bits[i] = yoke_random_bits(seed, item, turn);
    uniform[i] = yoke_uniform4(seed, item, turn);
    normal[i] = yoke_normal4(seed, item, turn);
    single[i] = (float2)(yoke_uniform(seed, item, turn), yoke_normal(seed, item, turn));
}

kernel void histogram(global const float* x, global float* bins) {
    const size_t i = get_global_id(0);
    yoke_atomic_add_global(&bins[i % 4], x[i]);
}

kernel void tickets(global float* y) {
    local float counter;
    if (get_local_id(0) == 0) counter = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = yoke_atomic_add_local(&counter, 0.5f);
}

kernel void resample(global const float* grey, global const float4* colour,
                     global const uchar* grey_bytes, global const uchar4* colour_bytes, int w, int h,
                     global const float2* at, global float4* y) {
    const size_t i = get_global_id(0);
    y[i] = (float4)(yoke_bilinear_float(grey, w, h, at[i]),
                    yoke_bilinear_float4(colour, w, h, at[i]).w,
                    yoke_bilinear_uchar(grey_bytes, w, h, at[i]),
                    yoke_bilinear_uchar4(colour_bytes, w, h, at[i]).w);
}

kernel void arithmetic(global const float2* a, global const float2* b, global float16* y) {
    const size_t i = get_global_id(0);
    const float2 polar = (float2)(yoke_complex_abs(a[i]), yoke_complex_arg(a[i]));
    y[i] = (float16)(yoke_complex_mul(a[i], b[i]), yoke_complex_div(a[i], b[i]),
                     yoke_complex_conj(a[i]), polar, yoke_complex_polar(polar.x, polar.y),
                     yoke_complex_exp(a[i]), yoke_complex_log(b[i]), yoke_complex_sqrt(a[i]));
}
