// One Jacobi sweep for Laplace's equation: each inner point becomes the mean of its neighbours.
kernel void relax(global const float* now, global float* next, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    const int i = y * width + x;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
        next[i] = now[i];
    } else {
        next[i] = 0.25f * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width]);
    }
}

// Counts the points that differ by more than the tolerance.
kernel void count_moving(global const float* a, global const float* b, float tolerance,
                         global int* count) {
    const size_t i = get_global_id(0);
    if (fabs(a[i] - b[i]) > tolerance) atomic_inc(count);
}
