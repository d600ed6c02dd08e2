kernel void histogram(global const uchar* samples, global uint* bins) {
    atomic_inc(&bins[samples[get_global_id(0)]]);
}
