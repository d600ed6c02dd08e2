// The device's version is used as a number, with no conditional to draw attention to it.

kernel void by_version_number(global const uint* in, global uint* out) {
    out[get_global_id(0)] = in[get_global_id(0) + 10 * __OPENCL_VERSION__];
}
