// Kernels that look easier to divide than they are.

// In a rounded-up range, the extra items spill into the next row.
kernel void no_width_guard(global uint* out, int w, int h) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (y < h) out[y * w + x] = y;
}

kernel void no_length_guard(global uint* out) {
    out[get_global_id(0)] = 1;
}

kernel void before_the_start(global const uint* in, global uint* out) {
    const int i = get_global_id(0);
    out[i] = in[i - 3];
}

kernel void clamped_write(global uint* out, int last) {
    const int i = get_global_id(0);
    out[min(i, last)] = i;
}

kernel void wrapped_write(global uint* out, int n) {
    const int i = get_global_id(0);
    out[i % n] = i;
}

// An operand does not fit 24 bits, so devices may differ on the product.
kernel void wide_mad24(global uint* out, uint big) {
    const uint i = get_global_id(0);
    out[mad24(i, big, 0u) >> 24] = i;
}

kernel void wraps_at_32_bits(global uint* out) {
    const uint i = get_global_id(0);
    out[i * 0x100000u / 0x100000u] = i;
}

kernel void wraps_back(global const uint* in, global uint* out, uint minus_five) {
    const uint i = get_global_id(0);
    if (i >= 5) out[i + minus_five] = in[i];
}

kernel void narrowed_write(global uint* out) {
    const uchar i = get_global_id(0);
    out[i] = get_global_id(0);
}

kernel void narrowed_read(global const uint* in, global uint* out) {
    out[get_global_id(0)] = in[128 + (char)get_global_id(0)];
}

// The comparison is unsigned, so it leaves out the first items too.
kernel void unsigned_guard(global uint* out, uint n) {
    const int i = get_global_id(0);
    if (i - 100 < n) out[i] = i;
}

kernel void written_if_odd(global const uint* in, global uint* out) {
    const size_t i = get_global_id(0);
    if (in[i] & 1) out[i] = 0;
}

kernel void leaves_the_loop(global const uint* in, global uint* out) {
    const size_t i = get_global_id(0);
    for (int j = 0; j < 4; j++) {
        if ((in[i] >> j) & 1) break;
        out[4 * i + j] = j;
    }
}

kernel void one_component(global float4* out) {
    out[get_global_id(0)].y = 1;
}

kernel void overlapping_vstore(global uint* out) {
    const uint i = get_global_id(0);
    vstore4((uint4)(i), 0, out + i);
}

kernel void sincos_to_one_place(global float* sines, global float* cosine) {
    sines[get_global_id(0)] = sincos((float)get_global_id(0), cosine);
}

kernel void fract_reversed(global const float* in, global float* parts, global float* wholes) {
    const size_t i = get_global_id(0);
    parts[i] = fract(in[i], wholes + get_global_size(0) - 1 - i);
}

kernel void overlapping_async_copy(global uint* out, local uint* stage) {
    stage[get_local_id(0)] = get_group_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(out + get_group_id(0) * 48, stage, 64, 0);
    wait_group_events(1, &copied);
}

kernel void strided_async_copy(global uint* out, local uint* stage) {
    stage[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_strided_copy(out + get_group_id(0), stage, get_local_size(0),
                                                   get_num_groups(0), 0);
    wait_group_events(1, &copied);
}

kernel void shift(global const uint* in, global uint* out, int by) {
    out[get_global_id(0)] = in[get_global_id(0) + by] + 1;
}

kernel void const_cast_away(global const uint* in) {
    ((global uint*)in)[get_global_id(0)] = 0;
}

kernel void smooth_in_place(global float* data, int n) {
    const int i = get_global_id(0);
    if (i > 0 && i < n - 1) data[i] = data[i - 1] + data[i + 1];
}

kernel void chosen_pointer(global const uint* in, global uint* even, global uint* odd) {
    const size_t i = get_global_id(0);
    global uint* out = in[i] & 1 ? odd : even;
    out[i] = in[i];
}

kernel void pointer_through_integer(global uint* out) {
    const size_t i = get_global_id(0);
    *(global uint*)((uintptr_t)out + 4 * (get_global_size(0) - 1 - i)) = i;
}

kernel void takes_tickets(global uint* counter, global uint* tickets) {
    tickets[get_global_id(0)] = atomic_inc(counter);
}

kernel void mixed_atomics(global uint* value) {
    atomic_add(value, 3);
    atomic_xor(value, (uint)get_global_id(0));
}

kernel void watches_its_atomic(global uint* counter, global uint* seen) {
    atomic_inc(counter);
    seen[get_global_id(0)] = *counter;
}
