// One time step of a plate whose edges are held at their temperature.
kernel void diffuse(global const float* now, global float* next) {
    const size_t x = get_global_id(0), width = get_global_size(0);
    const size_t y = get_global_id(1), height = get_global_size(1);
    const size_t i = y * width + x;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
        next[i] = now[i];
    } else {
        next[i] = 0.25f * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width]);
    }
}
