// Complex numbers as float2, with the real part first. Add, subtract and scale them as vectors.
#pragma once

static inline float2 yoke_complex_conj(float2 z_) {
    return (float2)(z_.s0, -z_.s1);
}

static inline float2 yoke_complex_mul(float2 a_, float2 b_) {
    return (float2)(a_.s0 * b_.s0 - a_.s1 * b_.s1, a_.s0 * b_.s1 + a_.s1 * b_.s0);
}

// The divisor is scaled first, since its square may overflow or vanish.
static inline float2 yoke_complex_div(float2 a_, float2 b_) {
    const float scale_ = fmax(fabs(b_.s0), fabs(b_.s1));
    const float2 unit_ = b_ / scale_;
    return yoke_complex_mul(a_, yoke_complex_conj(unit_) / dot(unit_, unit_)) / scale_;
}

static inline float yoke_complex_abs(float2 z_) {
    return hypot(z_.s0, z_.s1);
}

// In [-pi, pi].
static inline float yoke_complex_arg(float2 z_) {
    return atan2(z_.s1, z_.s0);
}

static inline float2 yoke_complex_polar(float radius_, float angle_) {
    return radius_ * (float2)(cos(angle_), sin(angle_));
}

static inline float2 yoke_complex_exp(float2 z_) {
    return yoke_complex_polar(exp(z_.s0), z_.s1);
}

static inline float2 yoke_complex_log(float2 z_) {
    return (float2)(log(yoke_complex_abs(z_)), yoke_complex_arg(z_));
}

// The root whose real part is not negative. Its smaller part comes from its larger, so that
// nothing cancels.
static inline float2 yoke_complex_sqrt(float2 z_) {
    const float larger_ = sqrt(0.5f * yoke_complex_abs(z_) + 0.5f * fabs(z_.s0));
    const float smaller_ = larger_ == 0.0f ? 0.0f : 0.5f * fabs(z_.s1) / larger_;
    return z_.s0 >= 0.0f ? (float2)(larger_, copysign(smaller_, z_.s1))
                         : (float2)(smaller_, copysign(larger_, z_.s1));
}
