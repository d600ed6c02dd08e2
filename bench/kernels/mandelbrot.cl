// Every multiply-add is an explicit fma, so that all devices and the host round alike.
kernel void mandelbrot(global float* counts, int width, int limit, float left, float top,
                       float pitch) {
    const int column = get_global_id(0);
    const int row = get_global_id(1);
    const float cx = fma((float)column, pitch, left);
    const float cy = fma((float)row, pitch, top);

    float x = 0.0f;
    float y = 0.0f;
    int count = 0;
    while (count < limit && fma(x, x, y * y) <= 4.0f) {
        const float next_x = fma(x, x, fma(-y, y, cx));
        y = fma(x + x, y, cy);
        x = next_x;
        ++count;
    }
    counts[row * width + column] = count;
}
