// Atomic addition of floats. Both return the old value. They compare bits, so a NaN cannot keep
// them looping, and start from a guess, since a plain read would race.
#pragma once

static inline float yoke_atomic_add_global(volatile __global float* target_, float value_) {
    volatile __global uint* bits_ = (volatile __global uint*)target_;
    uint seen_ = 0;
    uint expected_;
    do {
        expected_ = seen_;
        seen_ = atomic_cmpxchg(bits_, expected_, as_uint(as_float(expected_) + value_));
    } while (seen_ != expected_);
    return as_float(seen_);
}

static inline float yoke_atomic_add_local(volatile __local float* target_, float value_) {
    volatile __local uint* bits_ = (volatile __local uint*)target_;
    uint seen_ = 0;
    uint expected_;
    do {
        expected_ = seen_;
        seen_ = atomic_cmpxchg(bits_, expected_, as_uint(as_float(expected_) + value_));
    } while (seen_ != expected_);
    return as_float(seen_);
}
