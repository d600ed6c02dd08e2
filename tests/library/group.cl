#include <yoke/group.h>

#define PASTE(name, type) name##_##type
#define TYPED(name, type) PASTE(name, type)

kernel void combine(global const T* x, global T* sums, global T* inclusive, global T* exclusive,
                    local T* scratch, int w, int h) {
    const size_t i = (get_global_id(2) * h + get_global_id(1)) * w + get_global_id(0);
    sums[i] = TYPED(yoke_group_sum, T)(x[i], scratch);
    inclusive[i] = TYPED(yoke_group_inclusive_scan, T)(x[i], scratch);
    exclusive[i] = TYPED(yoke_group_exclusive_scan, T)(x[i], scratch);
}
