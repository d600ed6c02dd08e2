// The elements of `out` may be those of `in`, but no others of them.
kernel void mix_bytes(global const uchar* in, global uchar* out, uchar salt) {
    size_t i = get_global_id(0);
    out[i] = 3 * in[i] + out[i] + salt;
}

kernel void add(global int* values, int amount) {
    values[get_global_id(0)] += amount;
}

kernel void spin(global uint* values, int rounds) {
    uint value = values[get_global_id(0)];
    for (int i = 0; i < rounds; ++i) value = value * 1664525u + 1013904223u;
    values[get_global_id(0)] = value;
}

kernel void or_default(global const int* in, global int* out) {
    out[get_global_id(0)] = in ? in[get_global_id(0)] : -1;
}

kernel void cast_away(global const int* values) {
    ((global int*)values)[get_global_id(0)] = 7;
}

typedef struct {
    int a, b, c;
} Triple;

kernel void sum_triples(global Triple* triples, Triple extra) {
    global Triple* own = triples + get_global_id(0);
    own->c = own->a + own->b + extra.c;
}

kernel void look_up(constant int* table, global int* out) {
    out[get_global_id(0)] = table[get_global_id(0) % 8];
}

kernel void reverse_groups(global int* values, local int* scratch) {
    scratch[get_local_id(0)] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void say(global int* values, int round) {
    values[get_global_id(0)] = printf("%d:%d\n", round, (int)get_global_id(0));
}

kernel void shift_left(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, at, read_imageui(in, sampler, at + (int2)(1, 0)));
}

kernel void paint(write_only image2d_t out, float4 colour) {
    write_imagef(out, (int2)(0, 0), colour);
}

kernel void double_line(read_only image1d_buffer_t in, write_only image1d_buffer_t out) {
    int x = get_global_id(0);
    write_imageui(out, x, 2 * read_imageui(in, x));
}
