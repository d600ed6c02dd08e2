// Sums and scans over a work-group of any shape. All of its items must make the call, with the
// same scratch, which has an element for each and is free again on return. The order of the
// additions depends on the group's size alone.
#pragma once

static inline uint yoke_group_size(void) {
    return (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2));
}

// The item's place in a scan: row by row, from 0.
static inline uint yoke_group_index(void) {
    return (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
                  get_local_id(0));
}

// Macros make only the bodies: one that made whole functions would count as used by every kernel.
#define YOKE_GROUP_SUM(type_)                                                     \
    const uint index_ = yoke_group_index();                                       \
    scratch_[index_] = value_;                                                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                                 \
    for (uint left_ = yoke_group_size(); left_ > 1; left_ -= left_ / 2) {         \
        if (index_ < left_ / 2) scratch_[index_] += scratch_[left_ - 1 - index_]; \
        barrier(CLK_LOCAL_MEM_FENCE);                                             \
    }                                                                             \
    const type_ sum_ = scratch_[0];                                               \
    barrier(CLK_LOCAL_MEM_FENCE);                                                 \
    return sum_

// In each step, the upper half of each block adds the last sum of its lower half.
#define YOKE_GROUP_SCAN(type_, lag_)                                                     \
    const uint index_ = yoke_group_index();                                              \
    scratch_[index_] = value_;                                                           \
    barrier(CLK_LOCAL_MEM_FENCE);                                                        \
    for (uint half_ = 1; half_ < yoke_group_size(); half_ *= 2) {                        \
        if (index_ & half_) scratch_[index_] += scratch_[(index_ & ~(half_ - 1)) - 1];   \
        barrier(CLK_LOCAL_MEM_FENCE);                                                    \
    }                                                                                    \
    const type_ sum_ = index_ + 1 > lag_ ? scratch_[index_ - lag_] : 0;                  \
    barrier(CLK_LOCAL_MEM_FENCE);                                                        \
    return sum_

static inline int yoke_group_sum_int(int value_, __local int* scratch_) {
    YOKE_GROUP_SUM(int);
}
static inline int yoke_group_inclusive_scan_int(int value_, __local int* scratch_) {
    YOKE_GROUP_SCAN(int, 0);
}
static inline int yoke_group_exclusive_scan_int(int value_, __local int* scratch_) {
    YOKE_GROUP_SCAN(int, 1);
}

static inline uint yoke_group_sum_uint(uint value_, __local uint* scratch_) {
    YOKE_GROUP_SUM(uint);
}
static inline uint yoke_group_inclusive_scan_uint(uint value_, __local uint* scratch_) {
    YOKE_GROUP_SCAN(uint, 0);
}
static inline uint yoke_group_exclusive_scan_uint(uint value_, __local uint* scratch_) {
    YOKE_GROUP_SCAN(uint, 1);
}

static inline long yoke_group_sum_long(long value_, __local long* scratch_) {
    YOKE_GROUP_SUM(long);
}
static inline long yoke_group_inclusive_scan_long(long value_, __local long* scratch_) {
    YOKE_GROUP_SCAN(long, 0);
}
static inline long yoke_group_exclusive_scan_long(long value_, __local long* scratch_) {
    YOKE_GROUP_SCAN(long, 1);
}

static inline ulong yoke_group_sum_ulong(ulong value_, __local ulong* scratch_) {
    YOKE_GROUP_SUM(ulong);
}
static inline ulong yoke_group_inclusive_scan_ulong(ulong value_, __local ulong* scratch_) {
    YOKE_GROUP_SCAN(ulong, 0);
}
static inline ulong yoke_group_exclusive_scan_ulong(ulong value_, __local ulong* scratch_) {
    YOKE_GROUP_SCAN(ulong, 1);
}

static inline float yoke_group_sum_float(float value_, __local float* scratch_) {
    YOKE_GROUP_SUM(float);
}
static inline float yoke_group_inclusive_scan_float(float value_, __local float* scratch_) {
    YOKE_GROUP_SCAN(float, 0);
}
static inline float yoke_group_exclusive_scan_float(float value_, __local float* scratch_) {
    YOKE_GROUP_SCAN(float, 1);
}

#undef YOKE_GROUP_SUM
#undef YOKE_GROUP_SCAN
