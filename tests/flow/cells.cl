// Steps that take one array of 16-byte cells for different types. Each keeps to its own cell.

#define I get_global_id(0)

typedef struct { int x, y, z, w; } Cell;
typedef struct { int first; short small; long large; } Padded;
typedef struct { int3 place; } Boxed;

kernel void read_int3(global const int3* a, global uint* sums) { sums[I] += a[I].z + 1; }
kernel void read_float3(global const float3* a, global uint* sums) { sums[I] += as_uint(a[I].y); }
kernel void read_long2(global const ulong2* a, global uint* sums) { sums[I] += a[I].y >> 32; }
kernel void read_padded(global const Padded* a, global uint* sums) { sums[I] += a[I].small; }

kernel void fourth_lane(global uint4* a, global uint* sums) { a[I].w += 1; }
kernel void all_lanes(global uint4* a, global uint* sums) { a[I] = a[I].wxyz * 3 + sums[I]; }
kernel void bytes(global uchar16* a, global uint* sums) { a[I].s6 += a[I].sf; }
kernel void words(global uint4* a, global uint* sums) { ((global uint*)a)[4 * I + 3] += a[I].x; }
kernel void longs(global ulong2* a, global uint* sums) { a[I].y += a[I].x; }
kernel void fields(global Cell* a, global uint* sums) { a[I].w ^= a[I].x; }
kernel void through_const(global const uint4* a, global uint* sums) { ((global uint4*)a)[I].x += 5; }

kernel void cast_to_cell(global uint4* a, global uint* sums) { ((global Cell*)a)[I].x ^= 9; }
kernel void cast_to_padded(global uint4* a, global uint* sums) { ((global Padded*)a)[I].first |= 2; }
kernel void cast_from_int3(global int3* a, global uint* sums) { ((global uint*)(a + I))[3] += 7; }

// These leave the fourth lane undefined.
kernel void write_int3(global int3* a, global uint* sums) { a[I].x ^= 1; }
kernel void write_cast_int3(global uint4* a, global uint* sums) { *(global int3*)(a + I) ^= 1; }
kernel void write_boxed(global Boxed* a, global uint* sums) { a[I].place.y ^= 1; }
