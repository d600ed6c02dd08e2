kernel void busy_loop(global const uint* in, global uint* out, uint rounds) {
    const uint id = get_global_id(0);
    uint value = in[id] + id;
    for (uint i = 0; i < rounds; ++i) value = (value ^ (value >> 7)) * 1664525u + 1;
    out[id] = value;
}

kernel void busy_loop_in_place(global uint* data, uint rounds) {
    const uint id = get_global_id(0);
    uint value = data[id] + id;
    for (uint i = 0; i < rounds; ++i) value = (value ^ (value >> 7)) * 1664525u + 1;
    data[id] = value;
}
