// Kernels whose meaning does, or does not, depend on the device.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define RESTRICT restrict
typedef double real;
#else
#define RESTRICT
typedef float real;
#endif

kernel void floats_only(float big, global float* RESTRICT y) {
    const float zero = 0.0;
    y[get_global_id(0)] = big * 0.5f + zero;
}

kernel void by_typedef(float big, global float* y) { y[get_global_id(0)] = ((real)big + 1) - big; }

kernel void by_constant(float big, global float* y) { y[get_global_id(0)] = (big + 1.0) - big; }

kernel void by_parameter(global real* y) { y[get_global_id(0)] = 1; }

#ifdef cl_khr_fp64
kernel void only_with_doubles(global double* y) { y[get_global_id(0)] = 1; }
#else
kernel void only_without_doubles(global float* y) { y[get_global_id(0)] = 1; }
#endif

kernel void by_extension(global float* y) {
#ifdef cl_intel_simulated
    y[get_global_id(0)] = 2;
#else
    y[get_global_id(0)] = 3;
#endif
}

kernel void by_sub_group(global float* y) { y[get_global_id(0)] = sub_group_reduce_add(1.0f); }
