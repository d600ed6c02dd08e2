// Bilinear sampling of an image that is stored row by row. The pixel in column i of row j lies at
// (i, j), and the edges extend outwards. No position, even a NaN, reads outside the image.
#pragma once

// The two pixels around a position along one axis, and the weight of the second.
static inline float yoke_sample_axis(float at_, int size_, long* first_, long* second_) {
    const float inside_ = fmin(fmax(at_, 0.0f), (float)(size_ - 1));
    // Past 2^24, the float may have been rounded up.
    *first_ = min((long)inside_, (long)size_ - 1);
    *second_ = min(*first_ + 1, (long)size_ - 1);
    return inside_ - floor(inside_);
}

#define YOKE_BILINEAR(type_, convert_)                                                       \
    long left_, right_, top_, bottom_;                                                       \
    const float across_ = yoke_sample_axis(at_.s0, width_, &left_, &right_);                 \
    const float down_ = yoke_sample_axis(at_.s1, height_, &top_, &bottom_);                  \
    const type_ upper_ = mix(convert_(image_[top_ * width_ + left_]),                        \
                             convert_(image_[top_ * width_ + right_]), across_);             \
    const type_ lower_ = mix(convert_(image_[bottom_ * width_ + left_]),                     \
                             convert_(image_[bottom_ * width_ + right_]), across_);          \
    return mix(upper_, lower_, down_)

static inline float yoke_bilinear_float(__global const float* image_, int width_, int height_,
                                        float2 at_) {
    YOKE_BILINEAR(float, convert_float);
}

static inline float4 yoke_bilinear_float4(__global const float4* image_, int width_, int height_,
                                          float2 at_) {
    YOKE_BILINEAR(float4, convert_float4);
}

// From 0 to 255.
static inline float yoke_bilinear_uchar(__global const uchar* image_, int width_, int height_,
                                        float2 at_) {
    YOKE_BILINEAR(float, convert_float);
}

static inline float4 yoke_bilinear_uchar4(__global const uchar4* image_, int width_, int height_,
                                          float2 at_) {
    YOKE_BILINEAR(float4, convert_float4);
}

#undef YOKE_BILINEAR
