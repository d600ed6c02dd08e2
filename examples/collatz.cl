// The steps that the Collatz sequence of `first + i` takes to reach 1.
kernel void count_steps(ulong first, global uint* steps) {
    uint count = 0;
    for (ulong n = first + get_global_id(0); n != 1; ++count) n = n & 1 ? 3 * n + 1 : n >> 1;
    steps[get_global_id(0)] = count;
}
