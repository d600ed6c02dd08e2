// Macros that have an item record every id and size built-in. PLACE is its index in a piece.
#define PLACE ((get_global_id(2) - z0) * height + get_global_id(1) - y0) * width + get_global_id(0) - x0
#define PARAMETERS ulong x0, ulong y0, ulong z0, ulong width, ulong height
#define RECORD(out, d)                                                               \
    (out)[0] = get_global_id(d), (out)[1] = get_local_id(d), (out)[2] = GROUP_OF(d), \
    (out)[3] = get_global_size(d), (out)[4] = get_local_size(d),                     \
    (out)[5] = get_num_groups(d), (out)[6] = get_global_offset(d), (out)[7] = get_work_dim()
#define GROUP_OF(d) get_group_id(d)
#define RECORD_ALL(out) RECORD(out, 0), RECORD(out + 8, 1), RECORD(out + 16, 2)
