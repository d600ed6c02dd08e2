// One leapfrog step of the wave equation, inside a fixed border. `other` holds the previous grid
// and receives the next. The one product is exact, so all devices round alike.
kernel void wave(global const float* now, global float* other, int side) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const int i = y * side + x;
    if (x > 0 && x < side - 1 && y > 0 && y < side - 1) {
        const float around = (now[i - 1] + now[i + 1]) + (now[i - side] + now[i + side]);
        other[i] = 0.25f * around + (now[i] - other[i]);
    }
}
