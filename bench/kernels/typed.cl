// What the lambdas of typed.cpp do, written in OpenCL C.

kernel void drift(global Body* bodies, float dt) {
    global Body* b = bodies + get_global_id(0);
    b->position += b->velocity * dt;
    b->age += 1;
}

kernel void orbit(global const float* rate, global float* x, int steps) {
    const size_t i = get_global_id(0);
    const float r = rate[i];
    float value = x[i];
    for (int k = 0; k < steps; ++k) {
        if (value < 0.5f) value = fma(-r * value, value, r * value);
        else value = fma(-r, value, r) / 2;
    }
    x[i] = value;
}

kernel void accumulate(global const uint* x, global uint* sum, uint k) {
    sum[get_global_id(0)] += k * x[get_global_id(0)];
}
