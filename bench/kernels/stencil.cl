// One Jacobi step with a fixed border. Nothing here can be fused, so all devices round alike.
kernel void stencil(global const float* in, global float* out, int width, int height) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const int i = y * width + x;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
        out[i] = 0.25f * ((in[i - 1] + in[i + 1]) + (in[i - width] + in[i + width]));
    } else {
        out[i] = in[i];
    }
}

// The same, then so many sub-steps of a bistable reaction: bound by arithmetic, not by memory.
kernel void react(global const float* in, global float* out, int width, int height, int reactions) {
#pragma OPENCL FP_CONTRACT OFF
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const int i = y * width + x;
    float v = in[i];
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
        v = 0.25f * ((in[i - 1] + in[i + 1]) + (in[i - width] + in[i + width]));
        for (int k = 0; k < reactions; ++k) v += 0.01f * (v - 1) * (2 - v) * (v - 1.5f);
    }
    out[i] = v;
}
