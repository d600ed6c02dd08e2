// Each kernel writes forwards or backwards, by a macro that differs from compiler to compiler.
// A footprint that comes from a wrong guess sends the results to the wrong slices.

#define FORWARDS get_global_id(0)
#define BACKWARDS (get_global_size(0) - 1 - get_global_id(0))

kernel void by_spir(global uint* out) {
#if defined(__SPIR__) || defined(__SPIR64__)
    out[FORWARDS] = FORWARDS;
#else
    out[BACKWARDS] = FORWARDS;
#endif
}

kernel void by_vendor(global uint* out) {
#if defined(POCL_DEVICE_ADDRESS_BITS) || defined(__NV_CL_C_VERSION) || defined(__AMDGCN__)
    out[BACKWARDS] = FORWARDS;
#else
    out[FORWARDS] = FORWARDS;
#endif
}

kernel void by_processor(global uint* out) {
#if defined(__x86_64__) || defined(__aarch64__) || defined(__NVPTX__)
    out[BACKWARDS] = FORWARDS;
#else
    out[FORWARDS] = FORWARDS;
#endif
}

kernel void by_double(global uint* out) {
#ifdef cl_khr_fp64
    out[BACKWARDS] = FORWARDS;
#else
    out[FORWARDS] = FORWARDS;
#endif
}

kernel void by_half(global uint* out) {
#ifdef cl_khr_fp16
    out[FORWARDS] = FORWARDS;
#else
    out[BACKWARDS] = FORWARDS;
#endif
}

kernel void by_version(global uint* out) {
#if __OPENCL_VERSION__ >= 200
    out[BACKWARDS] = FORWARDS;
#else
    out[FORWARDS] = FORWARDS;
#endif
}
