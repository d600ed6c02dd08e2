// An empty template, so that every compiler takes it. A real one could do anything to the index.

kernel void through_assembly(global uint* out) {
    uint i = get_global_id(0);
    __asm__ volatile("" : "+m"(i));
    out[i] = i;
}
