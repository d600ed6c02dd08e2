// Counter-based random numbers. Each is a function of its arguments alone, so a launch draws the
// same numbers however it is divided. Give each item its own `item`, and count `draw` up.
#pragma once

// Philox4x32-10, by Salmon, Moraes, Dror and Shaw.
static inline uint4 yoke_philox(uint4 counter_, uint2 key_) {
    for (int round_ = 0; round_ < 10; ++round_) {
        const ulong first_ = (ulong)counter_.s0 * 0xD2511F53u;
        const ulong second_ = (ulong)counter_.s2 * 0xCD9E8D57u;
        counter_ = (uint4)((uint)(second_ >> 32) ^ counter_.s1 ^ key_.s0, (uint)second_,
                           (uint)(first_ >> 32) ^ counter_.s3 ^ key_.s1, (uint)first_);
        key_ += (uint2)(0x9E3779B9u, 0xBB67AE85u);
    }
    return counter_;
}

static inline uint4 yoke_random_bits(ulong seed_, ulong item_, ulong draw_) {
    return yoke_philox((uint4)((uint)item_, (uint)(item_ >> 32), (uint)draw_, (uint)(draw_ >> 32)),
                       (uint2)((uint)seed_, (uint)(seed_ >> 32)));
}

// Four multiples of 2^-24 in [0, 1).
static inline float4 yoke_uniform4(ulong seed_, ulong item_, ulong draw_) {
    return convert_float4(yoke_random_bits(seed_, item_, draw_) >> 8) * 0x1p-24f;
}

// Four with mean 0 and variance 1, by the Box-Muller transform of yoke_uniform4().
static inline float4 yoke_normal4(ulong seed_, ulong item_, ulong draw_) {
    const float4 uniform_ = yoke_uniform4(seed_, item_, draw_);
    const float2 radius_ = sqrt(-2.0f * log(1.0f - uniform_.s02));
    const float2 cosine_ = radius_ * cospi(2.0f * uniform_.s13);
    const float2 sine_ = radius_ * sinpi(2.0f * uniform_.s13);
    return (float4)(cosine_.s0, sine_.s0, cosine_.s1, sine_.s1);
}

static inline float yoke_uniform(ulong seed_, ulong item_, ulong draw_) {
    return yoke_uniform4(seed_, item_, draw_).s0;
}

static inline float yoke_normal(ulong seed_, ulong item_, ulong draw_) {
    return yoke_normal4(seed_, item_, draw_).s0;
}
